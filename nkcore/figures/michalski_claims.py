"""Michalski's (2000) claim of a hundredfold speed-up, and his open question of when it pays."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import geometric_mean, median
from typing import NamedTuple

import numpy as np

from nkcore.conditions.kinds import setting_columns
from nkcore.conditions.selecting import Row, distinguishing, problem_kinds
from nkcore.figures.charts import Drawing
from nkcore.figures.labels import LEM_SWITCHES, is_control, label_of
from nkcore.figures.points import Point, point
from nkcore.figures.sections import Claim, Figure, Findings, Table
from nkcore.layout.figure_plans import FigureSettings
from nkcore.problems.function_settings import FunctionSettings
from nkcore.statistics.intervals import LEVEL, shared_level
from nkcore.statistics.ratios import Ratio, geometric_ratio
from nkcore.store.estimates import Estimates
from nkcore.store.results import among

CLAIMED = 100
FAITHFUL = ("unilem", "duolem")


class SpeedUp(NamedTuple):
    """A method and its GA on one problem. The arrays are [GA or method, replicate]."""

    row: Row
    baseline: Row
    spent: np.ndarray  # evaluations to the target, or until the run ended
    missed: np.ndarray

    def ratio(self, level: float = LEVEL) -> Ratio:
        return geometric_ratio(self.spent, self.missed, level)


def _pairs(rows: list[Row]) -> Iterator[tuple[Row, Row]]:
    """Each method with a GA that has its problem and target: one with its budget, or else the largest."""
    by_task = defaultdict(list)
    for row in rows:
        by_task[tuple(row[key] for key in (*setting_columns("problem"), "target"))].append(row)
    for own in by_task.values():
        gas = sorted((row for row in own if row["method"] == "ga"), key=lambda ga: -ga["budget"])
        for row in own:
            if gas and row["method"] != "ga":
                yield row, next((ga for ga in gas if ga["budget"] == row["budget"]), gas[0])


def speed_ups(database: Estimates) -> list[SpeedUp]:
    query = f"""SELECT condition, list(coalesce(evaluations_to_target, evaluations) ORDER BY replicate),
            list(evaluations_to_target IS NULL ORDER BY replicate)
        FROM runs WHERE {among("problem", problem_kinds(FunctionSettings))} GROUP BY condition"""
    runs = {row[0]: row[1:] for row in database.sql(query).fetchall()}
    found = []
    for row, baseline in _pairs([row for row in database.conditions if row["condition"] in runs]):
        spent, missed = map(np.array, zip(runs[baseline["condition"]], runs[row["condition"]], strict=True))
        found.append(SpeedUp(row, baseline, spent, missed))
    return found


def verdict(ratios: list[Ratio]) -> tuple[str, str]:
    """The paper says "frequently"; we read that as in a quarter of the cases."""
    if not ratios:
        return "not tested", "The study has no such method beside `ga`, with one target on a test function."
    known = [ratio for ratio in ratios if ratio.reading != "unknown"]
    left_out = (
        f"{len(ratios) - len(known)} of {len(ratios)} cases are left out, as both methods missed in some run."
    )
    if not known:
        return "undecided", left_out
    shown = sum(ratio.low >= CLAIMED for ratio in known)
    refuted = sum(ratio.high < CLAIMED for ratio in known)
    if shown:
        word = "holds" if 4 * shown >= len(known) else "holds in part"
    else:
        word = "undecided" if 4 * (len(known) - refuted) >= len(known) else "does not hold"
    reason = (
        f"{left_out} Of the other {len(known)}, {shown} show {CLAIMED} times, {refuted} rule it out and "
        f"{len(known) - shown - refuted} leave it open."
    )
    readings = Counter(ratio.reading for ratio in known)
    reason += (
        f" In {readings['at most']} only this method missed the target in some run, and in "
        f"{readings['at least']} only the GA."
    )
    if measured := [ratio.value for ratio in known if ratio.reading == "measured"]:
        reason += (
            f" In the {len(measured)} where neither did, the speed-up is at most {max(measured):.3g}, "
            f"with a geometric mean of {geometric_mean(measured):.3g}."
        )
    return word, reason


def _claim(cases: list[SpeedUp], names: list[str], who: str, shifted: bool) -> Claim:
    statement = (
        f"{who} frequently needs a hundred times fewer evaluations than a GA, with "
        f"{'shifted' if shifted else 'unshifted'} optima."
    )
    names = [*names, *distinguishing([case.row for case in cases], ["problem", "n", *names])]
    ratios = [case.ratio(shared_level(len(cases))) for case in cases]
    rows = [
        (
            label_of(case.row, names),
            case.row["problem"],
            case.row["n"],
            *ratio,
            case.row["reached_target"],
            case.baseline["reached_target"],
        )
        for case, ratio in zip(cases, ratios, strict=True)
    ]
    headings = ["Method", "Function", "Variables", "Speed-up", "From", "to", "Reading", "Solved", "GA solved"]
    note = "These intervals hold together with 95% confidence (Bonferroni)."
    return Claim(statement, *verdict(ratios), Table("", headings, rows, note))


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


def findings(database: Estimates) -> Findings:
    cases = speed_ups(database)
    method_keys = ["method", *(key for key in LEM_SWITCHES if any(case.row[key] is False for case in cases))]
    found = Findings(
        "The speed-up is the GA's evaluations to the target over LEM's, as a geometric mean over "
        "paired runs. The GA has the same problem and target, and the same budget or else its largest; "
        "a method with no such GA is left out. A run that misses the target counts as its budget, which "
        "makes the speed-up a bound; where both methods miss, it is unknown. "
        'We read the paper\'s "frequently" as a quarter of the other cases. '
        "These functions are close to bowls or to sums of one-variable terms, which suits lem's fitted "
        "model; its no-rules control shows what the rules add. "
        "The GA is a strong one, which the paper's may not have been."
    )
    for shifted in (True, False):
        own = [case for case in cases if case.row["shifted"] == shifted]
        found.claims += [
            _claim(
                [case for case in own if case.row["method"] in FAITHFUL],
                method_keys,
                "LEM as the paper describes it",
                shifted,
            ),
            _claim(
                [case for case in own if case.row["method"] == "lem" and not is_control(case.row)],
                method_keys,
                "Our improved lem",
                shifted,
            ),
        ]
        found.figures += [_figure(database, own, method_keys, shifted)] if own else []
        found.tables += [_break_even(database, own, method_keys)] if own and shifted else []
    return found
