"""Climbing: each individual tries some one-site changes, and may take the best."""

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
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import Condition, Event, Scene
from nkcore.hybrid.traits import is_plastic
from nkcore.hybrid.turns import charge, has_turn, learners
from nkcore.landscapes.neighbours import best_neighbour, best_of_some, unpack
from nkcore.landscapes.surface import (
    Surface,
    Walkers,
    before,
    fitness,
    genome_of,
    no_keys,
    probe,
    probe_alike,
    step,
)
from nkcore.landscapes.table import Table

Try = tuple[Ints, Ints]  # moves, and the keys that they lead to


@polymorphic
def try_all(surface: Surface, walkers: Walkers, first: int) -> Try:
    moves, best = ints(0), no_keys(surface)
    for one in range(genome_of(surface).moves):
        keys = probe_alike(surface, walkers, first, one)
        moves, best = where(keys > best, one, moves), maximum(best, keys)
    return moves, best


@try_all.register(Table)
def _look_up_best(surface: Table, walkers: Walkers, first: int) -> Try:
    return unpack(best_neighbour(surface, walkers.genes, first))


@inline
def _try_shuffled(
    surface: Surface, walkers: Walkers, first: int, count: int, piles: tuple, stream: Stream, by_site: bool
) -> Try:
    """Of equal tries the lowest site wins if `by_site`, and otherwise the first, which is a random one."""
    deck, tries = piles
    for place in range(count):
        store(tries, place * WIDTH, below(stream, len(deck) - place) + place)
    for learner in range(WIDTH):
        for place in range(count):
            other = np.uint32(tries[place * WIDTH + learner])
            tries[place * WIDTH + learner] = deck[other]
            deck[place], deck[other] = deck[other], deck[place]
    moves, best = ints(0), no_keys(surface)
    for place in range(count):
        tried = load(tries, place * WIDTH)
        keys = probe(surface, walkers, first, tried)
        wins = (keys > best) | ((keys == best) & (tried < moves)) if by_site else keys > best
        moves, best = where(wins, tried, moves), maximum(best, keys)
    return moves, best


@polymorphic
def _try_some(
    surface: Surface, walkers: Walkers, first: int, count: int, piles: tuple, stream: Stream
) -> Try:
    return _try_shuffled(surface, walkers, first, count, piles, stream, True)


@_try_some.register(Table)
def _look_up_some(
    surface: Table, walkers: Walkers, first: int, count: int, piles: tuple, stream: Stream
) -> Try:
    return unpack(best_of_some(surface, load(walkers.genes, (0, first)), count, piles[1], stream))


@inline
def _takes_worse(surface: Surface, condition: Condition, own: Ints, tried: Ints, stream: Stream) -> Mask:
    if condition.temperature:
        gain = minimum(fitness(surface, tried) - fitness(surface, own), 0.0)
        return chance(stream, exp(gain * min(1 / condition.temperature, 1e300)))
    return chance(stream, condition.accept_worse)


@inline
def _all_on_peaks(surface: Surface, walkers: Walkers, size: int) -> bool:
    for first in range(0, size, WIDTH):
        if bits((try_all(surface, walkers, first)[1] > load(walkers.keys, first)) & before(size, first)):
            return False
    return True


@inline
def move(surface: Surface, walkers: Walkers, first: int, tried: Try, moving: Mask) -> int:
    """Returns whether any did."""
    step(surface, walkers, first, tried[0], moving)
    store(walkers.keys, first, where(moving, tried[1], load(walkers.keys, first)))
    return bits(moving)


@inline
def _take_if_better(surface: Surface, walkers: Walkers, first: int, tried: Try) -> int:
    own = load(walkers.keys, first)
    best = maximum(
        own, where(own > no_keys(surface), tried[1], own)
    )  # lanes beyond the population have no key
    step(surface, walkers, first, tried[0], best > own)
    store(walkers.keys, first, best)
    return bits(best > own)


