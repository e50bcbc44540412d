"""`nkcore prune`: list, and then remove, stored jobs that no study uses. Journals are never touched."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from nkcore.errors import InputError
from nkcore.jobs.folders import RESULTS, RULES, Store
from nkcore.planning.plan import Plan
from nkcore.study.bundled import find_study
from nkcore.study.schema import read_study


def _unused(store: Store, path: Path | None) -> Iterator[Path]:
    """Jobs needed neither by the study file nor by its last run, which --config may have changed."""
    latest = store.latest()
    if path and (other := store.other_owner(path)):
        print(f"{store.results}: left alone, as it holds the results of {other}")
        return
    path = path or (latest.owner.find(store.results) if latest else None)
    if path is None:
        gone = latest.study_file if latest else "is unknown or"
        print(f"{store.results}: left alone, as its study file {gone} has gone")
        return
    try:
        used = {latest.database, latest.report, *store.job(latest.database).needs} if latest else set()
    except InputError:
        print(f"{store.results}: left alone, as the record of its last run has gone. Run the study again")
        return
    for owner, jobs in store.replaced():
        if owner.find(store.results) and not owner.is_file(path, store.results):
            used |= set(jobs)
    plan = Plan(read_study(path, notes=store.folder("shapes")), store, will_run=False)
    used |= {plan.database.name, plan.report.name, *plan.database.needs}
    yield from (store.folder(name) for rule in RULES for name in store.names(rule) if name not in used)


def prune(studies: Sequence[str], remove: bool) -> None:
    named = {Store(RESULTS / path.stem).results: path for path in map(find_study, studies)}
    folders = list(named) or [store.parent for store in sorted(RESULTS.glob("[!.]*/store"))]
    if not folders:
        raise InputError(f"there are no results in {RESULTS.absolute()}")
    try:
        with FileLock(RESULTS / ".lock", blocking=False):
            unused = [job for folder in folders for job in _unused(Store(folder), named.get(folder))]
            sizes = [
                sum(file.stat().st_size for file in job.rglob("*") if file.is_file()) / 1e6 for job in unused
            ]
            for job, size in zip(unused, sizes, strict=True):
                print(f"{size:9.1f} MB  {job}")
                if remove:
                    shutil.rmtree(job)
    except Timeout:
        raise InputError(f"a run is using {RESULTS.absolute()}. Wait for it to end") from None
    advice = " Run again with --yes to remove them." if unused and not remove else ""
    print(f"{len(unused)} unused jobs, {sum(sizes):.1f} MB{', removed' if remove else ''}.{advice}")
