"""For the filter and evaporator problems: the best designs drawn, beside conventional ones."""

import math
from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from statistics import fmean
from typing import Any

from nkcore.conditions.kinds import PROBLEMS, as_row, parse
from nkcore.conditions.naming import is_control, label_of
from nkcore.conditions.selecting import distinguishing
from nkcore.figures.sections import Figure, Findings, Table
from nkcore.figures.style import styled
from nkcore.store.estimates import Estimates

_CHARTS = {
    "evaporator": "circuits:circuits_chart",
    "filter_design": "filters:response_chart",
    "filter_identification": "filters:identification_chart",
}
MAX_DRAWN = 6
Row = dict[str, Any]


def findings(database: Estimates, problems: Sequence[Mapping[str, Any]]) -> Findings:
    found = Findings()
    problems = [problem for problem in problems if problem["kind"] in _CHARTS]
    for number, problem in enumerate(problems, 1):
        kindred = [as_row("problem", other) for other in problems if other["kind"] == problem["kind"]]
        wanted, settings = as_row("problem", problem), parse(PROBLEMS, problem)
        rows = [row for row in database.conditions if all(row[key] == value for key, value in wanted.items())]
        name = label_of(wanted, ["problem", *distinguishing(kindred)])
        seeds = _seeds(database, settings)
        table = _ranking(settings, rows, seeds, name)
        if number <= MAX_DRAWN:
            chart, caption = _drawing(database, settings, rows, seeds[0])
            found.figures.append(Figure(f"designs-{number}", chart, f"{name}: {caption}"))
        else:
            table = table._replace(note=f"Designs are drawn for the first {MAX_DRAWN} problems only.")
        found.tables.append(table)
    return found


def _has_own_noise(settings: Any) -> bool:
    """Where each replicate has its own noise, only one's designs can share a figure."""
    return settings.kind == "filter_identification"


def _seeds(database: Estimates, settings: Any) -> list[int]:
    # These are slow to import, and only these problems need them.
    from nkcore.landscapes.bank import Bank
    from nkcore.running.optimizers import problem_seeds

    replicates = range(database.conditions[0]["replicates"] if _has_own_noise(settings) else 1)
    return problem_seeds(settings, Bank(int(database.provenance["seed"]), replicates))


def _best_runs(database: Estimates, rows: Sequence[Row], keys: list[str], order: str) -> dict[str, Row]:
    """By label, one run of each condition to be drawn, with the first rule that it learned."""
    query = """SELECT best_solution, (SELECT min(rule) FROM rules WHERE position = 1
            AND rules.condition = runs.condition AND rules.replicate = runs.replicate) AS rule
        FROM runs WHERE condition = {} AND best_ever IS NOT NULL ORDER BY {}, replicate LIMIT 1"""
    return {
        label_of(row, keys): run
        for row in rows
        for run in database.rows(query.format(row["condition"], order))
    }


def _drawing(database: Estimates, settings: Any, rows: list[Row], seed: int) -> tuple[Any, str]:
    """A chart of the designs of all but the controls, and its caption."""
    which = "best design over all replicates"
    order = "-best_ever" if settings.goal == "maximize" else "best_ever"
    if _has_own_noise(settings):
        which, order = "design in the first replicate", "replicate"
    drawn = [row for row in rows if not is_control(row)] or rows
    runs = _best_runs(database, drawn[:MAX_DRAWN], distinguishing(rows) or ["method"], order)
    draw = resolve_name(f"nkcore.figures.{_CHARTS[settings.kind]}")
    chart = draw(settings, {label: run["best_solution"] for label, run in runs.items()}, seed)
    cut = f" Only the first {MAX_DRAWN} of {len(drawn)} methods are drawn." * (len(drawn) > MAX_DRAWN)
    rules = (f" The first rule of {label}: {run['rule']}." for label, run in runs.items() if run["rule"])
    return styled(chart), f"each method's {which}.{cut}{''.join(rules)}"


def _ranking(settings: Any, rows: list[Row], seeds: list[int], name: str) -> Table:
    keys, references = distinguishing(rows) or ["method"], [settings.references(seed) for seed in seeds]
    lines = [(label_of(row, keys), row["best_ever"], row["best_ever_se"], row["evaluations"]) for row in rows]
    lines += [(label, fmean(one[label] for one in references), None, None) for label in references[0]]
    sign = -1 if settings.goal == "maximize" else 1
    lines.sort(key=lambda line: math.inf if line[1] is None else sign * line[1])  # no feasible design is last
    headings = ["Design by", "Mean value", "Standard error", "Evaluations"]
    return Table(f"{name}: methods and references, best first", headings, lines)
