"""Ranking a population by merit: its fitness as selection sees it."""

import numpy as np

from nkcore.compiled.blocks import load_four, store_four
from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Floats,
    Four,
    Ints,
    floats,
    ints,
    lane_numbers,
    largest,
    load,
    maximum,
    minimum,
    ones,
    scatter,
    store,
    to_floats,
    truncate,
    where,
)
from nkcore.compiled.streams import Stream
from nkcore.hybrid.routine import routine
from nkcore.hybrid.state import (
    COUNTS,
    MERIT_KEYS,
    ORDER,
    OTHER_ORDER,
    Condition,
    Event,
    Population,
    Scene,
    Scratch,
)
from nkcore.hybrid.traits import lessons_of, plastic_loci
from nkcore.landscapes.surface import ABSENT, before, fitness, genome_of

_COUNTED = 640  # where comparing all pairs costs as much as a radix sort
_SIGN = -(2**31)
_LATER = np.repeat(np.array([0, -1], np.int32), 32)


@inline
def _count_above(keys: np.ndarray, start: int, stop: int, bars: Four, counts: Four) -> Four:
    a, b, c, d = counts
    for rival in range(start, stop):
        key = ints(keys[np.uint64(rival)])
        a, b = a + ones(key > bars[0]), b + ones(key > bars[1])
        c, d = c + ones(key > bars[2]), d + ones(key > bars[3])
    return a, b, c, d


@inline
def _rank_by_counting(keys: np.ndarray, size: int, ranks: np.ndarray) -> None:
    """An individual's rank is how many beat it; an earlier one need only beat its key less 1.
    Counting for 32 individuals at a time keeps the processor's vector units busy."""
    for first in range(0, size, 32):
        own = load_four(keys, first)
        a = b = c = d = ints(0)
        a, b, c, d = _count_above(
            keys, 0, first, (own[0] - 1, own[1] - 1, own[2] - 1, own[3] - 1), (a, b, c, d)
        )
        for rival in range(min(32, size - first)):
            key, at = ints(keys[np.uint64(first + rival)]), 31 - rival
            a += ones(key > own[0] + load(_LATER, at))
            b += ones(key > own[1] + load(_LATER, at + 8))
            c += ones(key > own[2] + load(_LATER, at + 16))
            d += ones(key > own[3] + load(_LATER, at + 24))
        store_four(ranks, first, _count_above(keys, first + 32, size, own, (a, b, c, d)))


@inline
def _rank_tagged(keys: np.ndarray, size: int, ranks: np.ndarray, tagged: np.ndarray) -> None:
    """Counting, for under 64 of a table's keys. Their spare bits can hold their places, which ends ties."""
    for first in range(0, 64 if size > 32 else 32, WIDTH):
        own = ((load(keys, first) << 1) | (63 - first - lane_numbers())) ^ _SIGN
        store(tagged, first, where(before(size, first), own, _SIGN))
    none = ints(0), ints(0), ints(0), ints(0)
    store_four(ranks, 0, _count_above(tagged, 0, size, load_four(tagged, 0), none))
    if size > 56:
        store_four(ranks, 32, _count_above(tagged, 0, size, load_four(tagged, 32), none))
    elif size > 32:
        a, b, c, _ = _count_above(tagged, 0, size, load_four(tagged, 32), none)  # the compiler drops the last
        store_four(ranks, 32, (a, b, c, c))


@inline
def _rank_by_radix(keys: np.ndarray, size: int, ranks: np.ndarray, work: np.ndarray) -> None:
    order, other, counts = work[ORDER], work[OTHER_ORDER], work[COUNTS]
    for first in range(0, 1024, WIDTH):
        store(counts, first, 0)
    for individual in range(size):
        order[individual] = individual
        for digit in range(4):
            counts[256 * digit + (~keys[individual] >> 8 * digit & 255)] += 1
    for digit in range(4):
        start = 0
        for at in range(256 * digit, 256 * digit + 256):
            counts[at], start = start, start + counts[at]
        for place in range(size):
            individual = np.uint32(order[place])  # type: ignore[assignment]
            at = 256 * digit + (~keys[individual] >> 8 * digit & 255)
            other[np.uint32(counts[at])] = individual
            counts[at] += 1
        order, other = other, order
    for place in range(size):
        ranks[np.uint32(order[place])] = place
    store(ranks, size, size)  # as counting leaves the overhanging lanes


@inline
def merits(population: Population, scratch: Scratch, cost: float, first: int) -> Floats:
    return load(scratch.fitness, first) - to_floats(load(population.steps, first)) * cost


