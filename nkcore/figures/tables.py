"""The tables that every report has."""

from collections.abc import Iterator

from nkcore.conditions.naming import label_of, setting_text
from nkcore.conditions.scales import SCALE_KEYS
from nkcore.conditions.selecting import distinguishing, problem_kinds
from nkcore.figures.sections import Table
from nkcore.jobs.builds import quoted
from nkcore.landscapes.nk.settings import NKSettings
from nkcore.problems.function_settings import FunctionSettings
from nkcore.store.estimates import Estimates
from nkcore.store.results import among

MAX_ROWS = 1000
_OUTCOMES = (
    "peak_best",
    "peak_best_low",
    "peak_best_high",
    "best_ever",
    "best_adult",
    "mean_adult",
    "average_best",
    "innate_final",
    "learned_distance",
    "walk_length",
    "evaluations",
    "found_optimum",
    "reached_target",
    "median_evaluations_to_target",
    "failures",
    "found_feasible",
)
_CONDITIONS_NOTE = (
    "From the view summary. peak_best is the best point of the mean curve, and low and high are the ends of "
    "its 95% interval. Adults have done their learning, and average_best is over all events."
)
_RECORDS_NOTE = " A record's own name is its value at the last event."
_FACTS = ("optimum_fitness", "local_optima", "climb_share", "autocorrelation", "fitness_distance_correlation")

_BEST_RUNS = """
WITH best AS (
    SELECT condition,
        arg_min(replicate, (if(goal = 'maximize', -best_ever, best_ever), replicate)) AS replicate
    FROM runs WHERE schedule IS NULL AND best_ever IS NOT NULL GROUP BY condition
)
"""
_BEST_RULES = f"""{_BEST_RUNS} SELECT condition, replicate, rule
FROM rules JOIN best USING (condition, replicate) WHERE position <= 3 ORDER BY condition, position"""
_BEST_DESIGNS = f"""{_BEST_RUNS} SELECT condition, replicate, best_ever, best_solution
FROM runs JOIN best USING (condition, replicate)
WHERE NOT {among("problem", problem_kinds(FunctionSettings, NKSettings))} ORDER BY condition"""


def filled(title: str, headings: list[str], rows: list[list[object]], note: str) -> Table:
    """Without the columns that are empty, and the rows that would make the page unwieldy."""
    kept = [at for at in range(len(headings)) if any(row[at] not in (None, "") for row in rows)]
    if len(rows) > MAX_ROWS:
        note += f" These are the first {MAX_ROWS:,} of {len(rows):,} rows."
    return Table(
        title, [headings[at] for at in kept], [[row[at] for at in kept] for row in rows[:MAX_ROWS]], note
    )


def standard_tables(database: Estimates) -> Iterator[Table]:
    rows, columns = database.conditions, database.columns
    scales = [key for key in SCALE_KEYS if len({row[key] for row in rows} - {None}) > 1]
    varied = list(dict.fromkeys([*distinguishing(rows, (), columns), *scales]))
    repeats = {"reached_target": "found_optimum", "best_adult": "best_ever"}
    outcomes = [
        key for key in _OUTCOMES if key not in repeats or any(row[key] != row[repeats[key]] for row in rows)
    ]
    outcomes += columns.record_outcomes
    lines = [
        [row["condition"], *(setting_text(row[key]) for key in varied), *(row[key] for key in outcomes)]
        for row in rows
    ]
    note = _CONDITIONS_NOTE + _RECORDS_NOTE * bool(columns.records)
    yield filled("Conditions", ["condition", *varied, *outcomes], lines, note)

    keys = ", ".join(map(quoted, columns.problem_settings))
    means = ", ".join(f"avg({fact}) AS {fact}" for fact in _FACTS)
    banks = database.rows(
        f"""SELECT {keys}, count(*) AS "how many", bool_or(sampled) AS sampled, {means}
        FROM landscapes GROUP BY ALL ORDER BY min(bank)"""
    )
    if banks:
        shown = [
            *dict.fromkeys(
                ["problem", "n", "k", *distinguishing(banks, (), columns), "normalise", "exponent"]
            )
        ]
        lines = [
            [
                *(setting_text(bank[key]) for key in shown),
                *(bank[key] for key in ("how many", *_FACTS, "sampled")),
            ]
            for bank in banks
        ]
        note = "Means, from the view landscapes. Where normalise is false, fitness is raw."
        yield filled("Landscapes", [*shown, "landscapes", *_FACTS, "sampled"], lines, note)

    if designs := database.rows(_BEST_DESIGNS):
        lines = [[label_of(rows[one["condition"] - 1], varied), *list(one.values())[1:]] for one in designs]
        yield filled(
            "Best designs",
            ["condition", "replicate", "value", "design"],
            lines,
            "From best_solution, in the view runs.",
        )

    if rules := database.rows(_BEST_RULES):
        lines = [
            [label_of(rows[rule["condition"] - 1], varied), rule["replicate"], rule["rule"]] for rule in rules
        ]
        yield filled(
            "Rules learned",
            ["condition", "replicate", "rule"],
            lines,
            "The first rules of each condition's best run, from the view rules.",
        )

    values = {
        key: dict.fromkeys(setting_text(row[key]) for row in rows if row[key] is not None)
        for key in columns.settings
    }
    yield Table(
        "Resolved settings",
        ["setting", "values"],
        [(key, ", ".join(own)) for key, own in values.items() if own],
    )
    yield Table(
        "Provenance",
        ["key", "value"],
        [item for item in database.provenance.items() if item[0] not in ("title", "description")],
    )
