"""The event loop: the one piece of logic behind every schedule, setting, landscape and user's part.

It keeps time and the record. What happens in an event is the business of routines.
"""

import numpy as np

from nkcore.compiled.blocks import copy_rows
from nkcore.compiled.generator import seed_generator
from nkcore.compiled.jit import inline, large_kernel
from nkcore.compiled.lanes import WIDTH, load, store, where
from nkcore.compiled.references import by_reference
from nkcore.compiled.routines import call_routine
from nkcore.compiled.streams import seed_state
from nkcore.hybrid.conditions import BIRTH, FOUNDING, LESSON, NEVER, OBSERVATION, SHORT_LESSON, Conditions
from nkcore.hybrid.measures import learned_distance
from nkcore.hybrid.state import (
    BEST,
    EVALUATIONS,
    EXPLOITING,
    EXPLORING,
    INNATE,
    MEAN,
    Condition,
    Event,
    Log,
    Population,
    Scene,
    Scratch,
)
from nkcore.landscapes.surface import Surface, Walkers, before, fitness_of, genome_of, no_keys, score, tally


@inline
def _perform(programme: np.ndarray, arguments: tuple[Scene, Condition, Event]) -> None:
    at = np.uint64(0)
    while programme[at]:
        call_routine(programme[at], arguments)
        at += np.uint64(1)


@inline
def _found(scene: Scene, number: int) -> None:
    population, event = scene.population, scene.scratch.event[0]
    condition = scene.conditions.records[number]
    event.size, event.born = condition.founders, False
    _perform(scene.conditions.programmes[number, FOUNDING], (scene, condition, event))
    for first in range(0, event.size, WIDTH):
        for word in range(genome_of(scene.surface).words):
            store(population.phenotypes, (word, first), load(population.genotypes, (word, first)))


@inline
def _best_and_mean(surface: Surface, keys: np.ndarray, size: int) -> tuple[int, float, float]:
    """The highest key, its fitness, and the mean fitness."""
    top, fitnesses = tally(surface, keys, size)
    best = fitness_of(surface, top)
    return top, best, min(best, fitnesses / size)


@inline
def _take_stock(scene: Scene, size: int, as_born_too: bool) -> tuple[int, float, float, float]:
    """Score the population on a new landscape. To `_best_and_mean` it adds the innate mean."""
    surface, population, scratch = scene.surface, scene.population, scene.scratch
    innate, phenotypes = 0.0, not as_born_too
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
def _sum_up_lifetime(scene: Scene, log: Log, number: int, size: int) -> None:
    log.outcomes[number].learned_distance = learned_distance(scene.surface, scene.population, size)
    steps = 0
    for individual in range(size if scene.conditions.records[number].walk else 0):
        steps += scene.population.steps[individual]
    log.outcomes[number].walk_length = steps / size


@inline
def _observe(scene: Scene, number: int, acted: bool, innate: float, spent: int) -> None:
    """The optional series. They stay as they were while nothing changes."""
    condition, event, trace = scene.conditions.records[number], scene.scratch.event[0], scene.trace
    if acted:
        row, previous = trace[np.uint64(event.row)], trace[np.uint64(event.row - 1)]
        for column in range(EXPLOITING + 1, len(row)):
            row[np.uint64(column)] = previous[np.uint64(column)]
        row[EXPLORING], row[EXPLOITING] = 0.0, 0.0
    trace[event.row, INNATE] = innate
    if condition.counts_vary:
        trace[event.row, EVALUATIONS] = spent
    if event.changed or event.is_first or condition.is_watched:
        _perform(scene.conditions.programmes[number, OBSERVATION], (scene, condition, event))


