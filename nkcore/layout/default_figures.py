"""The figures of a study that asks for none in particular."""

from collections.abc import Iterator, Sequence
from typing import Any

from nkcore.conditions.selecting import Row, count_distinct, distinguishing, problem_kinds, select
from nkcore.layout.figure_plans import FigurePlan, FigureSettings, plan_figure
from nkcore.objectives.settings import ObjectiveSettings
from nkcore.outcomes import MEASURES
from nkcore.settings import SettingError


def _groups(rows: Sequence[Row]) -> dict[str, dict[str, Any]]:
    """A `where` for each kind of problem and of engine."""
    groups: dict[str, dict[str, Any]] = {}
    for problem, method in dict.fromkeys((row["problem"], row["method"]) for row in rows):
        engine = "hybrid" if method == "hybrid" else "optimizers"
        groups.setdefault(f"{problem}-{engine}", {"problem": problem, "method": []})["method"].append(method)
    return groups


def _charts(rows: Sequence[Row]) -> Iterator[tuple[str, dict[str, Any]]]:
    users = rows[0]["problem"] in problem_kinds(ObjectiveSettings)  # whose values may be 0 or less
    yield "curves", {"kind": "curve", "log_y": rows[0]["goal"] == "minimize" and not users}
    if len(rows) > 1:
        yield "profile", {}
    if all(row.get("measures") for row in rows):
        yield from ((name, {"kind": "curve", "y": name}) for name in MEASURES)


def default_figures(rows: Sequence[Row]) -> list[FigurePlan]:
    groups, plans = _groups(rows), []
    for group, where in groups.items():
        for name, values in _charts([rows[at] for at in select(rows, where)]):
            plans.append(
                _legible(values | {"name": name if len(groups) == 1 else f"{group}-{name}"}, where, rows)
            )
    # Hybrids and optimisers are comparable where both have a budget.
    for problem in dict.fromkeys(row["problem"] for row in rows):
        own = [row for row in rows if row["problem"] == problem]
        if {f"{problem}-hybrid", f"{problem}-optimizers"} <= groups.keys() and all(
            row["budget"] for row in own
        ):
            values = {"name": f"{problem}-all-methods", "x": "budget", "colour": "method"}
            plans.append(_legible(values, {"problem": problem}, rows))
    return plans


def _legible(values: dict[str, Any], where: dict[str, Any], rows: Sequence[Row]) -> FigurePlan:
    """Fix one setting after another at its middle value, until at most 12 panels are left."""
    while True:
        shown = [rows[at] for at in select(rows, where)]
        try:
            plan = plan_figure(FigureSettings.parse(values | {"where": where}), rows)
            crowded = plan.settings["panels"] if count_distinct(shown, plan.settings["panels"]) > 12 else []
        except SettingError:
            crowded = distinguishing(shown)
        if not crowded:
            return plan
        key = max(crowded, key=lambda key: count_distinct(shown, [key]))
        options = list(dict.fromkeys(row.get(key) for row in shown))
        where = where | {
            key: options[:: len(options) // 3 + 1] if len(options) > 3 else options[len(options) // 2]
        }
