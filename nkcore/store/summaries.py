"""Each computation's outcomes over its replicates, with their intervals: the numbers of `summary`."""

from collections.abc import Collection
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from nkcore.conditions.scopes import Seen, scope_of, stacked
from nkcore.outcomes import HEADROOM, LARGEST_SCALED, RUN_OUTCOMES
from nkcore.statistics.estimates import Scope, estimate
from nkcore.statistics.intervals import Estimate, Limits, median_rank
from nkcore.statistics.peaks import ADULT_LEVEL, peak_interval, step_bounds
from nkcore.statistics.running_time import Attempts, running_time

Columns = dict[str, np.ndarray]  # [computation]; NaN is null
_POINTS_AT_ONCE = 500_000

_SCOPES = """
WITH runs AS (
    SELECT computation, min(best_ever) AS least, max(best_ever) AS most,
        bool_or(found_optimum IS true) AS at_optimum, max(evaluations) AS evaluations, count(*) AS count
    FROM run_results GROUP BY computation
),
curves AS (
    SELECT computation, greatest(max(best), max(mean)) - least(min(best), min(mean)) AS span,
        min(abs(best - least) * count) FILTER (best != least) AS last_gain
    FROM curve_points JOIN runs USING (computation) GROUP BY computation
)
SELECT DISTINCT ON (computation) *
FROM conditions JOIN runs USING (computation) JOIN curves USING (computation) ORDER BY computation
"""

_PEAKS = """
SELECT DISTINCT ON (computation) best AS peak_best, best_se AS peak_best_se, step AS peak_step,
    max(step) OVER (PARTITION BY computation) AS steps, goal = 'maximize' AS maximize
FROM curve_points JOIN (SELECT DISTINCT computation, goal FROM conditions) USING (computation)
ORDER BY computation, if(goal = 'maximize', -best, best), step
"""

# A run that missed the target is the slowest. `$rank` and `$count - $rank + 1` bracket the median.
_MEDIANS = """
WITH times AS (
    SELECT computation, evaluations_to_target AS spent,
        sum(count(*)) OVER (PARTITION BY computation ORDER BY spent) AS reached
    FROM run_results GROUP BY computation, spent
)
SELECT (min(spent) FILTER (2 * reached >= $count) + min(spent) FILTER (2 * reached > $count)) / 2 AS median,
    min(spent) FILTER (reached >= $rank AND $rank > 0) AS low,
    min(spent) FILTER (reached > $count - $rank) AS high
FROM times GROUP BY computation ORDER BY computation
"""


def finite_sql(scaled_mean: str) -> str:
    """Undo `HEADROOM`. Rounding must not carry a mean past the largest number."""
    clipped = f"greatest(least({scaled_mean}, {LARGEST_SCALED!r}), {-LARGEST_SCALED!r})"
    return f"if({scaled_mean} IS NULL, NULL, {clipped} / {HEADROOM!r}::DOUBLE)"


def _moments_sql(name: str) -> str:
    """An outcome's mean, the runs that have it, and its standard error."""
    value, count = f"{name}::DOUBLE", f"count({name}) AS {name}_count"
    if RUN_OUTCOMES[name].unit != "fitness":
        return f"avg({value}) AS {name}, {count}, stddev({value}) / sqrt(count({name})) AS {name}_se"
    # A penalty such as 1e308 would make the deviation overflow, so it is then unknown.
    ordinary = f"CASE WHEN abs({name}) < 1e140 THEN {name} END"
    return (
        f"{finite_sql(f'favg({name} * {HEADROOM!r}::DOUBLE)')} AS {name}, {count}, "
        f"if(count({ordinary}) = count(*), stddev({ordinary}) / sqrt(count(*)), NULL) AS {name}_se"
    )


def fetch(connection: DuckDBPyConnection, query: str, parameters: Any = None) -> Columns:
    columns = connection.execute(query, parameters).fetchnumpy()
    return {
        name: np.ma.filled(np.ma.asarray(values).astype(float), np.nan) for name, values in columns.items()
    }


def read_scopes(connection: DuckDBPyConnection) -> list[Scope]:
    """For each computation, in the order of their numbers."""
    cursor, scopes = connection.execute(_SCOPES), []
    names = [column[0] for column in cursor.description]
    for row in (dict(zip(names, values, strict=True)) for values in cursor.fetchall()):
        seen = Seen._make(np.nan if row[name] is None else row[name] for name in Seen._fields)
        scopes.append(scope_of(row, seen))
    return scopes


def summarise(connection: DuckDBPyConnection, outcomes: Collection[str]) -> Columns:
    """An outcome that some run lacks has no mean: the runs that have it are no fair sample."""
    means = ", ".join(map(_moments_sql, outcomes))
    found = fetch(
        connection,
        f"""SELECT computation, count(*) AS replicates, {means},
            avg(if(NOT reached_target, evaluations, NULL)) AS failure
        FROM run_results GROUP BY computation ORDER BY computation""",
    )
    scope, count = stacked(read_scopes(connection)), int(found["replicates"][0])
    columns = {name: found[name] for name in ("computation", "replicates")}
    for name in outcomes:
        mean, se = found[name], found[f"{name}_se"]
        if name == "evaluations_to_target":
            failure = np.where(np.isnan(found["failure"]), scope.budget, found["failure"])
            own = running_time(Attempts(count, found["reached_target"], mean, se, failure))
        else:
            mean, se = (np.where(found[f"{name}_count"] == count, one, np.nan) for one in (mean, se))
            own = estimate(name, mean, se, count, scope)
        columns |= {name: own.mean, f"{name}_se": own.se, f"{name}_low": own.low, f"{name}_high": own.high}
    adults = estimate(
        "best_adult", columns["best_adult"], columns["best_adult_se"], count, scope, ADULT_LEVEL
    )
    columns |= _peaks(connection, count, scope.best, adults) | _medians(connection, count)
    return {name: np.where(np.isfinite(values), values, np.nan) for name, values in columns.items()}


def _peaks(connection: DuckDBPyConnection, count: int, limits: Limits, adults: Estimate) -> Columns:
    peaks = fetch(connection, _PEAKS)
    steps, maximize = peaks.pop("steps"), peaks.pop("maximize") == 1
    sign, ends = np.where(maximize, 1, -1), np.full((2, len(steps)), np.nan)
    points = connection.execute("SELECT computation - 1, best, best_se FROM curve_points")
    for batch in points.to_arrow_reader(_POINTS_AT_ONCE):
        at, best, se = (column.to_numpy(zero_copy_only=False) for column in batch.columns)
        bounds = step_bounds(best, se, count, steps[at], Limits(*(one[at] for one in limits)), maximize[at])
        for end, bound in zip(ends, bounds, strict=True):
            np.fmax.at(end, at, bound * sign[at])
    low, high = peak_interval(ends[0] * sign, ends[1] * sign, adults, maximize)
    return peaks | {"peak_best_low": low, "peak_best_high": high}


def _medians(connection: DuckDBPyConnection, count: int) -> Columns:
    found = fetch(connection, _MEDIANS, {"count": count, "rank": median_rank(count)})
    name = "median_evaluations_to_target"
    return {name: found["median"], f"{name}_low": found["low"], f"{name}_high": found["high"]}
