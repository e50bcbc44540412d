"""For the filter and evaporator problems: the best designs drawn, beside conventional ones."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from statistics import fmean
from typing import Any

from nkcore.figures.labels import is_control, label_of
from nkcore.figures.sections import Figure, Findings, Table
from nkcore.figures.style import styled
from nkcore.store.results import Database
from nkcore.study.kinds import PROBLEMS, as_row, parse
from nkcore.study.selecting import distinguishing

_CHARTS = {
    "evaporator": "circuits:circuits_chart",
    "filter_design": "filters:response_chart",
    "filter_identification": "filters:identification_chart",
}
MAX_DRAWN = 6
Row = dict[str, Any]


def findings(database: Database, problems: Sequence[Mapping[str, Any]]) -> Findings:
    found = Findings()
    problems = [problem for problem in problems if problem["kind"] in _CHARTS][:MAX_DRAWN]
    for number, problem in enumerate(problems, 1):
        kindred = [as_row("problem", other) for other in problems if other["kind"] == problem["kind"]]
        wanted = as_row("problem", problem)
        rows = [row for row in database.conditions if all(row[key] == value for key, value in wanted.items())]
        _add(
            found,
            database,
            parse(PROBLEMS, problem),
            rows,
            number,
            label_of(wanted, ["problem", *distinguishing(kindred)]),
        )
    return found


def _best_runs(database: Database, rows: Sequence[Row], order: str) -> dict[str, Row]:
    """By label, one run of each condition but the controls, with the first rule that it learned."""
    query = f"""SELECT best_solution, (SELECT min(rule) FROM rules WHERE position = 1
            AND rules.condition = runs.condition AND rules.replicate = runs.replicate) AS rule
        FROM runs WHERE condition = ? AND best_ever IS NOT NULL ORDER BY {order}, replicate LIMIT 1"""
    keys = distinguishing(rows) or ["method"]
    drawn = [row for row in rows if not is_control(row)] or rows
    return {
        label_of(row, keys): run
        for row in drawn[:MAX_DRAWN]
        for run in database.rows(query, row["condition"])
    }


def _add(found: Findings, database: Database, settings: Any, rows: list[Row], number: int, name: str) -> None:
    # These are slow to import, and only these problems need them.
    from nkcore.landscapes.bank import Bank
    from nkcore.study.optimizers import problem_seeds

    # Where each replicate has its own noise, only one's designs can share a figure.
    own_noise, highest = settings.kind == "filter_identification", settings.goal == "maximize"
    replicates = range(rows[0]["replicates"] if own_noise else 1)
    seeds = problem_seeds(settings, Bank(int(database.provenance["seed"]), replicates))
    runs = _best_runs(database, rows, "replicate" if own_noise else "-best_ever" if highest else "best_ever")
    draw = resolve_name(f"nkcore.figures.{_CHARTS[settings.kind]}")
    chart = draw(settings, {label: run["best_solution"] for label, run in runs.items()}, seeds[0])
    which = "design in the first replicate" if own_noise else "best design over all replicates"
    rules = (f" The first rule of {label}: {run['rule']}." for label, run in runs.items() if run["rule"])
    found.figures.append(
        Figure(f"designs-{number}", styled(chart), f"{name}: each method's {which}.{''.join(rules)}")
    )

    keys, references = distinguishing(rows) or ["method"], [settings.references(seed) for seed in seeds]
    lines = [(label_of(row, keys), row["best_ever"], row["best_ever_se"], row["evaluations"]) for row in rows]
    lines += [(label, fmean(one[label] for one in references), None, None) for label in references[0]]
    lines.sort(key=lambda line: line[1] or 0, reverse=highest)
    headings = ["Design by", "Mean value", "Standard error", "Evaluations"]
    found.tables.append(Table(f"{name}: methods and references, best first", headings, lines))
