"""A condition is a problem and a method, resolved and checked against each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from nkcore.conditions.kinds import METHODS, PROBLEMS, as_row, parse
from nkcore.digests import digest, file_digest, source_digest
from nkcore.errors import InputError
from nkcore.hybrid.settings import HybridSettings
from nkcore.landscapes.settings import FileSettings, LandscapeSettings
from nkcore.records import read_record, write_record
from nkcore.settings import OwnColumn, SettingError

# The source that decides each engine's numbers. An edit to one engine reruns no other's results.
_SHARED = (
    "digests.py",
    "settings.py",
    "outcomes.py",
    "compiled",
    "landscapes",
    "running/compute.py",
    "running/engine.py",
    "running/tables.py",
)
ENGINES = {
    "bank": _SHARED,
    "hybrid": (*_SHARED, "hybrid"),
    "optimizer": (*_SHARED, "lem", "problems", "running/optimizers.py", "running/journals.py"),
}


def engine_digest(engine: str) -> str:
    return source_digest(*ENGINES[engine])


class Shape(NamedTuple):
    n: int
    moves: int  # ways to change one site
    variable_sites: int
    variants: int = 0  # rows of a measured landscape


@dataclass(frozen=True)
class Subject:
    """A resolved problem, with what its files held when it was read."""

    settings: Any
    folder: Path
    shape: Shape
    inputs: list[str]  # digests

    @classmethod
    def read(cls, values: Mapping[str, Any], folder: Path, notes: Path | None = None) -> "Subject":
        """`notes` is a folder in which to remember the facts of tables, which are slow to read."""
        settings = parse(PROBLEMS, values)
        if isinstance(settings, LandscapeSettings):
            settings = settings.resolved(folder)
        inputs = input_digests(settings, folder)
        if not isinstance(settings, FileSettings):
            return cls(settings, folder, Shape(settings.n, settings.n, settings.n), inputs)
        note = notes and notes / f"{digest(inputs, settings.model_dump(), engine_digest('bank'))}.json"
        shape, columns = _table_facts(settings, folder, note)
        return cls(settings.with_columns(*columns), folder, shape, inputs)

    @property
    def is_landscape(self) -> bool:
        return isinstance(self.settings, LandscapeSettings)

    @cached_property
    def key(self) -> str:
        values = self.settings.model_dump()
        return digest(values, self.inputs, *values.get("space", ()))  # a digest ignores the order of keys

    @cached_property
    def row(self) -> dict[str, Any]:
        derived = {
            "n": self.shape.n,
            "moves": self.shape.moves if self.is_landscape else None,
            "variable_sites": self.shape.variable_sites if self.is_landscape else None,
            "goal": self.settings.goal,
        }
        return as_row("problem", self.settings.model_dump()) | derived

    def bank_key(self, seed: int) -> str:
        return digest(seed, self.key, engine_digest("bank"))


def input_digests(settings: Any, folder: Path) -> list[str]:
    try:
        files = settings.files(folder) if hasattr(settings, "files") else []
        return [digest(path.name, file_digest(path)) for path in files]
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def _table_facts(settings: FileSettings, folder: Path, note: Path | None) -> tuple[Shape, Sequence[str]]:
    """A table's shape, and the columns that are read."""
    if note and (saved := read_record(note)):
        return Shape(*saved["shape"]), saved["columns"]
    table = settings.measurements(folder)
    changes = [len(alphabet) - 1 for alphabet in table.alphabets]
    shape = Shape(len(changes), sum(changes), sum(map(bool, changes)), len(table.fitness))
    if note:
        write_record(note, {"shape": shape, "columns": table.columns})
    return shape, table.columns


@dataclass(frozen=True)
class Condition:
    subject: Subject
    method: Any

    @classmethod
    def read(cls, subject: Subject, values: Mapping[str, Any]) -> "Condition":
        method, problem, shape = parse(METHODS, values), subject.settings, subject.shape
        if isinstance(method, HybridSettings):
            if not subject.is_landscape:
                raise SettingError("kind", f"hybrid runs on landscapes (nk or file), not on {problem.kind}")
            return cls(subject, method.resolved(shape.variable_sites, shape.moves))
        if getattr(problem, "change_every", None):
            raise SettingError(
                "kind", f"{method.kind} has no events to count, so it cannot run with change_every"
            )
        return cls(subject, method.resolved(shape.variable_sites))

    @property
    def engine(self) -> str:
        return "hybrid" if isinstance(self.method, HybridSettings) else "optimizer"

    @cached_property
    def row(self) -> dict[str, Any]:
        """The settings as columns; those of other kinds are left out."""
        return self.subject.row | as_row("method", self.method.model_dump())

    @property
    def own_columns(self) -> dict[str, OwnColumn]:
        return {}

    @cached_property
    def computed(self) -> Any:
        """The method as it is run, which is the same for conditions that have the same runs."""
        return self.method.computation() if self.engine == "hybrid" else self.method

    def key(self, seed: int) -> str:
        """A digest of all that decides the numbers of any one replicate."""
        return digest(seed, self.subject.key, self.computed.model_dump(), engine_digest(self.engine))
