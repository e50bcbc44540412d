"""Landscapes and simulation from Python, with the names and the numbers of the workflow."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.errors import InputError
from nkcore.intervals import Estimate
from nkcore.landscapes.bank import Bank
from nkcore.landscapes.landscape import Landscape
from nkcore.landscapes.settings import LandscapeSettings
from nkcore.lem.search import whole_number
from nkcore.settings import SettingError, normal, unknown
from nkcore.study.conditions import Condition, Subject
from nkcore.study.engine import run_methods
from nkcore.study.kinds import METHODS, PROBLEMS, parse, settings_class
from nkcore.study.schema import StudySettings
from nkcore.study.selecting import check_comparable

MAX_TRACED = 10**8  # replicates times events; `simulate` holds traces in memory


@dataclass(frozen=True, repr=False, eq=False)
class Simulation:
    """One condition's results. `runs`, `curves` and `traces` hold the columns of those views; NaN is null."""

    settings: dict[str, Any]
    runs: dict[str, np.ndarray]  # [replicate]
    curves: dict[str, np.ndarray]  # [step]
    traces: dict[str, np.ndarray]  # [replicate, step]
    rules: list[dict[str, Any]]

    @property
    def peak_best(self) -> float:
        return float((np.nanmax if self.settings["goal"] == "maximize" else np.nanmin)(self.curves["best"]))

    def __repr__(self) -> str:
        kinds = f"{self.settings['method']} on {self.settings['problem']}"
        return (
            f"Simulation({kinds}, {len(self.runs['replicate'])} replicates, peak_best={self.peak_best:.4g})"
        )


def landscape(kind: str | None = None, *, seed: int = 0, replicate: int = 0, **settings: Any) -> Landscape:
    """The landscape that a study with this seed gives to this replicate.

    >>> landscape(n=4, k=1).statistics().variants
    16
    """
    problem = parse(PROBLEMS, {"kind": kind or _implied_kind(settings)} | settings)
    if not isinstance(problem, LandscapeSettings):
        raise SettingError("kind", f"must be nk or file; {kind} is not a landscape")
    replicate = whole_number("replicate", replicate, 0, 2**62 - 1)
    built = problem.resolved(Path()).landscape(Path())
    next(Bank(_checked(seed, 1).seed, range(replicate, replicate + 1)).visit(built))
    return built


def simulate(
    problem: str | Mapping[str, Any] | None = None,
    method: str | Mapping[str, Any] = "hybrid",
    *,
    replicates: int = 100,
    seed: int = 0,
    **settings: Any,
) -> Simulation:
    """Run one condition. `problem` and `method` are kinds, or mappings as in a study file.

    >>> simulate(n=10, k=0, schedule="100:0", replicates=3).peak_best
    1.0
    """
    if isinstance(problem, Landscape):
        raise SettingError(
            "problem", "is given by its settings, such as n=15, k=6: each replicate draws its own"
        )
    study = _checked(seed, replicates)
    of_problem = (
        {"kind": problem or _implied_kind(settings)} if not isinstance(problem, Mapping) else dict(problem)
    )
    of_method = {"kind": method} if not isinstance(method, Mapping) else dict(method)
    problem_keys = settings_class(PROBLEMS, of_problem.get("kind")).model_fields
    method_keys = settings_class(METHODS, of_method.get("kind")).model_fields
    for key, value in ((normal(key), value) for key, value in settings.items()):
        if key not in problem_keys and key not in method_keys:
            raise SettingError(key, unknown("setting", key, problem_keys | method_keys))
        (of_problem if key in problem_keys else of_method)[key] = value
    condition, count = Condition.read(Subject.read(of_problem, Path()), of_method), study.replicates
    if getattr(condition.method, "traces", False) and count * condition.method.events > MAX_TRACED:
        raise SettingError(
            "traces", f"can hold {MAX_TRACED:,} events in all; lower replicates, or run this as a study"
        )
    [outcome] = run_methods(condition.subject, [condition.computed], Bank(study.seed, range(count)))
    runs: dict[str, Any] = {"replicate": np.arange(count)} | outcome.runs
    runs["best_solution"] = np.array([text.decode() for text in runs["best_solution"].tolist()], object)
    curves = {
        "step": np.arange(1, len(outcome.evaluations) + 1),
        "evaluations": outcome.evaluations,
    } | outcome.means
    curves |= {
        f"{name}_se": np.sqrt(spread / (count * (count - 1) or np.nan))
        for name, spread in outcome.spreads.items()
    }
    return Simulation(condition.row, runs, curves, outcome.traces, outcome.rules)


def compare(first: Simulation, second: Simulation, outcome: str = "best_adult") -> Estimate:
    """The first's outcome less the second's, paired by replicate, with a 95% interval."""
    if not isinstance(first, Simulation) or not isinstance(second, Simulation):
        raise InputError("compare takes two results of nkcore.simulate")
    check_comparable(first.settings, second.settings)
    shared = [
        name for name in first.runs if name in second.runs and name not in ("replicate", "best_solution")
    ]
    if outcome not in shared:
        raise SettingError("outcome", unknown("column", outcome, shared))
    if len(first.runs[outcome]) != len(second.runs[outcome]):
        raise InputError("a paired comparison needs the same number of replicates in both simulations")
    return Estimate.of((first.runs[outcome].astype(float) - second.runs[outcome]).tolist())


def _implied_kind(settings: Mapping[str, Any]) -> str:
    return "file" if "path" in settings else "nk"


def _checked(seed: int, replicates: int) -> StudySettings:
    return StudySettings.parse({"seed": seed, "replicates": replicates, "sweeps": []})
