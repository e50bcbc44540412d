"""The optimisers as methods of a study: replicates of a search, summed up like those of the hybrid model."""

import time
from collections.abc import Iterator, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nkcore.conditions.condition import Subject
from nkcore.jobs.journal_folder import Journals
from nkcore.landscapes.bank import Bank
from nkcore.lem.result import Result
from nkcore.lem.search import search
from nkcore.lem.settings import DuolemSettings, GaSettings, OptimizerSettings, UnilemSettings
from nkcore.lem.space import Integer, Nominal, Real, Space
from nkcore.outcomes import HEADROOM, Outcome, finite_mean, restored
from nkcore.problems.landscapes import landscape_problem
from nkcore.problems.problem import Problem

if TYPE_CHECKING:
    from nkcore.landscapes.landscape import Landscape


class _Run(NamedTuple):
    columns: dict[str, Any]
    best: np.ndarray  # at each checkpoint
    mean: np.ndarray
    rules: list[dict[str, Any]]
    seconds: float  # of CPU, for each evaluation


def checkpoints(budget: int) -> np.ndarray:
    """The evaluations at which curves are recorded: some evenly spaced, and some evenly on a log axis."""
    return np.unique(np.r_[np.linspace(1, budget, 51), np.geomspace(1, budget, 50)].round().astype(np.int64))


def problem_seeds(settings: Any, bank: Bank) -> list[int]:
    """The seeds of the instances of a problem that is not a landscape."""
    return bank.seeds("problem", settings.structure)


def _problems(subject: Subject, landscape: "Landscape | None", bank: Bank) -> Iterator[tuple[int, Problem]]:
    """For each replicate, the seed of its runs and its problem."""
    if landscape:
        return ((seed, landscape_problem(landscape, seed)) for seed in bank.visit(landscape))
    problems = map(subject.settings.build, problem_seeds(subject.settings, bank))
    return zip(bank.seeds("runs", subject.settings.structure), problems, strict=True)


def run_optimizers(
    landscape: "Landscape | None",
    methods: Sequence[OptimizerSettings],
    bank: Bank,
    subject: Subject,
    journals: Journals | None,
) -> list[Outcome]:
    runs: list[list[_Run]] = [[] for _ in methods]
    if subject.settings.is_costly:
        for seed in bank.seeds("runs", subject.settings.structure):
            for own, method in zip(runs, methods, strict=True):
                own.append(_run_objective(subject, method, seed, journals))
    else:
        for seed, problem in _problems(subject, landscape, bank):
            for own, method in zip(runs, methods, strict=True):
                if landscape and problem.repair:  # each run needs its own stream of repairs
                    problem = landscape_problem(landscape, seed)
                own.append(_run_problem(subject, problem, method, seed))
    return [_outcome(own, method, bank.replicates) for own, method in zip(runs, methods, strict=True)]


@cache
def _warm_up(method: type[OptimizerSettings]) -> None:
    """Load the kernels, so that no run's time includes that."""
    space = Space({"x": Real(-5, 5), "y": Integer(-10, 10), "z": Nominal(list("abcde"))})
    for mode in (UnilemSettings, GaSettings) if method is DuolemSettings else (method,):
        search(space, lambda rows: (rows * rows).sum(axis=1), mode.parse({"budget": 70}), 0)


def _run_problem(subject: Subject, problem: Problem, method: OptimizerSettings, seed: int) -> _Run:
    target = problem.threshold if method.target is None else method.target
    if getattr(subject.settings, "stop_when_solved", False):
        method = method.model_copy(update={"target": target})
    _warm_up(type(method))
    began = time.process_time()
    result = search(
        problem.space,
        problem.evaluate,
        method,
        seed,
        maximize=subject.settings.goal == "maximize",
        repair=problem.repair,
        constraints=problem.constraints,
    )
    run = _summarise(result, method, target, time.process_time() - began)
    run.columns["best_solution"] = (
        b"" if result.best_row is None else problem.describe(result.best_row).encode()
    )
    if problem.optimum is not None:
        run.columns["found_optimum"] = _reaches(result.curve[-1], problem.optimum, result.maximize)
    return run


def _run_objective(subject: Subject, method: OptimizerSettings, seed: int, journals: Journals | None) -> _Run:
    began = time.process_time()
    result = resolve_name(subject.settings.searcher)(subject, method, seed, journals)
    run = _summarise(result, method, method.target, time.process_time() - began)
    run.columns["best_solution"] = (
        b"" if result.best_row is None else result.space.to_text(result.best_row).encode()
    )
    return run


def _reaches(values: Any, level: float, maximize: bool) -> Any:
    return values >= level if maximize else values <= level


def _summarise(result: Result, method: OptimizerSettings, target: float | None, seconds: float) -> _Run:
    """`mean` averages the feasible values since the last checkpoint. A run that stops early stays level."""
    ends, curve = np.minimum(checkpoints(method.budget), result.evaluations), result.curve
    bounds, place = np.unique(ends, return_inverse=True)
    starts, valid = np.r_[0, bounds[:-1]], ~np.isnan(result.feasible_values)
    with np.errstate(all="ignore"):
        sums = np.add.reduceat(np.where(valid, result.values * HEADROOM, 0), starts)
        mean = restored(sums / np.add.reduceat(valid * 1, starts))[place]
    columns = dict.fromkeys(("best_ever", "best_final", "best_adult"), curve[-1])
    columns |= {"mean_final": mean[-1], "evaluations": result.evaluations, "failures": (~valid).sum()}
    # Null with no constraints. A run in which all failed cannot tell, and is no feasible one either way.
    is_known = result.constraints.size or result.best_row is None
    columns["found_feasible"] = result.feasible if is_known else np.nan
    columns["least_violation"] = result.violation if is_known else np.nan
    if target is not None:
        reached = np.flatnonzero(_reaches(curve, target, result.maximize))
        columns |= {
            "reached_target": len(reached) > 0,
            "evaluations_to_target": reached[0] + 1 if len(reached) else np.nan,
        }
    rules = [
        {"position": at, "rule": str(rule), "support": rule.support}
        for at, rule in enumerate(result.rules, 1)
    ]
    return _Run(columns, curve[ends - 1], mean, rules, seconds / result.evaluations)


@np.errstate(all="ignore")  # a penalty such as 1e308 has no variance to speak of
def _outcome(runs: list[_Run], method: OptimizerSettings, replicates: range) -> Outcome:
    series = {"best": np.array([run.best for run in runs]), "mean": np.array([run.mean for run in runs])}
    return Outcome(
        replicates,
        runs={name: np.array([run.columns[name] for run in runs]) for name in runs[0].columns},
        evaluations=checkpoints(method.budget),
        means={name: finite_mean(values) for name, values in series.items()},
        spreads={name: (values - values[0]).var(axis=0) * len(runs) for name, values in series.items()},
        traces=series,
        rules=[
            {"replicate": replicate} | rule
            for replicate, run in zip(replicates, runs, strict=True)
            for rule in run.rules
        ],
        seconds_per_evaluation=float(np.median([run.seconds for run in runs])),
    )
