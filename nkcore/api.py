"""Landscapes and simulation from Python, with the names and the numbers of the workflow."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.conditions.condition import Condition, Subject
from nkcore.conditions.kinds import METHODS, PROBLEMS, parse, settings_class
from nkcore.conditions.scales import check_comparable
from nkcore.conditions.scopes import Seen, scope_of
from nkcore.errors import InputError
from nkcore.landscapes.bank import Bank
from nkcore.landscapes.landscape import Landscape
from nkcore.landscapes.settings import LandscapeSettings
from nkcore.lem.search import whole_number
from nkcore.outcomes import RUN_OUTCOMES, SERIES
from nkcore.running.engine import run_methods
from nkcore.settings import SettingError, normal, unknown
from nkcore.statistics.estimates import Scope, check_known, sample
from nkcore.statistics.intervals import Estimate
from nkcore.statistics.paired import contrast
from nkcore.statistics.peaks import ADULT_LEVEL, peak_interval, step_bounds
from nkcore.study.schema import StudySettings

MAX_TRACED = 10**8  # replicates times events; `simulate` holds traces in memory


@dataclass(frozen=True, repr=False, eq=False)
class Simulation:
    """One condition's results. `runs`, `curves` and `traces` hold the columns of those views; NaN is null."""

    settings: dict[str, Any]
    runs: dict[str, np.ndarray]  # [replicate]
    curves: dict[str, np.ndarray]  # [step]
    traces: dict[str, np.ndarray]  # [replicate, step]
    rules: list[dict[str, Any]]
    computation: str  # the same for simulations that are the very same runs

    @property
    def peak_best(self) -> float:
        """The best point of the mean curve."""
        return self._best_of(self.curves["best"])

    @property
    def peak_best_low(self) -> float:
        """The low end of its 95% interval."""
        return self._peak_interval[0]

    @property
    def peak_best_high(self) -> float:
        """The high end of its 95% interval."""
        return self._peak_interval[1]

    def estimate(self, outcome: str = "best_adult") -> Estimate:
        """An outcome's `mean` over the runs, with its `se` and its 95% interval, as in the view `summary`."""
        if outcome not in RUN_OUTCOMES:
            raise SettingError("outcome", unknown("column", outcome, RUN_OUTCOMES))
        *numbers, count = sample(self.runs, outcome, self._scope).estimate
        return Estimate._make([*map(float, numbers), count])

    def _best_of(self, values: np.ndarray) -> float:
        return _extremes(values)[self.settings["goal"] == "maximize"]

    @cached_property
    def _scope(self) -> Scope:
        runs, best = self.runs, self.curves["best"]
        (least, most), (bottom, top) = map(_extremes, (runs["best_ever"], np.r_[best, self.curves["mean"]]))
        with np.errstate(over="ignore"):
            gains = np.abs(best[best != least] - least) * len(runs["best_ever"])
        at_optimum = bool((runs["found_optimum"] == 1).any())
        seen = Seen(least, most, at_optimum, top - bottom, _extremes(gains)[0], runs["evaluations"].max())
        return scope_of(self.settings, seen)

    @cached_property
    def _peak_interval(self) -> tuple[float, float]:
        best, maximize = self.curves["best"], self.settings["goal"] == "maximize"
        adults = sample(self.runs, "best_adult", self._scope, ADULT_LEVEL).estimate
        bounds = step_bounds(
            best, self.curves["best_se"], adults.pairs, len(best), self._scope.best, maximize
        )
        low, high = peak_interval(self._best_of(bounds[0]), self._best_of(bounds[1]), adults, maximize)
        return float(low), float(high)

    def __repr__(self) -> str:
        kinds = f"{self.settings['method']} on {self.settings['problem']}"
        scale = ", raw fitness" * (self.settings["problem"] == "nk" and not self.settings["normalise"])
        scale += f" by {self.settings['fitness_column']!r}" if self.settings["problem"] == "file" else ""
        headline = (
            f"average_best={self.runs['average_best'].mean():.4g}"
            if self.settings.get("change_every")  # where a peak may come before any change
            else f"peak_best={self.peak_best:.4g}"
        )
        return f"Simulation({kinds}{scale}, {len(self.runs['replicate'])} replicates, {headline})"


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
    runs: dict[str, Any] = {"replicate": np.arange(count)} | _nulls(RUN_OUTCOMES, count) | outcome.runs
    runs["best_solution"] = np.array([text.decode() for text in runs["best_solution"].tolist()], object)
    steps = len(outcome.evaluations)
    curves = {"step": np.arange(1, steps + 1), "evaluations": outcome.evaluations}
    curves |= _nulls([*SERIES, *(f"{name}_se" for name in SERIES)], steps) | outcome.means
    curves |= {
        f"{name}_se": np.sqrt(spread / (count * (count - 1) or np.nan))
        for name, spread in outcome.spreads.items()
    }
    return Simulation(condition.row, runs, curves, outcome.traces, outcome.rules, condition.key(study.seed))


def compare(first: Simulation, second: Simulation, outcome: str = "best_adult") -> Estimate:
    """The first's outcome less the second's, paired by replicate, with a 95% interval."""
    if not isinstance(first, Simulation) or not isinstance(second, Simulation):
        raise InputError("compare takes two results of nkcore.simulate")
    if outcome not in RUN_OUTCOMES:
        raise SettingError("outcome", unknown("column", outcome, RUN_OUTCOMES))
    check_comparable(first.settings, second.settings, outcome)
    if len(first.runs[outcome]) != len(second.runs[outcome]):
        raise InputError("a paired comparison needs the same number of replicates in both simulations")
    samples = (sample(one.runs, outcome, one._scope) for one in (first, second))
    difference = contrast(zip((1, -1), samples, strict=True))
    check_known(difference, outcome)
    return Estimate.exactly(0.0, difference.pairs) if first.computation == second.computation else difference


def _extremes(values: np.ndarray) -> tuple[float, float]:
    """The least and the greatest of those that are known."""
    return float(np.fmin.reduce(values, initial=np.nan)), float(np.fmax.reduce(values, initial=np.nan))


def _nulls(names: Iterable[str], length: int) -> dict[str, np.ndarray]:
    return {name: np.full(length, np.nan) for name in names}


def _implied_kind(settings: Mapping[str, Any]) -> str:
    return "file" if "path" in settings else "nk"


def _checked(seed: int, replicates: int) -> StudySettings:
    return StudySettings.parse({"seed": seed, "replicates": replicates, "sweeps": []})
