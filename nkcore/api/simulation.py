"""One condition's runs, and paired comparisons of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from nkcore.api.arguments import Choice, checked_study, condition_of, debugging
from nkcore.api.replays import Replay, replay_of
from nkcore.conditions.scales import check_comparable, is_raw_nk
from nkcore.conditions.scopes import Seen, record_limits, scope_of
from nkcore.errors import InputError
from nkcore.landscapes.bank import Bank
from nkcore.outcomes import RUN_OUTCOMES, SERIES
from nkcore.running.engine import run_methods
from nkcore.settings import SettingError, unknown
from nkcore.statistics.differences import Difference
from nkcore.statistics.estimates import Scope, check_known, sample
from nkcore.statistics.intervals import LEVEL, Estimate, Levels, Numbers
from nkcore.statistics.paired import Sample, contrast
from nkcore.statistics.peaks import ADULT_LEVEL, peak_interval, step_bounds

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
    _replay: Callable[[int, bool], Replay]

    def replay(self, replicate: int = 0, debug: bool = False) -> Replay:
        """That run again, with every event's population."""
        again = self._replay(replicate, debug)
        first = self.runs["average_mean"][replicate : replicate + 1]
        if not debug and (first != again.run["average_mean"]).any():  # Python may round otherwise
            raise InputError("this run no longer repeats: something that a part uses has changed since")
        return again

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
        *numbers, count = self._sample(outcome).estimate
        return Estimate._make([*map(float, numbers), count])

    def _sample(self, outcome: str, level: Numbers = LEVEL) -> Sample:
        outcomes = [name for name in self.runs if name not in ("replicate", "best_solution")]
        if outcome not in outcomes:
            raise SettingError("outcome", unknown("column", outcome, outcomes))
        return sample(self.runs, outcome, self._scope, level)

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
        records = (name for name in runs.keys() - RUN_OUTCOMES.keys() if name in self.curves)
        limits = {
            name: record_limits(np.sort(runs[name]).tolist(), self.curves[name].tolist()) for name in records
        }
        return scope_of(self.settings, seen, limits)

    @cached_property
    def _peak_interval(self) -> tuple[float, float]:
        best, maximize = self.curves["best"], self.settings["goal"] == "maximize"
        adults = sample(self.runs, "best_adult", self._scope, ADULT_LEVEL).estimate
        bounds = step_bounds(
            best, self.curves["best_se"], adults.pairs, len(best), self._scope.best, maximize
        )
        low, high = peak_interval(
            self._best_of(bounds[0]), self._best_of(bounds[1]), adults, maximize, self._scope.curves_are_whole
        )
        return float(low), float(high)

    def __repr__(self) -> str:
        kinds = f"{self.settings['method']} on {self.settings['problem']}"
        scale = ", raw fitness" * is_raw_nk(self.settings)
        scale += f" by {self.settings['fitness_column']!r}" if self.settings["problem"] == "file" else ""
        headline = (
            f"average_best={self.runs['average_best'].mean():.4g}"
            if self.settings.get("change_every")  # where a peak may come before any change
            else f"peak_best={self.peak_best:.4g}"
        )
        return f"Simulation({kinds}{scale}, {len(self.runs['replicate'])} replicates, {headline})"


def simulate(
    problem: Choice | None = None,
    method: Choice = "hybrid",
    *,
    replicates: int = 100,
    seed: int = 0,
    debug: bool = False,
    **settings: Any,
) -> Simulation:
    """Run one condition in this process, with the numbers that a study with this seed has.

    `problem` and `method` are kinds, or mappings as in a study file. `settings` are that file's keys,
    each with one value. The commonest are:

    n, k: the sites of an NK landscape, and how many others each depends on.
    path: a measured landscape's table. fitness: your own function of the genes, with `n`.
    schedule: "4:20" is 4 learning events, then a reproduction, 20 times over.
    inheritance: "darwinian" or "lamarckian". population_size, mutation_rate, budget.
    learning, selection, crossover, mutation, record: a built-in's name or your own function, whose
        arguments with defaults are settings too. With `debug` they run as Python, for a debugger.

    The result has `runs` and `curves`, which are dicts of arrays, and can `replay` any run.

    >>> simulate(n=10, k=0, schedule="100:0", replicates=3).peak_best
    1.0
    """
    study, condition = checked_study(seed, replicates), condition_of(problem, method, settings)
    count = study.replicates
    if getattr(condition.method, "traces", False) and count * condition.method.events > MAX_TRACED:
        raise SettingError(
            "traces", f"can hold {MAX_TRACED:,} events in all; lower replicates, or run this as a study"
        )
    with debugging(debug):
        [outcome] = run_methods(condition.subject, [condition.computed], Bank(study.seed, range(count)))
    runs: dict[str, Any] = {"replicate": np.arange(count)} | _nulls(RUN_OUTCOMES, count) | outcome.runs
    runs["best_solution"] = np.array([text.decode() for text in runs["best_solution"].tolist()], object)
    curves = {"step": np.arange(len(outcome.evaluations)) + outcome.first_step}
    curves["evaluations"] = np.floor(outcome.evaluations + 0.5).astype(np.int64)
    curves |= _nulls([*SERIES, *(f"{name}_se" for name in SERIES)], len(outcome.evaluations)) | outcome.means
    curves |= {
        f"{name}_se": np.sqrt(spread / (count * (count - 1) or np.nan))
        for name, spread in outcome.spreads.items()
    }
    curves = {name: values[curves["step"] > 0] for name, values in curves.items()}
    key, again = condition.key(study.seed), partial(replay_of, condition, study.seed)
    return Simulation(condition.row, runs, curves, outcome.traces, outcome.rules, key, again)


def compare(
    first: Simulation | list[Simulation], second: Simulation | list[Simulation], outcome: str = "best_adult"
) -> Any:
    """The first's outcome less the second's, paired by replicate, with a 95% interval and a `p_value`.

    Lists give a list, with each of the first less each of the second, corrected for their number.
    """
    pairs = list(product(*(side if isinstance(side, list) else [side] for side in (first, second))))
    if not pairs or not all(isinstance(one, Simulation) for pair in pairs for one in pair):
        raise InputError("compare takes two results of nkcore.simulate, or lists of them")
    levels = Levels(len(pairs))
    found = [Difference.of(_paired(one, other, outcome, levels), levels) for one, other in pairs]
    return found if isinstance(first, list) or isinstance(second, list) else found[0]


def _paired(first: Simulation, second: Simulation, outcome: str, levels: Levels) -> Estimate:
    samples = first._sample(outcome, levels.values), second._sample(outcome, levels.values)
    check_comparable(first.settings, second.settings, outcome)
    if len(first.runs[outcome]) != len(second.runs[outcome]):
        raise InputError("a paired comparison needs the same number of replicates in both simulations")
    difference = contrast(zip((1, -1), samples, strict=True))
    check_known(difference, outcome)
    # A part may have read a file that has changed between the two.
    are_one = first.computation == second.computation and not difference.mean
    return Estimate.exactly(0.0, difference.pairs) if are_one else difference


def _extremes(values: np.ndarray) -> tuple[float, float]:
    """The least and the greatest of those that are known."""
    return float(np.fmin.reduce(values, initial=np.nan)), float(np.fmax.reduce(values, initial=np.nan))


def _nulls(names: Iterable[str], length: int) -> dict[str, np.ndarray]:
    return {name: np.full(length, np.nan) for name in names}
