"""The estimate of each outcome of a condition, whether from its runs or from their moments."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nkcore.errors import InputError
from nkcore.outcomes import HEADROOM, RUN_OUTCOMES, finite_mean
from nkcore.statistics.intervals import LEVEL, Estimate, Limits, Numbers, mean_interval, share_interval
from nkcore.statistics.paired import Sample
from nkcore.statistics.running_time import Attempts, running_time


class Scope(NamedTuple):
    """What a condition's runs can yield."""

    best: Limits  # of the best fitness or value
    mean: Limits
    evaluations: Limits
    learned: Limits  # of the sites that learning changes
    budget: Numbers  # the evaluations of a run that does not stop early
    curves_are_whole: Numbers  # or else they end with the shortest run, before others' last adults
    records: Mapping[str, Limits]

    def limits(self, outcome: str) -> Limits:
        if outcome not in RUN_OUTCOMES:
            return self.records.get(outcome) or self.records.get(outcome.removeprefix("average_"), Limits())
        declared = RUN_OUTCOMES[outcome]
        if declared.unit == "fitness":
            return self.best if declared.best else self.mean
        if declared.unit == "sites":
            return self.learned
        if declared.unit in ("steps", "violation"):
            return Limits(0)
        return self.evaluations if outcome == "evaluations" else Limits(0, self.budget)


def estimate(
    outcome: str, mean: Numbers, se: Numbers, count: int, scope: Scope, level: Numbers = LEVEL
) -> Estimate:
    """Of any outcome but `evaluations_to_target`, which is a `running_time`."""
    if outcome in RUN_OUTCOMES and RUN_OUTCOMES[outcome].unit == "share":
        return share_interval(mean, count, level)
    return mean_interval(mean, se, count, scope.limits(outcome), level)


@np.errstate(all="ignore")
def moments(values: np.ndarray) -> tuple[float, float]:
    """The mean and its standard error."""
    if not len(values):
        return np.nan, np.nan
    offsets = values * HEADROOM - values[0] * HEADROOM
    se = offsets.std(ddof=1) / HEADROOM / len(values) ** 0.5 if len(values) > 1 else np.nan
    return np.float64(finite_mean(values)), se if np.isfinite(se) else np.nan


def columns_for(outcome: str) -> list[str]:
    """The columns of `runs` that `sample` reads."""
    return [outcome, "evaluations", "reached_target"] if outcome == "evaluations_to_target" else [outcome]


def sample(runs: Mapping[str, Any], outcome: str, scope: Scope, level: Numbers = LEVEL) -> Sample:
    values = np.asarray(runs[outcome], float)
    if outcome != "evaluations_to_target":
        return Sample(estimate(outcome, *moments(values), len(values), scope, level), values)
    reached, spent = ~np.isnan(values), np.asarray(runs["evaluations"], float)
    failure = scope.budget if reached.all() else spent[~reached].mean()
    share = np.asarray(runs["reached_target"], float).mean()
    attempts = Attempts(len(values), share, *moments(values[reached]), failure)
    return Sample(running_time(attempts, level), np.where(reached, values, spent))


def check_known(difference: Estimate, outcome: str) -> None:
    if np.isnan(difference.mean):
        cause = (
            "is unknown unless both conditions reach a target at least once; compare reached_target"
            if outcome == "evaluations_to_target"
            else "is null in runs of these conditions, so they cannot be compared by it"
        )
        raise InputError(f"outcome: {outcome} {cause}")
