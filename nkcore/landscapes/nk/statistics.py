"""The exact statistics of a tabulated NK landscape."""

import numpy as np

from nkcore.compiled.blocks import load_four
from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Floats,
    Ints,
    bits,
    count_ones,
    floats,
    ints,
    lane_numbers,
    load,
    ones,
    store,
    to_floats,
    total,
    where,
)
from nkcore.landscapes.nk.neighbours import fold_neighbours, keys_across, unpack
from nkcore.landscapes.nk.table import KEY_UNIT
from nkcore.landscapes.statistics import Statistics, ratio
from nkcore.landscapes.surface import before

_DIGITS = 5  # of a locus's number, in binary
_LOWER_HALVES = (0x55555555, 0x33333333, 0x0F0F0F0F, 0x00FF00FF, 0x0000FFFF)


@lean_kernel
def _survey(
    n: int, keys: np.ndarray, steepest: np.ndarray, top: int, sets: np.ndarray
) -> tuple[int, int, int]:
    """Count strict local optima and global ones, and find the first of those.

    Rows of `sets` get a bit for each genotype: the digits of its steepest step's locus (all 1 on a peak),
    and last, whether it is a global optimum.
    """
    peaks, tops, optimum = ints(0), ints(0), -1
    for first in range(0, len(keys), WIDTH):
        own, real = load(keys, first), before(1 << n, first)
        loci, best = unpack(load(steepest, first))
        for digit in range(_DIGITS):
            sets[digit, first >> 3] = bits(where(best > own, loci, 31) << (31 - digit) < 0)
        sets[_DIGITS, first >> 3] = bits(own == top)
        peaks += ones((best < own) & real)
        if bits(own == top):
            tops += ones((own == top) & real)
            if optimum < 0:
                optimum = first
    while keys[optimum] != top:
        optimum += 1
    return total(peaks), total(tops), optimum


@inline
def _set_across(members: np.ndarray, first: int, locus: int) -> Ints:
    """Eight words of the set of the members' neighbours across a locus."""
    if locus >= 5:
        return keys_across(members, first, locus - 5)
    own, lower = load(members, first), _LOWER_HALVES[locus]
    return ((own & lower) << (1 << locus)) | ((own >> (1 << locus)) & lower)


@lean_kernel
def _climb_share(sets: np.ndarray, stepping: np.ndarray) -> float:
    """Grow the set of optima by all who step into it, until it stops growing. `stepping` is scratch."""
    basin, words = sets[_DIGITS], sets.shape[1]
    for locus in range(len(stepping)):
        for first in range(0, words, WIDTH):
            matching = ints(-1)
            for digit in range(_DIGITS):
                matching &= load(sets, (digit, first)) ^ ((locus >> digit & 1) - 1)
            store(stepping, (locus, first), matching)
    size, earlier = 0, -1
    while size > earlier:
        for locus in range(len(stepping)):
            for first in range(0, words, WIDTH):
                joining = load(stepping, (locus, first)) & _set_across(basin, first, locus)
                store(basin, first, load(basin, first) | joining)
        members = ints(0)
        for first in range(0, words, WIDTH):
            members += count_ones(load(basin, first))
        size, earlier = total(members), size
    return size / (32 * words)


@inline
def _plus(so_far: Ints, keys: Ints, _: int) -> Ints:
    return so_far + (keys >> 5)  # without KEY_UNIT, so that the sum fits


@inline
def _pull(own: Ints, neighbours: Ints, n: int, top: int) -> Floats:
    return to_floats(own - top) * to_floats((own >> 5) * n - neighbours)


@lean_kernel
def _mean_squared_change(n: int, keys: np.ndarray, top: int) -> float:
    """Over all flips, the squares of f - g sum to twice the products f (f - g), whatever is added to f."""
    products = floats(0.0)
    for first in range(0, len(keys), 32):
        (a, b, c, d), sums = load_four(keys, first), fold_neighbours(keys, first, n, _plus)
        products += (
            _pull(a, sums[0], n, top)
            + _pull(b, sums[1], n, top)
            + (_pull(c, sums[2], n, top) + _pull(d, sums[3], n, top))
        )
    return 2 * KEY_UNIT * total(products) / (n * len(keys))


@lean_kernel
def _moments(n: int, keys: np.ndarray, optimum: int, nearest: np.ndarray) -> tuple[float, ...]:
    """Means of f, ff, d, dd and fd, for the key f less the top key and the distance d to an optimum."""
    f = ff = fd = floats(0.0)
    d = dd = ints(0)
    loci, top = (1 << n) - 1, keys[optimum]
    within = count_ones((lane_numbers() ^ optimum) & (loci & 7))
    for first in range(0, len(keys), WIDTH):
        apart = (
            load(nearest, first) if len(nearest) else within + count_ones(ints((first ^ optimum) & loci & -8))
        )
        gap = to_floats(load(keys, first) - top)
        f, ff, fd = f + gap, ff + gap * gap, fd + gap * to_floats(apart)
        d, dd = d + apart, dd + apart * apart
    size = len(keys)
    return (
        total(f) / size,
        total(ff) / size,
        total(to_floats(d)) / size,
        total(to_floats(dd)) / size,
        total(fd) / size,
    )


def _distances_to_nearest(n: int, tops: np.ndarray) -> np.ndarray:
    distances = np.where(tops, 0, n).astype(np.int32)
    for locus in range(n):
        pairs = distances.reshape(-1, 2, 1 << locus)
        np.minimum(pairs, pairs[:, ::-1] + 1, out=pairs)
    return distances


def table_statistics(n: int, keys: np.ndarray, steepest: np.ndarray, top: int) -> Statistics:
    """Exact statistics, all but the optimum's fitness."""
    sets = np.empty((_DIGITS + 1 + n, len(keys) // 32), np.int32)
    peaks, tops, optimum = _survey(n, keys, steepest, top, sets.view(np.uint8))
    nearest = _distances_to_nearest(n, keys == top) if tops > 1 else keys[:0]
    f, ff, d, dd, fd = _moments(n, keys, optimum, nearest)
    variance, change = ff - f * f, _mean_squared_change(n, keys, top)
    return Statistics(
        variants=1 << n,
        optimum=f"{optimum:0{n}b}"[::-1],
        optimum_fitness=None,
        local_optima=peaks,
        climb_share=_climb_share(sets, sets[_DIGITS + 1 :]),
        autocorrelation=ratio(variance - change / 2, variance, variance),
        fitness_distance_correlation=ratio(fd - f * d, variance, dd - d * d),
    )
