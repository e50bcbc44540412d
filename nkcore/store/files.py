"""Finding a study's database, and saying so if it is behind the study."""

import warnings
from pathlib import Path

from nkcore.errors import InputError
from nkcore.jobs.builds import DATABASE_FILE, holds_build
from nkcore.jobs.folders import RECEIPT, RESULTS, Store
from nkcore.objectives.uses import is_as_used
from nkcore.records import read_record

_STUDY_SUFFIXES = (".yaml", ".yml")


class StaleResultsWarning(UserWarning):
    """A database holds other results than its study would now give."""


def database_of(study: Path) -> Path:
    """From a study's name, its file, its results folder or the database itself."""
    path = next(
        (path for path in (study, study / DATABASE_FILE) if path.suffix == ".duckdb" and path.is_file()), None
    ) or _database_by_name(study)
    if path.name == DATABASE_FILE and (cause := _why_behind(Store(path.parent))):
        message = f"{path} may be out of date: {cause}. Run the study again"
        warnings.warn(message, StaleResultsWarning, stacklevel=3)
    return path


def _database_by_name(study: Path) -> Path:
    file = study if study.suffix in _STUDY_SUFFIXES else Path(f"{study}.yaml")
    is_only_a_name = file != study and len(study.parts) == 1 and not file.is_file()
    # It was run from here, or from its own folder.
    stores = [Store(folder / RESULTS / file.stem) for folder in (Path(), file.parent)]
    built = [store for store in stores if (store.results / DATABASE_FILE).is_file()]
    for store in built:
        if is_only_a_name or not store.other_owner(file):
            return store.results / DATABASE_FILE
    if built:
        raise InputError(
            f"{study}: has no results here. {built[0].results} holds those of {built[0].other_owner(file)}; "
            "to read them, name that folder"
        )
    raise InputError(
        f"{study}: has no database, such as {stores[0].results / DATABASE_FILE}. Run the study first"
    )


def _why_behind(store: Store) -> str | None:
    latest = store.latest()
    if latest is None:
        return None
    receipt = read_record(store.folder(latest.database) / RECEIPT)
    if receipt is None:
        return "the last run has not built its database"
    if "build" not in receipt:  # formats 1 and 2 tell no more
        return None
    if not holds_build(store.results / DATABASE_FILE, receipt):
        return "it is not as the last run built it"
    if study := latest.owner.find(store.results):
        for name, digest in ({study.name: latest.owner.digest} | latest.inputs | receipt["uses"]).items():
            file = study.parent / name
            if file.exists() and not is_as_used(file, digest, store.results.parent):
                return f"{name} has changed since the last run"
    return None
