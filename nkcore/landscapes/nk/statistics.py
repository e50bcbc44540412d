"""The exact statistics of a tabulated NK landscape. `basins` has those of steepest ascent."""

import math

import numpy as np

from nkcore.compiled.blocks import load_four
from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Four,
    Ints,
    bit_count,
    count_ones,
    floats,
    ints,
    lane_numbers,
    load,
    long_products,
    minimum,
    store,
    swap_1,
    swap_2,
    swap_4,
    to_floats,
    total,
    where,
)
from nkcore.landscapes.neighbours import keys_across
from nkcore.landscapes.nk.basins import climb_share, survey_steps
from nkcore.landscapes.nk.tabulation import loci_of, next_within, sets_within
from nkcore.landscapes.nk.terms import Terms
from nkcore.landscapes.statistics import Statistics, ratio
from nkcore.landscapes.table import KEY_UNIT, Table

_CACHED_LOCI = 16  # up to here, a pass over all neighbours costs no more than finding a way round it


@inline
def _heights(keys: np.ndarray, first: int, low: int) -> Four:
    """Keys less the lowest, and without KEY_UNIT, so that sums of them fit."""
    a, b, c, d = load_four(keys, first)
    return (a - low) >> 5, (b - low) >> 5, (c - low) >> 5, (d - low) >> 5


@inline
def _far_sums(keys: np.ndarray, first: int, n: int, low: int) -> Four:
    """Twice the heights of the neighbours that are outside a block of 32 genotypes."""
    a = b = c = d = ints(-max(0, n - 5) * (low >> 4))
    for locus in range(5, n):
        across = load_four(keys, first ^ (1 << locus))
        a, b, c, d = a + (across[0] >> 4), b + (across[1] >> 4), c + (across[2] >> 4), d + (across[3] >> 4)
    return a, b, c, d


@inline
def _with_near(own: Ints, others: Ints) -> Ints:
    return long_products(own, others + swap_1(own) + swap_2(own) + swap_4(own))


@inline
def _with_neighbours(own: Four, far: Four) -> Ints:
    """The products of a block's heights with their neighbours'."""
    a, b, c, d = own
    return (
        _with_near(a, far[0] + (b + c))
        + _with_near(b, far[1] + (a + d))
        + _with_near(c, far[2] + (a + d))
        + _with_near(d, far[3] + (b + c))
    )


@lean_kernel
def _squared_changes(terms: Terms, keys: np.ndarray, reach: np.ndarray) -> float:
    """The mean squared change in height, summed over the loci, or -1 if `_moments` would be quicker.

    `reach`, which starts as zeros, gets the loci that decide what a flip changes. No others need to vary.
    """
    n, work, squares = len(terms.salts), 0, floats(0.0)
    for term in range(n):
        loci = loci_of(terms, term)
        for locus in range(n):
            reach[locus] |= loci * (loci >> locus & 1) & -WIDTH & ~(1 << locus)
    for locus in range(n):
        work += sets_within(reach[locus])
    if work > 2 * len(keys) // WIDTH:
        return -1.0
    for locus in range(n):
        at, sets = 0, sets_within(reach[locus])
        for _ in range(sets):
            change = to_floats(keys_across(keys, at, locus) - load(keys, at))
            squares, at = squares + change * change * (1 / sets), next_within(reach[locus], at)
    return total(squares) / (WIDTH * KEY_UNIT**2)


@lean_kernel
def _moments(n: int, keys: np.ndarray, low: int, optimum: int) -> tuple[float, float, float, float]:
    """Means of f, ff, fg and fd, for the height f, its neighbours' sum g and the distance d to `optimum`.

    An `n` of 0 leaves out fg.
    """
    f = fd = floats(0.0)
    ff = fg = 0.0
    step_3, step_4 = 1 - (optimum >> 2 & 2), 1 - (optimum >> 3 & 2)  # what a 1 at that locus adds to d
    for start in range(0, len(keys), 256):  # as many as whole numbers can sum
        squares = products = long_products(ints(0), 0)
        for pair in range(start, start + 256, 64):
            # A flip that leaves a block joins an even one to an odd one, so the even ones can count for both.
            even = pair + 32 * (bit_count(pair) & 1)
            for first in (even, even ^ 32):
                a, b, c, d = own = _heights(keys, first, low)
                squares += (
                    long_products(a, a) + long_products(b, b) + long_products(c, c) + long_products(d, d)
                )
                if n:
                    products += _with_neighbours(own, _far_sums(keys, first, n * (first == even), low))
                block = to_floats(a + b + c + d)
                within = to_floats((b + d) * step_3 + (c + d) * step_4)
                f, fd = f + block, fd + (block * bit_count((first ^ optimum) >> 3) + within)
        ff, fg = ff + total(squares), fg + total(products)
    fd += f * to_floats(count_ones((lane_numbers() ^ optimum) & 7))
    return total(f) / len(keys), ff / len(keys), fg / len(keys), total(fd) / len(keys)


@lean_kernel
def _distance_moments(n: int, keys: np.ndarray, low: int, top: int, nearest: np.ndarray) -> tuple[float, ...]:
    """Means of d, dd and fd, where d is the distance to the nearest of several optima."""
    for first in range(0, len(keys), WIDTH):
        store(nearest, first, where(load(keys, first) == top, 0, n))
    for locus in range(n):
        for first in range(0, len(keys), WIDTH):
            store(nearest, first, minimum(load(nearest, first), keys_across(nearest, first, locus) + 1))
    d = dd = fd = floats(0.0)
    for first in range(0, len(keys), WIDTH):
        apart = to_floats(load(nearest, first))
        d, dd, fd = d + apart, dd + apart * apart, fd + apart * to_floats((load(keys, first) - low) >> 5)
    return total(d) / len(keys), total(dd) / len(keys), total(fd) / len(keys)


def table_statistics(terms: Terms, table: Table, low: int, spare: np.ndarray) -> Statistics:
    """All but the optimum's fitness. This fills any `table.steepest`. `spare` is as large as the keys."""
    n, keys, top, sets = table.n, table.keys, table.scale.top, spare.reshape(32, -1)
    peaks, tops, optimum = survey_steps(n, keys, top, table.steepest, sets)
    share = climb_share(n, optimum, sets)
    changes = _squared_changes(terms, keys, np.zeros(n, np.int32)) if n > _CACHED_LOCI else -1
    f, ff, fg, fd = _moments(n if changes < 0 else 0, keys, low, optimum)
    # A tiny table has copies of itself, which `_moments` takes for neighbours, and for further away.
    fg = fg - max(0, 5 - n) * ff if changes < 0 else n * ff - changes / 2
    d, distance_variance = math.log2(len(keys)) / 2, n / 4
    if tops > 1:
        d, dd, fd = _distance_moments(n, keys, low, top, spare)
        distance_variance = dd - d * d
    return Statistics(
        variants=1 << n,
        optimum=f"{optimum:0{n}b}"[::-1],
        optimum_fitness=None,
        local_optima=peaks,
        climb_share=share,
        autocorrelation=ratio(fg / n - f * f, ff - f * f, ff - f * f),
        fitness_distance_correlation=ratio(fd - f * d, ff - f * f, distance_variance),
    )
