"""The macros that each database has."""

from collections.abc import Callable, Sequence

import numpy as np

from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.scales import SCALE_KEYS
from nkcore.jobs.builds import literal, quoted
from nkcore.outcomes import FITNESS_OUTCOMES
from nkcore.statistics.intervals import t_quantile
from nkcore.statistics.paired import UNSEEN_PAIRS

_TABULATED = 30  # degrees of freedom; beyond, the quantile is a smooth function of their inverse


def _t95(_: StudyColumns) -> str:
    inverses = np.linspace(1e-9, 1 / _TABULATED, 50)
    series = np.polynomial.polynomial.polyfit(inverses, t_quantile(1 / inverses), 4).tolist()
    beyond = " + ".join(
        f"{coefficient!r}::DOUBLE / pow(df, {power})" for power, coefficient in enumerate(series)
    )
    table = t_quantile(np.arange(1, _TABULATED + 1)).tolist()
    return f"(df) AS CASE WHEN df > {_TABULATED} THEN {beyond} WHEN df > 0 THEN {table}[df::INT]::DOUBLE END"


def _estimate(name: str) -> str:
    mean, se, low, high = (quoted(name + end) for end in ("", "_se", "_low", "_high"))
    reach = f"'down': {mean} - {low}, 'up': {high} - {mean}"
    return f"{{'outcome': {literal(name)}, 'mean': {mean}, 'se': {se}, {reach}}}"


def _of_condition(which: str, outcomes: Sequence[str]) -> str:
    """For each outcome of a condition its estimate, and then its value in each replicate."""
    spent = {"evaluations_to_target": "coalesce(evaluations_to_target, evaluations)"}
    values = ", ".join(f"{spent.get(name, quoted(name))}::DOUBLE AS {quoted(name)}" for name in outcomes)
    estimates = ", ".join(map(_estimate, outcomes))
    own = f"""computation = (
        SELECT coalesce(any_value(computation), error('the {which} condition is not in the study'))
        FROM conditions WHERE condition = {which}_condition
    )"""
    return f"""
    {which}_estimates AS (SELECT unnest([{estimates}], recursive := true) FROM summaries WHERE {own}),
    {which}_values AS (
        SELECT replicate, "an outcome" AS outcome, "its value" AS value FROM (
            UNPIVOT (SELECT replicate, {values} FROM run_results WHERE {own})
            ON {", ".join(map(quoted, outcomes))} INTO NAME "an outcome" VALUE "its value"
        )
    )"""


def _combined(x: str, y: str, unseen: str) -> str:
    variance = f"({x} ** 2 + {y} ** 2) * (1 + {unseen}) - 2 * r * {x} * {y}"
    return (
        f"CASE WHEN computations = 1 THEN 0 WHEN isfinite({variance}) THEN sqrt(greatest(0, {variance})) END"
    )


def _compare(columns: StudyColumns) -> str:
    """As statistics/paired.py, from the intervals that `summary` holds."""
    return f"""(first_condition, second_condition) AS TABLE
    WITH {_of_condition("first", columns.outcomes)}, {_of_condition("second", columns.outcomes)},
    paired AS (
        SELECT outcome, count(*) AS pairs,
            {UNSEEN_PAIRS} * avg((x.value = y.value)::INT) / count(*) AS unseen,
            corr(x.value, y.value) FILTER (greatest(abs(x.value), abs(y.value)) < 1e140) AS correlation,
            if(isfinite(correlation), correlation, 0) AS r
        FROM first_values x JOIN second_values y USING (replicate, outcome) GROUP BY outcome
    ),
    differing AS (
        SELECT count(DISTINCT ({", ".join(SCALE_KEYS)})) AS scales,
            count(DISTINCT computation) AS computations
        FROM conditions WHERE condition IN (first_condition, second_condition)
    )
    SELECT outcome, x.mean - y.mean AS difference, {_combined("x.se", "y.se", "0")} AS se,
        difference - ({_combined("x.down", "y.up", "unseen")}) AS low,
        difference + ({_combined("x.up", "y.down", "unseen")}) AS high, pairs
    FROM paired JOIN first_estimates x USING (outcome) JOIN second_estimates y USING (outcome), differing
    WHERE difference IS NOT NULL AND (scales = 1 OR outcome NOT IN {FITNESS_OUTCOMES})
    ORDER BY outcome"""


# The definition of each, which may depend on a study's columns, and its comment.
MACROS: dict[str, tuple[Callable[[StudyColumns], str], str]] = {
    "t95": (
        _t95,
        "How many standard errors make half of Student's 95% interval, at so many degrees of freedom.",
    ),
    "compare": (
        _compare,
        "For each outcome, the first condition less the second, paired by replicate, with a 95% interval.",
    ),
}
