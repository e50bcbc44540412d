"""Search spaces. Inside the package a design is a row of floats, in which a nominal value is its index."""

import json
import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from nkcore.errors import InputError
from nkcore.lem.variables import INTEGER, NOMINAL, REAL, Integer, Nominal, Real, Variable, is_number
from nkcore.settings import SettingError

__all__ = ["INTEGER", "NOMINAL", "REAL", "Integer", "Nominal", "Real", "Space", "Variable", "is_number"]
MAX_VARIABLES = 10_000
_EXAMPLE = "{'rate': Real(0, 1)}"

Design = Any  # a dict by name, or an array if the space is a list of bounds


class Space:
    """Named variables, in the order given; or a list of bounds, whose designs are arrays.

    Rows are in the user's units. Methods search `coordinates`, which has no log scales or steps.

    >>> Space({"rate": Real(0, 1), "shape": Nominal(["a", "b"])}).encode({"rate": 0.5, "shape": "b"})
    array([0.5, 1. ])
    """

    def __init__(self, variables: Any) -> None:
        self.is_list: bool = not isinstance(variables, Mapping)
        if isinstance(variables, Space):
            variables, self.is_list = variables.variables, variables.is_list
        elif self.is_list:
            variables = _named_bounds(variables)
        _check(variables)
        self.variables: dict[str, Variable] = dict(variables)
        self.names = tuple(variables)
        self.low = np.array([variable.low for variable in variables.values()], dtype=float)
        self.high = np.array([variable.high for variable in variables.values()], dtype=float)
        self.kinds = np.array([variable.kind for variable in variables.values()], dtype=np.int64)
        self._scaled = {
            column: one
            for column, one in enumerate(variables.values())
            if not isinstance(one, Nominal) and one.scale
        }

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"Space({self.variables!r})"

    @cached_property
    def size(self) -> float:
        """The number of its designs."""
        return math.prod(float(variable.size) for variable in self.variables.values())

    @property
    def is_rounded(self) -> bool:
        """Whether many points of `coordinates` give one design, as they do for an integer on a log scale."""
        return any(variable.log and variable.kind == INTEGER for variable in self._scaled.values())

    @cached_property
    def coordinates(self) -> "Space":
        plain = {self.names[column]: variable.coordinate for column, variable in self._scaled.items()}
        return Space(self.variables | plain) if plain else self

    def to_coordinates(self, rows: np.ndarray) -> np.ndarray:
        mapped = np.array(rows, dtype=float)
        for column, variable in self._scaled.items():
            mapped[:, column] = variable.to_coordinates(mapped[:, column])
        return mapped

    def from_coordinates(self, coordinates: np.ndarray) -> np.ndarray:
        mapped = np.array(coordinates, dtype=float)
        for column, variable in self._scaled.items():
            mapped[:, column] = variable.from_coordinates(mapped[:, column])
        return mapped

    def encode(self, design: Design) -> np.ndarray:
        """A design as a row. A design that is not in the space is refused."""
        if self.is_list and not isinstance(design, Mapping):
            if (not isinstance(design, list | tuple) and np.ndim(design) != 1) or len(design) != len(self):
                raise InputError(f"a design is an array of {len(self)} numbers; got {design!r:.80}")
            design = dict(zip(self.names, design, strict=True))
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

    def encode_all(self, key: str, designs: Iterable[Design]) -> np.ndarray:
        """Designs as rows. An error names `key`, the argument that they came in, and the design."""
        if isinstance(designs, Mapping | str) or not isinstance(designs, Iterable):
            raise SettingError(key, f"must be a list of designs; got {designs!r:.80}")
        rows = []
        for number, design in enumerate(designs, start=1):
            try:
                rows.append(self.encode(design))
            except InputError as error:
                raise SettingError(key, f"design {number}: {error}") from None
        return np.array(rows).reshape(-1, len(self))

    def decode(self, row: np.ndarray) -> Design:
        """A row as the objective gets it."""
        return row.copy() if self.is_list else self.to_dict(row)

    def to_dict(self, row: np.ndarray) -> dict[str, Any]:
        """A row by name, as plain floats, ints and nominal values."""
        design = dict(zip(self.names, row.tolist(), strict=True))
        for column in np.flatnonzero(self.kinds).tolist():
            name = self.names[column]
            variable, index = self.variables[name], int(design[name])
            design[name] = variable.values[index] if isinstance(variable, Nominal) else index
        return design

    def to_text(self, row: np.ndarray) -> str:
        """A row as a JSON object, with every digit."""
        return json.dumps(self.to_dict(row), ensure_ascii=False)

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Rows drawn uniformly, each variable on its own scale."""
        plain = self.coordinates
        return self.from_coordinates(uniform(rng, plain.low, plain.high, plain.kinds != REAL, count))


def row_keys(rows: np.ndarray) -> list[bytes]:
    """Each row's bytes, with -0.0 read as 0.0."""
    return np.add(rows, 0.0, order="C").view(f"V{8 * rows.shape[1]}").ravel().tolist()


def uniform(
    rng: np.random.Generator, low: np.ndarray, high: np.ndarray, whole: np.ndarray, count: int
) -> np.ndarray:
    """Rows drawn uniformly from a box, with whole numbers in the columns marked `whole`."""
    steps = rng.random((count, len(low))) * (high - low + whole)
    return np.minimum(low + np.where(whole, np.floor(steps), steps), high)


def _named_bounds(bounds: Any) -> dict[str, Variable]:
    if hasattr(bounds, "lb") and hasattr(bounds, "ub"):  # SciPy's Bounds
        bounds = np.column_stack([bounds.lb, bounds.ub])
    if not isinstance(bounds, list | tuple | np.ndarray):
        raise InputError(
            f"space: must be a dict of variables, such as {_EXAMPLE}, or a list of bounds; got {bounds!r:.80}"
        )
    variables: dict[str, Variable] = {}
    for index, one in enumerate(bounds.tolist() if isinstance(bounds, np.ndarray) else bounds):
        if isinstance(one, list | tuple | np.ndarray) and len(one) == 2:
            try:
                one = Real(*one)
            except InputError as error:
                raise InputError(f"space: x{index}: {error}") from None
        if not isinstance(one, Real | Integer):
            raise InputError(f"space: x{index} must be (low, high), a Real or an Integer; got {one!r:.80}")
        variables[f"x{index}"] = one
    return variables


def _check(variables: Mapping[Any, Any]) -> None:
    if not variables:
        raise InputError(f"space: is empty; name at least one variable, as in {_EXAMPLE}")
    if len(variables) > MAX_VARIABLES:
        raise InputError(f"space: has {len(variables):,} variables; the limit is {MAX_VARIABLES:,}")
    for name, variable in variables.items():
        if not isinstance(name, str) or not name:
            raise InputError(f"space: a variable's name must be text; got {name!r:.80}")
        if not isinstance(variable, Variable):
            raise InputError(f"space: {name} must be a Real, an Integer or a Nominal; got {variable!r:.80}")
