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
    total,
    where,
)
from nkcore.compiled.streams import Stream
from nkcore.hybrid.distinct import count_distinct
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import (
    DISTINCT,
    DIVERSITY,
    EXPLOITING,
    EXPLORING,
    LEARNED_DISTANCE,
    ORDER,
    Condition,
    Event,
    Population,
    Scene,
)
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
def _measure_updates(scene: Scene, condition: Condition, born: bool, row: np.ndarray) -> None:
    """Compare each phenotype with its origin: its earlier self, or its first parent."""
    surface, population, scratch = scene.surface, scene.population, scene.scratch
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
def _diversity(surface: Surface, genotypes: np.ndarray, size: int) -> float:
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


@routine
def measure(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    surface, population, row = scene.surface, scene.population, scene.trace[event.row]
    if event.changed:
        _measure_updates(scene, condition, event.born != 0, row)
    if event.born or event.is_first:
        row[DIVERSITY] = _diversity(surface, population.genotypes, event.size)
    row[LEARNED_DISTANCE] = learned_distance(surface, population, event.size)
    row[DISTINCT] = count_distinct(scene, population.phenotypes, event.size)
