"""The neighbours of a table's genotypes, from best to worst.

The best of m random neighbours is the jth best of all n, for a j that is easily drawn. So learning
needs one look-up, not m, where `Table.steepest` (the best) or `Table.ladder` (all, in order) has
been built. Where building would not pay, those are empty and the same answer is worked out afresh.

A neighbour is one number, which sorts by key and then by lowest locus.
"""

from functools import cache
from math import comb

import numpy as np

from nkcore.compiled.blocks import load_four, store_four
from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Four,
    Ints,
    gather,
    ints,
    lane_numbers,
    load,
    maximum,
    minimum,
    ones,
    store,
    swap_1,
    swap_2,
    swap_4,
)
from nkcore.compiled.streams import Stream, draw
from nkcore.landscapes.table import KEY_UNIT, Table


@cache
def sorting_network(n: int) -> np.ndarray:
    """Batcher's merge exchange (Knuth, TAOCP 5.2.2 M), as pairs of offsets to sets of lanes."""
    pairs = []
    top = 1 << max(0, (n - 1).bit_length() - 1)
    p = top
    while p:
        q, r, d = top, 0, p
        while d:
            pairs += [(i, i + d) for i in range(n - d) if i & p == r]
            d, q, r = q - p, q // 2, p
        p //= 2
    return WIDTH * np.array(pairs, np.uint32).reshape(-1, 2)


@cache
def rank_odds(n: int) -> np.ndarray:
    """[m, j]: the chance, out of 2**31, that m random neighbours include none of the j + 1 best."""
    odds = [[(comb(n - 1 - j, m) << 31) // comb(n, m) if m else 0 for j in range(n)] for m in range(n + 1)]
    return np.array(odds, np.int32)


@inline
def pack(keys: Ints, locus: int) -> Ints:
    return keys | (31 - locus)


@inline
def unpack(neighbours: Ints) -> tuple[Ints, Ints]:
    """Loci and keys."""
    return 31 - (neighbours & 31), neighbours & -KEY_UNIT


@inline
def keys_across(keys: np.ndarray, first: int, locus: int) -> Ints:
    """The keys of the eight consecutive genotypes from `first`, with a locus flipped."""
    if locus >= 3:
        return load(keys, first ^ (1 << locus))
    own = load(keys, first)
    return swap_1(own) if locus == 0 else swap_2(own) if locus == 1 else swap_4(own)


@inline
def _sort(network: np.ndarray, rungs: np.ndarray, start: int) -> None:
    for pair in range(len(network)):
        upper, lower = start + network[pair, 0], start + network[pair, 1]
        a, b = load(rungs, upper), load(rungs, lower)
        store(rungs, upper, maximum(a, b))
        store(rungs, lower, minimum(a, b))


@inline
def _best_in_lanes(own: Ints, n: int) -> Ints:
    """Over the three loci that tell lanes apart."""
    best = pack(swap_1(own), 0)
    if n > 1:
        best = maximum(best, pack(swap_2(own), 1))
    return maximum(best, pack(swap_4(own), 2)) if n > 2 else best


@inline
def best_of_four(keys: np.ndarray, first: int, n: int) -> Four:
    """The best neighbours of 32 consecutive genotypes."""
    own = load_four(keys, first)
    a, b = _best_in_lanes(own[0], n), _best_in_lanes(own[1], n)
    c, d = _best_in_lanes(own[2], n), _best_in_lanes(own[3], n)
    if n > 3:
        a, b = maximum(a, pack(own[1], 3)), maximum(b, pack(own[0], 3))
        c, d = maximum(c, pack(own[3], 3)), maximum(d, pack(own[2], 3))
    if n > 4:
        a, b = maximum(a, pack(own[2], 4)), maximum(b, pack(own[3], 4))
        c, d = maximum(c, pack(own[0], 4)), maximum(d, pack(own[1], 4))
    for locus in range(5, n):
        across = load_four(keys, first ^ (1 << locus))
        a, b = maximum(a, pack(across[0], locus)), maximum(b, pack(across[1], locus))
        c, d = maximum(c, pack(across[2], locus)), maximum(d, pack(across[3], locus))
    return a, b, c, d


@lean_kernel
def build_steepest(n: int, keys: np.ndarray, steepest: np.ndarray) -> None:
    for first in range(0, len(keys), 32):
        store_four(steepest, first, best_of_four(keys, first, n))


@lean_kernel
def build_ladder(n: int, keys: np.ndarray, network: np.ndarray, ladder: np.ndarray) -> None:
    for first in range(0, len(keys), WIDTH):
        for locus in range(n):
            store(ladder, first * n + locus * WIDTH, pack(keys_across(keys, first, locus), locus))
        _sort(network, ladder, first * n)


@inline
def best_neighbour(table: Table, genes: np.ndarray, first: int) -> Ints:
    if len(table.steepest):
        return gather(table.steepest, genes, (0, first))
    best, genotypes = ints(0), load(genes, (0, first))
    for locus in range(table.n):
        best = maximum(best, pack(gather(table.keys, genotypes ^ (1 << locus)), locus))
    return best


@inline
def best_of_some(table: Table, genotypes: Ints, examined: int, rungs: np.ndarray, stream: Stream) -> Ints:
    """The best of `examined` distinct random neighbours. `rungs` is scratch for n sets of lanes."""
    luck, rank = draw(stream) >> 1, ints(0)
    for j in range(table.n - examined):
        rank += ones(luck < table.rank_odds[examined, j])
    if len(table.ladder):
        return gather(table.ladder, (genotypes & -WIDTH) * table.n + rank * WIDTH + (genotypes & 7))
    for locus in range(table.n):
        store(rungs, locus * WIDTH, pack(gather(table.keys, genotypes ^ (1 << locus)), locus))
    _sort(table.network, rungs, 0)
    return gather(rungs, rank * WIDTH + lane_numbers())
