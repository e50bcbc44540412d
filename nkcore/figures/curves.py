"""The points of curves, each with its 95% interval."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from nkcore.conditions.scopes import series_limits
from nkcore.figures.points import Point, point
from nkcore.jobs.builds import quoted
from nkcore.layout.figure_plans import FigurePlan
from nkcore.statistics.intervals import Limits, mean_interval, median_rank
from nkcore.store.estimates import Estimates
from nkcore.store.results import among

MAX_POINTS = 12_000

# Where half of an optimiser's runs have stopped short of their budget.
_STOPS = """
SELECT condition, min(step) FROM curves
JOIN (
    SELECT condition, quantile_disc(evaluations, 0.5) AS "median spent" FROM runs
    WHERE schedule IS NULL AND {shown} GROUP BY condition, budget HAVING "median spent" < budget
) USING (condition)
WHERE evaluations >= "median spent" GROUP BY condition
"""


def shows_medians(database: Estimates, plan: FigurePlan) -> bool:
    """Off a landscape, values span orders of magnitude. A mean then follows the worst run, and has no
    useful interval. Formats 1 and 2 lack the runs' own curves."""
    on_landscape = any(database.conditions[at]["moves"] for at in plan.positions)
    return not on_landscape and not database.is_of_earlier_format


def curve_points(database: Estimates, plan: FigurePlan, y: str) -> list[Point]:
    """A curve ends where half of its runs have stopped. Beyond, it would be level, as if stalled."""
    conditions = [at + 1 for at in plan.positions]
    stops = dict(database.sql(_STOPS.format(shown=among("condition", conditions))).fetchall())
    curves = defaultdict(list)
    for row in (_medians if shows_medians(database, plan) else _means)(
        database, conditions, plan.settings, y
    ):
        if row["step"] <= stops.get(row["condition"], row["step"]):
            own = point(row["condition"], row["y"], row["low"], row["high"]) | {"x": row["x"]}
            curves[row["condition"]].append(own)
    for condition in stops:
        curves[condition][-1]["stopped"] = True
    return [own for curve in curves.values() for own in curve]


def _medians(
    database: Estimates, conditions: list[int], figure: Mapping[str, Any], y: str
) -> list[dict[str, Any]]:
    """A run with no value yet counts as the worst."""
    count = database.conditions[0]["replicates"]
    rank, own = median_rank(count), quoted(y)
    query = f"""WITH ordered AS (
            SELECT condition, step, any_value({figure["x"]}) AS x,
                list({own} ORDER BY if(goal = 'maximize', -{own}, {own}) NULLS LAST) AS runs
            FROM traces WHERE {among("condition", conditions)} GROUP BY condition, step
        )
        SELECT condition, step, x, runs[{(count + 1) // 2}] / 2 + runs[{count // 2 + 1}] / 2 AS y,
            if(runs[{-rank}] IS NOT NULL, least(runs[{rank}], runs[{-rank}]), NULL) AS low,
            if(runs[{-rank}] IS NOT NULL, greatest(runs[{rank}], runs[{-rank}]), NULL) AS high
        FROM ordered ORDER BY condition, step"""
    return database.rows(query)


def _means(
    database: Estimates, conditions: list[int], figure: Mapping[str, Any], y: str
) -> list[dict[str, Any]]:
    """A long curve keeps its ends, and the lowest and highest point of each stretch of its axis. Every so
    many steps could all fall in one phase of a lifetime."""
    x, most = figure["x"], min(500, MAX_POINTS // (len(conditions) * len(figure["y"])))
    along = "ln(greatest(step, 1)) / ln(steps + 1)" if figure["log_x"] else "(step - 1) / steps"
    view, step = ("generations", x) if x == "generation" else ("curves", "step")
    se = "NULL" if y == "evaluations" else quoted(f"{y}_se")
    query = f"""WITH shown AS NOT MATERIALIZED (
            SELECT condition, {step} AS step, {x} AS x, {quoted(y)} AS y, {se} AS se FROM {view}
            WHERE {among("condition", conditions)}
        ),
        lengths AS (SELECT condition, max(step) AS steps FROM shown GROUP BY condition),
        kept AS (
            SELECT condition, unnest([
                1, steps,
                coalesce(arg_min(step, (y, step)) FILTER (y IS NOT NULL), min(step)),
                arg_max(step, (y, step)) FILTER (y IS NOT NULL)
            ]) AS step
            FROM shown JOIN lengths USING (condition)
            GROUP BY condition, steps,
                if(steps <= {most}, step, floor({along} * {most // 2 - 1}))
        )
        SELECT * FROM shown SEMI JOIN kept USING (condition, step) ORDER BY condition, step"""
    if not (rows := database.rows(query)):
        return []
    reading = database.columns.readings.get(y) if view == "generations" else None
    series = reading.series if reading else y
    limits = {
        one: series_limits(database.conditions[one - 1], database.scope(one), series) for one in conditions
    }
    means, errors = (np.array([row[key] for row in rows], float) for key in ("y", "se"))
    own = Limits(*np.array([limits[row["condition"]] for row in rows], float).T)
    band = mean_interval(means, errors, database.conditions[0]["replicates"], own)
    return [
        row | {"low": low, "high": high} for row, low, high in zip(rows, band.low, band.high, strict=True)
    ]
