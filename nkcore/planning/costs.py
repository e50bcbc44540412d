"""About how much time, memory and disk work takes. Jobs are sized by these; no number depends on them.

The constants are from a 3.2 GHz core. benchmarks/dry_runs.py checks them against real runs.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from nkcore.conditions.condition import Condition, Shape, Subject
from nkcore.landscapes.settings import NKSettings
from nkcore.outcomes import SERIES
from nkcore.problems.objective_settings import ObjectiveSettings

UNKNOWN_SECONDS = 1.0  # for one evaluation of a user's objective
START_SECONDS = 0.6  # of any job
TASK_SECONDS = 3e-3  # to set up a problem
STUDY_BYTES = 5e6  # an empty database, and the report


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


def _repair_seconds(shape: Shape) -> float:
    """For each proposal on a measured landscape: one that is unmeasured is compared with every row."""
    sites = shape.variable_sites
    measured = math.exp(math.log(shape.variants) - sites * math.log(1 + shape.moves / sites))
    unmeasured = 1 - min(1, measured)
    searches = unmeasured ** (1 + shape.moves)  # that neither it nor a neighbour is measured
    return unmeasured * (1e-4 + 2e-9 * shape.moves * sites) + searches * 3e-10 * shape.variants * sites


def _optimizer_cost(condition: Condition) -> Cost:
    shape, problem, method = condition.subject.shape, condition.subject.settings, condition.method
    n = shape.variable_sites
    own = 1.5e-4 + 5e-7 * n if method.kind == "lem" else 1e-5 + 3e-8 * n
    solves_early = method.kind == "lem" and getattr(problem, "stop_when_solved", False)
    evaluations = min(method.budget, 20 * n + 100) if solves_early else method.budget
    if isinstance(problem, ObjectiveSettings):
        each = UNKNOWN_SECONDS
    else:
        each = _repair_seconds(shape) if shape.variants else getattr(problem, "seconds_per_evaluation", 2e-6)
    return Cost(1e-3 + evaluations * (own + each), 12_000 + 200 * n, 500 + 30 * n + 6 * _steps(condition))


def _hybrid_cost(condition: Condition) -> Cost:
    subject, method = condition.subject, condition.method
    problem, n, examined = subject.settings, subject.shape.variable_sites, method.genes_examined
    drifts = bool(method.accept_worse or method.temperature)
    if not isinstance(problem, NKSettings):
        probe, birth = 5e-9, 8e-9 + 1e-9 * n
    elif not problem.tabulated:
        probe, birth = 2e-9 + 4e-10 * (problem.k + 1), 1e-8 + 6e-11 * n * (problem.k + 12)
    elif drifts and problem.neutral:
        probe, birth = 3e-9, 6e-9
    else:
        look_ups = 1 if examined in (1, n) else 2
        probe, birth = 1.6e-9 * look_ups / examined * 1.3 ** max(0, n - 15), 6e-9
    birth += 2e-11 * min(method.population_size, 700)  # for its rank
    busy = 1 if drifts or examined == 1 else min(1, (n / 2 + 1) / max(1, method.lifetime))
    learning = method.learning_events * examined * probe * busy
    seconds = method.population_size * (learning + (method.events - method.learning_events + 1) * birth)
    epochs = method.events // (getattr(problem, "change_every", None) or 2**62)
    seconds += epochs * (
        method.population_size * birth + (landscape_seconds(subject) + _extremes_seconds(problem)) / 4
    )
    trace = method.traces * _steps(condition) * _series(condition)
    return Cost(seconds * (3 if method.measures else 1), 160 + 4 * n + 40 * trace, 45 + n / 4 + 4 * trace)


def run_cost(condition: Condition) -> Cost:
    return _hybrid_cost(condition) if condition.engine == "hybrid" else _optimizer_cost(condition)


def _steps(condition: Condition) -> int:
    return condition.method.events if condition.engine == "hybrid" else min(100, condition.method.budget)


def _series(condition: Condition) -> int:
    return len(SERIES) if getattr(condition.method, "measures", False) else 2


def piece_cost(condition: Condition) -> Cost:
    """Of one piece and its curves, whatever its replicates."""
    steps = _steps(condition)
    return Cost(7e-4 + 3e-7 * steps, 300.0 * steps, 1000 + steps * (4 + 6 * _series(condition)))


def database_seconds(pieces: Iterable[tuple[Condition, int]], jobs: int) -> float:
    """`pieces` has each one's condition and number of replicates."""
    seconds = START_SECONDS + 1 + 2e-3 * jobs
    for condition, replicates in pieces:
        seconds += 2e-4 + 5e-6 * _steps(condition) + replicates * (1e-6 + 2e-8 * run_cost(condition).disk)
    return seconds


def report_seconds(conditions: Sequence[Condition], replicates: int, figures: int) -> float:
    each = sum(3e-4 + 3e-7 * _steps(condition) + 5e-7 * replicates for condition in conditions)
    return START_SECONDS + 0.7 + 0.3 * figures + each


def whole_study_megabytes(conditions: int) -> int:
    """For the database and the report. DuckDB is held to 1 GB, and each condition has a row beside it."""
    return 2000 + conditions // 25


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
