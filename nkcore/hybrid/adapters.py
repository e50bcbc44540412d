"""The event loop's side of users' parts: lay the population out on the desk, call, and read the answer.

`stages.py` is the other side. It checks every answer, so these trust what they read.
"""

import numpy as np

from nkcore.compiled.callbacks import call
from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import WIDTH, load, store
from nkcore.compiled.streams import Stream
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import RECORDED, TURNS, Condition, Desk, Event, Scene
from nkcore.landscapes.rows import pack_row, unpack_row
from nkcore.landscapes.surface import Surface, fitness, genome_of


@inline
def ask(desk: Desk, address: int, number: float) -> float:
    """Call a part, and keep what it takes to repeat the call if it fails."""
    for word in range(5):
        desk.rng_before[word] = desk.rng[word]
    desk.notes[0].number = number
    return call(address, number)


@inline
def _lay_out_fitness(surface: Surface, keys: np.ndarray, size: int, desk: Desk) -> None:
    for first in range(0, size, WIDTH):
        store(desk.fitness, first, fitness(surface, load(keys, first)))


@routine
def learn_by_user(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    population, scratch, genome = scene.population, scene.scratch, genome_of(scene.surface)
    desk, notes, left = scratch.desk, scratch.desk.notes[0], event.left
    _lay_out_fitness(scene.surface, scratch.keys, event.size, desk)
    event.restless = True
    for learner in range(event.size):
        if scratch.work[TURNS, learner] and left > 0:
            unpack_row(genome, population.phenotypes, learner, desk.given, 0)
            notes.evaluations = 0
            if ask(desk, condition.learning_call, desk.fitness[learner]):
                pack_row(genome, desk.answer, population.phenotypes, learner)
                scratch.keys[learner], event.changed = notes.key, True
                population.steps[learner] += 1
            scratch.costs[learner], left = notes.evaluations, left - notes.evaluations


@inline
def cross_by_user(scene: Scene, condition: Condition, first: int) -> None:
    """Make the eight children from `first`, whose parents are drawn."""
    scratch, desk, genome = scene.scratch, scene.scratch.desk, genome_of(scene.surface)
    for child in range(first, min(first + WIDTH, condition.size)):
        unpack_row(genome, scratch.pool, scratch.parents[0, child], desk.given, 0)
        unpack_row(genome, scratch.pool, scratch.parents[1, child], desk.given, len(desk.answer))
        ask(desk, condition.crossover_call, 0.0)
        pack_row(genome, desk.answer, scene.population.genotypes, child)


@routine
def mutate_by_user(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    children, desk, genome = scene.population.genotypes, scene.scratch.desk, genome_of(scene.surface)
    for child in range(condition.elite, event.size):
        unpack_row(genome, children, child, desk.given, 0)
        ask(desk, condition.mutation_call, 0.0)
        pack_row(genome, desk.answer, children, child)


@routine
def record_by_user(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    population, desk, genome = scene.population, scene.scratch.desk, genome_of(scene.surface)
    for individual in range(event.size if event.born or event.is_first else 0):
        unpack_row(genome, population.genotypes, individual, desk.genotypes, individual * genome.sites)
    for individual in range(event.size):
        unpack_row(genome, population.phenotypes, individual, desk.phenotypes, individual * genome.sites)
    _lay_out_fitness(scene.surface, scene.scratch.keys, event.size, desk)
    for at in range(condition.recorders):
        value = ask(desk, scene.conditions.recorders[condition.first_recorder + at], float(event.size))
        scene.trace[event.row, RECORDED + condition.trait_series + at] = value
