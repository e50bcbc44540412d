"""How rugged a landscape is. Correlations are of raw fitness, before any exponent."""

from typing import NamedTuple

import numpy as np

from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    bits,
    gather,
    ints,
    load,
    minimum,
    ones,
    store,
    total,
    where,
)
from nkcore.landscapes.surface import before


class Statistics(NamedTuple):
    """A row of the `landscapes` view, which describes each field. None stands for unknown."""

    variants: int | None
    optimum: str | None
    optimum_fitness: float | None
    local_optima: int | None
    climb_share: float | None
    autocorrelation: float | None
    fitness_distance_correlation: float | None
    sampled: bool = False


def ratio(covariance: float, variance: float, other_variance: float) -> float | None:
    """A correlation, which a constant does not have."""
    return covariance / (variance * other_variance) ** 0.5 if variance > 0 and other_variance > 0 else None


def correlation(x: np.ndarray, y: np.ndarray) -> float | None:
    x, y = x - x[0], y - y[0]
    return ratio(float((x * y).mean() - x.mean() * y.mean()), float(x.var()), float(y.var()))


@inline
def successor(own: Ints, best: Ints, uphill: Ints, top: int, end: int) -> Ints:
    """Where a climber goes next: `uphill`, or from a peak to `end` if it is the top and else to `end` + 1."""
    return where(best > own, uphill, ones(own != top) + end)


@lean_kernel
def count_climbers(successors: np.ndarray, count: int, end: int) -> int:
    """How many of `count` starts climb to the top. Each pass overwrites a successor with its own."""
    successors[end], successors[end + 1] = end, end + 1
    passes = 0
    while True:
        passes += 1
        climbers, earliest = ints(0), ints(end)
        for first in range(0, count, WIDTH):
            places = load(successors, first)
            if passes < 3 or bits(places < end):  # at first the test costs more than it saves
                places = gather(successors, successors, first)
                store(successors, first, places)
            climbers += ones((places == end) & before(count, first))
            earliest = minimum(earliest, places)
        if not bits(earliest < end):
            return total(climbers)
