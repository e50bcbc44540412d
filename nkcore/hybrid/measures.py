"""The optional measures of an event. They draw no random numbers, so they change no run."""

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    count_ones,
    gather,
    ints,
    lane_numbers,
    load,
    ones,
    store,
    total,
    where,
)
from nkcore.hybrid.state import EXPLOITING, EXPLORING, ORDER, Population, Run, Scratch
from nkcore.landscapes.surface import (
    Genome,
    Surface,
    allele,
    alleles_at,
    before,
    genome_of,
    lowest_bits,
    no_keys,
)


@inline
def remember(population: Population, scratch: Scratch, size: int) -> None:
    """Call before an event that is to be measured."""
    for first in range(0, size, WIDTH):
        store(scratch.earlier_keys, first, load(scratch.keys, first))
        for word in range(len(scratch.earlier)):
            store(scratch.earlier, (word, first), load(population.phenotypes, (word, first)))


@inline
def _sites_that_differ(genome: Genome, difference: Ints) -> Ints:
    for fold in range(genome.shift):
        difference |= difference >> (1 << fold)
    return count_ones(difference & lowest_bits(genome))


@inline
def _of_origins(values: np.ndarray, origins: Ints, first: int, born: bool) -> Ints:
    return gather(values, origins) if born else load(values, first)


@inline
def learned_distance(surface: Surface, population: Population, size: int) -> float:
    """The mean number of sites at which a phenotype differs from its genotype."""
    genome, distance = genome_of(surface), ints(0)
    for first in range(0, size, WIDTH):
        for word in range(genome.words):
            difference = load(population.phenotypes, (word, first)) ^ load(
                population.genotypes, (word, first)
            )
            distance += where(before(size, first), _sites_that_differ(genome, difference), 0)
    return total(distance) / size


@inline
def measure_updates(surface: Surface, run: Run, born: bool, row: np.ndarray) -> None:
    """Compare each phenotype with its origin: its earlier self, or its first parent."""
    condition, population, scratch = run
    genome, by_rank = genome_of(surface), scratch.work[ORDER]
    for individual in range(condition.size if born else 0):
        by_rank[scratch.ranks[individual]] = individual
    exploring = exploiting = alive = ints(0)
    for first in range(0, condition.founders, WIDTH):
        keys, own = load(scratch.keys, first), lane_numbers() + first
        updated = (keys > no_keys(surface)) & (own >= condition.elite * born)
        origins = gather(by_rank, where(updated, load(scratch.parents, (0, first)), 0)) if born else own
        changes = ints(0)
        for word in range(genome.words):
            phenotype = load(population.phenotypes, (word, first))
            changes |= phenotype ^ _of_origins(scratch.earlier[word], origins, first, born)
        earlier = _of_origins(scratch.earlier_keys, origins, first, born)
        exploiting += ones(updated & (keys > earlier))
        exploring += ones(updated & (keys <= earlier) & (changes != 0))
        alive += ones(keys > no_keys(surface))
    row[EXPLORING], row[EXPLOITING] = total(exploring) / total(alive), total(exploiting) / total(alive)


@inline
def diversity(surface: Surface, genotypes: np.ndarray, size: int) -> float:
    """The mean number of sites at which two distinct individuals' genotypes differ."""
    genome, unlike = genome_of(surface), 0
    for site in range(genome.sites):
        rest = size
        for wanted in range(1, alleles_at(surface, site)):
            carriers = ints(0)
            for first in range(0, size, WIDTH):
                carriers += ones((allele(genome, genotypes, site, first) == wanted) & before(size, first))
            rest -= total(carriers)
            unlike += rest * total(carriers)
    return 2 * unlike / max(1, size * (size - 1))
