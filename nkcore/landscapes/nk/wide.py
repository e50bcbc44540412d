"""An NK landscape too large for a table. Walkers remember each term's code, so a
one-locus change touches only the terms that depend on that locus: K + 1 on average."""

from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.dispatch import pick, pick_lanes
from nkcore.compiled.jit import lean_kernel
from nkcore.compiled.lanes import WIDTH, Ints, Mask, bits, ints, lane, largest, load, store
from nkcore.landscapes.nk.terms import Terms, contribution
from nkcore.landscapes.surface import Scale, Walkers, allele, genome_of, probe, score, step


class Wide(NamedTuple):
    """The memo holds a set of lanes of codes for each term, for each eight walkers."""

    n: int
    terms: Terms
    dependents: np.ndarray  # [place, locus]: the terms that depend on a locus
    changes: np.ndarray  # [place, locus]: what a flip XORs into their codes; 0 pads a short column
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
                dependents[fan_out[locus], locus] = term
                changes[fan_out[locus], locus] = terms.codes[term, place]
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


@probe.register(Wide)
def _probe(surface: Wide, walkers: Walkers, first: int, moves: Any) -> Ints:
    keys, levels = load(walkers.keys, first), surface.terms.levels
    memo = walkers.memo[first * surface.n :]
    for place in range(largest(ints(0) + pick(surface.fan_out, moves))):
        code = pick_lanes(memo, pick(surface.dependents[place], moves))
        keys += contribution(code ^ pick(surface.changes[place], moves), levels) - contribution(code, levels)
    return keys


@step.register(Wide)
def _step(surface: Wide, walkers: Walkers, first: int, moves: Ints, moving: Mask) -> None:
    for offset in range(WIDTH):
        if bits(moving) >> offset & 1:
            locus = lane(moves, offset)
            walkers.genes[locus >> 5, first + offset] ^= 1 << (locus & 31)
            for place in range(surface.fan_out[locus]):
                at = first * surface.n + surface.dependents[place, locus] * WIDTH + offset
                walkers.memo[np.uint64(at)] ^= surface.changes[place, locus]