@routine
def climb_stochastically(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    surface, walkers, moved = scene.surface, learners(scene), 0
    for first in range(0, event.size, WIDTH):
        moves = below(stream, genome_of(surface).moves)
        moved |= _take_if_better(surface, walkers, first, (moves, probe(surface, walkers, first, moves)))
    event.changed, event.restless = moved, True


@routine
def climb_steepest(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    surface, walkers, moved = scene.surface, learners(scene), 0
    for first in range(0, event.size, WIDTH):
        moved |= _take_if_better(surface, walkers, first, try_all(surface, walkers, first))
    event.changed = event.restless = moved


@routine
def climb_by_some(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    surface, walkers, moved = scene.surface, learners(scene), 0
    piles = scene.population.deck, scene.scratch.tries
    for first in range(0, event.size, WIDTH):
        tried = _try_some(surface, walkers, first, condition.examined, piles, stream)
        moved |= _take_if_better(surface, walkers, first, tried)
    event.changed, event.restless = moved, moved or not _all_on_peaks(surface, walkers, event.size)


@inline
def _explores(condition: Condition) -> bool:
    return condition.accept_worse > 0 or condition.temperature > 0


@inline
def _decide(scene: Scene, condition: Condition, first: int, tried: Try, turn: Mask, stream: Stream) -> int:
    surface, walkers, steps, keys = scene.surface, learners(scene), scene.population.steps, tried[1]
    own = load(walkers.keys, first)
    moving = keys > own
    if _explores(condition):
        moving |= _takes_worse(surface, condition, own, keys, stream) & (keys > no_keys(surface))
    store(steps, first, load(steps, first) + ones(moving & turn))
    return move(surface, walkers, first, tried, moving & turn)


@inline
def _try(scene: Scene, condition: Condition, first: int, count: int, stream: Stream) -> Try:
    surface, walkers, piles = scene.surface, learners(scene), (scene.population.deck, scene.scratch.tries)
    if count == 1:
        moves = below(stream, genome_of(surface).moves)
        return moves, probe(surface, walkers, first, moves)
    if condition.random_ties:
        return _try_shuffled(surface, walkers, first, count, piles, stream, False)
    if count == genome_of(surface).moves:
        return try_all(surface, walkers, first)
    return _try_some(surface, walkers, first, count, piles, stream)


@routine
def climb(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    """With any settings, for those who have a turn."""
    count, moved = condition.examined, 0
    # What a budget leaves after the last whole turn goes to one more learner.
    whole, rest = (event.size, 0) if condition.counts_vary else divmod(min(event.cost, event.left), count)
    for is_last in range(1 + (rest > 0)):
        start, stop, tries = (whole, whole + 1, rest) if is_last else (0, whole, count)
        for first in range(start & -WIDTH, stop, WIDTH):
            turn = has_turn(scene, first) & before(stop, first) & (lane_numbers() >= start - first)
            moved |= _decide(
                scene, condition, first, _try(scene, condition, first, tries, stream), turn, stream
            )
            charge(scene, first, where(turn, tries, 0))
    event.changed |= moved
    # Peaks are worth looking for only once a population that imitates has come to a halt.
    if event.changed or event.restless or event.was_still or _explores(condition) or not condition.imitates:
        event.restless = True
    else:
        event.restless = not _all_on_peaks(scene.surface, learners(scene), event.size)


@routine
def climb_at_plastic_loci(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    """The changes to try are picked in one pass, by selection sampling (Knuth, TAOCP 3.4.2 S)."""
    surface, walkers, count = scene.surface, learners(scene), genome_of(scene.surface).moves
    for first in range(0, event.size, WIDTH):
        turn, unseen = has_turn(scene, first), ints(0)
        for one in range(count):
            unseen += ones(is_plastic(scene, condition, one, first))
        wanted = where(turn, minimum(unseen, condition.examined), 0)
        charge(scene, first, wanted)
        moves, best, equals = ints(0), no_keys(surface), ints(0)
        for one in range(count):
            plastic = is_plastic(scene, condition, one, first)
            picked = plastic & (below(stream, unseen) < wanted)
            unseen, wanted = unseen - ones(plastic), wanted - ones(picked)
            if bits(picked):
                keys = where(picked, probe_alike(surface, walkers, first, one), no_keys(surface))
                wins = keys > best
                if condition.random_ties:
                    equals = where(wins, 1, equals + ones(picked & (keys == best)))
                    wins |= picked & (keys == best) & (below(stream, equals) == 0)
                moves, best = where(wins, one, moves), maximum(best, keys)
        event.changed |= _decide(scene, condition, first, (moves, best), turn, stream)
    event.restless = True
