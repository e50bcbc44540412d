"""Drawing parents, eight at a time, as their ranks."""

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    bits,
    floats,
    gather,
    high_product,
    ints,
    largest,
    load,
    maximum,
    minimum,
    ones,
    store,
    total,
    truncate,
    where,
)
from nkcore.compiled.streams import Stream, below, draw
from nkcore.hybrid.adapters import ask
from nkcore.hybrid.routine import routine
from nkcore.hybrid.selection import extreme_merits, merits, store_by_rank
from nkcore.hybrid.state import WHEEL, Condition, Event, Scene, Scratch
from nkcore.landscapes.surface import before

_WHEEL_SLOTS = 2.0**31 - 2**10
_SHORT_WHEEL = 160  # where comparing with every edge costs as much as a binary search
_LEAST_ACCEPTED = 0.3  # below this share, stochastic acceptance is slower than that search


@inline
def _weigh_in_proportion(scene: Scene, condition: Condition) -> tuple[float, float]:
    population, scratch, cost, size = scene.population, scene.scratch, condition.learning_cost, condition.size
    lowest, highest = extreme_merits(population, scratch, cost, size)
    floor, whole = min(lowest, 0.0), floats(0.0)
    if highest == floor:  # all weights would be 0, and so are made equal
        floor -= 1 - highest
    for first in range(0, size, WIDTH):
        weights = where(before(size, first), merits(population, scratch, cost, first) - floor, 0.0)
        store(scratch.desk.weights, first, weights)
        whole += weights
    return total(whole), highest - floor


@inline
def _weigh_by_user(scene: Scene, condition: Condition) -> tuple[float, float]:
    desk, size, heaviest = scene.scratch.desk, condition.size, floats(0.0)
    for first in range(0, size, WIDTH):
        store(desk.fitness, first, merits(scene.population, scene.scratch, condition.learning_cost, first))
    whole = ask(desk, condition.selection_call, float(size))
    for first in range(0, size if size > _SHORT_WHEEL else 0, WIDTH):
        heaviest = maximum(heaviest, where(before(size, first), load(desk.weights, first), 0.0))
    return whole, largest(heaviest)


@routine
def weigh(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    """Fill `WHEEL` with the edges of each rank's slots, or with its odds of being accepted."""
    scratch, size, wheel = scene.scratch, condition.size, scene.scratch.work[WHEEL]
    whole, heaviest = (
        _weigh_by_user(scene, condition)
        if condition.selection_call
        else _weigh_in_proportion(scene, condition)
    )
    event.by_acceptance = size > _SHORT_WHEEL and whole / size > _LEAST_ACCEPTED * heaviest
    most = heaviest if event.by_acceptance else whole
    for first in range(0, size, WIDTH):
        slots = truncate(load(scratch.desk.weights, first) / most * _WHEEL_SLOTS)
        store_by_rank(scratch, condition, wheel, first, slots)
    if not event.by_acceptance:
        edge = 0
        for place in range(size):
            edge += wheel[place]
            wheel[place] = edge
        store(wheel, size, edge)  # which no spin reaches


@inline
def hold_tournaments(contestants: int, breeders: int, stream: Stream) -> Ints:
    winners = draw(stream)
    for _ in range(contestants - 1):
        winners = minimum(winners, draw(stream))
    return high_product(winners + 2**31, breeders)


@inline
def _accept(odds: np.ndarray, size: int, barred: Ints, stream: Stream) -> Ints:
    """Stochastic acceptance: propose anyone, and accept in proportion to weight."""
    found = ints(-1)
    while bits(found < 0):
        proposed = below(stream, size)
        accepted = (draw(stream) >> 1 < gather(odds, proposed)) & (proposed != barred)
        found = where(accepted & (found < 0), proposed, found)
    return found


@inline
def _look_up(wheel: np.ndarray, size: int, spin: Ints) -> Ints:
    found, span = ints(0), size
    if span <= _SHORT_WHEEL:
        for place in range(0, span - 1, 4):
            edges = wheel[np.uint64(place) :]
            found += ones(spin >= edges[0]) + ones(spin >= edges[1])
            found += ones(spin >= edges[2]) + ones(spin >= edges[3])
        return found
    while span > 1:
        found += where(gather(wheel, found + (span // 2 - 1)) <= spin, span // 2, 0)
        span -= span // 2
    return found


@inline
def draw_parents(scratch: Scratch, condition: Condition, event: Event, stream: Stream) -> Ints:
    wheel, size = scratch.work[WHEEL], condition.size
    if condition.contestants:
        return hold_tournaments(condition.contestants, condition.breeders, stream)
    if event.by_acceptance:
        return _accept(wheel, size, ints(-1), stream)
    return _look_up(wheel, size, below(stream, wheel[size - 1]))


@inline
def draw_mates(scratch: Scratch, condition: Condition, event: Event, parents: Ints, stream: Stream) -> Ints:
    """Without selfing they are drawn from among the others, if any of those can be."""
    wheel, size = scratch.work[WHEEL], condition.size
    if condition.selfing or condition.breeders == 1:
        return draw_parents(scratch, condition, event, stream)
    if condition.contestants:
        mates = hold_tournaments(condition.contestants, condition.breeders - 1, stream)
        return mates + ones(mates >= parents)
    if event.by_acceptance:
        return _accept(wheel, size, parents, stream)
    start = where(parents > 0, gather(wheel, maximum(parents - 1, 0)), 0)
    own = gather(wheel, parents) - start
    skipped = where(own < wheel[size - 1], own, 0)
    spin = below(stream, wheel[size - 1] - skipped)
    return _look_up(wheel, size, spin + where(spin >= start, skipped, 0))
