"""The points of a figure, each with its 95% interval. Intervals are exact functions of the data, so a
figure is the same at every rendering."""

import math
from typing import Any

from nkcore.intervals import t95
from nkcore.store.results import Database
from nkcore.study.figure_plans import FigurePlan

MAX_POINTS = 12_000

# Ranks of the order statistics that bracket a median; a run that missed the target is the slowest.
_MEDIAN_BOUNDS = """
SELECT condition, times[greatest(1, floor(count / 2 - 0.98 * sqrt(count)))::INT] AS low,
    times[least(count, ceil(1 + count / 2 + 0.98 * sqrt(count)))::INT] AS high
FROM (SELECT condition, count(*) AS count,
        list(evaluations_to_target ORDER BY evaluations_to_target NULLS LAST) AS times
    FROM runs WHERE condition IN (SELECT unnest(?)) GROUP BY condition)
"""


def point(condition: int, value: float | None, low: float | None, high: float | None) -> dict[str, Any]:
    numbers = {"value": value, "low": low, "high": high}
    known = {
        key: None if number is None or not math.isfinite(number) else float(f"{number:.9g}")
        for key, number in numbers.items()
    }
    return {"condition": condition} | known


def _around(condition: int, mean: float | None, se: float | None, count: int) -> dict[str, Any]:
    if mean is None or se is None:
        return point(condition, mean, None, None)
    return point(condition, mean, mean - se * t95(count - 1), mean + se * t95(count - 1))


def curve_points(database: Database, plan: FigurePlan) -> list[dict[str, Any]]:
    """A long curve keeps its ends, and the lowest and highest point of each stretch. Every so many steps
    could all fall in one phase of a lifetime."""
    x, y, replicates = plan.settings["x"], plan.settings["y"], database.conditions[0]["replicates"]
    query = f"""WITH shown AS NOT MATERIALIZED (
            SELECT condition, step, {x} AS x, {y} AS y, {y}_se AS se FROM curves
            WHERE condition IN (SELECT unnest($1))
        ),
        lengths AS (SELECT condition, max(step) AS steps FROM shown GROUP BY condition),
        kept AS (
            SELECT condition, unnest([
                1, steps,
                coalesce(arg_min(step, (y, step)) FILTER (y IS NOT NULL), min(step)),
                arg_max(step, (y, step)) FILTER (y IS NOT NULL)
            ]) AS step
            FROM shown JOIN lengths USING (condition)
            GROUP BY condition, steps, if(steps <= $2, step, (step - 1)::BIGINT * ($2 // 2 - 1) // steps)
        )
        SELECT * FROM shown SEMI JOIN kept USING (condition, step) ORDER BY condition, step"""
    rows = database.rows(
        query, [at + 1 for at in plan.positions], min(500, MAX_POINTS // len(plan.positions))
    )
    return [_around(row["condition"], row["y"], row["se"], replicates) | {"x": row["x"]} for row in rows]


def outcome_points(database: Database, plan: FigurePlan, outcome: str) -> list[dict[str, Any]]:
    """A point for each condition: its outcome, or its paired difference from its baseline."""
    rows = [database.conditions[at] for at in plan.positions]
    numbers = [row["condition"] for row in rows]
    if plan.baselines:
        pairs = [[(own, 1), (other + 1, -1)] for own, other in zip(numbers, plan.baselines, strict=True)]
        return [
            point(own, e.mean, e.low, e.high)
            for own, e in zip(numbers, database.contrasts(pairs, outcome), strict=True)
        ]
    if outcome == "median_evaluations_to_target":
        bounds = {
            row["condition"]: (row["low"], row["high"]) for row in database.rows(_MEDIAN_BOUNDS, numbers)
        }
        return [point(row["condition"], row[outcome], *bounds[row["condition"]]) for row in rows]
    share = {"evaluations_to_target": lambda row: row["reached_target"] or 0}.get(outcome, lambda _: 1)
    return [
        _around(row["condition"], row[outcome], row[f"{outcome}_se"], round(row["replicates"] * share(row)))
        for row in rows
    ]
