"""The points of a figure, each with its 95% interval. Intervals are exact functions of the data, so a
figure is the same at every rendering."""

import math
from collections.abc import Mapping
from typing import Any

from nkcore.layout.figure_plans import FigurePlan
from nkcore.store.estimates import Estimates

Point = dict[str, Any]


def point(condition: int, value: float | None, low: float | None, high: float | None) -> Point:
    """An interval with an infinite end is `open`, "above" or "below". Callers add `bound`, in the same
    words, where the true value is beyond the one given."""
    numbers = {"value": value, "low": low, "high": high}
    known = {
        key: None if number is None or not math.isfinite(number) else _rounded(number)
        for key, number in numbers.items()
    }
    side = "above" if high == math.inf else "below" if low == -math.inf else None
    return {"condition": condition} | known | ({"open": side} if side else {})


def _rounded(number: float) -> float:
    return (
        number if abs(number) > 1e300 else float(f"{number:.9g}")
    )  # the largest float would round to infinity


def outcome_points(database: Estimates, plan: FigurePlan, outcome: str) -> list[Point]:
    """A point for each condition: its outcome, or its paired difference from its baseline."""
    if not plan.baselines:
        return [_summary_point(database.conditions[at], outcome) for at in plan.positions]
    pairs = zip(plan.positions, plan.baselines, strict=True)
    differences = {at + 1: database.contrast([(at + 1, 1), (other + 1, -1)], outcome) for at, other in pairs}
    return [point(condition, own.mean, own.low, own.high) for condition, own in differences.items()]


def _summary_point(row: Mapping[str, Any], outcome: str) -> Point:
    value, low, high = (row[outcome + end] for end in ("", "_low", "_high"))
    if not outcome.endswith("evaluations_to_target") or row["reached_target"] is None:
        return point(row["condition"], value, low, high)
    if value is not None:
        return point(row["condition"], value, low, math.inf if high is None and low is not None else high)
    # Too few runs succeeded. The median is beyond one run's evaluations, the expectation beyond all.
    spent = (row["budget"] or row["evaluations"]) * (1 if outcome.startswith("median") else row["replicates"])
    return point(row["condition"], spent, low or spent, math.inf) | {"bound": "above"}
