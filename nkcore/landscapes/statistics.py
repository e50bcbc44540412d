"""How rugged a landscape is. Correlations are of raw fitness, before any exponent."""

from typing import NamedTuple

import numpy as np

from nkcore.compiled.jit import lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    bits,
    count_ones,
    floats,
    gather,
    ints,
    lane_numbers,
    load,
    ones,
    store,
    to_floats,
    total,
)
from nkcore.landscapes.neighbours import keys_across, unpack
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


@lean_kernel
def count_climbers(keys: np.ndarray, successors: np.ndarray, count: int, top: int) -> int:
    """How many of `count` starts end at the top key by following `successors`, which is overwritten."""
    unsettled = True
    while unsettled:
        unsettled = False
        for first in range(0, count, WIDTH):
            here = load(successors, first)
            there = gather(successors, here)
            store(successors, first, there)
            unsettled |= bits(here != there) != 0
    climbers = ints(0)
    for first in range(0, count, WIDTH):
        climbers += ones((gather(keys, load(successors, first)) == top) & before(count, first))
    return total(climbers)


@lean_kernel
def _survey(n: int, keys: np.ndarray, steepest: np.ndarray, top: int) -> tuple[int, int, int]:
    """Turn `steepest` into successors. Count strict local optima and global ones, and find the first."""
    peaks, tops, optimum = ints(0), ints(0), -1
    for first in range(0, len(keys), WIDTH):
        own, real = load(keys, first), before(1 << n, first)
        loci, best = unpack(load(steepest, first))
        store(steepest, first, (lane_numbers() + first) ^ (ones(best > own) << loci))
        peaks += ones((best < own) & real)
        if bits(own == top):
            tops += ones((own == top) & real)
            if optimum < 0:
                optimum = first
    while keys[optimum] != top:
        optimum += 1
    return total(peaks), total(tops), optimum


@lean_kernel
def _moments(n: int, keys: np.ndarray, optimum: int, nearest: np.ndarray) -> tuple[float, ...]:
    """Means of f, ff, d, dd and fd, for the key f less the top key and the distance d to an optimum,
    and the mean squared change that one flip makes."""
    f = ff = d = dd = fd = changes = floats(0.0)
    for first in range(0, len(keys), WIDTH):
        own = load(keys, first)
        apart = count_ones(((lane_numbers() + first) ^ optimum) & ((1 << n) - 1))
        gap, distance = (
            to_floats(own - keys[optimum]),
            to_floats(load(nearest, first) if len(nearest) else apart),
        )
        f, ff, d, dd, fd = (
            f + gap,
            ff + gap * gap,
            d + distance,
            dd + distance * distance,
            fd + gap * distance,
        )
        squares = floats(0.0)
        for locus in range(n):
            change = to_floats(own - keys_across(keys, first, locus))
            squares += change * change
        changes += squares
    size = len(keys)
    return (
        total(f) / size,
        total(ff) / size,
        total(d) / size,
        total(dd) / size,
        total(fd) / size,
        total(changes) / (size * n),
    )


def _distances_to_nearest(n: int, tops: np.ndarray) -> np.ndarray:
    distances = np.where(tops, 0, n).astype(np.int32)
    for locus in range(n):
        pairs = distances.reshape(-1, 2, 1 << locus)
        np.minimum(pairs, pairs[:, ::-1] + 1, out=pairs)
    return distances


def table_statistics(n: int, keys: np.ndarray, steepest: np.ndarray, top: int) -> Statistics:
    """Exact statistics, all but the optimum's fitness. `steepest` is overwritten."""
    peaks, tops, optimum = _survey(n, keys, steepest, top)
    nearest = _distances_to_nearest(n, keys == top) if tops > 1 else keys[:0]
    f, ff, d, dd, fd, change = _moments(n, keys, optimum, nearest)
    variance = ff - f * f
    return Statistics(
        variants=1 << n,
        optimum=f"{optimum:0{n}b}"[::-1],
        optimum_fitness=None,
        local_optima=peaks,
        climb_share=count_climbers(keys, steepest, 1 << n, top) / (1 << n),
        autocorrelation=ratio(variance - change / 2, variance, variance),
        fitness_distance_correlation=ratio(fd - f * d, variance, dd - d * d),
    )
