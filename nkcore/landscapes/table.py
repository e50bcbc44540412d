"""A small landscape as a table of every genotype's key. A genotype is one word: locus i is bit i."""

from typing import NamedTuple

import numpy as np

from nkcore.compiled.lanes import Floats, Ints, Mask, gather, ints, load, ones, store
from nkcore.landscapes.rows import pack_row
from nkcore.landscapes.surface import (
    Genome,
    Scale,
    Walkers,
    fitness,
    genome_of,
    probe,
    scaled,
    score,
    score_row,
    step,
)

KEY_UNIT = 32  # keys leave their low bits free for a locus: see `neighbours`
SMALLEST = 256  # a bit for each genotype fills a set of lanes


class Table(NamedTuple):
    """See `neighbours` for all fields between `keys` and `values`."""

    n: int
    keys: np.ndarray  # at least SMALLEST; the copies beyond 2**n mean nothing
    steepest: np.ndarray
    ladder: np.ndarray
    network: np.ndarray
    rank_odds: np.ndarray
    values: np.ndarray  # [key / KEY_UNIT + 1], where keys are only ranks
    scale: Scale


@genome_of.register(Table)
def _genome(surface: Table) -> Genome:
    return Genome(surface.n, 1, 0, surface.n, False, True)


@fitness.register(Table)
def _fitness(surface: Table, keys: Ints) -> Floats:
    return (
        gather(surface.values, (keys + KEY_UNIT) >> 5) if len(surface.values) else scaled(surface.scale, keys)
    )


@score.register(Table)
def _score(surface: Table, walkers: Walkers, first: int) -> Ints:
    return gather(surface.keys, walkers.genes, (0, first))


@score_row.register(Table)
def _score_row(surface: Table, row: np.ndarray, walker: Walkers) -> int:
    pack_row(genome_of(surface), row, walker.genes, 0)
    return surface.keys[walker.genes[0, 0]]


@probe.register(Table)
def _probe(surface: Table, walkers: Walkers, first: int, moves: Ints | int) -> Ints:
    return gather(surface.keys, load(walkers.genes, (0, first)) ^ (ints(1) << moves))


@step.register(Table)
def _step(surface: Table, walkers: Walkers, first: int, moves: Ints, moving: Mask) -> None:
    store(walkers.genes, (0, first), load(walkers.genes, (0, first)) ^ (ones(moving) << moves))
