"""The kinds of variable. A log scale or a step gives one a plain coordinate, on which methods search."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from nkcore.errors import InputError

REAL, INTEGER, NOMINAL = 0, 1, 2
_LARGEST = {REAL: 1e150, INTEGER: 10**15}  # squares stay finite, and a float holds every integer
_OFF_STEP = 1e-8  # of a step, by which a given value may miss it


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


@dataclass(frozen=True)
class _Range:
    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    step: float | None = None
    kind = REAL

    def __post_init__(self) -> None:
        for name in ("low", "high", "log", "step"):
            if isinstance(value := getattr(self, name), np.generic):
                object.__setattr__(self, name, value.item())
        for name in ("low", "high") if self.step is None else ("low", "high", "step"):
            number = getattr(self, name)
            if not is_number(number) or not abs(number) <= _LARGEST[self.kind]:
                raise InputError(f"{self}: {name} must be a finite number within ±{_LARGEST[self.kind]:g}")
            if self.kind == INTEGER and number != math.floor(number):
                raise InputError(f"{self}: {name} must be a whole number")
        if self.low > self.high:
            raise InputError(f"{self}: the bounds are reversed; low must not exceed high")
        if self.kind == INTEGER and self.step == 1:
            object.__setattr__(self, "step", None)
        self._check_scale()
        if self.step:  # the last step may fall short of `high`
            object.__setattr__(self, "high", type(self.step + self.low)(self._at_step(self._steps)))

    def _check_scale(self) -> None:
        if not isinstance(self.log, bool):
            raise InputError(f"{self}: log must be true or false")
        if self.log and self.low <= 0:
            raise InputError(f"{self}: on a log scale, low must be above 0")
        if self.step is None:
            return
        if self.log:
            raise InputError(f"{self}: takes a log scale or a step, and not both")
        if self.step <= 0 or max(abs(self.low), abs(self.high)) / self.step > _LARGEST[INTEGER] / 2:
            raise InputError(f"{self}: step must be above 0, and at least 2e-15 of the larger bound")

    def __repr__(self) -> str:
        scale = "".join(f", {name}={value!r}" for name, value in self.scale.items())
        return f"{type(self).__name__}({self.low!r}, {self.high!r}{scale})"

    @property
    def scale(self) -> dict[str, Any]:
        """The arguments that make it other than a plain range."""
        return ({"log": self.log} if self.log else {}) | ({} if self.step is None else {"step": self.step})

    @property
    def size(self) -> float:
        """The number of its values."""
        if self.step:
            return self._steps + 1
        return self.high - self.low + 1 if self.kind == INTEGER or self.low == self.high else math.inf

    @property
    def coordinate(self) -> "Real | Integer":
        """The plain variable that methods search in its place."""
        if self.step or self.low == self.high:
            return Integer(0, self.size - 1)
        margin = 0.5 * (self.kind == INTEGER)  # each integer has all that rounds to it
        return Real(math.log(self.low - margin), math.log(self.high + margin))

    def to_coordinates(self, values: np.ndarray) -> np.ndarray:
        plain = self.coordinate
        found = np.rint((values - self.low) / self.step) if self.step else np.log(values)
        return found.clip(plain.low, plain.high)

    def from_coordinates(self, coordinates: np.ndarray) -> np.ndarray:
        if self.step:
            return np.array([self._at_step(int(one)) for one in coordinates.tolist()])
        plain, values = self.coordinate, np.exp(coordinates)
        values = (np.rint(values) if self.kind == INTEGER else values).clip(self.low, self.high)
        return np.where(
            coordinates <= plain.low, self.low, np.where(coordinates >= plain.high, self.high, values)
        )

    def encode(self, value: Any) -> float:
        number = value.item() if isinstance(value, np.generic) else value
        if self.step and is_number(number) and abs(number) <= 2 * _LARGEST[REAL]:
            nearest = self._at_step(round((number - self.low) / self.step))
            number = nearest if abs(nearest - number) <= _OFF_STEP * self.step else None
        if (
            not is_number(number)
            or not self.low <= number <= self.high
            or (self.kind == INTEGER and number % 1)
        ):
            raise InputError(f"{value!r:.80} is not in {self}")
        return float(number)

    @property
    def _steps(self) -> int:
        return math.floor(float((_decimal(self.high) - _decimal(self.low)) / _decimal(self.step)) + _OFF_STEP)

    def _at_step(self, count: int) -> float:
        """In decimals, so that three steps of 0.1 make 0.3."""
        return float(_decimal(self.low) + count * _decimal(self.step))


def _decimal(number: Any) -> Decimal:
    return Decimal(repr(float(number)))


class Real(_Range):
    """A real variable from `low` to `high`.

    With `log=True`, each factor of ten gets an equal share of the search. With a `step`, its values are
    `low`, `low + step` and so on, up to `high`.
    """


class Integer(_Range):
    """An integer variable from `low` to `high`, both included. `log` and `step` are as for `Real`."""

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
        self.size, self.high = len(self.values), len(self.values) - 1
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
