"""Finding the finished jobs whose files have changed since they were written."""

import math
from collections.abc import Iterable

from nkcore.jobs.builds import DATABASE_FILE, header_checksum, holds_build
from nkcore.jobs.folders import ORDER, Store

QUICK_BYTES = 256e6  # what is read of files that no job is about to use
_BYTES_AN_OPENING = 64e3  # opening a file takes about as long as reading this much


def damaged_jobs(store: Store, names: Iterable[str], thorough: bool) -> set[str]:
    """Unless it is to be `thorough`, this reads only the files that changed last."""
    receipts = {name: receipt for name in names if (receipt := store.receipt(name))}
    files = sorted(
        ((store.results / path).stat().st_mtime_ns, name, path)
        for name, receipt in receipts.items()
        for path in receipt["files"]
    )
    damaged, allowed = set(), math.inf if thorough else QUICK_BYTES
    while files and allowed > 0:
        _, name, path = files.pop()
        allowed -= receipts[name]["files"][path] + _BYTES_AN_OPENING
        if not store.is_intact(receipts[name], path):
            damaged.add(name)
    return damaged


def has_database(store: Store, name: str, thorough: bool) -> bool:
    """Whether the study's database is the one that this job built, undamaged."""
    receipt, file = store.receipt(name), store.results / DATABASE_FILE
    if receipt is None or not store.is_intact(receipt, f"store/{name}/{ORDER}"):
        return False
    if not thorough and file.stat().st_size > QUICK_BYTES:
        return holds_build(file, receipt)
    if store.is_intact(receipt, DATABASE_FILE):
        return True
    was_added_to = header_checksum(file) != receipt["header"]
    return was_added_to and holds_build(file, receipt, read_rows=True)
