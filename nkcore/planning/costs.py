"""About how much time, memory and disk work takes. Jobs are sized by these; no number depends on them.

The constants are from a 3.2 GHz core. benchmarks/dry_runs.py checks them against real runs.
"""

import math
from collections.abc import Iterable, Sequence
from functools import cache

from nkcore.caches import cache_folder
from nkcore.conditions.condition import Condition, Subject, code_of
from nkcore.digests import digest
from nkcore.kind import Cost
from nkcore.records import read_record, write_record

START_SECONDS = 0.6  # of any job
STUDY_BYTES = 5e6  # an empty database, and the report


@cache
def _noted(name: str) -> dict[str, float]:
    folder = cache_folder("timings")
    return ((folder and read_record(folder / f"{name}.json")) or {}).get("seconds", {})


def _seconds_a_call(condition: Condition) -> dict[str, float]:
    """Of the user's parts, by role. One that runs as Python can take a thousand times as long as compiled."""
    subject, method = condition.subject, condition.computed
    if not (subject.settings.parts or method.parts):
        return {}
    name = digest(code_of(subject.settings), code_of(method), subject.settings.kind, subject.shape.n)
    if not (seconds := _noted(name)):
        from nkcore.running.trials import seconds_a_call  # which imports numba

        seconds |= seconds_a_call(subject, method)
        if folder := cache_folder("timings"):
            write_record(folder / f"{name}.json", {"seconds": seconds})
    return seconds


def run_cost(condition: Condition) -> Cost:
    subject, method = condition.subject, condition.computed
    cost, each = method.cost(subject.settings, subject.shape), _seconds_a_call(condition)
    if not each:
        return cost
    calls = method.calls(subject.shape) | {"draw": 1}
    if subject.shape.variants:  # all genotypes are evaluated beforehand
        calls["fitness"] = subject.shape.variants * subject.settings.varies
    return cost._replace(seconds=cost.seconds + sum(calls[role] * each[role] for role in each))


def task_seconds(subject: Subject, condition: Condition | None) -> float:
    """To set up a problem."""
    return 3e-3 + subject.shape.variants * (_seconds_a_call(condition).get("fitness", 0) if condition else 0)


def piece_cost(condition: Condition) -> Cost:
    """Of one piece and its curves, whatever its replicates."""
    steps, series = condition.method.curve_size
    return Cost(7e-4 + 3e-7 * steps, 300.0 * steps, 1000 + steps * (4 + 6 * series))


def database_seconds(pieces: Iterable[tuple[Condition, int]], jobs: int) -> float:
    """`pieces` has each one's condition and number of replicates."""
    seconds = START_SECONDS + 1 + 2e-3 * jobs
    for condition, replicates in pieces:
        each = 1e-6 + 2e-8 * run_cost(condition).disk
        seconds += 2e-4 + 5e-6 * condition.method.curve_size[0] + replicates * each
    return seconds


def report_seconds(conditions: Sequence[Condition], replicates: int, figures: int) -> float:
    each = sum(3e-4 + 3e-7 * condition.method.curve_size[0] + 5e-7 * replicates for condition in conditions)
    return START_SECONDS + 0.7 + 0.3 * figures + each


def whole_study_megabytes(conditions: int) -> int:
    """For the database and the report. DuckDB is held to 1 GB, and each condition has a row beside it."""
    return 2000 + conditions // 25


def minutes(seconds: float) -> int:
    """The time limit to ask for: three times the estimate, for slower nodes, and time to compile."""
    return 10 + math.ceil(3 * seconds / 60)


def objective_minutes(seconds: float, subject: Subject) -> int:
    """Allow each evaluation its `timeout`, or a minute, up to 6 hours. A retry goes on from the journal."""
    problem = subject.settings
    evaluations = seconds / problem.evaluation_seconds(subject.shape) / problem.workers
    return min(360, 10 + math.ceil(evaluations * (problem.timeout or 60) / 60))


def megabytes(held: float) -> int:
    """The memory to ask for, when a job holds so many bytes besides the interpreter and its libraries."""
    return max(1000, 500 + math.ceil(held / 1e6))
