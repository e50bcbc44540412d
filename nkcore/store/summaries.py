"""Each computation's outcomes over its replicates, with their intervals: the numbers of `summary`."""

from collections.abc import Collection, Sequence

import numpy as np
from duckdb import DuckDBPyConnection

from nkcore.conditions.scopes import Seen, record_limits, scope_of, stacked
from nkcore.jobs.builds import quoted
from nkcore.outcomes import HEADROOM, LARGEST_SCALED, RUN_OUTCOMES
from nkcore.statistics.estimates import Scope, estimate
from nkcore.statistics.intervals import Estimate, Limits, median_rank
from nkcore.statistics.peaks import ADULT_LEVEL, peak_interval, step_bounds
from nkcore.statistics.running_time import Attempts, running_time
from nkcore.store.results import fetch_rows

Columns = dict[str, np.ndarray]  # [computation]; NaN is null
_POINTS_AT_ONCE = 500_000

_SEEN = """
WITH runs AS (
    SELECT computation, min(best_ever) AS least, max(best_ever) AS most,
        bool_or(found_optimum IS true) AS at_optimum, max(evaluations) AS evaluations, count(*) AS count
    FROM run_results GROUP BY computation
),
curves AS (
    SELECT computation, greatest(max(best), max(mean)) - least(min(best), min(mean)) AS span,
        min(abs(best - runs.least) * runs.count) FILTER (best != runs.least) AS last_gain
    FROM curve_points JOIN runs USING (computation) WHERE step > 0 GROUP BY computation
)
FROM runs JOIN curves USING (computation) ORDER BY computation
"""

_RECORD_SEEN = """
WITH runs AS (
    SELECT computation, list_sort(min({name}, 2)) || list_sort(max({name}, 2)) AS ordered
    FROM run_results WHERE {name} IS NOT NULL GROUP BY computation
),
curves AS (
    SELECT computation, [min({name}), max({name})] AS extremes
    FROM curve_points WHERE step > 0 GROUP BY computation
)
FROM runs JOIN curves USING (computation)
"""

_PEAKS = """
SELECT DISTINCT ON (computation) best AS peak_best, best_se AS peak_best_se, step AS peak_step,
    max(step) OVER (PARTITION BY computation) AS steps, goal = 'maximize' AS maximize
FROM curve_points JOIN (SELECT DISTINCT computation, goal FROM conditions) USING (computation)
WHERE step > 0 ORDER BY computation, if(goal = 'maximize', -best, best), step
"""

# A run that missed the target is the slowest. `rank` and `count - rank + 1` bracket the median.
_MEDIANS = """
WITH times AS (
    SELECT computation, evaluations_to_target AS spent,
        sum(count(*)) OVER (PARTITION BY computation ORDER BY evaluations_to_target) AS reached
    FROM run_results GROUP BY computation, evaluations_to_target
)
SELECT (min(spent) FILTER (2 * reached >= {count}) + min(spent) FILTER (2 * reached > {count})) / 2 AS median,
    min(spent) FILTER (reached >= {rank} AND {rank} > 0) AS low,
    min(spent) FILTER (reached > {count} - {rank}) AS high
FROM times GROUP BY computation ORDER BY computation
"""


def finite_sql(scaled_mean: str) -> str:
    """Undo `HEADROOM`. Rounding must not carry a mean past the largest number."""
    clipped = f"greatest(least({scaled_mean}, {LARGEST_SCALED!r}), {-LARGEST_SCALED!r})"
    return f"if({scaled_mean} IS NULL, NULL, {clipped} / {HEADROOM!r}::DOUBLE)"


def _moments_sql(name: str, may_be_huge: bool) -> str:
    """An outcome's mean, the runs that have it, and its standard error."""
    own, count, se = (quoted(name + end) for end in ("", " count", "_se"))
    counted, plain_se = f"count({own}) AS {count}", f"stddev({own}::DOUBLE) / sqrt(count({own})) AS {se}"
    unit = RUN_OUTCOMES[name].unit if name in RUN_OUTCOMES else None
    if unit == "share":  # whose error follows from its mean
        return f"avg({own}::DOUBLE) AS {own}, {counted}, NULL::DOUBLE AS {se}"
    if unit and (unit not in ("fitness", "violation") or not may_be_huge):
        return f"{'favg' if unit == 'fitness' else 'avg'}({own}::DOUBLE) AS {own}, {counted}, {plain_se}"
    # A penalty such as 1e308 would make the deviation overflow, so it is then unknown.
    ordinary = f"CASE WHEN abs({own}) < 1e140 THEN {own} END"
    return (
        f"{finite_sql(f'favg({own} * {HEADROOM!r}::DOUBLE)')} AS {own}, {counted}, "
        f"if(count({ordinary}) = count(*), stddev({ordinary}) / sqrt(count(*)), NULL) AS {se}"
    )


