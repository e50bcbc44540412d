"""For the filter and evaporator problems: the best designs drawn, beside conventional ones."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import Any

from nkcore.figures.labels import label_of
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


def _add(
    found: Findings, database: Database, settings: Any, rows: list[dict[str, Any]], number: int, name: str
) -> None:
    # These are slow to import, and only these problems need them.
    from nkcore.landscapes.bank import Bank
    from nkcore.study.optimizers import problem_seeds

    keys, order = distinguishing(rows) or ["method"], "DESC" if settings.goal == "maximize" else "ASC"
    own_noise = settings.kind == "filter_identification"  # so only one replicate's designs can share a figure
    query = f"""SELECT replicate, best_ever, best_solution FROM runs
        WHERE condition = ? AND best_ever IS NOT NULL
        ORDER BY {"replicate" if own_noise else f"best_ever {order}"}, replicate LIMIT 1"""
    best = {
        row["condition"]: run for row in rows[:MAX_DRAWN] for run in database.rows(query, row["condition"])
    }
    [seed] = problem_seeds(settings, Bank(int(database.provenance["seed"]), range(1)))
    solutions = {
        label_of(row, keys): best[row["condition"]]["best_solution"]
        for row in rows
        if row["condition"] in best
    }
    chart = resolve_name(f"nkcore.figures.{_CHARTS[settings.kind]}")(settings, solutions, seed)
    caption = (
        f"{name}: each method's "
        f"{'design in the first replicate' if own_noise else 'best design over all replicates'}."
    )
    found.figures.append(Figure(f"designs-{number}", styled(chart), caption))
    lines: list[tuple[Any, ...]] = [
        (label_of(row, keys), row["best_ever"], row["best_ever_se"], row["evaluations"]) for row in rows
    ]
    lines += [(label, value, None, None) for label, value in settings.references(seed).items()]
    lines.sort(key=lambda line: (line[1] or 0) * (-1 if settings.goal == "maximize" else 1))
    found.tables.append(
        Table(
            f"{name}: methods and references, best first",
            ["Design by", "Mean value", "Standard error", "Evaluations"],
            lines,
        )
    )
