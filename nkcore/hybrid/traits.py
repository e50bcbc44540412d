"""Heritable learning. Below a genotype's words come as many that are all ones at its plastic loci,
and then a row for its number of lessons."""

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    Mask,
    count_ones,
    floats,
    ints,
    load,
    maximum,
    minimum,
    ones,
    store,
    to_floats,
    total,
    where,
)
from nkcore.compiled.streams import Stream, chance, draw
from nkcore.hybrid.mutation import every_site, mark_hits
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import RECORDED, Condition, Event, Scene
from nkcore.landscapes.surface import (
    Genome,
    Walkers,
    before,
    draw_genotypes,
    genome_of,
    lowest_bits,
    no_keys,
    score,
    target_word,
)


@inline
def whole_sites(genome: Genome, word: Ints) -> Ints:
    """All the bits of each site whose lowest is set."""
    return (word & lowest_bits(genome)) * ((1 << (1 << genome.shift)) - 1)


@inline
def plastic_word(scene: Scene, condition: Condition, word: int, first: int) -> Ints:
    """Without heritable loci, all are plastic."""
    genome = genome_of(scene.surface)
    if condition.has_plastic_loci:
        return load(scene.population.genotypes, (genome.words + word, first))
    return whole_sites(genome, ints(every_site(genome, word)))


@inline
def is_plastic(scene: Scene, condition: Condition, move: int, first: int) -> Mask:
    """Whether the site of this move is."""
    bit = scene.conditions.move_sites[move] << genome_of(scene.surface).shift
    return plastic_word(scene, condition, bit >> 5, first) >> (bit & 31) & 1 != 0


@inline
def plastic_loci(scene: Scene, first: int) -> Ints:
    genome, count = genome_of(scene.surface), ints(0)
    for word in range(genome.words):
        count += count_ones(
            load(scene.population.genotypes, (genome.words + word, first)) & lowest_bits(genome)
        )
    return count


@inline
def lessons_of(scene: Scene, first: int) -> Ints:
    return load(scene.population.genotypes, (2 * genome_of(scene.surface).words, first))


@inline
def blend_tries(scene: Scene, condition: Condition, genes: Walkers, first: int) -> Walkers:
    """The tries in `scratch.masks`, once their fixed loci are as in these genes."""
    tries = scene.scratch.masks
    for word in range(genome_of(scene.surface).words):
        own, plastic = load(genes.genes, (word, first)), plastic_word(scene, condition, word, first)
        store(tries, (word, first), own ^ ((own ^ load(tries, (word, first))) & plastic))
    return Walkers(tries, genes.keys, genes.memo)


@routine
def found_traits(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    genome, genes = genome_of(scene.surface), scene.population.genotypes
    for first in range(0, condition.founders, WIDTH):
        store(genes, (2 * genome.words, first), condition.initial_lessons)
        for word in range(genome.words):
            store(genes, (genome.words + word, first), 0)
        for site in range(genome.sites if condition.has_plastic_loci else 0):
            bit = site << genome.shift
            at, plastic = (genome.words + (bit >> 5), first), ones(chance(stream, condition.plastic_share))
            store(genes, at, load(genes, at) | whole_sites(genome, plastic << (bit & 31)))


@routine
def mutate_traits(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    genome, genes = genome_of(scene.surface), scene.population.genotypes
    mark_hits(scene, condition, condition.switches, stream)
    for first in range(condition.elite, condition.size, WIDTH):
        for word in range(genome.words):
            at, switched = (genome.words + word, first), load(scene.scratch.masks, (word, first))
            store(genes, at, load(genes, at) ^ whole_sites(genome, switched))
        if condition.has_lessons:
            change = where(chance(stream, condition.lesson_mutation_rate), (draw(stream) >> 30 & 2) - 1, 0)
            lessons = minimum(maximum(lessons_of(scene, first) + change, 0), condition.lifetime)
            store(genes, (2 * genome.words, first), lessons)


@routine
def draw_undecided(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    """Give plastic loci random alleles, unless that makes an unmeasured genotype."""
    surface, scratch, genome = scene.surface, scene.scratch, genome_of(scene.surface)
    newborn = Walkers(scene.population.genotypes, scratch.keys, scratch.memo)
    for first in range(0, event.size, WIDTH):
        draw_genotypes(surface, scratch.masks, first, stream)
        tries, kept = blend_tries(scene, condition, newborn, first), ints(0) == 0
        if genome.gaps:
            kept = score(surface, tries, first) > no_keys(surface)
        for word in range(genome.words):
            at = word, first
            store(newborn.genes, at, where(kept, load(tries.genes, at), load(newborn.genes, at)))


@inline
def _count_correct(scene: Scene, first: int) -> Ints:
    """On a landscape with a target, whose sites have two alleles."""
    genome, genes = genome_of(scene.surface), scene.population.genotypes
    count = ints(genome.sites)
    for word in range(genome.words):
        unlike = load(genes, (word, first)) ^ target_word(scene.surface, word)
        count -= count_ones(unlike | load(genes, (genome.words + word, first)))
    return count


@routine
def count_traits(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    """The series that `trait_series` names, in its order."""
    if not (event.born or event.is_first):
        return
    lessons, plastic, correct = floats(0.0), ints(0), ints(0)
    for first in range(0, event.size, WIDTH):
        real = before(event.size, first)
        plastic += where(real, plastic_loci(scene, first), 0)
        correct += where(real, _count_correct(scene, first), 0)
        if condition.has_lessons:
            lessons += to_floats(where(real, lessons_of(scene, first), 0))
    row, loci = scene.trace[event.row, RECORDED:], event.size * genome_of(scene.surface).sites
    if condition.has_lessons:
        row[0] = total(lessons) / event.size
    counts = total(plastic), total(correct), np.int32(loci - total(plastic) - total(correct)), total(plastic)
    for at in range(condition.trait_series - condition.has_lessons):
        row[condition.has_lessons + at] = counts[at] / loci
