"""The speed-up of LEM over a GA, and Michalski's (2000) open question of when it pays."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import geometric_mean, median

from michalski2000 import CLAIMED, SpeedUp, method_keys, speed_ups

from nkcore.conditions.naming import label_of
from nkcore.conditions.selecting import distinguishing
from nkcore.figures.charts import Drawing
from nkcore.figures.points import Point, point
from nkcore.figures.sections import Figure, Table
from nkcore.layout.figure_plans import FigureSettings
from nkcore.store.estimates import Estimates


def _point(case: SpeedUp) -> Point:
    ratio = case.ratio()
    bound = {"at least": {"bound": "above"}, "at most": {"bound": "below"}}.get(ratio.reading, {})
    low = -math.inf if ratio.reading == "at most" else ratio.low
    return point(case.row["condition"], ratio.value, low, ratio.high) | bound


def _figure(database: Estimates, cases: list[SpeedUp], names: list[str], shifted: bool) -> Figure:
    name, where = ("speed-up", "shifted") if shifted else ("speed-up-unshifted", "unshifted")
    rows = [case.row for case in cases]
    settings = {
        "title": f"Speed-up over the GA, {where} optima",
        "x": "n",
        "colour": names,
        "panels": distinguishing(rows, ["n", *names]),
        "log_x": True,
        "log_y": True,
    }
    figure = FigureSettings.parse(settings).model_dump()
    points = [_point(case) for case in cases]
    note = f"The paper claims {CLAIMED}. Bars: 95% intervals. No point: both methods missed the target."
    caption = (
        "Where one method missed the target in some run, its budget stands in for its evaluations, and the "
        "speed-up is only a bound."
    )
    return Figure(
        name,
        Drawing(figure, database.conditions, points, "GA's evaluations over LEM's", note, level=1).chart(),
        caption,
    )


def _break_even(database: Estimates, cases: list[SpeedUp], names: list[str]) -> Table:
    seconds = dict(database.sql("SELECT condition, seconds_per_evaluation FROM costs").fetchall())
    groups = defaultdict(list)
    for case in cases:
        if not case.missed.any():
            groups[label_of(case.row, names), case.row["n"]].append(case)
    rows = []
    for (label, n), own in sorted(groups.items()):
        ratio = geometric_mean(case.ratio().value for case in own)
        ours, theirs = (
            1e3 * median(seconds[row["condition"]] for row in side)
            for side in zip(*(case[:2] for case in own), strict=True)
        )
        rows.append(
            (
                label,
                n,
                len(own),
                ratio,
                ours,
                theirs,
                max(0.0, (ours - ratio * theirs) / (ratio - 1)) if ratio > 1 else "never",
            )
        )
    headings = ["Method", "Variables", "Functions", "Speed-up", "Its own ms", "GA's own ms", "Pays above, ms"]
    note = (
        "With a speed-up s and own costs a and b for each evaluation, LEM takes less time than the GA "
        "once an evaluation costs more than "
        "(a - s b) / (s - 1). Shifted functions that both methods always solved; CPU time as measured "
        "in this run."
    )
    return Table("How costly must an evaluation be before LEM saves time?", headings, rows, note)


def speed_up(database: Estimates) -> Iterator[Figure | Table]:
    cases = speed_ups(database)
    for shifted in (True, False):
        if own := [case for case in cases if case.row["shifted"] == shifted]:
            yield _figure(database, own, method_keys(cases), shifted)
            if shifted:
                yield _break_even(database, own, method_keys(cases))
