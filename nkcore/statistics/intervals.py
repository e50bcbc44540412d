"""Confidence intervals of a mean, a share and a median. Arguments are numbers, or arrays of one shape."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

LEVEL = 0.95
_UNLIMITED_GROWTH = 1.5  # with no limit ahead, tails are long: the spread grows as an inverse Gaussian's does
Numbers = Any  # a number or an array


class Estimate(NamedTuple):
    """A mean with its standard error and its interval. What cannot be estimated is NaN."""

    mean: Numbers
    se: Numbers
    low: Numbers
    high: Numbers
    pairs: Numbers  # the number of replicates

    @classmethod
    def exactly(cls, value: float, pairs: int) -> "Estimate":
        return cls(value, 0.0, value, value, pairs)

    def __str__(self) -> str:
        if self.pairs < 2:
            return f"{self.mean:+.4g} (an interval needs at least 2 pairs)"
        return f"{self.mean:+.4g} (95% interval {self.low:+.4g} to {self.high:+.4g}, {self.pairs:,} pairs)"


class Limits(NamedTuple):
    """Where the value of one run can lie."""

    floor: Numbers = -np.inf
    ceiling: Numbers = np.inf
    # Where runs may pile up: the optimum or, if that is unknown, the best value that any has found.
    lowest_seen: Numbers = -np.inf
    highest_seen: Numbers = np.inf
    span: Numbers = 0.0  # how far from the others a run may lie, on a side with no limit


def t_quantile(freedom: Numbers, level: Numbers = LEVEL) -> Numbers:
    """How many standard errors make half of Student's interval."""
    return special.stdtrit(freedom, (1 + level) / 2)


def shared_level(intervals: Numbers, level: float = LEVEL) -> Numbers:
    """The level at which so many intervals all hold together with the given confidence (Bonferroni)."""
    return 1 - (1 - level) / intervals


@dataclass(frozen=True)
class Levels:
    """The levels at which an interval is tried to find its p-value, corrected for so many comparisons.

    The p-value is the least rate of error at which the interval decides its test, so the two always agree.
    """

    comparisons: int = 1
    rates = np.array([1, 0.7, 0.4, 0.2, 0.1, 1 - LEVEL, 0.02, 0.01, 0.003, *np.logspace(-3, -10, 8)])
    stated = 5  # the place of the interval that is shown

    @cached_property
    def values(self) -> np.ndarray:
        return 1 - self.rates / self.comparisons

    @np.errstate(all="ignore")
    def p_value(self, clearance: np.ndarray, is_decided: bool, count: int) -> float:
        """`clearance` is by how much the interval decides, at each level. It is linear in Student's t for a
        t interval, which so gets the t test's p-value."""
        if np.isnan(clearance[self.stated]):
            return np.nan
        if not clearance.any():  # the very same runs
            return 1.0
        first = self.stated + 1 if is_decided else 0
        failing = first + np.flatnonzero(~(clearance[first:] > 0))
        if not len(failing) or not failing[0]:
            return float(self.rates[0 if len(failing) else -1])
        around = slice(failing[0] - 1, failing[0] + 1)
        (before, after), freedom = clearance[around], max(count - 1, 1)
        near, far = t_quantile(freedom, self.values[around])
        share = before / (before - after) if np.isfinite(before - after) else 0
        return float(2 * special.stdtr(freedom, -(near + share * (far - near))) * self.comparisons)


@np.errstate(all="ignore")
def mean_interval(
    mean: Numbers, se: Numbers, count: Numbers, limits: Limits, level: Numbers = LEVEL
) -> Estimate:
    """Student's t interval, lengthened on the side away from a limit that the runs crowd against."""
    mean, se = np.asarray(mean, float), np.asarray(se, float)
    below = np.maximum(mean - np.maximum(limits.floor, limits.lowest_seen), 0)
    above = np.maximum(np.minimum(limits.ceiling, limits.highest_seen) - mean, 0)
    down, up = np.maximum(mean - limits.floor, 0), np.maximum(limits.ceiling - mean, 0)
    t = t_quantile(count - 1, level)
    low = mean - _reach(se, count, t, above, down, limits.span)
    high = mean + _reach(se, count, t, below, up, limits.span)
    # Runs just short of the optimum cannot rule out more than runs that all reach it would.
    all_at_optimum = limits.ceiling - _reach(0 * se, count, t, 0, limits.ceiling - limits.floor, limits.span)
    low = np.minimum(low, np.where(limits.highest_seen == limits.ceiling, all_at_optimum, np.inf))
    return Estimate(mean[()], se[()], np.maximum(low, limits.floor), np.minimum(high, limits.ceiling), count)


def _reach(
    se: Numbers, count: Numbers, t: Numbers, behind: Numbers, ahead: Numbers, span: Numbers
) -> Numbers:
    """How far an interval goes in one direction, with limits at these distances from the mean.

    Runs that crowd against a limit spread more, the further their true mean is from it. Taking the
    spread to grow in proportion, and solving for the furthest mean that is within t of its own standard
    errors, gives `growing`. That has no end if only a few runs left the limit, so `_worst_case` bounds it.
    """
    half = t * se
    growth = np.where(np.isfinite(ahead), 1, _UNLIMITED_GROWTH)
    crowding = np.where(se > 0, growth * np.maximum(half / behind - half / ahead, 0), np.inf)
    growing = np.where(crowding < 1, half / (1 - crowding), np.inf)
    furthest = np.where(np.isfinite(ahead), ahead, span + se * count)  # no run seen is beyond se * count
    return np.maximum(half, np.fmin(growing, _worst_case(se, count, t, furthest)))


def _worst_case(se: Numbers, count: Numbers, t: Numbers, distance: Numbers) -> Numbers:
    """The reach if all runs that the sample missed lie at this distance. For values of 0 and 1, it is
    that of Wilson's (1927) score interval."""
    q, variance = t**2 / count, se**2 * count
    slope = q * (distance - np.where(distance > 0, variance / distance, 0))
    return (slope + np.sqrt(slope**2 + 4 * (1 + q) * q * variance)) / (2 * (1 + q))


@np.errstate(all="ignore")
def share_interval(share: Numbers, count: Numbers, level: Numbers = LEVEL) -> Estimate:
    """Clopper and Pearson's (1934) exact interval."""
    share, tail = np.asarray(share, float), (1 - level) / 2
    hits = np.round(share * count)
    low = np.where(hits == 0, 0, special.betaincinv(hits, count - hits + 1, tail))
    high = np.where(hits == count, 1, special.betaincinv(hits + 1, count - hits, 1 - tail))
    return Estimate(share[()], np.sqrt(share * (1 - share) / (count - 1)), low[()], high[()], count)


def median_rank(count: int, level: float = LEVEL) -> int:
    """The greatest r for which the rth least and the rth greatest value bracket the median. It is 0
    where even the least and the greatest do not."""
    chances = special.bdtr(np.arange(count // 2), count, 0.5)  # that at most so many values lie below it
    return int(np.searchsorted(chances, (1 - level) / 2, side="right"))
