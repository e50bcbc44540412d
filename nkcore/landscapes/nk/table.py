"""A small NK landscape as a table of every genotype's key. A genotype is one word: locus i is bit i."""

from typing import NamedTuple

import numpy as np

from nkcore.compiled.lanes import Ints, Mask, gather, ints, load, ones, store
from nkcore.landscapes.surface import Genome, Scale, Walkers, genome_of, probe, score, step

KEY_UNIT = 32  # keys leave their low bits free for a locus: see `neighbours`
SMALLEST = 256  # a bit for each genotype fills a set of lanes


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
