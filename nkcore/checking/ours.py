"""Our number for each of the authors'."""

import math
from typing import NamedTuple

import numpy as np

from nkcore.checking.published import Published
from nkcore.conditions.columns import BUILT_IN, Reading, StudyColumns
from nkcore.conditions.condition import Condition
from nkcore.conditions.selecting import has_events, schedule_of
from nkcore.outcomes import MEASURES, Outcome
from nkcore.settings import SettingError, unknown


class Ours(NamedTuple):
    mean: float
    spread: float  # the sum of squared deviations from it
    replicates: int


def needs_measures(one: Published) -> bool:
    reading = BUILT_IN.readings.get(one.result) if one.moment and one.moment[0] == "generation" else None
    return bool(one.moment) and (reading.series if reading else one.result) in MEASURES


def ours(one: Published, condition: Condition, outcome: Outcome) -> Ours:
    last = outcome.first_step + len(outcome.evaluations) - 1
    if one.moment is None and one.result != "peak_best":
        return _of_runs(one.result, outcome)
    if one.moment is None:
        best = outcome.means["best"][1 - outcome.first_step :]
        series, step = (
            "best",
            1 + int(best.argmax() if condition.row["goal"] == "maximize" else best.argmin()),
        )
    elif one.moment[0] == "step":
        series, step = one.result, one.moment[1]
    else:
        series, step = _in_generation(one.result, one.moment[1], condition, last)
    if series not in outcome.means:
        raise SettingError(one.result, unknown("setting, or result at a moment", one.result, outcome.means))
    if not outcome.first_step <= step <= last:
        key, number = one.moment or ("step", step)
        raise SettingError(
            key, f"{number} is outside the runs, which have steps {outcome.first_step} to {last}"
        )
    at = step - outcome.first_step
    return Ours(outcome.means[series][at], outcome.spreads[series][at], len(outcome.replicates))


def _of_runs(result: str, outcome: Outcome) -> Ours:
    results = [*(name for name in outcome.runs if name != "best_solution"), "peak_best"]
    if result not in results:
        if result in outcome.means:
            raise SettingError(result, "needs a step or a generation beside it")
        raise SettingError(result, unknown("setting, or result of a whole run", result, results))
    values = np.asarray(outcome.runs[result], float)
    values = values[~np.isnan(values)]  # as of a run that never reached its target
    mean = values.mean() if len(values) else math.nan
    return Ours(mean, ((values - mean) ** 2).sum(), len(values))


def _in_generation(result: str, generation: int, condition: Condition, last: int) -> tuple[str, int]:
    """The series and the step behind a cell of the view `generations`."""
    if not has_events(condition.row):
        raise SettingError("generation", f"is not counted by {condition.row['method']}; use step")
    reading = StudyColumns(condition.own_columns).readings.get(result, Reading(result, "adult", ""))
    lifetime, reproductions = schedule_of(condition.row)
    events = lifetime if reproductions else last
    return reading.series, (generation - 1) * (events + 1) + events * (reading.moment == "adult")
