"""Michalski's (2000) claim of a hundredfold speed-up, and his open question of when it pays."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import geometric_mean, median
from typing import NamedTuple

from nkcore.figures.charts import Drawing
from nkcore.figures.labels import LEM_SWITCHES, is_control, label_of
from nkcore.figures.points import point
from nkcore.figures.sections import Claim, Figure, Findings, Table
from nkcore.intervals import Estimate
from nkcore.problems.function_settings import FunctionSettings
from nkcore.store.results import Database
from nkcore.study.figure_plans import FigureSettings
from nkcore.study.kinds import setting_columns
from nkcore.study.selecting import Row, distinguishing, problem_kinds

CLAIMED = 100
FAITHFUL = ("unilem", "duolem")


class SpeedUp(NamedTuple):
    """The GA's evaluations to the target over a method's, as a geometric mean over paired runs.

    A run that missed the target counts as its budget, so misses make this a bound.
    """

    row: Row
    baseline: Row
    ratio: float
    low: float
    high: float

    @property
    def bound(self) -> str:
        missed = (self.row["reached_target"] < 1, self.baseline["reached_target"] < 1)
        return {
            (False, False): "measured",
            (True, False): "at most",
            (False, True): "at least",
            (True, True): "both missed some",
        }[missed]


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


def speed_ups(database: Database) -> list[SpeedUp]:
    spent = dict(
        database.sql(
            "SELECT condition, list(coalesce(evaluations_to_target, evaluations) ORDER BY replicate) "
            "FROM runs WHERE problem IN (SELECT unnest(?)) GROUP BY condition",
            problem_kinds(FunctionSettings),
        ).fetchall()
    )
    found = []
    for row, baseline in _pairs([row for row in database.conditions if row["condition"] in spent]):
        runs = zip(spent[baseline["condition"]], spent[row["condition"]], strict=True)
        logs = Estimate.of(math.log(a / b) for a, b in runs)
        found.append(SpeedUp(row, baseline, math.exp(logs.mean), math.exp(logs.low), math.exp(logs.high)))
    return found


def verdict(cases: list[SpeedUp]) -> tuple[str, str]:
    """The paper says "frequently"; we read that as in a quarter of the cases."""
    if not cases:
        return "not tested", "The study has no such method beside `ga`, with one target on a test function."
    shown = sum(case.low >= CLAIMED and case.row["reached_target"] == 1 for case in cases)
    # Where the GA missed, the speed-up could be anything above the figure, unless LEM missed as often.
    open_ = (
        sum(
            case.high >= CLAIMED or case.baseline["reached_target"] < min(0.5, case.row["reached_target"])
            for case in cases
        )
        - shown
    )
    unsolved = sum(case.row["reached_target"] == case.baseline["reached_target"] == 0 for case in cases)
    word = (
        "holds"
        if 4 * shown >= len(cases)
        else "holds in part"
        if shown
        else "undecided"
        if 4 * open_ >= len(cases)
        else "does not hold"
    )
    best = max(cases, key=lambda case: case.ratio)
    return word, (
        f"{shown} of {len(cases)} cases show {CLAIMED} times; {open_} leave it open, and in {unsolved} "
        "neither method reached the target. "
        f"The greatest speed-up is {best.ratio:.3g} ({best.bound}: "
        f"{label_of(best.row, ['method', 'problem', 'n'])}), "
        f"and the geometric mean is {geometric_mean(case.ratio for case in cases):.3g}."
    )


def _claim(cases: list[SpeedUp], names: list[str], who: str, shifted: bool) -> Claim:
    statement = (
        f"{who} frequently needs a hundred times fewer evaluations than a GA, with "
        f"{'shifted' if shifted else 'unshifted'} optima."
    )
    names = [*names, *distinguishing([case.row for case in cases], ["problem", "n", *names])]
    rows = [
        (
            label_of(case.row, names),
            case.row["problem"],
            case.row["n"],
            case.ratio,
            case.low,
            case.high,
            case.bound,
            case.row["reached_target"],
            case.baseline["reached_target"],
        )
        for case in cases
    ]
    headings = [
        "Method",
        "Function",
        "Variables",
        "Speed-up",
        "95% from",
        "to",
        "Reading",
        "Solved",
        "GA solved",
    ]
    return Claim(statement, *verdict(cases), Table("", headings, rows))


def _figure(database: Database, cases: list[SpeedUp], names: list[str], shifted: bool) -> Figure:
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
    points = [
        point(
            case.row["condition"],
            case.ratio if case.row["reached_target"] >= 0.5 else None,
            case.low,
            case.high,
        )
        for case in cases
    ]
    note = (
        f"The paper claims {CLAIMED}. Bars: 95% intervals. No point: the method missed the target in most "
        "runs."
    )
    caption = (
        "Where the GA missed the target, its budget stands in for its evaluations, so the point is a lower "
        "bound."
    )
    return Figure(
        name,
        Drawing(figure, database.conditions, points, "GA's evaluations over LEM's", note, level=1).chart(),
        caption,
    )


def _break_even(database: Database, cases: list[SpeedUp], names: list[str]) -> Table:
    seconds = dict(database.sql("SELECT condition, seconds_per_evaluation FROM costs").fetchall())
    groups = defaultdict(list)
    for case in cases:
        if min(case.row["reached_target"], case.baseline["reached_target"]) > 0.5:
            groups[label_of(case.row, names), case.row["n"]].append(case)
    rows = []
    for (label, n), own in sorted(groups.items()):
        ratio = geometric_mean(case.ratio for case in own)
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
        "(a - s b) / (s - 1). Shifted functions that both methods mostly solved; CPU time as measured "
        "in this run."
    )
    return Table("How costly must an evaluation be before LEM saves time?", headings, rows, note)


def findings(database: Database) -> Findings:
    cases = speed_ups(database)
    method_keys = ["method", *(key for key in LEM_SWITCHES if any(case.row[key] is False for case in cases))]
    found = Findings(
        "The speed-up is the GA's evaluations to the target over LEM's, as a geometric mean over "
        "paired runs. The GA has the same problem and target, and the same budget or else its largest; "
        "a method with no such GA is left out. A run that misses the "
        'target counts as its budget. We read the paper\'s "frequently" as a quarter of the cases. '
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
