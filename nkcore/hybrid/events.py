"""The event loop: the one piece of logic behind every schedule, setting, landscape and user's part."""

import numpy as np

from nkcore.compiled.blocks import copy_rows
from nkcore.compiled.generator import seed_generator
from nkcore.compiled.jit import inline, large_kernel
from nkcore.compiled.lanes import WIDTH, four_registers, load, store, where
from nkcore.compiled.references import by_reference
from nkcore.compiled.streams import Stream, resume, seed_state, suspend
from nkcore.hybrid.adapters import learn_by_user, record_by_user
from nkcore.hybrid.learning import learn
from nkcore.hybrid.measures import diversity, learned_distance, measure_updates, remember
from nkcore.hybrid.reproduction import reproduce
from nkcore.hybrid.state import (
    BEST,
    DIVERSITY,
    EVALUATIONS,
    EXPLOITING,
    EXPLORING,
    INNATE,
    LEARNED_DISTANCE,
    MEAN,
    Conditions,
    Log,
    Population,
    Run,
    Scratch,
)
from nkcore.landscapes.surface import (
    Surface,
    Walkers,
    before,
    draw_genotypes,
    fitness_of,
    genome_of,
    no_keys,
    score,
    tally,
)


@inline
def _found(surface: Surface, run: Run, starts: np.ndarray, stream: Stream) -> None:
    (condition, population, _), words = run, genome_of(surface).words
    for first in range(0, condition.founders, WIDTH):
        draw_genotypes(surface, population.genotypes, first, stream)
        store(population.steps, first, 0)
    for founder in range(condition.founders if condition.starts else 0):
        for word in range(words):
            population.genotypes[word, founder] = starts[
                word, condition.first_start + founder % condition.starts
            ]
    for first in range(0, condition.founders, WIDTH):
        for word in range(words):
            store(population.phenotypes, (word, first), load(population.genotypes, (word, first)))
    for move in range(len(population.deck)):
        population.deck[move] = move


@inline
def _best_and_mean(surface: Surface, keys: np.ndarray, size: int) -> tuple[int, float, float]:
    """The highest key, its fitness, and the mean fitness."""
    top, fitnesses = tally(surface, keys, size)
    best = fitness_of(surface, top)
    return top, best, min(best, fitnesses / size)


@inline
def _take_stock(surface: Surface, run: Run, as_born_too: bool) -> tuple[int, float, float, float]:
    """Score the population on a new landscape. To `_best_and_mean` it adds the innate mean."""
    (condition, population, scratch), innate = run, 0.0
    size, phenotypes = condition.founders, not as_born_too
    while True:
        genes = population.phenotypes if phenotypes else population.genotypes
        for first in range(0, size, WIDTH):
            keys = score(surface, Walkers(genes, scratch.keys, scratch.memo), first)
            store(scratch.keys, first, where(before(size, first), keys, no_keys(surface)))
        top, best, mean = _best_and_mean(surface, scratch.keys, size)
        if phenotypes:
            return top, best, mean, innate if as_born_too else mean
        innate, phenotypes = mean, True


@inline
def _keep_best(
    surface: Surface, walkers: Walkers, reached: tuple[int, float, int], log: Log, number: int
) -> None:
    """`reached` is the highest key, its fitness, and the evaluations so far."""
    outcome, (top, best, spent) = log.outcomes[number], reached
    if best > outcome.best_ever:
        outcome.best_ever, holder = best, 0
        while walkers.keys[holder] != top:
            holder += 1
        for word in range(genome_of(surface).words):
            log.solutions[number, word] = walkers.genes[word, holder]
    if top >= surface.scale.top and not outcome.evaluations_to_target:
        outcome.evaluations_to_target = spent


@inline
def _observe(
    surface: Surface, run: Run, recorders: np.ndarray, state: tuple, row: np.ndarray, last: np.ndarray
) -> None:
    """The optional series of an event. `last` is the row of the event before."""
    (condition, population, _), (size, born, idle, is_first, innate) = run, state
    if condition.measures:
        row[EXPLORING], row[EXPLOITING], row[INNATE] = 0.0, 0.0, innate
        row[DIVERSITY] = (
            diversity(surface, population.genotypes, size) if born or is_first else last[DIVERSITY]
        )
        row[LEARNED_DISTANCE] = (
            last[LEARNED_DISTANCE] if idle and not is_first else learned_distance(surface, population, size)
        )
        if not idle:
            measure_updates(surface, run, born, row)
    if condition.recorders:
        record_by_user(surface, run, recorders, (size, born, born or is_first), row)


