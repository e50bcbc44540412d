"""`nkcore run --afresh`: set a study's journals aside, so that the run evaluates its objectives anew."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from nkcore.errors import InputError
from nkcore.jobs.folders import RESULTS, Store
from nkcore.jobs.journal_folder import Journals
from nkcore.study.schema import read_study

_DRY_RUN = re.compile(r"--dry.*|-[pqrkF]*n[pqrkF]*")


def start_afresh(studies: Sequence[Path], flags: Sequence[str]) -> None:
    if any(map(_DRY_RUN.fullmatch, flags)):
        raise InputError("--afresh: sets journals aside, so it has no dry run. Leave out one of the two")
    stores = [_own_store(study) for study in studies]
    try:
        with FileLock(RESULTS / ".lock", blocking=False):
            for store in stores:
                if aside := Journals(store).set_aside():
                    print(f"{store.results.name}: the old journals are now in {aside}", file=sys.stderr)
    except Timeout:
        raise InputError(f"a run is using {RESULTS.absolute()}. Wait for it to end, or stop it") from None
    except OSError as error:
        raise InputError(f"cannot write to {RESULTS.absolute()}: {error}") from None


def _own_store(study: Path) -> Store:
    """Refuses what the run would refuse, before anything is moved."""
    store = Store(RESULTS / study.stem)
    read_study(study, notes=store.folder("shapes"))
    if other := store.other_owner(study):
        raise InputError(f"--afresh: {store.results} holds the journals of {other}, not of {study}")
    return store
