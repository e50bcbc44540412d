"""A learning event: each individual tries some one-site changes, and may take the best."""

import numpy as np

from nkcore.compiled.dispatch import polymorphic
from nkcore.compiled.elementary import exp
from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    Mask,
    bits,
    ints,
    lane_numbers,
    load,
    maximum,
    minimum,
    ones,
    store,
    where,
)
from nkcore.compiled.streams import Stream, below, chance
from nkcore.hybrid.state import Condition, Population, Scratch
from nkcore.landscapes.neighbours import best_neighbour, best_of_some, unpack
from nkcore.landscapes.surface import ABSENT, Surface, Walkers, before, fitness, genome_of, probe, step
from nkcore.landscapes.table import Table

Try = tuple[Ints, Ints]  # moves, and the keys that they lead to


@polymorphic
def _try_all(surface: Surface, walkers: Walkers, first: int) -> Try:
    moves, best = ints(0), ints(ABSENT)
    for move in range(genome_of(surface).moves):
        keys = probe(surface, walkers, first, move)
        moves, best = where(keys > best, move, moves), maximum(best, keys)
    return moves, best


@_try_all.register(Table)
def _look_up_best(surface: Table, walkers: Walkers, first: int) -> Try:
    return unpack(best_neighbour(surface, load(walkers.genes, (0, first))))


@polymorphic
def _try_some(
    surface: Surface, walkers: Walkers, first: int, count: int, piles: tuple, stream: Stream
) -> Try:
    deck, tries = piles
    for place in range(count):
        store(tries, place * WIDTH, below(stream, len(deck) - place) + place)
    for learner in range(WIDTH):
        for place in range(count):
            other = np.uint32(tries[place * WIDTH + learner])
            tries[place * WIDTH + learner] = deck[other]
            deck[place], deck[other] = deck[other], deck[place]
    moves, best = ints(0), ints(ABSENT)
    for place in range(count):
        tried = load(tries, place * WIDTH)
        keys = probe(surface, walkers, first, tried)
        moves = where((keys > best) | ((keys == best) & (tried < moves)), tried, moves)
        best = maximum(best, keys)
    return moves, best


@_try_some.register(Table)
def _look_up_some(
    surface: Table, walkers: Walkers, first: int, count: int, piles: tuple, stream: Stream
) -> Try:
    return unpack(best_of_some(surface, load(walkers.genes, (0, first)), count, piles[1], stream))


@inline
def _takes_worse(surface: Surface, condition: Condition, own: Ints, tried: Ints, stream: Stream) -> Mask:
    if condition.temperature:
        gain = minimum(fitness(surface, tried) - fitness(surface, own), 0.0)
        return chance(stream, exp(gain / condition.temperature)) & (tried > ABSENT)
    return chance(stream, condition.accept_worse) & (tried > ABSENT)


@inline
def _all_on_peaks(surface: Surface, walkers: Walkers, size: int) -> bool:
    for first in range(0, size, WIDTH):
        if bits((_try_all(surface, walkers, first)[1] > load(walkers.keys, first)) & before(size, first)):
            return False
    return True


@inline
def learn(
    surface: Surface,
    condition: Condition,
    population: Population,
    scratch: Scratch,
    allowance: int,
    stream: Stream,
) -> bool:
    """Spend `allowance` evaluations, at most an event's. Return whether more learning could change anything."""
    walkers, moves = Walkers(population.phenotypes, scratch.keys, scratch.memo), genome_of(surface).moves
    explores, moved = condition.accept_worse > 0 or condition.temperature > 0, 0
    start, stop, count = 0, condition.founders, condition.examined
    if allowance < stop * count:
        stop = allowance // count
    while True:
        for first in range(start & -WIDTH, stop, WIDTH):
            if count == 1:
                tried = below(stream, moves)
                keys = probe(surface, walkers, first, tried)
            elif count == moves:
                tried, keys = _try_all(surface, walkers, first)
            else:
                tried, keys = _try_some(
                    surface, walkers, first, count, (population.deck, scratch.tries), stream
                )
            own = load(walkers.keys, first)
            moving = keys > own
            if explores:
                moving |= _takes_worse(surface, condition, own, keys, stream)
            moving &= before(stop, first) & (lane_numbers() >= start - first)
            step(surface, walkers, first, tried, moving)
            store(walkers.keys, first, where(moving, keys, own))
            if condition.learning_cost:
                store(population.steps, first, load(population.steps, first) + ones(moving))
            moved |= bits(moving)
        # What is left of a budget goes to one last learner.
        allowance -= (stop - start) * count
        if not allowance:
            break
        start, stop, count = stop, stop + 1, allowance
    if moved or explores or count == 1:
        return True
    return count < moves and not _all_on_peaks(surface, walkers, condition.founders)
