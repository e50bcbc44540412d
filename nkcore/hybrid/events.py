"""The event loop: the one piece of logic behind every schedule, setting, landscape and user's part."""

import numpy as np

from nkcore.compiled.generator import seed_generator
from nkcore.compiled.jit import inline, lean_kernel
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
    Condition,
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
def _keep_best(surface: Surface, walkers: Walkers, top: int, best: float, log: Log, number: int) -> None:
    outcome = log.outcomes[number]
    if best > outcome.best_ever:
        outcome.best_ever, holder = best, 0
        while walkers.keys[holder] != top:
            holder += 1
        for word in range(genome_of(surface).words):
            log.solutions[number, word] = walkers.genes[word, holder]
    if top >= surface.scale.top and not outcome.evaluations_to_target:
        outcome.evaluations_to_target = outcome.spent


@inline
def _begin(condition: Condition, outcome: Condition) -> None:
    outcome.best_ever, outcome.best_sum, outcome.mean_sum = -np.inf, 0.0, 0.0
    outcome.evaluations_to_target, outcome.spent, outcome.events = 0, condition.founders, condition.events


@lean_kernel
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
        condition, outcome, slot = (
            conditions.records[number],
            log.outcomes[number],
            number % len(populations.stream),
        )
        population = by_reference(
            Population(
                populations.genotypes[slot],
                populations.phenotypes[slot],
                populations.steps[slot],
                populations.deck[slot],
                populations.stream[slot],
            )
        )
        run, walkers = (
            (condition, population, scratch),
            Walkers(population.phenotypes, scratch.keys, scratch.memo),
        )
        if not start:
            _begin(condition, outcome)
            seed_state(population.stream, seed)
        if start >= outcome.events:
            continue
        resume(stream, population.stream)
        if not start:
            _found(surface, run, conditions.starts, stream)
        if condition.draws_for_user:
            seed_generator(scratch.desk.rng, seed + start)
        may_end = stop >= outcome.events or condition.counts_vary
        top, best, mean, innate = _take_stock(surface, run, start > 0 and (condition.measures or may_end))
        size, age, restless, distance = condition.founders, start % (condition.lifetime + 1), True, 0.0
        variety = diversity(surface, population.genotypes, size) if condition.measures else 0.0
        # Adults are read in the last environment: scored again if it is new, and never long before it.
        has_adults = condition.forgets and age == condition.lifetime
        outcome.best_adult, outcome.mean_adult = best, mean

        for event in range(start + (start > 0), min(stop, outcome.events) + 1):  # event 0 is the founding
            row, left = log.trace[condition.trace_start + event], condition.budget - outcome.spent
            born = event > 0 and age == condition.lifetime and left > 0
            idle = not event or not (born or restless)
            if condition.measures and not idle:
                remember(population, scratch, size)
            if born:
                births = min(left, size - condition.elite)
                reproduce(surface, run, (births, conditions.hit_odds), stream)
                age, restless, size = 0, True, condition.elite + births
                outcome.spent += births
            elif event and condition.learning_call:
                age += 1
                outcome.spent += learn_by_user(surface, run, left)
            elif event:
                age, allowance = age + 1, min(left, size * condition.examined)
                restless = restless and learn(surface, run, allowance, stream)
                outcome.spent += allowance
            if restless and event:
                top, best, mean = _best_and_mean(surface, scratch.keys, size)
            innate, grown = mean if born else innate, age == condition.lifetime

            _keep_best(surface, walkers, top, best, log, number)
            row[BEST], row[MEAN] = best, mean
            if event:
                outcome.best_sum, outcome.mean_sum = outcome.best_sum + best, outcome.mean_sum + mean
            if grown or not has_adults:
                outcome.best_adult, outcome.mean_adult, has_adults = best, mean, grown and condition.forgets
            if event == condition.last_lesson or (condition.counts_vary and (grown or event == age)):
                outcome.learned_distance = learned_distance(surface, population, size)
            if condition.measures:
                variety = diversity(surface, population.genotypes, size) if born else variety
                row[EXPLORING], row[EXPLOITING] = 0.0, 0.0  # unless somebody may have moved
                if not idle:
                    measure_updates(surface, run, born, row)
                    distance = learned_distance(surface, population, size)
                row[INNATE], row[DIVERSITY], row[LEARNED_DISTANCE] = innate, variety, distance
            if condition.recorders:
                record_by_user(
                    surface, run, conditions.recorders, (size, born, born or event <= start + 1), row
                )
            if condition.counts_vary:
                row[EVALUATIONS] = outcome.spent
                if event and outcome.spent == condition.budget:
                    outcome.events = event
                    break
        outcome.best_final, outcome.mean_final, outcome.innate_final = best, mean, innate
        suspend(stream, population.stream)
