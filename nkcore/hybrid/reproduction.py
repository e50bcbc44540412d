"""A reproduction event: the elite pass on unchanged, and crossover and mutation fill the other places."""

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    bits,
    gather,
    ints,
    lane,
    load,
    maximum,
    minimum,
    ones,
    scatter,
    store,
    total,
    where,
)
from nkcore.compiled.streams import Stream, below, chance, draw
from nkcore.hybrid.adapters import cross_by_user, mutate_by_user
from nkcore.hybrid.selection import draw_parents, rank
from nkcore.hybrid.state import SPOTS, TWO_POINT, UNIFORM, Condition, Population, Run, Scratch
from nkcore.landscapes.surface import (
    Genome,
    Surface,
    Walkers,
    before,
    genome_of,
    lowest_bits,
    mutate,
    no_keys,
    score,
)

_HITS_AT_ONCE = 512
Mating = tuple[int, int, int, int]  # contestants, parents, crossover, and the address of a user's
_PAPERS_MATING = (2, 2, UNIFORM, 0)


@inline
def _fill_pool(
    words: int, condition: Condition, population: Population, scratch: Scratch, stream: Stream
) -> None:
    """List what each individual passes on, by rank."""
    passed = population.phenotypes if condition.lamarckian == 1 else population.genotypes
    if 0 < condition.lamarckian < 1:
        for first in range(0, condition.size, WIDTH):
            learned = chance(stream, condition.lamarckian)
            for word in range(words):
                at = (word, first)
                store(passed, at, where(learned, load(population.phenotypes, at), load(passed, at)))
    for first in range(0, condition.size, WIDTH):
        for word in range(words):
            scatter(scratch.pool[word], scratch.ranks, first, load(passed, (word, first)))


@inline
def _one_in(count: int, stream: Stream) -> Ints:
    """Bits that are each 1 with probability 1 / count: random digits are compared with that fraction's."""
    if count == 2:
        return draw(stream)
    chosen, undecided, remainder = ints(0), ints(-1), 1
    while remainder and bits(undecided != 0):
        digits, remainder = draw(stream), 2 * remainder
        if remainder >= count:
            chosen, remainder = chosen | (undecided & (digits ^ -1)), remainder - count
        undecided &= digits
    return chosen


@inline
def _from_cut(genome: Genome, cut: Ints, word: int) -> Ints:
    """The bits of this word that belong to sites from `cut` on."""
    skipped = (cut << genome.shift) - 32 * word
    return where(skipped < 32, ints(-1) << minimum(maximum(skipped, 0), 31), 0)


@inline
def _breed(surface: Surface, run: Run, mating: Mating, stream: Stream) -> None:
    (condition, population, scratch), (contestants, parent_count, crossover, by_user) = run, mating
    genome, children = genome_of(surface), population.genotypes
    for first in range(condition.elite, condition.size, WIDTH):
        parents = draw_parents(condition, contestants, scratch, stream)
        store(scratch.parents, (0, first), parents)
        for word in range(genome.words):
            store(children, (word, first), gather(scratch.pool[word], parents))
        # The jth parent takes each site with probability 1/j, which leaves all parents equal shares.
        for count in range(2, parent_count + 1):
            parents = draw_parents(condition, contestants, scratch, stream)
            cut, second_cut = _draw_cuts(genome, crossover, stream)
            for word in range(genome.words):
                if crossover == UNIFORM:
                    taken = (_one_in(count, stream) & lowest_bits(genome)) * ((1 << (1 << genome.shift)) - 1)
                else:
                    taken = _from_cut(genome, cut, word) ^ _from_cut(genome, second_cut, word)
                child = load(children, (word, first))
                store(
                    children, (word, first), child ^ ((child ^ gather(scratch.pool[word], parents)) & taken)
                )
            store(scratch.parents, (count - 1, first), parents)
        if by_user:
            cross_by_user(genome, run, first)
        mutate(surface, children, scratch.masks, first, stream)