def fetch(connection: DuckDBPyConnection, query: str) -> Columns:
    columns = connection.execute(query).fetchnumpy()
    return {name: np.ma.filled(values.astype(float), np.nan) for name, values in columns.items()}


def read_scopes(connection: DuckDBPyConnection, records: Sequence[str]) -> list[Scope]:
    """For each computation, in the order of their numbers."""
    settings = fetch_rows(
        connection, "SELECT DISTINCT ON (computation) * FROM conditions ORDER BY computation"
    )
    limits: list[dict[str, Limits]] = [{} for _ in settings]
    for name in records:
        for row in fetch_rows(connection, _RECORD_SEEN.format(name=quoted(name))):
            limits[row["computation"] - 1][name] = record_limits(row["ordered"], row["extremes"])
    seen = (
        Seen._make(np.nan if row[name] is None else row[name] for name in Seen._fields)
        for row in fetch_rows(connection, _SEEN)
    )
    return list(map(scope_of, settings, seen, limits))


def summarise(connection: DuckDBPyConnection, outcomes: Collection[str], scopes: list[Scope]) -> Columns:
    """An outcome that some run lacks has no mean: the runs that have it are no fair sample."""
    scope = stacked(scopes)
    may_be_huge = not np.all((scope.mean.floor == 0) & (scope.mean.ceiling == 1))
    found = fetch(
        connection,
        f"""SELECT computation, count(*) AS replicates,
            {", ".join(_moments_sql(name, may_be_huge) for name in outcomes)},
            avg(if(NOT reached_target, evaluations, NULL)) AS "of failures"
        FROM run_results GROUP BY computation ORDER BY computation""",
    )
    count = int(found["replicates"][0])
    columns = {name: found[name] for name in ("computation", "replicates")}
    for name in outcomes:
        mean, se = found[name], found[f"{name}_se"]
        if name == "evaluations_to_target":
            failure = np.where(np.isnan(found["of failures"]), scope.budget, found["of failures"])
            own = running_time(Attempts(count, found["reached_target"], mean, se, failure))
        else:
            mean, se = (np.where(found[f"{name} count"] == count, one, np.nan) for one in (mean, se))
            own = estimate(name, mean, se, count, scope)
        columns |= {name: own.mean, f"{name}_se": own.se, f"{name}_low": own.low, f"{name}_high": own.high}
    adults = estimate(
        "best_adult", columns["best_adult"], columns["best_adult_se"], count, scope, ADULT_LEVEL
    )
    columns |= _peaks(connection, count, scope, adults) | _medians(connection, count)
    return {name: np.where(np.isfinite(values), values, np.nan) for name, values in columns.items()}


def _peaks(connection: DuckDBPyConnection, count: int, scope: Scope, adults: Estimate) -> Columns:
    peaks = fetch(connection, _PEAKS)
    steps, maximize = peaks.pop("steps"), peaks.pop("maximize") == 1
    sign, ends = np.where(maximize, 1, -1), np.full((2, len(steps)), np.nan)
    batches = np.cumsum(steps) // _POINTS_AT_ONCE
    for batch in np.unique(batches):
        first, last = np.flatnonzero(batches == batch)[[0, -1]] + 1
        query = f"""SELECT computation, best, best_se FROM curve_points
            WHERE step > 0 AND computation BETWEEN {first} AND {last}"""
        computations, best, se = fetch(connection, query).values()
        at = computations.astype(int) - 1
        limits = Limits(*(one[at] for one in scope.best))
        for end, bound in zip(
            ends, step_bounds(best, se, count, steps[at], limits, maximize[at]), strict=True
        ):
            np.fmax.at(end, at, bound * sign[at])
    low, high = peak_interval(ends[0] * sign, ends[1] * sign, adults, maximize, scope.curves_are_whole)
    return peaks | {"peak_best_low": low, "peak_best_high": high}


def _medians(connection: DuckDBPyConnection, count: int) -> Columns:
    found = fetch(connection, _MEDIANS.format(count=count, rank=median_rank(count)))
    name = "median_evaluations_to_target"
    return {name: found["median"], f"{name}_low": found["low"], f"{name}_high": found["high"]}
