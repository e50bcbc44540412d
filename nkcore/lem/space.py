"""Search spaces. Inside the package a design is a row of floats, in which a nominal value is its index."""

import json
import math
import numbers
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from nkcore.errors import InputError
from nkcore.settings import SettingError

REAL, INTEGER, NOMINAL = 0, 1, 2
MAX_VARIABLES = 10_000
_LARGEST = {REAL: 1e150, INTEGER: 10**15}  # squares stay finite, and a float holds every integer


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


@dataclass(frozen=True)
class _Range:
    low: float
    high: float
    kind = REAL

    def __post_init__(self) -> None:
        for side, bound in (("low", self.low), ("high", self.high)):
            if not is_number(bound) or not abs(bound) <= _LARGEST[self.kind]:
                raise InputError(f"{self}: {side} must be a finite number within ±{_LARGEST[self.kind]:g}")
            if self.kind == INTEGER and bound != math.floor(bound):
                raise InputError(f"{self}: {side} must be a whole number")
        if self.low > self.high:
            raise InputError(f"{self}: the bounds are reversed; low must not exceed high")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.low!r}, {self.high!r})"

    def encode(self, value: Any) -> float:
        if not is_number(value) or not self.low <= value <= self.high or (self.kind == INTEGER and value % 1):
            raise InputError(f"{value!r:.80} is not in {self}")
        return float(value)


class Real(_Range):
    """A real variable from `low` to `high`."""


class Integer(_Range):
    """An integer variable from `low` to `high`, both included."""

    kind = INTEGER


class Nominal:
    """A variable that takes one of several values, which have no order."""

    kind = NOMINAL
    low = 0

    def __init__(self, values: Iterable[Any]) -> None:
        # A set's order changes between processes, and with it the run that a seed gives.
        if isinstance(values, str | bytes | Set) or not isinstance(values, Iterable):
            raise InputError(f"Nominal takes a list of values, such as ['a', 'b']; got {values!r:.80}")
        self.values = tuple(values.tolist() if isinstance(values, np.ndarray) else values)
        self.high = len(self.values) - 1
        if not self.values:
            raise InputError("Nominal([]): needs at least one value")
        plain = [repr(value) for value in self.values if isinstance(value, str | int | float | None)]
        if len(set(plain)) < len(plain):
            raise InputError(f"{self!r:.80}: a value is listed twice")

    def __repr__(self) -> str:
        return f"Nominal({list(self.values)!r})"

    def encode(self, value: Any) -> float:
        matches = [i for i, own in enumerate(self.values) if _equal(own, value)]
        if not matches:
            raise InputError(f"{value!r:.80} is not in {self!r:.200}")
        # 1, 1.0 and True are equal, and yet may be three choices.
        return float(min(matches, key=lambda i: type(self.values[i]) is not type(value)))


def _equal(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return np.array_equal(a, b)
    try:
        return a is b or bool(a == b)
    except (ValueError, RuntimeError):  # == is elementwise, here or in something that they hold
        if isinstance(a, Mapping) and isinstance(b, Mapping):
            return a.keys() == b.keys() and all(_equal(a[key], b[key]) for key in a)
        sequences = isinstance(a, list | tuple) and isinstance(b, list | tuple)
        return sequences and len(a) == len(b) and all(map(_equal, a, b))


Variable = Real | Integer | Nominal


class Space:
    """Named variables, in the order given.

    >>> Space({"rate": Real(0, 1), "shape": Nominal(["a", "b"])}).encode({"rate": 0.5, "shape": "b"})
    array([0.5, 1. ])
    """

    def __init__(self, variables: "Mapping[str, Variable] | Space") -> None:
        if isinstance(variables, Space):
            variables = variables.variables
        _check(variables)
        self.variables: dict[str, Variable] = dict(variables)
        self.names = tuple(variables)
        self.low = np.array([variable.low for variable in variables.values()], dtype=float)
        self.high = np.array([variable.high for variable in variables.values()], dtype=float)
        self.kinds = np.array([variable.kind for variable in variables.values()], dtype=np.int64)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"Space({self.variables!r})"

    def encode(self, design: Mapping[str, Any]) -> np.ndarray:
        """A design as a row. A design that is not in the space is refused."""
        if not isinstance(design, Mapping):
            raise InputError(f"a design is a dict with a value for each variable; got {design!r:.80}")
        for name in design:
            if name not in self.variables:
                raise InputError(f"the design names {name!r}, which is not a variable of the space")
        row = np.empty(len(self))
        for column, (name, variable) in enumerate(self.variables.items()):
            if name not in design:
                raise InputError(f"the design has no value for {name}")
            try:
                row[column] = variable.encode(design[name])
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        return row

    def encode_all(self, key: str, designs: Iterable[Mapping[str, Any]]) -> np.ndarray:
        """Designs as rows. An error names `key`, the argument that they came in, and the design."""
        if isinstance(designs, Mapping | str) or not isinstance(designs, Iterable):
            raise SettingError(key, f"must be a list of designs, each a dict; got {designs!r:.80}")
        rows = []
        for number, design in enumerate(designs, start=1):
            try:
                rows.append(self.encode(design))
            except InputError as error:
                raise SettingError(key, f"design {number}: {error}") from None
        return np.array(rows).reshape(-1, len(self))

    def decode(self, row: np.ndarray) -> dict[str, Any]:
        """A row as a design of plain floats, ints and nominal values."""
        design = dict(zip(self.names, row.tolist(), strict=True))
        for column in np.flatnonzero(self.kinds).tolist():
            name = self.names[column]
            variable, index = self.variables[name], int(design[name])
            design[name] = variable.values[index] if isinstance(variable, Nominal) else index
        return design

    def to_text(self, row: np.ndarray) -> str:
        """A row as a JSON object, with every digit."""
        return json.dumps(self.decode(row), ensure_ascii=False)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Rows drawn uniformly."""
        return uniform(rng, self.low, self.high, self.kinds != REAL, count)


def row_keys(rows: np.ndarray) -> list[bytes]:
    """Each row's bytes, with -0.0 read as 0.0."""
    return np.add(rows, 0.0, order="C").view(f"V{8 * rows.shape[1]}").ravel().tolist()


def uniform(
    rng: np.random.Generator, low: np.ndarray, high: np.ndarray, whole: np.ndarray, count: int
) -> np.ndarray:
    """Rows drawn uniformly from a box, with whole numbers in the columns marked `whole`."""
    steps = rng.random((count, len(low))) * (high - low + whole)
    return np.minimum(low + np.where(whole, np.floor(steps), steps), high)


def _check(variables: object) -> None:
    example = "{'rate': Real(0, 1)}"
    if not isinstance(variables, Mapping):
        raise InputError(f"space: must be a dict of variables, such as {example}; got {variables!r:.80}")
    if not variables:
        raise InputError(f"space: is empty; name at least one variable, as in {example}")
    if len(variables) > MAX_VARIABLES:
        raise InputError(f"space: has {len(variables):,} variables; the limit is {MAX_VARIABLES:,}")
    for name, variable in variables.items():
        if not isinstance(name, str) or not name:
            raise InputError(f"space: a variable's name must be text; got {name!r:.80}")
        if not isinstance(variable, Variable):
            raise InputError(f"space: {name} must be a Real, an Integer or a Nominal; got {variable!r:.80}")
