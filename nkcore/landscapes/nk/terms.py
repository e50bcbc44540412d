"""The N terms whose sum is an NK landscape's raw fitness.

No contribution is stored. Each locus has a salt, and a random code for each locus that it depends
on; the salt, XORed with the codes of the loci that are 1, is hashed into the contribution. So any
K fits in memory, and no value depends on the order of queries.
"""

from typing import NamedTuple

import numpy as np

from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import WIDTH, Ints, four_registers, high_product, lane, load, store, where
from nkcore.compiled.streams import Stream, below, draw, resume, scramble, seed_state


class Levels(NamedTuple):
    """Contributions are whole numbers from 0 to `count` - 1."""

    count: int  # type: ignore[assignment]
    smooth_shift: int  # 32 less the bits of a continuous contribution; 0 in an NKq landscape
    zero_below: int  # the share of contributions that are 0 in an NKp landscape, out of 2**30


class Terms(NamedTuple):
    loci: np.ndarray  # [term, place]: the term's own locus first; -1 pads a short row
    codes: np.ndarray  # [term, place]
    salts: np.ndarray
    levels: Levels


def levels_for(n: int, p: float, q: int | None) -> Levels:
    bits = min(21, 31 - (n - 1).bit_length())  # sums must fit in 31 bits, or in 26 in a table
    return Levels(q or 1 << bits, 0 if q else 32 - bits, round(p * 2**30))


@inline
def contribution(code: Ints, levels: Levels) -> Ints:
    word = scramble(code)
    if levels.smooth_shift:
        # The last bit is the locus's own allele: neighbours differ in parity, so they never tie.
        level = ((word >> levels.smooth_shift) & -2) | (code & 1)
    else:
        level = high_product(word, levels.count)
    if levels.zero_below:
        level = where((scramble(word ^ (word >> 16)) >> 2) < levels.zero_below, 0, level)
    return level


@inline
def _choose(pool: np.ndarray, size: int, count: int, stream: Stream) -> None:
    """Bring `count` random members of `pool[:size]` to its front."""
    for place in range(count):
        other = place + lane(below(stream, size - place), 0)
        pool[place], pool[other] = pool[other], pool[place]


@lean_kernel
def draw_terms(terms: Terms, seed: int, random_loci: bool, state: np.ndarray, pool: np.ndarray) -> None:
    """Make the landscape of this seed. `state` and `pool` are scratch."""
    stream = four_registers()
    seed_state(state, seed)
    resume(stream, state)
    n, places = terms.loci.shape
    for locus in range(n):
        pool[locus] = locus
    for term in range(n):
        terms.salts[term] = lane(draw(stream), 0) & -2
        words = draw(stream)
        for place in range(places):
            # Triangular codes are independent, so no two patterns of a term share a code.
            word = lane(words, place & 7)
            code = (word | 1) << place if place < 32 else word & -2
            if places > 16:
                # The hash mixes a change in the high bits alone too little. This spreads it, one to one.
                code &= 0xFFFFFFFF
                code ^= (code >> 7 ^ code >> 16) & -2
            terms.codes[term, place] = code if terms.loci[term, place] >= 0 else 0
            if place & 7 == 7:
                words = draw(stream)
        if random_loci:
            _choose(pool, n - 1, places - 1, stream)
            for place in range(1, places):
                terms.loci[term, place] = pool[place - 1] + (pool[place - 1] >= term)


@lean_kernel
def redraw_terms(terms: Terms, seed: int, count: int, state: np.ndarray, pool: np.ndarray) -> None:
    """Give new contributions to `count` random loci."""
    stream = four_registers()
    seed_state(state, seed)
    resume(stream, state)
    for locus in range(len(terms.salts)):
        pool[locus] = locus
    _choose(pool, len(terms.salts), count, stream)
    for place in range(count):
        terms.salts[pool[place]] = lane(draw(stream), 0) & -2


@lean_kernel
def contributions(codes: np.ndarray, levels: Levels) -> None:
    """Turn codes, a multiple of eight of them, into contributions in place."""
    for first in range(0, len(codes), WIDTH):
        store(codes, first, contribution(load(codes, first), levels))


def part_tables(terms: Terms) -> np.ndarray:
    """Every contribution, as [term, pattern]; bit j of a pattern is the allele at the term's jth locus."""
    codes = terms.salts[:, None]
    for column in terms.codes.T:
        codes = np.hstack([codes, codes ^ column[:, None]])
    flat = np.resize(codes, codes.size + -codes.size % WIDTH)
    contributions(flat, terms.levels)
    return flat[: codes.size].reshape(codes.shape)
