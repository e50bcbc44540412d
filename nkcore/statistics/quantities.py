"""Arithmetic on means that are yet to be estimated. Comparing two of them makes a test."""

import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from numbers import Real
from statistics import fmean
from typing import Any, Literal, NamedTuple, NoReturn

Relation = Literal["above", "below", "at least", "at most", "near"]


class Sum(NamedTuple):
    """A constant, and some means each times its weight."""

    weights: Mapping[Hashable, float]
    constant: float = 0.0

    def plus(self, other: "Sum", factor: float) -> "Sum":
        weights = dict(self.weights)
        for term, weight in other.weights.items():
            weights[term] = weights.get(term, 0.0) + factor * weight
        return Sum(weights, self.constant + factor * other.constant)


ZERO = Sum({})


def _number(value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise TypeError(f"expected a finite number, not {value!r:.60}")
    return float(value)


class Side:
    """One side of a test: the highest or the lowest of some named sums, of which there is often only one."""

    __array_ufunc__ = None  # so that NumPy's numbers leave comparisons to us

    def __init__(self, options: list[tuple[str, Sum]], highest: bool = True) -> None:
        self.options, self.highest = options, highest

    def __repr__(self) -> str:
        return " or ".join(name for name, _ in self.options)

    def _against(self, other: Any, relation: Relation, margin: float = 0.0) -> "Test":
        if isinstance(other, Side):
            return Test(self, other, relation, 0.0, margin)
        return Test(self, Side([("", ZERO)]), relation, _number(other), margin)

    def __gt__(self, other: Any) -> "Test":
        return self._against(other, "above")

    def __lt__(self, other: Any) -> "Test":
        return self._against(other, "below")

    def __ge__(self, other: Any) -> "Test":
        return self._against(other, "at least")

    def __le__(self, other: Any) -> "Test":
        return self._against(other, "at most")

    def __eq__(self, other: object) -> NoReturn:
        raise TypeError("no sample shows that means are exactly equal. Write a.near(b, within=margin)")

    def near(self, other: Any, within: float) -> "Test":
        """The test that it differs from another quantity, or from a number, by less than a margin."""
        if _number(within) <= 0:
            raise ValueError(f"within must be above 0, not {within}")
        return self._against(other, "near", float(within))


class Choice(Side):
    """It can be compared, and nothing else. Were `Quantity` its subclass, Python would turn tests round."""


class Quantity(Side):
    """A mean over replicates, or a sum of such. Add and subtract them, and scale them by numbers."""

    def __init__(self, name: str, value: Sum, is_compound: bool = False) -> None:
        super().__init__([(f"({name})" if is_compound else name, value)])
        self.name, self.value = self.options[0]

    def named(self, name: object) -> "Quantity":
        return Quantity(str(name), self.value)

    def _plus(self, other: Any, factor: float, word: str) -> "Quantity":
        if not isinstance(other, Quantity):
            if not _number(other):  # as sum() starts
                return self
            other = Quantity(f"{other:g}", Sum({}, float(other)))
        return Quantity(f"{self.name} {word} {other.name}", self.value.plus(other.value, factor), True)

    def __add__(self, other: Any) -> "Quantity":
        return self._plus(other, 1, "plus")

    def __sub__(self, other: Any) -> "Quantity":
        return self._plus(other, -1, "less")

    def __rsub__(self, other: Any) -> "Quantity":
        return -self + other

    def __mul__(self, factor: Any) -> "Quantity":
        return Quantity(f"{_number(factor):.4g} × {self.name}", ZERO.plus(self.value, float(factor)))

    def __truediv__(self, divisor: Any) -> "Quantity":
        return self * (1 / _number(divisor))

    def __neg__(self) -> "Quantity":
        return self * -1

    __radd__, __rmul__ = __add__, __mul__


@dataclass(frozen=True, eq=False)
class Test:
    """That the left less the right stands in a relation to a bound."""

    __test__ = False  # it is none of pytest's

    left: Side
    right: Side
    relation: Relation
    bound: float = 0.0
    margin: float = 0.0  # what counts as near
    case: str = ""
    details: Mapping[str, Any] = field(default_factory=dict)
    is_step: bool = False  # of a trend, which has a test of its own

    def named(self, case: object, **details: Any) -> "Test":
        """Say which case it tests. Any details become further columns of the evidence."""
        return replace(self, case=str(case), details=details)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a comparison of means is a test, which is judged later. Yield each one by itself, and use "
            "study.highest and study.lowest in place of max and min"
        )

    @property
    def comparisons(self) -> int:
        return len(self.left.options) * len(self.right.options)

    @property
    def terms(self) -> list[Hashable]:
        sums = (own for side in (self.left, self.right) for _, own in side.options)
        return list(dict.fromkeys(term for own in sums for term in own.weights))

    @property
    def claimed(self) -> str:
        relation = f"within {self.margin:g} of" if self.relation == "near" else self.relation
        return f"{relation} {self.bound:g}"


def trend(means: Mapping[Any, Quantity], name: str, relation: Relation, case: str = "") -> Iterator[Test]:
    """The least-squares slope, and each step. Numbers are put in order, and words are one step apart."""
    are_numbers = all(isinstance(value, Real) for value in means)
    places = {value: float(value) if are_numbers else at for at, value in enumerate(means)}
    centre, slope = fmean(places.values()), ZERO
    spread = sum((place - centre) ** 2 for place in places.values())
    for value, place in places.items():
        slope = slope.plus(means[value].value, (place - centre) / spread)
    unit = "unit" if are_numbers else "step"
    yield Quantity(f"slope for each {unit} of {name}", slope)._against(0, relation).named(case)
    steps = [means[value].named(f"{name} = {value}") for value in sorted(places, key=places.__getitem__)]
    for lower, upper in pairwise(steps) if len(steps) > 2 else ():
        yield Test(upper, lower, relation, case=case, is_step=True)
