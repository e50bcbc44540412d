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
from nkcore.hybrid.state import (
    EARLIER_KEYS,
    EXPLOITING,
    EXPLORING,
    LEARNED_DISTANCE,
    ORDER,
    Condition,
    Population,
    Scratch,
)
from nkcore.landscapes.surface import (
    ABSENT,
    Genome,
    Surface,
    allele,
    alleles_at,
    before,
    genome_of,
    lowest_bits,
)


@inline
def remember(population: Population, scratch: Scratch, size: int) -> None:
    """Call before an event that is to be measured."""
    for first in range(0, size, WIDTH):
        store(scratch.work, (EARLIER_KEYS, first), load(scratch.keys, first))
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
def measure_updates(
    surface: Surface,
    condition: Condition,
    population: Population,
    scratch: Scratch,
    born: bool,
    row: np.ndarray,
) -> None:
    """Compare each phenotype with its origin, its earlier self or its first parent, and with its genotype."""
    genome, by_rank = genome_of(surface), scratch.work[ORDER]
    for individual in range(condition.size if born else 0):
        by_rank[scratch.ranks[individual]] = individual
    exploring = exploiting = distance = alive = ints(0)
    for first in range(0, condition.founders, WIDTH):
        keys, own = load(scratch.keys, first), lane_numbers() + first
        updated = (keys > ABSENT) & (own >= condition.elite * born)
        origins = gather(by_rank, where(updated, load(scratch.parents, first), 0)) if born else own
        changes = ints(0)
        for word in range(genome.words):
            phenotype = load(population.phenotypes, (word, first))
            changes |= phenotype ^ _of_origins(scratch.earlier[word], origins, first, born)
            learned = _sites_that_differ(genome, phenotype ^ load(population.genotypes, (word, first)))
            distance += where(keys > ABSENT, learned, 0)
        earlier = _of_origins(scratch.work[EARLIER_KEYS], origins, first, born)
        exploiting += ones(updated & (keys > earlier))
        exploring += ones(updated & (keys <= earlier) & (changes != 0))
        alive += ones(keys > ABSENT)
    row[EXPLORING], row[EXPLOITING] = total(exploring) / total(alive), total(exploiting) / total(alive)
    row[LEARNED_DISTANCE] = total(distance) / total(alive)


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
