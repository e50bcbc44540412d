"""A small NK landscape as a table of every genotype's key. A genotype is one word: locus i is bit i."""

from typing import NamedTuple

import numpy as np

from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    Mask,
    gather,
    ints,
    lane_numbers,
    largest,
    load,
    maximum,
    minimum,
    ones,
    store,
    where,
)
from nkcore.landscapes.nk.terms import Levels, Terms, contribution, levels_for
from nkcore.landscapes.surface import Genome, Scale, Walkers, genome_of, probe, score, step

KEY_UNIT = 32  # keys leave their low bits free for a locus: see `neighbours`
SMALLEST = 256  # a bit for each genotype fills a set of lanes
ROW = 512  # genotypes that are built together, within the fastest cache
SCRATCH = 2 * ROW + 32
_SMOOTH = levels_for(1, 0, None)


class Table(NamedTuple):
    """See `neighbours` for all fields between `keys` and `scale`."""

    n: int
    keys: np.ndarray  # at least SMALLEST; the copies beyond 2**n mean nothing
    steepest: np.ndarray
    ladder: np.ndarray
    network: np.ndarray
    rank_odds: np.ndarray
    scale: Scale


@genome_of.register(Table)
def _genome(surface: Table) -> Genome:
    return Genome(surface.n, 1, 0, surface.n, False, True)


@score.register(Table)
def _score(surface: Table, walkers: Walkers, first: int) -> Ints:
    return gather(surface.keys, walkers.genes, (0, first))


@probe.register(Table)
def _probe(surface: Table, walkers: Walkers, first: int, moves: Ints | int) -> Ints:
    return gather(surface.keys, load(walkers.genes, (0, first)) ^ (ints(1) << moves))


@step.register(Table)
def _step(surface: Table, walkers: Walkers, first: int, moves: Ints, moving: Mask) -> None:
    store(walkers.genes, (0, first), load(walkers.genes, (0, first)) ^ (ones(moving) << moves))


@inline
def _hash_row(row: np.ndarray, codes: np.ndarray, code: int, inner: int, levels: Levels) -> None:
    """Fill the places of `row` that have no bit outside `inner`."""
    at = 0
    while True:
        store(row, at, contribution(load(codes, at) ^ code, levels) * KEY_UNIT)
        at = (at - inner) & inner
        if not at:
            break


@inline
def _add_term(terms: Terms, term: int, keys: np.ndarray, size: int, scratch: np.ndarray) -> None:
    """Add a term to `keys[:size]`, hashing each of its patterns about once."""
    row_codes, row, code_of_locus = scratch[:ROW], scratch[ROW : 2 * ROW], scratch[2 * ROW :]
    width, members = min(ROW, size), 0
    for locus in range(32):
        code_of_locus[locus] = 0
    for place in range(terms.loci.shape[1]):
        locus = terms.loci[term, place]
        if locus >= 0:
            code_of_locus[locus] = terms.codes[term, place]
            members |= 1 << locus
    codes = ints(terms.salts[term])
    for locus in range(3):
        codes ^= where((lane_numbers() & (1 << locus)) > 0, code_of_locus[locus], 0)
    store(row_codes, 0, codes)
    locus = 3
    while 1 << locus < width:
        for at in range(0, 1 << locus, WIDTH):
            store(row_codes, (1 << locus) + at, load(row_codes, at) ^ code_of_locus[locus])
        locus += 1

    # Rows that agree on the term's loci get the same numbers. (x - mask) & mask counts within a mask.
    inner, outer, others = members & (width - WIDTH), members & -width, ~members & (size - width)
    pattern = 0
    while True:
        code = np.int32(0)
        for locus in range(9, len(terms.salts)):
            code ^= code_of_locus[locus] * ((pattern >> locus) & 1)
        if terms.levels == _SMOOTH:  # as constants, which the compiler folds
            _hash_row(row, row_codes, code, inner, _SMOOTH)
        else:
            _hash_row(row, row_codes, code, inner, terms.levels)
        rest = 0
        while True:
            start = pattern | rest
            for at in range(0, width, WIDTH):
                store(keys, start + at, load(keys, start + at) + load(row, at & inner))
            rest = (rest - others) & others
            if not rest:
                break
        pattern = (pattern - outer) & outer
        if not pattern:
            break


@lean_kernel
def tabulate(terms: Terms, keys: np.ndarray, scratch: np.ndarray) -> tuple[int, int]:
    """Fill the table, and return its lowest and highest key."""
    size = SMALLEST
    for at in range(0, size, WIDTH):
        store(keys, at, 0)
    # The table doubles with each locus, and takes a term as soon as it has all the term's loci.
    for last in range(len(terms.salts)):
        if size < 2 << last:
            for at in range(0, size, WIDTH):
                store(keys, size + at, load(keys, at))
            size *= 2
        for term in range(len(terms.salts)):
            highest = 0
            for locus in terms.loci[term]:
                highest = max(highest, locus)
            if highest == last:
                _add_term(terms, term, keys, size, scratch)
    low = high = load(keys, 0)
    for at in range(0, size, WIDTH):
        low, high = minimum(low, load(keys, at)), maximum(high, load(keys, at))
    return -largest(0 - low), largest(high)
