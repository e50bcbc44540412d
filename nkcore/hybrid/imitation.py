"""Social learning (Lazer and Friedman 2007; Barkoczi and Galesic 2016)."""

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Ints,
    Mask,
    bits,
    gather,
    ints,
    lane,
    lane_numbers,
    largest,
    load,
    maximum,
    minimum,
    ones,
    store,
    where,
)
from nkcore.compiled.streams import Stream, below, draw
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import OCCUPANT, SEAT, TURNS, Condition, Event, Scene
from nkcore.hybrid.traits import blend_tries
from nkcore.hybrid.turns import charge, has_turn, learners
from nkcore.landscapes.surface import genome_of, no_keys, score

_LOTTERY_BITS = 20  # that settle a tie of votes; the rest of a lane counts them


@routine
def take_seats(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    """Founders take the nodes in order, and newborns at random."""
    seats, occupants = scene.population.seats[SEAT], scene.population.seats[OCCUPANT]
    for individual in range(condition.size):
        node = lane(below(stream, individual + 1), 0) if event.born else individual
        occupants[individual], occupants[node] = occupants[node], individual
    for node in range(condition.size):
        seats[occupants[node]] = node


@inline
def _pick_distinct(picks: np.ndarray, count: int, among: Ints, stream: Stream) -> None:
    """Floyd's sampling: where a pick repeats an earlier one, the highest that it could be takes its place."""
    for at in range(count):
        highest = among + (at - count)
        pick = below(stream, highest + 1)
        repeats = pick < 0
        for earlier in range(at):
            repeats |= pick == load(picks, earlier * WIDTH)
        store(picks, at * WIDTH, where(repeats, highest, pick))


@inline
def _meet(scene: Scene, condition: Condition, first: int, stream: Stream) -> int:
    """Fill `scratch.met` with those whom eight learners look at, and return the most that one does.
    A learner with fewer contacts has nobody, whose number is the population's size, in its last places."""
    met, links, size = scene.scratch.met, scene.conditions.links, condition.size
    nodes = minimum(lane_numbers() + first, size - 1)
    if condition.reseats:
        nodes = gather(scene.population.seats[SEAT], nodes)
    starts, contacts = ints(0), ints(size - 1)
    if condition.network >= 0 and not condition.reseats and first + WIDTH <= size:
        starts = load(links, condition.network + first)
        contacts = load(links, condition.network + first + 1) - starts
    elif condition.network >= 0:
        starts = gather(links, nodes + condition.network)
        contacts = gather(links, nodes + (condition.network + 1)) - starts
    count = condition.sample or largest(contacts)
    _pick_distinct(met, condition.sample, contacts, stream)
    for at in range(count):
        picks = load(met, at * WIDTH) if condition.sample else ints(at)
        if condition.network < 0:
            others = picks + ones(picks >= nodes)
        else:
            others = gather(links, starts + minimum(picks, contacts))
        if condition.reseats:
            others = gather(scene.population.seats[OCCUPANT], minimum(others, size - 1))
        store(met, at * WIDTH, where(picks < contacts, others, size))
    return count


@inline
def _fittest(scene: Scene, count: int, nobody: int, stream: Stream) -> Ints:
    """A random one of equals."""
    scratch, models, best, luckiest = scene.scratch, ints(nobody), no_keys(scene.surface), ints(0)
    for at in range(0, count * WIDTH, WIDTH):
        keys, luck = gather(scratch.earlier_keys, scratch.met, at), draw(stream)
        wins = (keys > best) | ((keys == best) & (luck > luckiest))
        models, luckiest = where(wins, load(scratch.met, at), models), where(wins, luck, luckiest)
        best = maximum(best, keys)
    return models


@inline
def _commonest(scene: Scene, count: int, nobody: int, stream: Stream) -> Ints:
    """One that holds the commonest phenotype, a random one of equals; nobody if all differ."""
    scratch, words = scene.scratch, genome_of(scene.surface).words
    models, most = ints(nobody), ints((1 << _LOTTERY_BITS) - 1)
    for at in range(0, count * WIDTH, WIDTH):
        for word in range(words):
            store(scratch.held, (word, at), gather(scratch.earlier[word], scratch.met, at))
        seconders = ints(0)  # only the last holder of a phenotype counts all the others
        for earlier in range(0, at, WIDTH):
            unlike = ints(0)
            for word in range(words):
                unlike |= load(scratch.held, (word, at)) ^ load(scratch.held, (word, earlier))
            seconders += ones(unlike == 0)
        votes, met = seconders << _LOTTERY_BITS | draw(stream) >> (32 - _LOTTERY_BITS), load(scratch.met, at)
        wins = (votes > most) & (met != nobody)
        models, most = where(wins, met, models), where(wins, votes, most)
    return models


@inline
def _copy(scene: Scene, condition: Condition, first: int, models: Ints, tempted: Mask) -> int:
    """With fixed loci of its own, a learner must try the copy to know its fitness."""
    surface, scratch, walkers, steps = scene.surface, scene.scratch, learners(scene), scene.population.steps
    models, own = where(tempted, models, lane_numbers() + first), load(walkers.keys, first)
    for word in range(genome_of(surface).words):
        store(scratch.masks, (word, first), gather(scratch.earlier[word], models))
    if condition.has_plastic_loci:
        keys = score(surface, blend_tries(scene, condition, walkers, first), first)
        charge(scene, first, ones(tempted))
    else:
        keys = gather(scratch.earlier_keys, models)
    taking = tempted & (keys > own)
    for word in range(genome_of(surface).words):
        at = word, first
        store(walkers.genes, at, where(taking, load(scratch.masks, at), load(walkers.genes, at)))
    if len(walkers.memo):
        score(surface, walkers, first)
    store(walkers.keys, first, where(taking, keys, own))
    store(steps, first, load(steps, first) + ones(taking))
    store(scratch.work, (TURNS, first), where(taking, 0, load(scratch.work, (TURNS, first))))
    return bits(taking)


@routine
def imitate(scene: Scene, condition: Condition, event: Event, stream: Stream) -> None:
    """All see the population as it was before the event. Those who imitate have had their turn."""
    keys, size, top = scene.scratch.earlier_keys, condition.size, no_keys(scene.surface)
    store(keys, size, top)
    for first in range(0, event.size, WIDTH):
        top = maximum(top, load(keys, first))
    highest = largest(top)
    for first in range(0, event.size if event.left else 0, WIDTH):
        looking = has_turn(scene, first) & (load(keys, first) < highest)  # the fittest need not look
        if not bits(looking):
            continue
        event.restless, count = True, _meet(scene, condition, first, stream)
        models = (
            _commonest(scene, count, size, stream)
            if condition.conforms
            else _fittest(scene, count, size, stream)
        )
        tempted = looking & (gather(keys, models) > load(keys, first))
        if bits(tempted):
            event.changed |= _copy(scene, condition, first, models, tempted)
