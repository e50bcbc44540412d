"""Michalski's (2000) claim of a hundredfold speed-up. michalski2000.yaml has its words."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np

from nkcore.claims.view import StudyView
from nkcore.conditions.kinds import setting_columns
from nkcore.conditions.naming import LEM_SWITCHES, is_control, label_of
from nkcore.conditions.selecting import Row, distinguishing
from nkcore.statistics.quantities import Test

CLAIMED = 100
FAITHFUL = ("unilem", "duolem")


class SpeedUp(NamedTuple):
    """A method and its GA on one problem. The arrays are [GA or method, replicate]."""

    row: Row
    baseline: Row
    spent: np.ndarray  # evaluations to the target, or until the run ended
    missed: np.ndarray

    def ratio(self, level: float = 0.95) -> Any:
        from nkcore.statistics.ratios import geometric_ratio  # late, so that planning does without SciPy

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


def speed_ups(database: Any) -> list[SpeedUp]:
    query = """SELECT condition, list(coalesce(evaluations_to_target, evaluations) ORDER BY replicate),
            list(evaluations_to_target IS NULL ORDER BY replicate)
        FROM runs WHERE shifted IS NOT NULL GROUP BY condition"""
    runs = {row[0]: row[1:] for row in database.sql(query).fetchall()}
    found = []
    for row, baseline in _pairs([row for row in database.conditions if row["condition"] in runs]):
        spent, missed = map(np.array, zip(runs[baseline["condition"]], runs[row["condition"]], strict=True))
        found.append(SpeedUp(row, baseline, spent, missed))
    return found


def method_keys(cases: list[SpeedUp]) -> list[str]:
    return ["method", *(key for key in LEM_SWITCHES if any(case.row[key] is False for case in cases))]


def _hundredfold(study: StudyView, counts: Callable[[Row], bool]) -> Iterator[Test]:
    kept = {row["condition"] for row in study.conditions()}
    cases = [case for case in speed_ups(study.results) if case.row["condition"] in kept and counts(case.row)]
    keys = ["problem", "n", *method_keys(cases)]
    keys += distinguishing([case.row for case in cases], keys)
    for case in cases:
        speed_up = study.interval(lambda level, case=case: case.ratio(level)[:3], "speed-up")
        yield (speed_up >= CLAIMED).named(
            label_of(case.row, keys),
            Reading=case.ratio().reading,
            Solved=case.row["reached_target"],
            GA_solved=case.baseline["reached_target"],
        )


def faithful(study: StudyView) -> Iterator[Test]:
    return _hundredfold(study, lambda row: row["method"] in FAITHFUL)


def improved(study: StudyView) -> Iterator[Test]:
    return _hundredfold(study, lambda row: row["method"] == "lem" and not is_control(row))


def frequently(tests: list[Any]) -> tuple[str, str]:
    """The paper says "frequently"; we read that as in a quarter of the cases."""
    known = [test for test in tests if test.details["Reading"] != "unknown"]
    left_out = (
        f"{len(tests) - len(known)} of {len(tests)} cases are left out, as both methods missed in some run."
    )
    if not known:
        return "undecided", left_out
    shown = sum(test.result == "supports" for test in known)
    refuted = sum(test.result == "contradicts" for test in known)
    if shown:
        word = "holds" if 4 * shown >= len(known) else "holds in part"
    else:
        word = "undecided" if 4 * (len(known) - refuted) >= len(known) else "does not hold"
    reason = (
        f"{left_out} Of the other {len(known)}, {shown} show {CLAIMED} times, {refuted} rule it out and "
        f"{len(known) - shown - refuted} leave it open."
    )
    readings = Counter(test.details["Reading"] for test in known)
    reason += (
        f" In {readings['at most']} only this method missed the target in some run, and in "
        f"{readings['at least']} only the GA."
    )
    if measured := [test.estimate for test in known if test.details["Reading"] == "measured"]:
        reason += (
            f" In the {len(measured)} where neither did, the speed-up is at most {max(measured):.3g}, "
            f"with a geometric mean of {geometric_mean(measured):.3g}."
        )
    return word, reason
