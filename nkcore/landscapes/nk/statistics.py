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
from nkcore.landscapes.nk.basins import climb_share, survey_steps
from nkcore.landscapes.nk.neighbours import keys_across
from nkcore.landscapes.nk.table import Table
from nkcore.landscapes.statistics import Statistics, ratio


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
def _products(own: Four, far: Four) -> tuple[Ints, Ints]:
    """Of a block's heights with themselves, and with their neighbours'."""
    a, b, c, d = own
    squares = long_products(a, a) + long_products(b, b) + long_products(c, c) + long_products(d, d)
    return squares, (
        _with_near(a, far[0] + (b + c))
        + _with_near(b, far[1] + (a + d))
        + _with_near(c, far[2] + (a + d))
        + _with_near(d, far[3] + (b + c))
    )


@lean_kernel
def _moments(n: int, keys: np.ndarray, low: int, optimum: int) -> tuple[float, float, float, float]:
    """Means of f, ff, fg and fd, for the height f, its neighbours' sum g and the distance d to `optimum`."""
    f = fd = floats(0.0)
    ff = fg = 0.0
    step_3, step_4 = 1 - (optimum >> 2 & 2), 1 - (optimum >> 3 & 2)  # what a 1 at that locus adds to d
    for start in range(0, len(keys), 256):  # as many as whole numbers can sum
        squares = products = long_products(ints(0), 0)
        for pair in range(start, start + 256, 64):
            # A flip that leaves a block joins an even one to an odd one, so the even ones can count for both.
            even = pair + 32 * (bit_count(pair) & 1)
            for first in (even, even ^ 32):
                own = _heights(keys, first, low)
                more = _products(own, _far_sums(keys, first, n * (first == even), low))
                squares, products = squares + more[0], products + more[1]
                block = to_floats(own[0] + own[1] + own[2] + own[3])
                within = to_floats((own[1] + own[3]) * step_3 + (own[2] + own[3]) * step_4)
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


def table_statistics(table: Table, low: int, spare: np.ndarray) -> Statistics:
    """All but the optimum's fitness. This fills `table.steepest`, and uses `spare`, of the same size."""
    n, keys, top, sets = table.n, table.keys, table.scale.top, spare.reshape(32, -1)
    peaks, tops, optimum = survey_steps(table, sets)
    share = climb_share(n, optimum, sets)
    f, ff, fg, fd = _moments(n, keys, low, optimum)
    # A tiny table has copies of itself, which `_moments` takes for neighbours, and for further away.
    fg -= max(0, 5 - n) * ff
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
