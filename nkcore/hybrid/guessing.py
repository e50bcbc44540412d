"""Learning by guesses (Hinton and Nowlan 1987): each redraws every plastic locus, and is kept if fitter."""

import numpy as np

from nkcore.compiled.elementary import log
from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Floats,
    Ints,
    Mask,
    bits,
    count_ones,
    gather,
    ints,
    load,
    maximum,
    minimum,
    ones,
    store,
    to_floats,
    truncate,
    where,
)
from nkcore.compiled.streams import Stream, draw
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import Condition, Event, Scene
from nkcore.hybrid.traits import blend_tries, plastic_word
from nkcore.hybrid.turns import charge, has_turn, learners
from nkcore.landscapes.surface import (
    draw_genotypes,
    fitness,
    genome_of,
    is_needle,
    no_keys,
    score,
    target_word,
)

_HOPELESS = 84  # plastic loci: with so many, a billion guesses succeed less often than a float can tell
_PER_LOG = np.r_[0, 1 / np.log1p(-(0.5 ** np.arange(1, _HOPELESS + 1)))]


@inline
def _keep(scene: Scene, condition: Condition, first: int, keys: Ints, taking: Mask, missed: Ints) -> None:
    """Note the gain of the guess after so many `missed` ones. `close_turns` counts it for them too."""
    population, surface, own = scene.population, scene.surface, load(scene.scratch.keys, first)
    keys = where(taking, keys, own)
    if condition.over_lifetime:
        unearned = (fitness(surface, keys) - fitness(surface, own)) * to_floats(missed)
        store(population.earned, first, load(population.earned, first) - unearned)
    store(scene.scratch.keys, first, keys)
    store(population.steps, first, load(population.steps, first) + ones(taking))


@inline
def _guess_one_by_one(scene: Scene, condition: Condition, first: int, guessing: Mask, stream: Stream) -> int:
    surface, walkers, moved = scene.surface, learners(scene), 0
    for missed in range(condition.guesses):
        draw_genotypes(surface, scene.scratch.masks, first, stream)
        tries = blend_tries(scene, condition, walkers, first)
        keys = score(surface, tries, first)
        better = guessing & (keys > load(walkers.keys, first))
        if bits(better):
            moved = 1
            _keep(scene, condition, first, keys, better, ints(missed))
            for word in range(genome_of(surface).words):
                at = word, first
                store(walkers.genes, at, where(better, load(tries.genes, at), load(walkers.genes, at)))
    return moved


@inline
def _uniform(stream: Stream) -> Floats:
    """Above 0 and up to 1, in the finest steps that a float has."""
    return (to_floats(draw(stream) >> 1) + (to_floats(draw(stream) >> 1) + 0.5) * 2.0**-31) * 2.0**-31


@inline
def _guess_needle(scene: Scene, condition: Condition, first: int, guessing: Mask, stream: Stream) -> int:
    """With q plastic loci and the rest right, the number of misses is geometric, with success 2**-q."""
    surface, genes, words = scene.surface, scene.population.phenotypes, genome_of(scene.surface).words
    wrong, stuck, undecided = ints(0), ints(0), ints(0)
    for word in range(words):
        unlike = load(genes, (word, first)) ^ target_word(surface, word)
        plastic = plastic_word(scene, condition, word, first)
        wrong, stuck, undecided = (
            wrong | unlike,
            stuck | (unlike & (plastic ^ -1)),
            undecided + count_ones(plastic),
        )
    hopeful = guessing & (wrong != 0) & (stuck == 0)
    if not bits(hopeful):
        return 0
    misses = log(_uniform(stream)) * gather(_PER_LOG, minimum(undecided, _HOPELESS))
    missed = truncate(minimum(misses, condition.guesses))
    found = hopeful & (missed < condition.guesses) & (undecided < _HOPELESS)
    _keep(scene, condition, first, maximum(no_keys(surface), surface.scale.top), found, missed)
    for word in range(words):
        store(genes, (word, first), where(found, target_word(surface, word), load(genes, (word, first))))
    return bits(found)


@routine
def guess(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    moved = 0
    for first in range(0, event.size, WIDTH):
        plastic = ints(0)
        for word in range(genome_of(scene.surface).words):
            plastic |= plastic_word(scene, condition, word, first)
        guessing = has_turn(scene, first) & (plastic != 0)
        charge(scene, first, where(guessing, condition.guesses, 0))
        if is_needle(scene.surface):
            moved |= _guess_needle(scene, condition, first, guessing, stream)
        elif bits(guessing):
            moved |= _guess_one_by_one(scene, condition, first, guessing, stream)
    event.changed, event.restless = event.changed | moved, True
