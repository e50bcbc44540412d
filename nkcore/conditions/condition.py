"""A condition is a problem and a method, resolved and checked against each other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nkcore.conditions.kinds import METHODS, PROBLEMS, as_row, parse
from nkcore.conditions.own_columns import own_columns
from nkcore.digests import digest, file_digest, source_digest
from nkcore.errors import InputError
from nkcore.kind import Kind, Shape
from nkcore.settings import OwnColumn

_COMMON_SOURCE = (
    "digests.py",
    "settings.py",
    "kind.py",
    "outcomes.py",
    "landscapes/bank.py",
    "landscapes/seeds.py",
    "running/compute.py",
    "running/engine.py",
    "running/tables.py",
)


def source_of(kinds: Iterable[Kind]) -> tuple[str, ...]:
    """The source that decides the numbers of these kinds. An edit to any other reruns none of them."""
    names = list(_COMMON_SOURCE)
    for kind in kinds:
        names += [*kind.source, *kind.optional_source, *["parts"] * bool(kind.parts)]
    return tuple(dict.fromkeys(names))


def code_of(kind: Kind) -> list[str]:
    """Digests of the user's functions in it."""
    return [part.digest for part in kind.parts]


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
        settings = parse(PROBLEMS, values).resolved(folder)
        own_columns(problem=settings)
        inputs = input_digests(settings, folder)
        name = digest(inputs, settings.model_dump(), source_digest(*source_of([settings])))
        settings, shape = settings.shaped(folder, notes and notes / f"{name}.json")
        return cls(settings, folder, shape, inputs)

    @property
    def is_landscape(self) -> bool:
        return self.settings.is_landscape

    @cached_property
    def key(self) -> str:
        values = self.settings.model_dump()
        order = values.get("space", ())  # which a digest of a mapping ignores
        return digest(values, self.inputs, *code_of(self.settings), *order)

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
        return digest(seed, self.key, source_digest(*source_of([self.settings])))


def input_digests(settings: Any, folder: Path) -> list[str]:
    try:
        return [digest(path.name, file_digest(path)) for path in settings.files(folder)]
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


@dataclass(frozen=True)
class Condition:
    subject: Subject
    method: Any
    own_columns: dict[str, OwnColumn]

    @classmethod
    def read(cls, subject: Subject, values: Mapping[str, Any]) -> "Condition":
        method = parse(METHODS, values).fitted(subject.settings, subject.shape)
        method.check_files(subject.folder)
        return cls(subject, method, own_columns(problem=subject.settings, method=method))

    @cached_property
    def row(self) -> dict[str, Any]:
        """The settings as columns; those of other kinds are left out."""
        return self.subject.row | as_row("method", self.method.model_dump())

    @cached_property
    def computed(self) -> Any:
        """The method as it is run, which is the same for conditions that have the same runs."""
        return self.method.computation()

    @cached_property
    def inputs(self) -> list[str]:
        """Digests of the method's files."""
        return input_digests(self.computed, self.subject.folder)

    def key(self, seed: int) -> str:
        """A digest of all that decides the numbers of any one replicate."""
        source = source_digest(*source_of([self.subject.settings, self.computed]))
        method = self.computed.model_dump(), code_of(self.computed), self.inputs
        return digest(seed, self.subject.key, *method, source)
