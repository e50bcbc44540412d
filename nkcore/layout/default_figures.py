"""The figures of a study that asks for none in particular."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from nkcore.conditions.columns import BUILT_IN, RECORDS, StudyColumns
from nkcore.conditions.scales import known_range
from nkcore.conditions.selecting import Row, count_distinct, distinguishing, has_events, schedule_of, select
from nkcore.hybrid.counts import WALKS
from nkcore.hybrid.trait_settings import TRAIT_SERIES
from nkcore.layout.figure_plans import FigurePlan, FigureSettings, plan_figure
from nkcore.outcomes import MEASURES
from nkcore.settings import SettingError


def _groups(rows: Sequence[Row]) -> dict[str, dict[str, Any]]:
    """A `where` for each kind of problem and of engine."""
    groups: dict[str, dict[str, Any]] = {}
    for problem, method, events in dict.fromkeys(
        (row["problem"], row["method"], has_events(row)) for row in rows
    ):
        engine = "hybrid" if events else "optimizers"
        groups.setdefault(f"{problem}-{engine}", {"problem": problem, "method": []})["method"].append(method)
    return groups


def _has_sawtooth(row: Row) -> bool:
    lifetime, reproductions = schedule_of(row)
    return lifetime > 0 and reproductions > (0 if row.get("budget") else 1)


def _charts(rows: Sequence[Row], columns: StudyColumns) -> Iterator[tuple[str, dict[str, Any]]]:
    is_an_error = rows[0]["goal"] == "minimize" and known_range(rows[0])[0] == 0
    yield "curves", {"kind": "curve", "log_y": is_an_error}
    if len(rows) > 1:
        yield "profile", {}
    if any(map(_has_sawtooth, rows)):
        yield "generations", {"kind": "curve", "x": "generation"}
    if all(str(row.get("learning")) in WALKS and schedule_of(row)[0] for row in rows):
        yield "walks", {"y": "walk_length"}
    if all(row.get("measures") for row in rows):
        yield from ((name, {"kind": "curve", "y": name}) for name in MEASURES)
    for name in columns.records:
        if having := [row for row in rows if name in row[RECORDS]]:
            keys = ("plastic_share", "initial_lessons") if name in TRAIT_SERIES else ()
            where = {key: list(dict.fromkeys(row[key] for row in having)) for key in ("record", *keys)}
            yield re.sub(r"\W", "_", name)[:50], {"kind": "curve", "y": name, "where": where}


def default_figures(rows: Sequence[Row], columns: StudyColumns = BUILT_IN) -> list[FigurePlan]:
    groups, plans = _groups(rows), []
    for group, where in groups.items():
        of_curves = where  # as the first of them had to narrow it, which is slow to find
        for name, values in _charts([rows[at] for at in select(rows, where)], columns):
            named = values | {"name": name if len(groups) == 1 else f"{group}-{name}"}
            is_like_curves = values.get("kind") == "curve" and "where" not in values
            own = of_curves if is_like_curves else where | values.get("where", {})
            plans.append(_legible(named, own, rows, columns))
            of_curves = plans[-1].settings["where"] if is_like_curves else of_curves
    # Hybrids and optimisers are comparable where both have a budget.
    for problem in dict.fromkeys(row["problem"] for row in rows):
        own = [row for row in rows if row["problem"] == problem]
        if {f"{problem}-hybrid", f"{problem}-optimizers"} <= groups.keys() and all(
            row["budget"] for row in own
        ):
            values = {"name": f"{problem}-all-methods", "x": "budget", "colour": "method"}
            plans.append(_legible(values, {"problem": problem}, rows, columns))
    return plans


def _legible(
    values: dict[str, Any], where: dict[str, Any], rows: Sequence[Row], columns: StudyColumns
) -> FigurePlan:
    """Fix one setting after another at its middle value, until at most 12 panels are left."""
    while True:
        shown = [rows[at] for at in select(rows, where, "where", columns)]
        try:
            plan = plan_figure(FigureSettings.parse(values | {"where": where}), rows, columns)
            crowded = plan.settings["panels"] if count_distinct(shown, plan.settings["panels"]) > 12 else []
        except SettingError:
            crowded = distinguishing(shown, (), columns)
        if not crowded:
            return plan
        key = max(crowded, key=lambda key: count_distinct(shown, [key]))
        options = list(dict.fromkeys(row.get(key) for row in shown))
        where = where | {
            key: options[:: len(options) // 3 + 1] if len(options) > 3 else options[len(options) // 2]
        }
