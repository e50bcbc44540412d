"""The event loop's side of users' parts: lay the population out on the desk, call, and read the answer.

`stages.py` is the other side. It checks every answer, so these trust what they read.
"""

import numpy as np

from nkcore.compiled.callbacks import call
from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import WIDTH, load, store
from nkcore.hybrid.state import RECORDED, Desk, Run
from nkcore.landscapes.rows import pack_row, unpack_row
from nkcore.landscapes.surface import Genome, Surface, fitness, genome_of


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


@inline
def learn_by_user(surface: Surface, run: Run, left: int) -> int:
    """Returns the evaluations spent. A turn that the budget cuts short changes nothing."""
    (condition, population, scratch), genome = run, genome_of(surface)
    desk, notes = scratch.desk, scratch.desk.notes[0]
    _lay_out_fitness(surface, scratch.keys, condition.founders, desk)
    notes.evaluations = 0
    for learner in range(condition.founders if left else 0):
        unpack_row(genome, population.phenotypes, learner, desk.given, 0)
        moved = ask(desk, condition.learning_call, desk.fitness[learner])
        if moved and notes.evaluations <= left:
            pack_row(genome, desk.answer, population.phenotypes, learner)
            scratch.keys[learner] = notes.key
            population.steps[learner] += 1
        if notes.evaluations >= left:
            return left
    return notes.evaluations


@inline
def cross_by_user(genome: Genome, run: Run, first: int) -> None:
    """Make the eight children from `first`, whose parents are drawn."""
    condition, population, scratch = run
    desk = scratch.desk
    for child in range(first, min(first + WIDTH, condition.size)):
        unpack_row(genome, scratch.pool, scratch.parents[0, child], desk.given, 0)
        unpack_row(genome, scratch.pool, scratch.parents[1, child], desk.given, len(desk.answer))
        ask(desk, condition.crossover_call, 0.0)
        pack_row(genome, desk.answer, population.genotypes, child)


@inline
def mutate_by_user(genome: Genome, run: Run, size: int) -> None:
    condition, population, scratch = run
    for child in range(condition.elite, size):
        unpack_row(genome, population.genotypes, child, scratch.desk.given, 0)
        ask(scratch.desk, condition.mutation_call, 0.0)
        pack_row(genome, scratch.desk.answer, population.genotypes, child)


@inline
def record_by_user(
    surface: Surface, run: Run, recorders: np.ndarray, event: tuple[int, bool, bool], row: np.ndarray
) -> None:
    """`event` is the population's size, whether it was just born, and whether its genotypes are new here."""
    (condition, population, scratch), genome, (size, born, is_new) = run, genome_of(surface), event
    desk = scratch.desk
    for individual in range(size if is_new else 0):
        unpack_row(genome, population.genotypes, individual, desk.genotypes, individual * genome.sites)
    for individual in range(size):
        unpack_row(genome, population.phenotypes, individual, desk.phenotypes, individual * genome.sites)
    _lay_out_fitness(surface, scratch.keys, size, desk)
    desk.notes[0].born = born
    for at in range(condition.recorders):
        row[RECORDED + at] = ask(desk, recorders[condition.first_recorder + at], float(size))
