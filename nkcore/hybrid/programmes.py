"""Which routines make up each moment of a condition's runs."""

from collections.abc import Iterator, Sequence

import numpy as np
from numba import typeof

from nkcore.compiled.references import Reference
from nkcore.compiled.routines import Routine
from nkcore.hybrid import adapters, founding, learning, parents, reproduction, selection, traits, turns
from nkcore.hybrid.conditions import BIRTH, FOUNDING, LESSON, OBSERVATION, SHORT_LESSON
from nkcore.hybrid.guessing import guess
from nkcore.hybrid.imitation import imitate, take_seats
from nkcore.hybrid.measures import measure
from nkcore.hybrid.settings import HybridSettings
from nkcore.hybrid.state import Scene
from nkcore.hybrid.walks import walk
from nkcore.parts.part import Part

Programme = Iterator[Routine]


def _founding(method: HybridSettings) -> Programme:
    yield founding.draw_founders
    if method.distinct_start:
        yield founding.set_apart
    if method.has_traits:
        yield traits.found_traits
    if method.undecided_at_birth:
        yield traits.draw_undecided
    if method.reseats:
        yield take_seats


def _own_rule(method: HybridSettings) -> Routine:
    if isinstance(method.learning, Part):
        return adapters.learn_by_user
    if method.learning != "climb":
        return walk if method.walks else guess
    return learning.climb if method.plastic_share is None else learning.climb_at_plastic_loci


def _lesson(method: HybridSettings, moves: int, is_cut_short: bool) -> Programme:
    if method.measures or method.imitation != "none" or (method.counts_vary and method.budget):
        yield turns.remember
    is_plain = not (method.accept_worse or method.temperature or method.learning_cost or method.takes_turns)
    if is_plain and not is_cut_short:
        quickest = {moves: learning.climb_steepest, 1: learning.climb_stochastically}
        yield quickest.get(int(method.genes_examined or 0), learning.climb_by_some)
        return
    yield turns.open_turns
    if method.imitation != "none":
        yield imitate
    if method.learning != "none":
        yield _own_rule(method)
    if method.takes_turns:
        yield turns.close_turns


def _selection(method: HybridSettings, keys_are_whole: bool) -> Programme:
    by_merit = method.learning_cost or method.adjusts_fitness or not keys_are_whole
    if method.is_weighted or by_merit:
        yield selection.appraise
    if method.is_ranked:
        yield selection.rank_by_merit if by_merit else selection.rank_by_key
    else:
        yield selection.leave_unranked
    if method.is_weighted:
        yield parents.weigh


def _birth(method: HybridSettings, keys_are_whole: bool) -> Programme:
    if method.measures:
        yield turns.remember
    yield from _selection(method, keys_are_whole)
    mating = method.selection, method.parents, method.crossover, method.selfing, method.has_traits
    yield reproduction.breed_by_rank if mating == ("rank", 2, "uniform", True, False) else reproduction.breed
    if isinstance(method.mutation, Part):
        yield adapters.mutate_by_user
    if method.plasticity_mutation_rate or method.lesson_mutation_rate:
        yield traits.mutate_traits
    if method.undecided_at_birth:
        yield traits.draw_undecided
    yield reproduction.score_newborn
    if method.reseats:
        yield take_seats


def _observation(method: HybridSettings, has_recorders: bool) -> Programme:
    if method.measures:
        yield measure
    if method.has_traits:
        yield traits.count_traits
    if has_recorders:
        yield adapters.record_by_user


def write_programmes(scene: Scene, methods: Sequence[HybridSettings]) -> None:
    """Fill in `Conditions.programmes`, which compiles or loads the routines that they need."""
    conditions, scratch = scene.conditions, scene.scratch
    kinds = Reference(typeof(scene)), typeof(conditions.records[0]), typeof(scratch.event[0])
    moves = len(conditions.move_sites)
    for number, method in enumerate(methods):
        programmes = {
            FOUNDING: _founding(method),
            OBSERVATION: _observation(method, conditions.records[number]["recorders"]),
        }
        if method.lifetime:
            programmes[LESSON] = _lesson(method, moves, False)
        if method.lifetime and method.budget:
            programmes[SHORT_LESSON] = _lesson(method, moves, True)
        if method.reproductions:
            programmes[BIRTH] = _birth(method, scratch.keys.dtype == np.int32)
        for moment, programme in programmes.items():
            addresses = [one.address(kinds) for one in programme]
            conditions.programmes[number, moment, : len(addresses)] = addresses
