"""95% confidence intervals of a mean, by Student's t. The database's macro `t95` is built from these."""

import math
import statistics
from collections.abc import Iterable
from typing import NamedTuple

# The quantile at 1 to 4 degrees of freedom, then its series in 1/df (Abramowitz and Stegun 26.7.5).
T95_EXACT = (12.706205, 4.302653, 3.182446, 2.776445)
T95_SERIES = (1.959964, 2.372271, 2.822499, 2.555850, 1.589534)


def t95(freedom: int) -> float:
    if freedom <= len(T95_EXACT):
        return T95_EXACT[freedom - 1] if freedom > 0 else math.nan
    return sum(coefficient / freedom**power for power, coefficient in enumerate(T95_SERIES))


class Estimate(NamedTuple):
    """A mean with its standard error and its 95% interval."""

    mean: float
    se: float
    low: float
    high: float
    pairs: int

    @classmethod
    def from_moments(cls, mean: float | None, deviation: float | None, pairs: int) -> "Estimate":
        """What cannot be estimated from so few pairs is NaN."""
        mean, se = (
            math.nan if mean is None else mean,
            math.nan if deviation is None else deviation / pairs**0.5,
        )
        return cls(mean, se, mean - se * t95(pairs - 1), mean + se * t95(pairs - 1), pairs)

    @classmethod
    def of(cls, values: Iterable[float]) -> "Estimate":
        known = [value for value in values if not math.isnan(value)]
        mean = math.fsum(known) / len(known) if known else None
        return cls.from_moments(mean, statistics.stdev(known) if len(known) > 1 else None, len(known))

    def __str__(self) -> str:
        if self.pairs < 2:
            return f"{self.mean:+.4g} (an interval needs at least 2 pairs)"
        return f"{self.mean:+.4g} (95% interval {self.low:+.4g} to {self.high:+.4g}, {self.pairs:,} pairs)"


def deviation_sql(value: str) -> str:
    """The standard deviation, or null where a penalty such as 1e308 would make DuckDB's overflow."""
    return f"if(max(abs({value})) < 1e140, stddev({value}) FILTER (abs({value}) < 1e140), NULL)"
