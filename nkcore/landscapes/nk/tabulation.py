"""Fill an NK landscape's table.

A term depends on few loci, and so does a small group of terms. A group is summed over its own loci
alone, and then added to the table, which is only as large as the loci met so far.
A set of loci is a mask. Its genotypes are those that are 0 at all other loci.
"""

from typing import NamedTuple

import numpy as np

from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    aligned,
    bit_count,
    ints,
    lane_numbers,
    largest,
    load,
    maximum,
    minimum,
    store,
    where,
)
from nkcore.landscapes.nk.terms import Levels, Terms, contribution, levels_for
from nkcore.landscapes.table import KEY_UNIT, SMALLEST

_ROW_LOCI = 9
_ROW = 1 << _ROW_LOCI  # genotypes whose codes are listed
_HASHING, _ADDING = 4, 3  # cycles, for a set of lanes
_SMOOTH = levels_for(1, 0, None)


class Workspace(NamedTuple):
    sums: np.ndarray  # of a group, by genotype
    row_codes: np.ndarray  # of a term, for the genotypes of the lowest loci
    order: np.ndarray  # each term's loci, shifted left by 5, and its number
    costs: np.ndarray  # of the terms from each place on
    stops: np.ndarray
    code_of_locus: np.ndarray
    carries: np.ndarray  # [j]: how the code changes from row to row, when the lowest j loci of a group flip

    @classmethod
    def around(cls, sums: np.ndarray) -> "Workspace":
        return cls(sums, aligned(_ROW), *aligned(5, 32))


@inline
def next_within(mask: int, at: int) -> int:
    """Count through the numbers that have no bit outside `mask`. After the last comes 0."""
    return (at - mask) & mask


@inline
def loci_of(terms: Terms, term: int) -> int:
    mask = 0
    for locus in terms.loci[term]:
        if locus >= 0:
            mask |= 1 << locus
    return mask


@inline
def sets_within(loci: int) -> int:
    """How many sets of lanes hold the genotypes of these loci."""
    return 1 << bit_count(loci & -WIDTH)


@inline
def _size_for(loci: int) -> int:
    for shift in (1, 2, 4, 8, 16):
        loci |= loci >> shift
    return max(SMALLEST, loci + 1)


@inline
def _list_codes(terms: Terms, term: int, work: Workspace) -> None:
    for first in range(0, 32, WIDTH):
        store(work.code_of_locus, first, 0)
    for place in range(terms.loci.shape[1]):
        if terms.loci[term, place] >= 0:
            work.code_of_locus[terms.loci[term, place]] = terms.codes[term, place]
    codes = ints(terms.salts[term])
    for locus in range(3):
        codes ^= where((lane_numbers() & (1 << locus)) > 0, work.code_of_locus[locus], 0)
    store(work.row_codes, 0, codes)
    for locus in range(3, _ROW_LOCI):
        for at in range(0, 1 << locus, WIDTH):
            store(work.row_codes, (1 << locus) + at, load(work.row_codes, at) ^ work.code_of_locus[locus])


@inline
def _hash(work: Workspace, loci: int, n: int, levels: Levels) -> None:
    """Add the term whose codes are listed to the sums of the genotypes of `loci`."""
    inner, outer, row, code = loci & (_ROW - WIDTH), loci & -_ROW, 0, np.int32(0)
    flipped = work.carries[0] = 0
    for locus in range(_ROW_LOCI, n):
        if outer >> locus & 1:
            flipped += 1
            work.carries[flipped] = work.carries[flipped - 1] ^ work.code_of_locus[locus]
    for number in range(sets_within(outer)):
        at = 0
        for _ in range(sets_within(inner)):
            level = contribution(load(work.row_codes, at) ^ code, levels)
            store(work.sums, row + at, load(work.sums, row + at) + level)
            at = next_within(inner, at)
        row, code = next_within(outer, row), code ^ work.carries[bit_count(number ^ (number + 1))]


@inline
def _group_terms(order: np.ndarray, costs: np.ndarray, stops: np.ndarray) -> None:
    """Cut the terms into the cheapest groups. One that starts at a place ends at `stops[place]`."""
    costs[len(order)] = 0
    for start in range(len(order) - 1, -1, -1):
        costs[start], loci = 2**31 - 1, 0
        for stop in range(start + 1, len(order) + 1):
            loci |= order[stop - 1] >> 5
            hashing = (_HASHING * (stop - start) + 1) * sets_within(loci)
            cost = hashing + _ADDING * _size_for(loci) // WIDTH + costs[stop]
            if cost < costs[start]:
                costs[start], stops[start] = cost, stop


@inline
def _add_group(keys: np.ndarray, filled: int, sums: np.ndarray, loci: int) -> tuple[Ints, Ints]:
    """Return the extremes. Going down, the table can grow in place."""
    low, high, within = ints(2**31 - 1), ints(0), loci & -WIDTH
    for at in range(_size_for(loci) - WIDTH, -1, -WIDTH):
        own = load(keys, at & (filled - 1)) + load(sums, at & within) * KEY_UNIT
        store(keys, at, own)
        low, high = minimum(low, own), maximum(high, own)
    return low, high


@lean_kernel
def tabulate(terms: Terms, keys: np.ndarray, work: Workspace) -> tuple[int, int]:
    """Fill the table, and return its lowest and highest key."""
    n, order = len(terms.salts), work.order[: len(terms.salts)]
    for term in range(n):
        entry, place = loci_of(terms, term) << 5 | term, term
        while place and order[place - 1] > entry:
            order[place], place = order[place - 1], place - 1
        order[place] = entry
    _group_terms(order, work.costs, work.stops)
    store(keys, 0, 0)
    filled, start, low, high = WIDTH, 0, ints(0), ints(0)
    while start < n:
        stop, loci, at = work.stops[start], 0, 0
        for entry in order[start:stop]:
            loci |= entry >> 5
        for _ in range(sets_within(loci)):
            store(work.sums, at, 0)
            at = next_within(loci & -WIDTH, at)
        for entry in order[start:stop]:
            _list_codes(terms, entry & 31, work)
            if terms.levels == _SMOOTH:  # as constants, which the compiler folds
                _hash(work, loci, n, _SMOOTH)
            else:
                _hash(work, loci, n, terms.levels)
        low, high = _add_group(keys, filled, work.sums, loci)
        filled, start = _size_for(loci), stop
    return -largest(0 - low), largest(high)