@inline
def _draw_cuts(genome: Genome, crossover: int, stream: Stream) -> tuple[Ints, Ints]:
    cut, second_cut = ints(0), ints(32 * genome.words)
    if crossover != UNIFORM:
        cut = below(stream, genome.sites - 1) + 1
    if crossover == TWO_POINT:
        second_cut = below(stream, genome.sites - 2) + 1
        second_cut += ones(second_cut >= cut)
    return cut, second_cut


@inline
def _mark_mutations(
    genome: Genome, condition: Condition, odds: np.ndarray, scratch: Scratch, stream: Stream
) -> None:
    """Scatter a Poisson number of hits over the children's sites. Each site is then hit or not
    independently, at a cost that follows the number of mutations, not of sites."""
    masks, spots, room = scratch.masks, scratch.work[SPOTS], scratch.masks.shape[1]
    for word in range(genome.words):
        every_site = lowest_bits(genome) >> max(0, 32 * (word + 1) - (genome.sites << genome.shift))
        for first in range(0, room, WIDTH):
            store(masks, (word, first), every_site * condition.mutate_all)
    luck, exceeded = lane(draw(stream) >> 1, 0), ints(0)
    for at in range(condition.odds_start, condition.odds_stop, WIDTH):
        exceeded += ones(load(odds, at) > luck)
    hits = condition.least_hits + total(exceeded)
    while hits > 0:
        batch = min(hits, _HITS_AT_ONCE)
        for at in range(0, batch, WIDTH):
            store(spots, at, below(stream, condition.size - condition.elite) + condition.elite)
            store(spots, _HITS_AT_ONCE + at, below(stream, genome.sites) << genome.shift)
        for at in range(batch):
            bit = np.uint32(spots[_HITS_AT_ONCE + at])
            word = np.int64(bit >> 5) if genome.words > 1 else 0  # type: ignore[assignment]
            masks[word, np.uint32(spots[at])] |= 1 << (bit & 31)
        hits -= batch


@inline
def _score_newborn(surface: Surface, population: Population, scratch: Scratch, first: int, size: int) -> None:
    genome, real = genome_of(surface), before(size, first)
    newborn = Walkers(population.genotypes, scratch.keys, scratch.memo)
    while True:
        keys = score(surface, newborn, first)
        lost = real & (keys == no_keys(surface))
        if not (genome.gaps and bits(lost)):
            break
        # A child that lands on an unmeasured genotype is replaced by a copy of its first parent.
        for word in range(genome.words):
            parent = gather(scratch.pool[word], load(scratch.parents, (0, first)))
            store(newborn.genes, (word, first), where(lost, parent, load(newborn.genes, (word, first))))
    store(scratch.keys, first, where(real, keys, no_keys(surface)))
    store(population.steps, first, 0)
    for word in range(genome.words):
        store(population.phenotypes, (word, first), load(population.genotypes, (word, first)))


@inline
def reproduce(surface: Surface, run: Run, births: tuple[int, np.ndarray], stream: Stream) -> None:
    """Replace the population. `births` is how many children the budget allows, and the hit odds."""
    condition, population, scratch = run
    genome, children = genome_of(surface), population.genotypes
    _mark_mutations(genome, condition, births[1], scratch, stream)
    rank(surface, run)
    _fill_pool(genome.words, condition, population, scratch, stream)
    for word in range(genome.words):
        for first in range(0, condition.elite, WIDTH):
            store(children, (word, first), load(scratch.pool, (word, first)))
    mating = condition.contestants, condition.parents, condition.crossover, condition.crossover_call
    if mating == _PAPERS_MATING:  # as constants, which the compiler folds into a tighter loop
        _breed(surface, run, _PAPERS_MATING, stream)
    else:
        _breed(surface, run, mating, stream)
    size = condition.elite + births[0]
    if condition.mutation_call:
        mutate_by_user(genome, run, size)
    for first in range(0, condition.size, WIDTH):
        _score_newborn(surface, population, scratch, first, size)