@inline
def _live(
    surface: Surface, run: Run, conditions: Conditions, log: Log, span: tuple[int, int, int], stream: Stream
) -> None:
    """One run's events in one environment. `span` is (its number, events so far, last event)."""
    (condition, population, scratch), (number, start, stop) = run, span
    outcome, walkers = log.outcomes[number], Walkers(population.phenotypes, scratch.keys, scratch.memo)
    lifetime, budget, spent, size = condition.lifetime, condition.budget, outcome.spent, condition.founders
    is_observed = condition.measures or condition.recorders or condition.counts_vary
    top, best, mean, innate = _take_stock(surface, run, start > 0 and (is_observed or stop >= outcome.events))
    age, restless, best_sum, mean_sum = (
        start % (lifetime + 1),
        outcome.restless > 0,
        outcome.best_sum,
        outcome.mean_sum,
    )
    # Adults are read in the last environment: scored again if it is new, and never long before it.
    has_adults, adults, first = age == lifetime, (best, mean), start + (start > 0)

    for event in range(first, min(stop, outcome.events) + 1):  # event 0 is the founding
        born = age == lifetime and event > 0 and spent < budget
        idle = not (born or (restless and event > 0))
        if is_observed and condition.measures and not idle:
            remember(population, scratch, size)
        if born:
            births = min(budget - spent, size - condition.elite)
            reproduce(surface, run, (births, conditions.hit_odds), stream)
            age, restless, size, spent = 0, True, condition.elite + births, spent + births
        elif event:
            allowance = min(budget - spent, size * condition.examined)
            if condition.learning_call:
                allowance = learn_by_user(surface, run, budget - spent)
            elif restless:
                restless = learn(surface, run, allowance, stream)
            age, spent = age + 1, spent + allowance
        if restless and event:
            top, best, mean = _best_and_mean(surface, scratch.keys, size)
        if best > outcome.best_ever or top >= surface.scale.top:
            _keep_best(surface, walkers, (top, best, spent), log, number)

        row = log.trace[condition.trace_start + event]
        row[BEST], row[MEAN], innate = best, mean, mean if born else innate
        if event:
            best_sum, mean_sum = best_sum + best, mean_sum + mean
        if age == lifetime:
            has_adults, adults = True, (best, mean)
        if event == condition.last_lesson or (
            is_observed and condition.counts_vary and age in (lifetime, event)
        ):
            outcome.learned_distance = learned_distance(surface, population, size)
        if is_observed:
            last = log.trace[condition.trace_start + max(0, event - 1)]
            _observe(
                surface, run, conditions.recorders, (size, born, idle, event == first, innate), row, last
            )
            if condition.counts_vary:
                row[EVALUATIONS] = spent
                if event and spent == budget:
                    outcome.events = event
                    break
    outcome.best_adult, outcome.mean_adult = adults if has_adults and condition.forgets else (best, mean)
    outcome.best_final, outcome.mean_final, outcome.innate_final = best, mean, innate
    outcome.spent, outcome.best_sum, outcome.mean_sum, outcome.restless = spent, best_sum, mean_sum, restless


@inline
def _hand_on(populations: Population, conditions: Conditions, log: Log, number: int) -> None:
    """Make the next condition's run what this one has been so far."""
    slot, next_slot = number % len(populations.stream), (number + 1) % len(populations.stream)
    copy_rows(populations.genotypes, slot, next_slot, 1)
    copy_rows(populations.phenotypes, slot, next_slot, 1)
    copy_rows(populations.steps, slot, next_slot, 1)
    copy_rows(populations.deck, slot, next_slot, 1)
    copy_rows(populations.stream, slot, next_slot, 1)
    copy_rows(log.outcomes, number, number + 1, 1)
    copy_rows(log.solutions, number, number + 1, 1)
    condition, heir = conditions.records[number], conditions.records[number + 1]
    copy_rows(log.trace, condition.trace_start, heir.trace_start, condition.handed_on + 1)


@large_kernel
def advance(
    terrain: Surface,
    plans: Conditions,
    populations: Population,
    memory: Scratch,
    output: Log,
    span: tuple[int, int, int],
) -> None:
    """Take one run of each condition through some events. `span` is (seed, events so far, last event)."""
    seed, start, stop = span
    surface, conditions = by_reference(terrain), by_reference(plans)
    scratch, log, stream = by_reference(memory), by_reference(output), four_registers()
    for number in range(len(conditions.records)):
        condition, outcome = conditions.records[number], log.outcomes[number]
        slot, done = number % len(populations.stream), max(start, condition.taken_over)
        population = by_reference(
            Population(
                populations.genotypes[slot],
                populations.phenotypes[slot],
                populations.steps[slot],
                populations.deck[slot],
                populations.stream[slot],
            )
        )
        run = condition, population, scratch
        if not done:
            outcome.best_ever, outcome.best_sum, outcome.mean_sum = -np.inf, 0.0, 0.0
            outcome.evaluations_to_target, outcome.spent = 0, condition.founders
            seed_state(population.stream, seed)
        if not start:
            outcome.events = condition.events
        if done >= outcome.events:
            continue
        resume(stream, population.stream)
        if not done:
            _found(surface, run, conditions.starts, stream)
        if condition.draws_for_user:
            seed_generator(scratch.desk.rng, seed + start)
        outcome.restless |= done == start  # on a landscape that is new to it
        for is_shared in range(condition.handed_on > 0, -1, -1):
            end = condition.handed_on if is_shared else stop
            if end > done:
                _live(surface, run, conditions, log, (number, done, end), stream)
            suspend(stream, population.stream)
            if is_shared:
                _hand_on(populations, conditions, log, number)
            done = end
