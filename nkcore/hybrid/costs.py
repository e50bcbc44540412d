"""About what a run of the hybrid model costs."""

from typing import Any

from nkcore.kind import Cost, Shape


def run_cost(method: Any, problem: Any, shape: Shape) -> Cost:
    """For fitted `HybridSettings`, without the time within users' parts."""
    n, size, examined = shape.variable_sites, method.population_size, method.genes_examined or 1
    drifts = bool(method.accept_worse or method.temperature)
    probe, birth = problem.step_seconds(shape, examined, drifts)
    birth += 2e-11 * min(size, 700)  # for its rank
    busy = 1 if drifts or examined == 1 else min(1, (n / 2 + 1) / max(1, method.lifetime))
    learning = method.learning_events * examined * probe * busy
    seconds = size * (learning + (method.events - method.learning_events + 1) * birth)
    if problem.epoch:
        seconds += method.events // problem.epoch * (size * birth + problem.change_seconds)
    steps, series = method.curve_size
    trace = method.traces * steps * series
    return Cost(seconds * (3 if method.measures else 1), 180 + 4 * n + 40 * trace, 55 + n / 4 + 4 * trace)
