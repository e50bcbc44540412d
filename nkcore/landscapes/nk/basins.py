"""Where steepest ascent leads in a tabulated NK landscape, worked out on sets of genotypes.

A set has a bit for each genotype. Loci 0 to 2 choose its lane, 3 and 4 its byte, 5 to 7 its bit, and the
others its place in the row.
"""

import numpy as np

from nkcore.compiled.blocks import load_four, store_four
from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Four,
    Ints,
    bits,
    count_ones,
    ints,
    load,
    maximum,
    ones,
    store,
    swap_1,
    swap_2,
    swap_4,
    total,
    where,
)
from nkcore.landscapes.neighbours import best_of_four

_DIGITS = 5  # of a locus's number, in binary
_BASIN = _DIGITS  # the row of `sets` after the digits
_EACH_BYTE = 0x01010101


@inline
def _as_bytes(four: Four) -> Ints:
    return four[0] | four[1] << 8 | (four[2] << 16 | four[3] << 24)


@inline
def _step_of(own: Ints, best: Ints) -> Ints:
    """31 less the locus of the steepest step, or 0 where none leads up."""
    return where(best > (own | 31), best & 31, 0)


@lean_kernel
def survey_steps(
    n: int, keys: np.ndarray, top: int, steepest: np.ndarray, sets: np.ndarray
) -> tuple[int, int, int]:
    """Count strict local optima and global ones, and find the first of those.

    Fill any `steepest`, and rows of `sets`: one for each digit of `_step_of`, then the optima.
    These are a `Table`'s fields, taken singly as numba is slow to find the type of a named tuple.
    """
    peaks, tops, optimum = ints(0), ints(0), -1
    for row in range(_BASIN + 1):
        for word in range(0, sets.shape[1], WIDTH):
            store(sets, (row, word), 0)
    for first in range(0, len(keys), 32):
        (a, b, c, d), best = load_four(keys, first), best_of_four(keys, first, n)
        if len(steepest):
            store_four(steepest, first, best)
        peaks += ones(best[0] < a) + ones(best[1] < b) + ones(best[2] < c) + ones(best[3] < d)
        steps = _as_bytes(
            (_step_of(a, best[0]), _step_of(b, best[1]), _step_of(c, best[2]), _step_of(d, best[3]))
        )
        word, bit = first >> 8 << 3, first >> 5 & 7
        for digit in range(_DIGITS):
            store(sets, (digit, word), load(sets, (digit, word)) | (steps >> digit & _EACH_BYTE) << bit)
        if bits(maximum(maximum(a, b), maximum(c, d)) == top):
            found = _as_bytes((ones(a == top), ones(b == top), ones(c == top), ones(d == top)))
            store(sets, (_BASIN, word), load(sets, (_BASIN, word)) | found << bit)
            tops, optimum = tops + count_ones(found), first if optimum < 0 else optimum
    while keys[optimum] != top:
        optimum += 1
    copies = len(keys) >> n
    return total(peaks) // copies, total(tops) // copies, optimum


@inline
def _across(members: Ints, apart: int, lower: int) -> Ints:
    """Swap bits in pairs. `lower` has the lower bit of each."""
    return (members & lower) << apart | (members >> apart & lower)


@inline
def _joining(sets: np.ndarray, word: int, locus: int, beyond: Four) -> Ints:
    """Those whose step is at one of the four loci from `locus`, and leads into that locus's set."""
    odd, upper = load(sets, (0, word)), load(sets, (1, word))
    joining = _choose(upper, _choose(odd, beyond[0], beyond[1]), _choose(odd, beyond[2], beyond[3]))
    for digit in range(2, _DIGITS):
        joining &= load(sets, (digit, word)) ^ -(locus >> digit & 1)
    return joining


@inline
def _choose(chooser: Ints, if_set: Ints, otherwise: Ints) -> Ints:
    return otherwise ^ (chooser & (if_set ^ otherwise))


@inline
def _grown(n: int, sets: np.ndarray, word: int) -> Ints:
    """Eight words of the basin, with those who step into it."""
    basin, last = sets[_BASIN], sets.shape[1] - 1
    own = load(basin, word)
    for locus in range(8, n, 4):
        far = 1 << (locus - 5)
        near = load(basin, word ^ far), load(basin, (word ^ 2 * far) & last)
        further = load(basin, (word ^ 4 * far) & last), load(basin, (word ^ 8 * far) & last)
        own |= _joining(sets, word, locus, near + further)
    own |= _joining(sets, word, 0, (swap_1(own), swap_2(own), swap_4(own), _across(own, 8, 0x00FF00FF)))
    near = _across(own, 16, 0x0000FFFF), _across(own, 1, 0x55555555)
    further = _across(own, 2, 0x33333333), _across(own, 4, 0x0F0F0F0F)
    return own | _joining(sets, word, 4, near + further)


@lean_kernel
def climb_share(n: int, optimum: int, sets: np.ndarray) -> float:
    """Grow the set of optima by all who step into it, outwards from one of them, until it stops growing."""
    basin, due, growing = sets[_BASIN], sets[_BASIN + 1], True
    for place in range(len(basin) // WIDTH):
        due[place] = 1
    while growing:
        growing = False
        for away in range(len(basin) // WIDTH):
            place = away ^ optimum >> 8
            if due[place]:
                word = place * WIDTH
                own = _grown(n, sets, word)
                due[place] = 0
                if bits(own != load(basin, word)):
                    store(basin, word, own)
                    growing, due[place] = True, 1
                    for locus in range(n - 8):
                        due[np.uint64(place ^ 1 << locus)] = 1
    members = ints(0)
    for word in range(0, len(basin), WIDTH):
        members += count_ones(load(basin, word))
    return total(members) / (32 * len(basin))
