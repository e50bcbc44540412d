"""The last lines of a run: what its jobs had to say, and where the report is or why there is none."""

from collections.abc import Iterator

from nkcore.jobs.folders import RECEIPT, REPORT
from nkcore.planning.plan import Plan

_MOST_NOTICES = 10
_MOST_MISTAKES = 3  # many jobs may meet the same one, each in its own replicate


def ending(plan: Plan) -> Iterator[str]:
    store, name = plan.store, plan.study.name
    if not plan.is_ordered:  # the run never started
        return
    report = store.receipt(plan.report.name)
    receipts = filter(None, [report, *map(store.receipt, plan.database.needs)])
    notices = list(dict.fromkeys(notice for receipt in receipts for notice in receipt.get("notices", [])))
    for notice in notices[:_MOST_NOTICES]:
        yield f"{name}: {notice}"
    if more := notices[_MOST_NOTICES:]:
        yield f"{name}: and {len(more):,} more, under `notices` in {store.folder('*/*') / RECEIPT}"
    if report:
        yield f"Report: {store.results / REPORT}"
    mistakes = list(dict.fromkeys(filter(None, map(store.mistake, plan.pending))))
    for mistake in mistakes[:_MOST_MISTAKES]:  # again, as Snakemake's lines have buried them
        yield f"nkcore: {mistake}"