@inline
def _live(scene: Scene, log: Log, number: int, start: int, stop: int) -> None:
    """One run's events in one environment: those after `start`, up to `stop`."""
    surface, scratch, event = scene.surface, scene.scratch, scene.scratch.event[0]
    condition, outcome = scene.conditions.records[number], log.outcomes[number]
    programmes, arguments = scene.conditions.programmes[number], (scene, condition, event)
    lifetime, budget, spent, size = condition.lifetime, condition.budget, outcome.spent, condition.founders
    is_observed = condition.measures or condition.recorders or condition.trait_series or condition.counts_vary
    ends_unforeseen, stop = condition.counts_vary and budget != NEVER, min(stop, outcome.events)
    top, best, mean, innate = _take_stock(scene, size, start > 0 and (is_observed or stop == outcome.events))
    age, best_sum, mean_sum = start % (lifetime + 1), outcome.best_sum, outcome.mean_sum
    event.size, event.cost = size, size * condition.examined
    event.restless, event.changed = outcome.restless, True
    # Adults are read in the last environment: scored again if it is new, and never long before it.
    has_adults, adults = age == lifetime, (best, mean)
    # Step 0 is the founding. Newborns whose world changes at their birth are recorded again in the new one.
    first = start + (start > 0 and not condition.born_into_change)
    step = first - 1

    while step < stop:
        step += 1
        # All but the last of a run of idle events need only their record.
        rests = not (event.restless or is_observed) and step > start and budget == NEVER
        for _ in range(min(lifetime - age - 1, stop - step) if rests else 0):
            row = log.trace[np.uint64(condition.trace_start + step)]
            row[BEST], row[MEAN], best_sum, mean_sum = best, mean, best_sum + best, mean_sum + mean
            step, age, spent = step + 1, age + 1, spent + event.cost
        row, acts = log.trace[np.uint64(condition.trace_start + step)], step > start
        event.was_still, event.changed = not event.changed, False
        event.born = born = acts and age == lifetime and spent < budget
        if born:
            births = min(budget - spent, size - condition.elite)
            event.size = size = condition.elite + births
            _perform(programmes[BIRTH], arguments)
            event.restless, event.changed, age, spent = True, True, 0, spent + births
        elif acts:
            if event.restless:  # and otherwise it costs what the last did
                event.age, event.left, event.restless = age, budget - spent, False
                event.cost = size * condition.examined
                _perform(programmes[SHORT_LESSON if event.cost > event.left else LESSON], arguments)
            age, spent = age + 1, min(budget, spent + event.cost)
        elif step:
            best_sum, mean_sum = best_sum - row[BEST], mean_sum - row[MEAN]
        if event.changed:
            top, best, mean = _best_and_mean(surface, scratch.keys, size)
        is_lived_in = not (condition.born_into_change and step == stop < outcome.events and spent < budget)
        if (best > outcome.best_ever or top >= surface.scale.top) and is_lived_in:
            walkers = Walkers(scene.population.phenotypes, scratch.keys, scratch.memo)
            _keep_best(surface, walkers, (top, best, spent), log, number)

        row[BEST], row[MEAN], innate = best, mean, mean if born else innate
        if step:
            best_sum, mean_sum = best_sum + best, mean_sum + mean
        if age == lifetime:
            has_adults, adults = True, (best, mean)
        if step == condition.last_lesson or (ends_unforeseen and age in (lifetime, step)):
            _sum_up_lifetime(scene, log, number, size)
        if is_observed:
            event.row, event.is_first = condition.trace_start + step, step == first
            _observe(scene, number, acts, innate, spent)
        if ends_unforeseen and step and spent == budget:
            outcome.events = step
            break
    outcome.best_adult = adults[0] if has_adults and condition.forgets else best
    outcome.mean_adult = adults[1] if has_adults else mean  # which mutation lowers, whatever is inherited
    outcome.best_final, outcome.mean_final, outcome.innate_final = best, mean, innate
    outcome.spent, outcome.best_sum, outcome.mean_sum = spent, best_sum, mean_sum
    outcome.restless = event.restless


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
    surface: Surface,
    conditions: Conditions,
    populations: Population,
    scratch: Scratch,
    output: Log,
    span: tuple[int, int, int],
) -> None:
    """Take one run of each condition through some events. `span` is (seed, events so far, last event)."""
    (seed, start, stop), log = span, by_reference(output)
    for number in range(len(conditions.records)):
        condition, outcome = conditions.records[number], log.outcomes[number]
        slot, done = number % len(populations.stream), max(start, condition.taken_over)
        genotypes, phenotypes, steps, deck, stream, earned, seats = populations
        population = Population(
            genotypes[slot],
            phenotypes[slot],
            steps[slot],
            deck[slot],
            stream[slot],
            earned[slot],
            seats[slot],
        )
        scene = by_reference(Scene(surface, conditions, population, scratch, log.trace))
        if not done:
            outcome.best_ever, outcome.best_sum, outcome.mean_sum = -np.inf, 0.0, 0.0
            outcome.evaluations_to_target, outcome.spent = 0, condition.founders
            seed_state(population.stream, seed)
            _found(scene, number)
        if not start:
            outcome.events = condition.events
        if done >= outcome.events:
            continue
        if condition.draws_for_user:
            seed_generator(scratch.desk.rng, seed + start)
        outcome.restless |= done == start  # on a landscape that is new to it
        for is_shared in range(condition.handed_on > 0, -1, -1):
            end = condition.handed_on if is_shared else stop
            if end > done:
                _live(scene, log, number, done, end)
            if is_shared:
                _hand_on(populations, conditions, log, number)
            done = end
