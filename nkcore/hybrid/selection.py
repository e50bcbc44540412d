"""Ranking a population, and drawing parents by rank."""

import numpy as np

from nkcore.compiled.blocks import load_four, store_four
from nkcore.compiled.dispatch import if_whole, is_whole
from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Floats,
    Four,
    Ints,
    floats,
    gather,
    high_product,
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
from nkcore.compiled.streams import Stream, below, draw
from nkcore.hybrid.adapters import ask
from nkcore.hybrid.state import (
    COUNTS,
    MERIT_KEYS,
    ORDER,
    OTHER_ORDER,
    WHEEL,
    Condition,
    Population,
    Run,
    Scratch,
)
from nkcore.landscapes.surface import ABSENT, Surface, before, fitness, genome_of

_COUNTED = 640  # where comparing all pairs costs as much as a radix sort
_WHEEL_SLOTS = 2.0**31 - 2**10
_SHORT_WHEEL = 160  # where comparing with every edge costs as much as a binary search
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
def _merits(population: Population, scratch: Scratch, cost: float, first: int) -> Floats:
    return load(scratch.fitness, first) - to_floats(load(population.steps, first)) * cost


@inline
def _extreme_merits(population: Population, scratch: Scratch, cost: float, size: int) -> tuple[float, float]:
    lowest, highest = floats(np.inf), floats(-np.inf)
    for first in range(0, size, WIDTH):
        merits, real = _merits(population, scratch, cost, first), before(size, first)
        lowest = minimum(lowest, where(real, merits, np.inf))
        highest = maximum(highest, where(real, merits, -np.inf))
    return -largest(0.0 - lowest), largest(highest)


@inline
def _round_merits(population: Population, scratch: Scratch, cost: float, size: int) -> None:
    """Fill `MERIT_KEYS` with whole numbers in nearly the order of fitness less the cost of learning."""
    lowest, highest = _extreme_merits(population, scratch, 0.0, size)
    if highest > lowest:
        cost = min(
            cost, 2 * (highest - lowest)
        )  # any more gives the same order, and leaves fitness no digits
    lowest, highest = _extreme_merits(population, scratch, cost, size)
    for first in range(0, size, WIDTH):
        place = (_merits(population, scratch, cost, first) - lowest) / max(highest - lowest, 1e-300)
        keys = where(before(size, first), place * (2.0**31 - 1), float(ABSENT))
        store(scratch.work[MERIT_KEYS], first, truncate(keys))


@inline
def _outranks(population: Population, scratch: Scratch, cost: float, one: int, other: int) -> bool:
    """Exactly: differences lose no digits to a large cost. Of equals, the earlier ranks higher."""
    extra_steps = population.steps[one] - population.steps[other]
    if extra_steps:
        lead = (scratch.fitness[one] - scratch.fitness[other]) - cost * extra_steps
    else:
        lead = float(scratch.keys[one] - scratch.keys[other])
    return lead > 0 or (lead == 0 and one < other)


@inline
def _settle_close_ranks(population: Population, scratch: Scratch, cost: float, size: int) -> None:
    """An insertion sort, which has little to do: only merits that were rounded alike are out of order."""
    order = scratch.work[ORDER]
    for individual in range(size):
        order[np.uint32(scratch.ranks[individual])] = individual
    for end in range(1, size):
        place, individual = end, order[end]
        while place and _outranks(population, scratch, cost, individual, order[place - 1]):
            order[place] = order[place - 1]
            scratch.ranks[order[place]] = place
            place -= 1
        order[place], scratch.ranks[individual] = individual, place


@inline
def _weigh(run: Run) -> float:
    """Fill the desk's weights, by the user's rule or in proportion to merit, and return their sum."""
    condition, population, scratch = run
    size, cost, desk = condition.size, condition.learning_cost, scratch.desk
    for first in range(0, size, WIDTH):
        store(desk.fitness, first, _merits(population, scratch, cost, first))
    if condition.selection_call:
        return ask(desk, condition.selection_call, float(size))
    lowest, highest = _extreme_merits(population, scratch, cost, size)
    floor, whole = min(lowest, 0.0), 0.0
    for individual in range(size):
        desk.weights[individual] = desk.fitness[individual] - floor if highest > floor else 1.0
        whole += desk.weights[individual]
    return whole


@inline
def _build_wheel(scratch: Scratch, size: int, whole: float) -> None:
    wheel, weights = scratch.work[WHEEL], scratch.desk.weights
    for first in range(0, size, WIDTH):
        scatter(wheel, scratch.ranks, first, truncate(load(weights, first) / whole * _WHEEL_SLOTS))
    edge = 0
    for place in range(size):
        edge += wheel[place]
        wheel[place] = edge
    store(wheel, size, edge)  # which no spin reaches


@inline
def rank(surface: Surface, run: Run) -> None:
    """Fill `scratch.ranks`, with 0 for the best, and prepare for `draw_parents`."""
    condition, population, scratch = run
    size, cost = condition.size, condition.learning_cost
    keys = if_whole(scratch.keys, scratch.work[MERIT_KEYS])
    is_rounded = cost > 0 or not is_whole(scratch.keys)
    if is_rounded or not condition.contestants:
        for first in range(0, size, WIDTH):
            store(scratch.fitness, first, fitness(surface, load(scratch.keys, first)))
    if is_rounded:
        _round_merits(population, scratch, cost, size)
        keys = scratch.work[MERIT_KEYS]
    if size < 64 and genome_of(surface).spare_key_bits and not is_rounded:
        _rank_tagged(keys, size, scratch.ranks, scratch.work[MERIT_KEYS])
    elif size <= _COUNTED:
        _rank_by_counting(keys, size, scratch.ranks)
    else:
        _rank_by_radix(keys, size, scratch.ranks, scratch.work)
    if is_rounded:
        _settle_close_ranks(population, scratch, cost, size)
    if not condition.contestants:
        _build_wheel(scratch, size, _weigh(run))


@inline
def draw_parents(condition: Condition, contestants: int, scratch: Scratch, stream: Stream) -> Ints:
    """The ranks of eight independent parents, from tournaments or, with no contestants, the wheel."""
    if not contestants:
        wheel, found, span = scratch.work[WHEEL], ints(0), condition.size
        spin = below(stream, wheel[span - 1])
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
    winners = draw(stream)
    for _ in range(contestants - 1):
        winners = minimum(winners, draw(stream))
    return high_product(winners + 2**31, condition.breeders)
