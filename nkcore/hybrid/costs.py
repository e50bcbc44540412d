"""About what a run of the hybrid model costs."""

from typing import Any

from nkcore.kind import Cost, Shape


def _lesson_seconds(method: Any, problem: Any, shape: Shape) -> float:
    """For one individual in one event."""
    n, examined, lifetime = shape.variable_sites, method.genes_examined or 1, max(1, method.lifetime)
    drifts = bool(method.accept_worse or method.temperature)
    probe = problem.step_seconds(shape, shape.moves if method.walks else examined, drifts)[0]
    seconds = 1e-9 * method.takes_turns
    if method.imitation != "none":
        looked_at = method.sample or method.contacts or method.population_size
        # Those who follow the best soon agree, and then stop looking.
        each = min(1, 30 / lifetime) if method.imitation == "best" else 1 + looked_at / 12
        seconds += 1e-9 * looked_at * each
    if method.guesses:
        guesses = 1 if problem.kind == "needle" else method.guesses  # which are not made one by one there
        return seconds + guesses * problem.step_seconds(shape, 1, False)[1] / 3
    if method.walks:
        return seconds + shape.moves * (probe + 5e-10) * (1 + n / 3) / lifetime
    if method.plastic_share is not None:
        return seconds + shape.moves * 5e-10 + min(shape.moves, 8 * examined) * probe
    rests = not (drifts or examined == 1 or method.takes_turns)
    return seconds + examined * probe * (min(1, (n / 2 + 1) / lifetime) if rests else 1)


def run_cost(method: Any, problem: Any, shape: Shape) -> Cost:
    """For fitted `HybridSettings`, without the time within users' parts."""
    n, size, lessons = shape.variable_sites, method.population_size, method.learning_events
    birth = problem.step_seconds(shape, 1, False)[1] + 2e-11 * min(size, 700) * method.is_ranked
    seconds = size * (
        lessons * _lesson_seconds(method, problem, shape) + (method.events - lessons + 1) * birth
    )
    if epoch := method.epoch_events(problem):
        seconds += method.events // epoch * (size * birth + problem.change_seconds)
    steps, series = method.curve_size
    trace = method.traces * steps * series
    seconds += method.network_seconds + method.measures * size * (
        2e-9 * lessons + (steps - lessons) * 2 * birth
    )
    return Cost(seconds, 180 + 4 * n + 40 * trace, 55 + n / 4 + 4 * trace)
