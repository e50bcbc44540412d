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
from nkcore.hybrid.state import Condition, Run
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

_ONE, _ALL, _SOME, _SHUFFLED = range(4)
Try = tuple[Ints, Ints]  # moves, and the keys that they lead to


@polymorphic
def _try_all(surface: Surface, walkers: Walkers, first: int) -> Try:
    moves, best = ints(0), no_keys(surface)
    for move in range(genome_of(surface).moves):
        keys = probe_alike(surface, walkers, first, move)
        moves, best = where(keys > best, move, moves), maximum(best, keys)
    return moves, best


@_try_all.register(Table)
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
        if bits((_try_all(surface, walkers, first)[1] > load(walkers.keys, first)) & before(size, first)):
            return False
    return True


@inline
def _lesson(
    surface: Surface, run: Run, span: tuple[int, int, int], kind: int, plain: bool, stream: Stream
) -> bool:
    """Individuals `span[0]` to `span[1]` each try `span[2]` changes. Return whether any moved.

    Callers pass `kind` and `plain` as constants where they can, and the compiler drops the branches.
    """
    condition, population, scratch = run
    walkers, moved = Walkers(population.phenotypes, scratch.keys, scratch.memo), ints(0)
    (start, stop, count), piles = span, (population.deck, scratch.tries)
    for first in range(start & -WIDTH, stop, WIDTH):
        if kind == _ONE:
            tried = below(stream, genome_of(surface).moves)
            keys = probe(surface, walkers, first, tried)
        elif kind == _ALL:
            tried, keys = _try_all(surface, walkers, first)
        elif kind == _SOME:
            tried, keys = _try_some(surface, walkers, first, count, piles, stream)
        else:
            tried, keys = _try_shuffled(surface, walkers, first, count, piles, stream, False)
        own = load(walkers.keys, first)
        moving = (keys > own) & (own > no_keys(surface))  # lanes beyond the population have no key
        if not plain:
            if _explores(condition):
                moving |= _takes_worse(surface, condition, own, keys, stream) & (keys > no_keys(surface))
            moving &= before(stop, first) & (lane_numbers() >= start - first)
            store(population.steps, first, load(population.steps, first) + ones(moving))
        step(surface, walkers, first, tried, moving)
        store(walkers.keys, first, where(moving, keys, own))
        moved += ones(moving)
    return bits(moved != 0) != 0


@inline
def _explores(condition: Condition) -> bool:
    return condition.accept_worse > 0 or condition.temperature > 0


@inline
def learn(surface: Surface, run: Run, allowance: int, stream: Stream) -> bool:
    """Spend `allowance` evaluations, at most an event's. Return whether more learning could matter."""
    condition, population, scratch = run
    size, count, moves = condition.founders, condition.examined, genome_of(surface).moves
    if not condition.plain_learning or allowance < size * count:
        # What a budget leaves after the last whole turn goes to one more learner.
        whole, rest = divmod(allowance, count)
        for last in range(1 + (rest > 0)):
            span = (whole, whole + 1, rest) if last else (0, whole, count)
            several = _SHUFFLED if condition.random_ties else _ALL if span[2] == moves else _SOME
            kind = _ONE if span[2] == 1 else several
            _lesson(surface, run, span, kind, False, stream)
        return True
    if count == 1:
        _lesson(surface, run, (0, size, count), _ONE, True, stream)
        return True
    if count == moves:
        return _lesson(surface, run, (0, size, count), _ALL, True, stream)
    walkers = Walkers(population.phenotypes, scratch.keys, scratch.memo)
    moved = _lesson(surface, run, (0, size, count), _SOME, True, stream)
    return moved or not _all_on_peaks(surface, walkers, size)
