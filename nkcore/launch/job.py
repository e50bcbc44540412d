"""`nkcore job`: do one planned job. This is what the workflow's rules call."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import NoReturn

from filelock import FileLock

from nkcore.errors import InputError
from nkcore.files import is_full_disk
from nkcore.jobs.folders import BANK, DATABASE, FIGURES, SIMULATE, Job, Store
from nkcore.launch.threads import use_one_thread

_WORKERS = {
    BANK: "nkcore.running.compute:compute",
    SIMULATE: "nkcore.running.compute:compute",
    DATABASE: "nkcore.store.database:build_database",
    FIGURES: "nkcore.figures.render:render",
}


def do_job(receipt: Path, threads: int) -> None:
    """`receipt` is the job's output, results/<study>/store/<rule>/<digest>/done.json."""
    use_one_thread()
    store, name = Store(receipt.parents[3]), "/".join(receipt.parts[-3:-1])
    try:
        complete(store, name, threads)
    except InputError as error:
        store.note_mistake(name, str(error))
        raise
    if not store.job(name).runs_users_code:
        _exit_at_once()


def _exit_at_once() -> NoReturn:
    """Python takes a fifth of a short job to free its modules. Only users' code may need that done."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def complete(store: Store, name: str, threads: int = 1) -> None:
    try:
        # A job that outlived a killed Snakemake may still be writing the same files.
        shared = name.startswith((DATABASE, FIGURES))
        with FileLock(store.folder(".lock") if shared else store.folder(name) / ".lock"):
            if not store.receipt(name):
                _work(store, replace(store.job(name), threads=threads))
    except Exception as error:
        if is_full_disk(error):
            raise InputError(
                f"the disk of {store.results} is full. Free some space and run again; finished jobs are kept"
            ) from None
        raise


def _work(store: Store, job: Job) -> None:
    leftovers = [*store.folder(job.name).glob(".*.parquet.*.partial")]
    if job.rule in (DATABASE, FIGURES):
        if job.name not in (store.latest() or ()):
            raise InputError(f"{store.results}: a later run has replaced the one that ordered {job.name}")
        leftovers = [*store.results.glob(".*.partial"), *store.results.glob("figures/.*.partial")]
    for leftover in leftovers:
        leftover.unlink()
    _load(_WORKERS[job.rule])(store, job)


def _load(worker: str) -> Callable[[Store, Job], None]:
    """Our imports make many objects and no garbage. The collector is back before any user's code runs."""
    gc.disable()
    try:
        return resolve_name(worker)
    finally:
        gc.freeze()
        gc.unfreeze()  # which leaves them in the oldest generation, without two collections on the way
        gc.enable()
