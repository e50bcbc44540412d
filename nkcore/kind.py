"""What every kind of problem and of method declares about itself, so that nothing else asks which it is."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

from nkcore.parts.part import Part, find_part, names_part
from nkcore.parts.roles import ROLES
from nkcore.parts.scripts import Scripts
from nkcore.settings import SettingError, Settings, normal, takes_part, unknown

JIT_SOURCE = ("compiled/jit.py", "compiled/linking.py")  # for a kind whose kernels use no lanes


class Shape(NamedTuple):
    n: int
    moves: int  # ways to change one site
    variable_sites: int
    variants: int = 0  # rows of a measured landscape


class Cost(NamedTuple):
    """Roughly, of one replicate on a 3.2 GHz core. Jobs are sized by costs; no number depends on them."""

    seconds: float
    memory: float  # bytes held until the piece is written
    disk: float  # bytes of Parquet; the database takes as many again


def parts_in(value: Any) -> Iterator[Part]:
    """Those in a setting's value."""
    if isinstance(value, Part):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from parts_in(item)


class Kind(Settings):
    """A field that is named as a role can hold a user's part. Its settings then count as the kind's own."""

    source: ClassVar[tuple[str, ...]]  # the files and folders of the package that decide its numbers
    libraries: ClassVar[tuple[str, ...]] = ()  # whose upgrade can change them
    whole_lists: ClassVar[tuple[str, ...]] = ()  # keys whose list is one value, and makes no grid

    @property
    def optional_source(self) -> tuple[str, ...]:
        """Further source that only some of its settings use."""
        return ()

    @classmethod
    def is_one_value(cls, key: str, value: list[Any]) -> bool:
        return key in cls.whole_lists and not any(isinstance(item, list) for item in value)

    @classmethod
    def with_parts(cls, values: Mapping[str, Any], scripts: Scripts) -> dict[str, Any]:
        """The values, with a `Part` for each function that is given or named. Call it before `parse`."""

        def found(role: str, value: Any) -> Any:
            if isinstance(value, list | tuple):
                return [found(role, item) for item in value]
            return find_part(role, value, scripts) if names_part(value) else value

        roles = [key for key, field in cls.model_fields.items() if takes_part(field)]
        plain = {normal(key): value for key, value in values.items()}
        return {key: found(key, value) if key in roles else value for key, value in plain.items()}

    @classmethod
    def keys_with(cls, values: Mapping[str, Any]) -> list[str]:
        """All that can be set where these parts are used."""
        parts = parts_in([values[role] for role in ROLES if role in values])
        return list(dict.fromkeys([*cls.model_fields, *(key for part in parts for key in part.values)]))

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        values = {normal(key): value for key, value in values.items()}
        if not any(parts_in([values[role] for role in ROLES if role in values])):
            return super().parse(values)
        allowed = cls.keys_with(values)
        for key in values.keys() - allowed:
            raise SettingError(key, unknown("key", key, allowed))

        def given(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(given, value))
            return value.given(values) if isinstance(value, Part) else value

        parsed = super().parse(
            {key: given(value) for key, value in values.items() if key in cls.model_fields}
        )
        for part in parsed.parts:
            part.check_arguments(parsed.arguments_of(part))
        return parsed

    def files(self, folder: Path) -> list[Path]:
        """The user's files that decide it. `folder` is the study file's."""
        return []

    def arguments_of(self, part: Part) -> tuple[str, ...]:
        return ROLES[part.role].arguments

    @property
    def parts(self) -> list[Part]:
        return [part for role in ROLES if role in self.__dict__ for part in parts_in(self.__dict__[role])]

    def model_dump(self, **options: Any) -> dict[str, Any]:
        """As a study file would have them."""
        values = super().model_dump(**options) if not self.parts else dict(self.__dict__)
        for part in self.parts:
            labels = [one.label for one in parts_in(self.__dict__[part.role])]
            values |= {part.role: labels if len(labels) > 1 else labels[0]} | part.values
        return values


class ProblemSettings(Kind):
    """Each also has `kind`, `goal` and `n`. One that is no landscape has `build(seed)` for the optimisers."""

    is_landscape: ClassVar[bool] = False
    raw_range: ClassVar[tuple[float, float]] = (0, math.inf)  # of its values, unless they are normalised
    is_costly: ClassVar[bool] = False  # if so, each run is a job of its own, and keeps a journal

    @classmethod
    def raw_range_of(cls, row: Mapping[str, Any]) -> tuple[float, float]:
        """`raw_range`, as far as a condition's settings narrow it."""
        return cls.raw_range

    @property
    def structure(self) -> object:
        """What seeds the instances and the runs. Problems that differ in nothing else are paired."""
        return self.__dict__["kind"]

    @property
    def epoch(self) -> int | None:
        """The events after which the problem changes, if it does."""
        return None

    @property
    def counts_generations(self) -> bool:
        """Whether `epoch` is in generations instead."""
        return False

    @property
    def has_target(self) -> bool:
        """Whether one known genotype is the optimum, so that an allele is correct or incorrect."""
        return False

    @property
    def reading(self) -> str | None:
        """What is read from a table, in words."""
        return None

    def resolved(self, folder: Path) -> Self:
        """A checked copy with every automatic setting filled in."""
        return self

    def sweep_defaults(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Defaults that this problem, made from the `given` values, sets for all of its kind in its sweep."""
        return {}

    def shaped(self, folder: Path, note: Path | None) -> tuple[Self, Shape]:
        """With what its files say filled in. What is slow to learn can be kept in the file `note`."""
        n: int = self.n  # type: ignore[attr-defined]
        return self, Shape(n, n, n)

    @property
    def instance_seconds(self) -> float:
        """To make one replicate's instance."""
        return 1e-5

    def evaluation_seconds(self, shape: Shape) -> float:
        """For each design that an optimiser proposes."""
        return 2e-6

    def working_bytes(self, shape: Shape) -> float:
        """What a job holds besides the interpreter and its results."""
        return 2e8


class MethodSettings(Kind):
    """Each also has `kind` and `budget`."""

    # A function of (landscape, methods, bank, subject=, journals=) that gives each method's `Outcome`.
    # It goes by name, so that planning need not import it.
    runner: ClassVar[str]

    def fitted(self, problem: Any, shape: Shape) -> Self:
        """A copy that is checked against the problem, with every automatic setting filled in."""
        raise NotImplementedError

    def check_files(self, folder: Path) -> None:
        """Check a fitted copy against what its `files` hold."""

    def computation(self) -> Self:
        """A fitted copy without the differences that change no number, so that equal runs are made once."""
        return self

    def own_series(self, problem: Any) -> dict[str, str]:
        """Describes the series that only some runs have. With no problem, it has those on any."""
        return {}

    @property
    def curve_size(self) -> tuple[int, int]:
        """The steps and the series of its curves."""
        raise NotImplementedError

    def cost(self, problem: Any, shape: Shape) -> Cost:
        raise NotImplementedError

    def calls(self, shape: Shape) -> dict[str, float]:
        """About how often a run would call a user's part in each role."""
        raise NotImplementedError
