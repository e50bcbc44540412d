"""An NK landscape too large for a table. Walkers remember each term's code, so a
one-locus change touches only the terms that depend on that locus: K + 1 on average."""

from typing import NamedTuple

import numpy as np

from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    Mask,
    bits,
    gather,
    ints,
    lane,
    lane_numbers,
    load,
    store,
    total,
    where,
)
from nkcore.landscapes.nk.terms import Levels, Terms, contribution
from nkcore.landscapes.surface import Scale, Walkers, allele, genome_of, probe, probe_alike, score, step


class Wide(NamedTuple):
    """The memo holds a set of lanes of codes for each term, for each eight walkers."""

    n: int
    terms: Terms
    dependents: np.ndarray  # [locus, place]: where in the memo the terms that depend on a locus are
    changes: np.ndarray  # [locus, place]: what a flip XORs into their codes; 0 pads a short row
    fan_out: np.ndarray  # [locus]: how many there are
    masks: np.ndarray  # scratch: a set of lanes for each locus
    scale: Scale


@lean_kernel
def index_dependents(terms: Terms, dependents: np.ndarray, changes: np.ndarray, fan_out: np.ndarray) -> None:
    """Fill the three arrays, which start as zeros."""
    for term in range(len(terms.salts)):
        for place in range(terms.loci.shape[1]):
            locus = terms.loci[term, place]
            if locus >= 0:
                dependents[locus, fan_out[locus]] = term * WIDTH
                changes[locus, fan_out[locus]] = terms.codes[term, place]
                fan_out[locus] += 1


@score.register(Wide)
def _score(surface: Wide, walkers: Walkers, first: int) -> Ints:
    terms, genome, keys = surface.terms, genome_of(surface), ints(0)
    for locus in range(surface.n):
        # Shifted by one, so that the padding locus -1 has a place too.
        store(surface.masks, (locus + 1) * WIDTH, 0 - allele(genome, walkers.genes, locus, first))
    for term in range(surface.n):
        code, loci, codes = ints(terms.salts[term]), terms.loci[term], terms.codes[term]
        for place in range(len(loci)):
            code ^= load(surface.masks, (loci[place] + 1) * WIDTH) & codes[place]
        store(walkers.memo, first * surface.n + term * WIDTH, code)
        keys += contribution(code, terms.levels)
    return keys


@inline
def _gain(codes: Ints, changes: Ints | int, levels: Levels) -> Ints:
    return contribution(codes ^ changes, levels) - contribution(codes, levels)


@probe.register(Wide)
def _probe(surface: Wide, walkers: Walkers, first: int, moves: Ints) -> Ints:
    """One walker at a time, with its terms in the lanes."""
    keys, levels = load(walkers.keys, first), surface.terms.levels
    store(surface.masks, 0, moves)
    for offset in range(WIDTH):
        locus, gains = np.uint32(surface.masks[offset]), ints(0)
        memo = walkers.memo[np.uint64(first * surface.n + offset) :]
        for place in range(0, surface.fan_out[locus], WIDTH):
            codes = gather(memo, surface.dependents, (locus, place))
            gains += _gain(codes, load(surface.changes, (locus, place)), levels)
        keys += where(lane_numbers() == offset, total(gains), 0)
    return keys


@probe_alike.register(Wide)
def _probe_alike(surface: Wide, walkers: Walkers, first: int, move: int) -> Ints:
    keys, locus = load(walkers.keys, first), np.uint64(move)
    for place in range(surface.fan_out[locus]):
        codes = load(walkers.memo, first * surface.n + surface.dependents[locus, place])
        keys += _gain(codes, surface.changes[locus, place], surface.terms.levels)
    return keys


@step.register(Wide)
def _step(surface: Wide, walkers: Walkers, first: int, moves: Ints, moving: Mask) -> None:
    for offset in range(WIDTH):
        if bits(moving) >> offset & 1:
            locus = lane(moves, offset)
            walkers.genes[locus >> 5, first + offset] ^= 1 << (locus & 31)
            for place in range(surface.fan_out[locus]):
                at = first * surface.n + surface.dependents[locus, place] + offset
                walkers.memo[np.uint64(at)] ^= surface.changes[locus, place]
