"""A reproduction event: the elite pass on unchanged, and crossover and mutation fill the other places."""

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    bits,
    gather,
    ints,
    load,
    maximum,
    minimum,
    ones,
    store,
    where,
)
from nkcore.compiled.streams import Stream, below, chance, draw
from nkcore.hybrid.adapters import cross_by_user
from nkcore.hybrid.conditions import TWO_POINT, UNIFORM
from nkcore.hybrid.mutation import mark_hits
from nkcore.hybrid.parents import draw_mates, draw_parents, hold_tournaments
from nkcore.hybrid.routine import routine
from nkcore.hybrid.selection import store_by_rank
from nkcore.hybrid.state import Condition, Event, Scene
from nkcore.hybrid.traits import whole_sites
from nkcore.landscapes.surface import (
    Genome,
    Walkers,
    before,
    genome_of,
    mutate,
    no_keys,
    score,
)


@inline
def _fill_pool(scene: Scene, condition: Condition, rows: int, stream: Stream) -> None:
    """List what each individual passes on, by rank, and give the elite their places."""
    population, scratch, words = scene.population, scene.scratch, genome_of(scene.surface).words
    born = population.genotypes
    passed = population.phenotypes if condition.lamarckian == 1 else born
    if 0 < condition.lamarckian < 1:
        for first in range(0, condition.size, WIDTH):
            learned = chance(stream, condition.lamarckian)
            for word in range(words):
                at = (word, first)
                store(passed, at, where(learned, load(population.phenotypes, at), load(passed, at)))
    for row in range(rows):
        own = (passed if row < words else born)[row]
        for first in range(0, condition.size, WIDTH):
            store_by_rank(scratch, condition, scratch.pool[row], first, load(own, first))
        for first in range(0, condition.elite, WIDTH):
            store(born, (row, first), load(scratch.pool, (row, first)))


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
def _draw_cuts(genome: Genome, condition: Condition, stream: Stream) -> tuple[Ints, Ints]:
    lowest = 1 - condition.cut_at_ends
    cut, second_cut, places = ints(0), ints(32 * genome.words), genome.sites + 1 - 2 * lowest
    if condition.crossover != UNIFORM:
        cut = below(stream, places) + lowest
    if condition.crossover == TWO_POINT:
        second_cut = below(stream, places - 1) + lowest
        second_cut += ones(second_cut >= cut)
    return cut, second_cut


@inline
def _copy_parents(scene: Scene, first: int, parents: Ints, rows: int) -> None:
    store(scene.scratch.parents, (0, first), parents)
    for row in range(rows):
        store(scene.population.genotypes, (row, first), gather(scene.scratch.pool[row], parents))


@inline
def _take_from(scene: Scene, row: int, first: int, parents: Ints, taken: Ints) -> None:
    children, given = scene.population.genotypes, gather(scene.scratch.pool[row], parents)
    child = load(children, (row, first))
    store(children, (row, first), child ^ ((child ^ given) & taken))


@routine
def breed_by_rank(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    """What `breed` does with the default settings, in half the time."""
    surface, scratch, genome = scene.surface, scene.scratch, genome_of(scene.surface)
    mark_hits(scene, condition, condition.hits, stream)
    _fill_pool(scene, condition, genome.words, stream)
    for first in range(condition.elite, condition.size, WIDTH):
        _copy_parents(scene, first, hold_tournaments(2, condition.breeders, stream), genome.words)
        mates = hold_tournaments(2, condition.breeders, stream)
        for word in range(genome.words):
            _take_from(scene, word, first, mates, whole_sites(genome, draw(stream)))
        store(scratch.parents, (1, first), mates)
        mutate(surface, scene.population.genotypes, scratch.masks, first, stream)


@routine
def breed(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    surface, scratch, genome = scene.surface, scene.scratch, genome_of(scene.surface)
    mark_hits(scene, condition, condition.hits, stream)
    _fill_pool(scene, condition, condition.rows, stream)
    for first in range(condition.elite, condition.size, WIDTH):
        parents = draw_parents(scratch, condition, event, stream)
        _copy_parents(scene, first, parents, condition.rows)
        # The jth parent takes each site with probability 1/j, which leaves all parents equal shares.
        for count in range(2, condition.parents + 1):
            mates = draw_mates(scratch, condition, event, parents, stream)
            cut, second_cut = _draw_cuts(genome, condition, stream)
            for word in range(genome.words):
                if condition.crossover == UNIFORM:
                    taken = whole_sites(genome, _one_in(count, stream))
                else:
                    taken = _from_cut(genome, cut, word) ^ _from_cut(genome, second_cut, word)
                _take_from(scene, word, first, mates, taken)
                if condition.has_plastic_loci:  # plasticity goes with its locus
                    _take_from(scene, genome.words + word, first, mates, taken)
            store(scratch.parents, (count - 1, first), mates)
        if condition.crossover_call:
            cross_by_user(scene, condition, first)
        mutate(surface, scene.population.genotypes, scratch.masks, first, stream)


@routine
def score_newborn(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    surface, population, scratch, genome = (
        scene.surface,
        scene.population,
        scene.scratch,
        genome_of(scene.surface),
    )
    newborn = Walkers(population.genotypes, scratch.keys, scratch.memo)
    for first in range(0, condition.size, WIDTH):
        real = before(event.size, first)
        while True:
            keys = score(surface, newborn, first)
            lost = real & (keys == no_keys(surface))
            if not (genome.gaps and bits(lost)):
                break
            # A child that lands on an unmeasured genotype is replaced by a copy of its first parent.
            for row in range(condition.rows):
                _take_from(scene, row, first, load(scratch.parents, (0, first)), 0 - ones(lost))
        store(scratch.keys, first, where(real, keys, no_keys(surface)))
        store(population.steps, first, 0)
        for word in range(genome.words):
            store(population.phenotypes, (word, first), load(population.genotypes, (word, first)))
