"""The last lines of a run: what its jobs had to say, and where the report is."""

from collections.abc import Iterator

from nkcore.jobs.folders import RECEIPT, REPORT
from nkcore.planning.plan import Plan

_MOST_NOTICES = 10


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
