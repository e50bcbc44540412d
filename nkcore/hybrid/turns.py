"""The account of a learning event: who has a turn, what it cost, and what each learner has earned."""

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import WIDTH, Ints, Mask, floats, load, ones, store, to_floats, total
from nkcore.compiled.streams import Stream
from nkcore.hybrid.conditions import NEVER
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import EARLIER_STEPS, TURNS, Condition, Event, Scene
from nkcore.hybrid.traits import lessons_of
from nkcore.landscapes.surface import Walkers, before, fitness, genome_of


@inline
def learners(scene: Scene) -> Walkers:
    return Walkers(scene.population.phenotypes, scene.scratch.keys, scene.scratch.memo)


@inline
def has_turn(scene: Scene, first: int) -> Mask:
    return load(scene.scratch.work, (TURNS, first)) != 0


@inline
def charge(scene: Scene, first: int, evaluations: Ints) -> None:
    store(scene.scratch.costs, first, load(scene.scratch.costs, first) + to_floats(evaluations))


@routine
def remember(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    """Keep the population as it is before an event."""
    scratch = scene.scratch
    for first in range(0, condition.founders, WIDTH):
        store(scratch.earlier_keys, first, load(scratch.keys, first))
        for word in range(genome_of(scene.surface).words):
            store(scratch.earlier, (word, first), load(scene.population.phenotypes, (word, first)))


@routine
def open_turns(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    population, scratch = scene.population, scene.scratch
    for first in range(0, event.size, WIDTH):
        turn = before(event.size, first)
        if condition.has_lessons:
            turn &= lessons_of(scene, first) > event.age
        store(scratch.work, (TURNS, first), ones(turn))
        store(scratch.costs, first, 0.0)
        if condition.budget != NEVER:
            store(scratch.work, (EARLIER_STEPS, first), load(population.steps, first))
        if condition.over_lifetime and not event.age:
            store(population.earned, first, fitness(scene.surface, load(scratch.keys, first)))
    event.restless = condition.has_lessons or condition.over_lifetime


@inline
def _undo_unpaid(scene: Scene, event: Event) -> None:
    """From the turn that the budget cuts short, none changes anything."""
    population, scratch, left = scene.population, scene.scratch, float(event.left)
    for learner in range(event.size):
        left -= scratch.costs[learner]
        if left < 0:
            scratch.keys[learner] = scratch.earlier_keys[learner]
            population.steps[learner] = scratch.work[EARLIER_STEPS, learner]
            for word in range(genome_of(scene.surface).words):
                population.phenotypes[word, learner] = scratch.earlier[word, learner]


@routine
def close_turns(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    earned, scratch, cost = scene.population.earned, scene.scratch, floats(0.0)
    for first in range(0, event.size, WIDTH):
        cost += load(scratch.costs, first)
        if condition.over_lifetime:
            held = fitness(scene.surface, load(scratch.keys, first))
            store(earned, first, load(earned, first) + held * condition.guesses)
    event.cost = total(cost)
    if event.cost > event.left:
        _undo_unpaid(scene, event)
