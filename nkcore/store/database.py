"""Do a `database` job: build the file beside the old one and swap it in, keeping what users made there."""

import contextlib
import secrets
import shutil
import sys
from pathlib import Path
from typing import Any

import duckdb
from sqlalchemy import NullPool, create_engine

from nkcore.claims.functions import Functions
from nkcore.files import is_full_disk
from nkcore.jobs.builds import DATABASE_FILE, entries, header_checksum, literal, log_of
from nkcore.jobs.folders import DATABASE, FIGURES, REPORT, Job, Store
from nkcore.store.claims import functions_of
from nkcore.store.load import load
from nkcore.store.users_objects import is_ours, is_taken, leave_only_users, stamp

_ONE_THREAD: dict[str, Any] = {"threads": 1}


def build_database(store: Store, job: Job) -> None:
    target = (store.results / DATABASE_FILE).absolute()
    work = (store.folder(job.name) / "building").absolute()
    shutil.rmtree(work, ignore_errors=True)  # what a killed attempt left
    work.mkdir()
    functions = functions_of(store)
    try:
        new = work / DATABASE_FILE
        with contextlib.ExitStack() as stack:
            keep_old = target.exists() and not _carry_over(target, new, stack)
            facts = _fill(new, Store(store.results.absolute()), job, functions)
            store.retire(DATABASE, job.name)
            _withdraw_report(store)
            if keep_old:
                _set_aside(target)
            log_of(target).unlink(missing_ok=True)  # or DuckDB would replay it into the new file
            new.replace(target)
    finally:
        shutil.rmtree(work, ignore_errors=True)
    read = functions.digests()
    facts |= {"uses": _uses(store, job) | read, "functions_read": read}
    store.finish(job.name, [store.results / DATABASE_FILE], facts)


def _withdraw_report(store: Store) -> None:
    """If the run ends before it has drawn anew, no old numbers are left beside the new ones."""
    store.retire(FIGURES)
    (store.results / REPORT).unlink(missing_ok=True)
    store.keep_only_figures([])


def _uses(store: Store, job: Job) -> dict[str, str]:
    receipts = filter(None, map(store.receipt, job.needs))
    return {path: digest for receipt in receipts for path, digest in receipt.get("uses", {}).items()}


def _fill(path: Path, store: Store, job: Job, functions: Functions) -> dict[str, Any]:
    """Return what `holds_build` knows the file by."""
    limits = {"threads": job.threads, "memory_limit": "1GB", "preserve_insertion_order": False}
    # Nothing is read twice, and memory that is used again is quicker than new.
    limits |= {"enable_external_file_cache": False, "write_buffer_row_group_count": 1}
    engine = create_engine(
        "duckdb://", connect_args={"database": str(path), "config": limits}, poolclass=NullPool
    )
    with contextlib.chdir(store.results), engine.connect() as connection:
        load(connection, store, job, path.parent.relative_to(store.results), functions)
        connection.commit()
        signed = _sign(connection.connection.dbapi_connection)
        # On closing, DuckDB would keep quiet about a full disk and leave the rows in its log.
        connection.exec_driver_sql("FORCE CHECKPOINT")
    made = path.stat()
    return signed | {"as_built": [made.st_size, made.st_mtime_ns], "header": header_checksum(path)}


def _sign(connection: Any) -> dict[str, Any]:
    build = secrets.token_hex(4)  # not the job's name: a forced run may repeat a job with other numbers
    ours = list(filter(is_taken, entries(connection)))
    for entry in ours:
        connection.execute(f"COMMENT ON {entry.kind} {entry.name} IS {literal(entry.signed(build))}")
    return {"build": build, "objects": len(ours)}


def _carry_over(old: Path, new: Path, stack: contextlib.ExitStack) -> bool:
    """Start `new` with all that users made in `old`. Return whether `old` can then be dropped."""
    try:
        # A reader keeps writers out until the swap, so nothing is made in between.
        reader = stack.enter_context(duckdb.connect(old, read_only=True, config=_ONE_THREAD))
        if all(map(is_ours, entries(reader))):
            return True
        settled = True
    except duckdb.Error:
        settled = False  # a notebook is writing to it, or it is damaged
    # Closing the file would release this process's lock on it, which is the reader's.
    with new.open("wb") as copy:
        shutil.copyfileobj(stack.enter_context(old.open("rb")), copy)
    with contextlib.suppress(FileNotFoundError):
        shutil.copyfile(log_of(old), log_of(new))
    try:
        with duckdb.connect(new, config=_ONE_THREAD) as connection:
            changes = leave_only_users(connection, new.with_name("export"))
            connection.execute("CHECKPOINT")
    except duckdb.Error as error:
        if is_full_disk(error):
            raise
        new.unlink()
        log_of(new).unlink(missing_ok=True)
        return False
    for change in changes:
        print(change, file=sys.stderr)
    return settled


def _set_aside(old: Path) -> None:
    """An open notebook goes on writing to the old file, under this new name."""
    kept = old.with_name(f"results_before_{stamp()}.duckdb")
    while kept.exists():
        kept = kept.with_stem(f"{kept.stem}_")
    if log_of(old).exists():
        log_of(old).rename(log_of(kept))
    old.rename(kept)
    print(
        f"{old} was open for writing or damaged, or your tables in it could not be copied. "
        f"It is kept as {kept.name}. Reconnect to see the new results.",
        file=sys.stderr,
    )