@inline
def extreme_merits(population: Population, scratch: Scratch, cost: float, size: int) -> tuple[float, float]:
    lowest, highest = floats(np.inf), floats(-np.inf)
    for first in range(0, size, WIDTH):
        own, real = merits(population, scratch, cost, first), before(size, first)
        lowest = minimum(lowest, where(real, own, np.inf))
        highest = maximum(highest, where(real, own, -np.inf))
    return -largest(0.0 - lowest), largest(highest)


@inline
def _round_merits(population: Population, scratch: Scratch, cost: float, size: int) -> None:
    """Fill `MERIT_KEYS` with whole numbers in nearly the order of fitness less the cost of learning."""
    lowest, highest = extreme_merits(population, scratch, 0.0, size)
    if highest > lowest:
        cost = min(
            cost, 2 * (highest - lowest)
        )  # any more gives the same order, and leaves fitness no digits
    lowest, highest = extreme_merits(population, scratch, cost, size)
    for first in range(0, size, WIDTH):
        place = (merits(population, scratch, cost, first) - lowest) / max(highest - lowest, 1e-300)
        keys = where(before(size, first), place * (2.0**31 - 1), float(ABSENT))
        store(scratch.work[MERIT_KEYS], first, truncate(keys))


@inline
def _outranks(population: Population, scratch: Scratch, condition: Condition, one: int, other: int) -> bool:
    """Exactly: differences lose no digits to a large cost. Of equals, the earlier ranks higher."""
    extra_steps = population.steps[one] - population.steps[other]
    if extra_steps or condition.adjusts_fitness:
        lead = (scratch.fitness[one] - scratch.fitness[other]) - condition.learning_cost * extra_steps
    else:
        lead = float(scratch.keys[one] - scratch.keys[other])
    return lead > 0 or (lead == 0 and one < other)


@inline
def _settle_close_ranks(population: Population, scratch: Scratch, condition: Condition) -> None:
    """An insertion sort, which has little to do: only merits that were rounded alike are out of order."""
    order, size = scratch.work[ORDER], condition.size
    for individual in range(size):
        order[np.uint32(scratch.ranks[individual])] = individual
    for end in range(1, size):
        place, individual = end, order[end]
        while place and _outranks(population, scratch, condition, individual, order[place - 1]):
            order[place] = order[place - 1]
            scratch.ranks[order[place]] = place
            place -= 1
        order[place], scratch.ranks[individual] = individual, place


@inline
def _rank(keys: np.ndarray, size: int, scratch: Scratch) -> None:
    if size <= _COUNTED:
        _rank_by_counting(keys, size, scratch.ranks)
    else:
        _rank_by_radix(keys, size, scratch.ranks, scratch.work)


@routine
def rank_by_key(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    """Fill `scratch.ranks`, with 0 for the best. Keys must be whole numbers."""
    scratch, size = scene.scratch, condition.size
    if size < 64 and genome_of(scene.surface).spare_key_bits:
        _rank_tagged(scratch.keys, size, scratch.ranks, scratch.work[MERIT_KEYS])
    else:
        _rank(scratch.keys, size, scratch)


@routine
def appraise(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    """Fill `scratch.fitness` with merit, but for the cost of steps."""
    moment = 1 / (1 + condition.lifetime * condition.guesses)
    for first in range(0, condition.size, WIDTH):
        if condition.over_lifetime:
            merit = load(scene.population.earned, first) * moment
        else:
            merit = fitness(scene.surface, load(scene.scratch.keys, first))
        if condition.plasticity_cost:
            merit -= to_floats(plastic_loci(scene, first)) * condition.plasticity_cost
        if condition.lesson_cost:
            merit -= to_floats(lessons_of(scene, first)) * condition.lesson_cost
        store(scene.scratch.fitness, first, merit)


@routine
def rank_by_merit(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    _round_merits(scene.population, scene.scratch, condition.learning_cost, condition.size)
    _rank(scene.scratch.work[MERIT_KEYS], condition.size, scene.scratch)
    _settle_close_ranks(scene.population, scene.scratch, condition)


@routine
def leave_unranked(scene: Scene, condition: Condition, event: Event, _: Stream) -> None:
    for first in range(0, condition.size, WIDTH):
        store(scene.scratch.ranks, first, lane_numbers() + first)


@inline
def store_by_rank(
    scratch: Scratch, condition: Condition, array: np.ndarray, first: int, values: Ints
) -> None:
    if condition.is_ranked:
        scatter(array, scratch.ranks, first, values)
    else:
        store(array, first, values)
