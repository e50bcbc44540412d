"""About how much time, memory and disk work takes. Jobs are sized by these; no number depends on them.

The constants are from a 3.2 GHz core, and are usually right within a factor of two.
"""

import math
from typing import Any, NamedTuple

from nkcore.landscapes.settings import NKSettings
from nkcore.problems.objective_settings import ObjectiveSettings
from nkcore.study.conditions import Condition, Subject

UNKNOWN_SECONDS = 1.0  # for one evaluation of a user's objective


class Cost(NamedTuple):
    """Of one replicate, unless it says otherwise."""

    seconds: float
    memory: float  # bytes held until the piece is written
    disk: float  # bytes of Parquet; the database takes as many again


def landscape_seconds(subject: Subject) -> float:
    """To make one landscape."""
    problem = subject.settings
    if not isinstance(problem, NKSettings):
        return 1e-5
    if problem.tabulated:
        return 2e-5 + 3e-10 * 2**problem.n + 1.6e-10 * problem.n * 2 ** min(problem.n, problem.k + 4)
    return 5e-5 + 2e-8 * problem.n * (problem.k + 1)


def _extremes_seconds(problem: Any) -> float:
    if not isinstance(problem, NKSettings) or problem.tabulated or not problem.normalise:
        return 0.0
    return 2e-4 + problem.n * (
        3e-10 * 4**problem.k * (problem.neighbourhood == "adjacent") + 2e-8 * 2**problem.k
    )


def is_surveyed_in_passing(subject: Subject) -> bool:
    """Whether a table is too large to build twice, so that the job that runs on it also finds its facts."""
    return isinstance(subject.settings, NKSettings) and subject.settings.tabulated and subject.shape.n > 16


def bank_cost(subject: Subject) -> Cost:
    problem, shape = subject.settings, subject.shape
    if not isinstance(problem, NKSettings):
        return Cost(1e-3 + 3e-6 * shape.variants + 1e-8 * shape.variants * shape.moves, 1000, 1000)
    survey = (
        2e-5 + 1.2e-10 * shape.n * 2**shape.n
        if problem.tabulated
        else 3e-4 + 2e-7 * shape.n * (problem.k + 10)
    )
    return Cost(survey + _extremes_seconds(problem), 1500 + 2 * shape.n, 45 + shape.n / 4)


def run_cost(condition: Condition) -> Cost:
    subject, method = condition.subject, condition.method
    problem, n = subject.settings, subject.shape.n
    if condition.engine == "optimizer":
        own = 1.5e-4 + 5e-7 * n if method.kind == "lem" else 1e-5 + 3e-8 * n
        solves_early = method.kind == "lem" and getattr(problem, "stop_when_solved", False)
        evaluations = min(method.budget, 20 * n + 100) if solves_early else method.budget
        each = (
            UNKNOWN_SECONDS
            if isinstance(problem, ObjectiveSettings)
            else getattr(problem, "seconds_per_evaluation", 2e-6)
        )
        return Cost(evaluations * (own + each), 8000 + 200 * n, 500 + 30 * n)
    if not isinstance(problem, NKSettings):
        probe, birth = 5e-9, 8e-9 + 1e-9 * n
    elif problem.tabulated:
        look_ups = 1 if method.genes_examined in (1, n) else 2
        probe, birth = 1.6e-9 * look_ups / method.genes_examined * 1.3 ** max(0, n - 15), 6e-9
    else:
        probe, birth = 2e-9 + 8e-10 * (problem.k + 1), 1e-8 + 6e-11 * n * (problem.k + 12)
    busy = min(1, (n / 2 + 1) / max(1, method.lifetime)) if method.genes_examined > 1 else 1
    learning = method.learning_events * method.genes_examined * probe * busy
    seconds = method.population_size * (learning + (method.events - method.learning_events + 1) * birth)
    epochs = method.events // (getattr(problem, "change_every", None) or 2**62)
    seconds += epochs * (
        method.population_size * birth + (landscape_seconds(subject) + _extremes_seconds(problem)) / 4
    )
    trace = method.events * method.traces * (7 if method.measures else 2)
    return Cost(seconds * (3 if method.measures else 1), 120 + 4 * n + 40 * trace, 24 + n / 4 + 7 * trace)


def piece_bytes(condition: Condition) -> float:
    """The curves of one piece, whatever its replicates."""
    return 100.0 * (condition.method.events if condition.engine == "hybrid" else 100) * 3


def working_bytes(subject: Subject) -> float:
    """What a job holds besides the interpreter and its results."""
    problem, shape = subject.settings, subject.shape
    if isinstance(problem, NKSettings) and problem.tabulated:
        return 2**problem.n * (20 + 4 * problem.n * (problem.n <= 20))
    return 2e8 + shape.variants * (300 + 8 * shape.n)


def minutes(seconds: float) -> int:
    """The time limit to ask for: three times the estimate, for slower nodes, and time to compile."""
    return 10 + math.ceil(3 * seconds / 60)


def objective_minutes(seconds: float, problem: ObjectiveSettings) -> int:
    """Allow each evaluation its `timeout`, or a minute, up to 6 hours. A retry goes on from the journal."""
    evaluations = seconds / UNKNOWN_SECONDS / problem.workers
    return min(360, 10 + math.ceil(evaluations * (problem.timeout or 60) / 60))


def megabytes(held: float) -> int:
    """The memory to ask for, when a job holds so many bytes besides the interpreter and its libraries."""
    return max(1000, 500 + math.ceil(held / 1e6))
