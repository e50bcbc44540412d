"""From a claim to its tests. Planning goes as far as it can without results, so mistakes show at once."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from nkcore.claims.functions import Functions, Mistake, Named
from nkcore.claims.settings import RULES, ClaimSettings
from nkcore.claims.view import Conditions, Lacking, NeedsResults, OwnInterval, StudyView
from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.naming import name_of
from nkcore.conditions.pairing import default_outcome, matches
from nkcore.conditions.selecting import Row, check_column, count_distinct
from nkcore.errors import InputError
from nkcore.settings import SettingError
from nkcore.statistics.quantities import Test, trend

MAX_COMPARISONS = 10_000  # of a claim


class ClaimPlan(NamedTuple):
    """A claim, as a job's order has it."""

    settings: dict[str, Any]  # `ClaimSettings`
    functions: dict[str, Named]  # by the keys that name them
    cases: list[list[int]]  # the positions of the conditions in each pair, trend or single test
    remark: str = ""  # on conditions that were left out, or that differ in more than it names


class ClaimPlanner:
    def __init__(
        self, conditions: Sequence[Any], rows: Sequence[Row], columns: StudyColumns, functions: Functions
    ) -> None:
        self.conditions, self.functions = conditions, functions
        self.study = Conditions(rows, columns, lambda at: conditions[at].key(0))

    def plan(self, claim: ClaimSettings, is_bundled: bool = False) -> ClaimPlan:
        named = {"tests": claim.tests, "rule": None if claim.rule in RULES else claim.rule}
        functions = {key: self.functions.named(key, one, is_bundled) for key, one in named.items() if one}
        for key, function in functions.items():
            self.functions.check(function, key)
        if claim.outcome is not None:
            check_column("outcome", claim.outcome, self.study.columns.outcomes)
        plan = ClaimPlan(claim.model_dump(mode="json"), functions, [])
        try:
            if not claim.tests:
                cases, remark = self._cases(claim)
                plan = plan._replace(cases=cases, remark=remark)
            with contextlib.suppress(NeedsResults):
                tests_of(plan, self.study, self.functions)
        except (Lacking, Mistake) as error:
            if not (claim.optional and lack_behind(error)):
                raise
            return plan._replace(cases=[], remark="" if claim.tests else lack_behind(error))
        return plan

    def _cases(self, claim: ClaimSettings) -> tuple[list[list[int]], str]:
        setting = claim.grows_with or claim.falls_with
        if not setting and not claim.sides:
            return [[at] for at in self.study.distinct(self.study.select(claim.where, "where"))], ""
        if setting:
            sides, named = self._steps(claim, setting), {setting}
        else:
            sides = self._sides(claim)
            named = self._free_to_differ(claim, sides)
        found = matches(self.conditions, self.study.rows, sides, named, self.study.columns)
        if not found.groups:
            differing = ", ".join(self.study.apart((at for side in sides for at in side), named))
            raise Lacking(
                (setting and claim.form) or list(claim.sides)[1],
                f"finds no conditions to compare whose other settings agree. Look at {differing}: "
                + ("vary one at a time" if setting else "name a difference on both sides to allow it"),
            )
        groups = [[self.study.distinct(side) for side in group if side] for group in found.groups]
        for several in ([side for side in group if len(side) > 1] for group in groups):
            if setting and len(several) > 1:
                more = ", ".join(self.study.apart(several[0]))
                raise Lacking(claim.form, f"has several conditions at each value; choose {more} with where")
        if sum(math.prod(map(len, group)) for group in groups) > MAX_COMPARISONS:
            raise _too_many(claim)
        cases: dict[tuple[Any, ...], list[int]] = {}
        for case in (case for group in groups for case in product(*group)):
            cases.setdefault(tuple(map(self.study.runs_of, case)), list(case))
        used = {self.study.runs_of(at) for case in cases.values() for at in case}
        left_out = sum(self.study.runs_of(at) not in used for side in sides for at in side)
        # Two conditions that are the very same runs say nothing, unless the claim is about them alone.
        telling = [case for runs, case in cases.items() if len(set(runs)) > 1] or list(cases.values())
        remarks = [
            f"The conditions compared also differ in {', '.join(found.unlike)}." * bool(found.unlike),
            f"Left out for want of a match in the other settings: {left_out:,} of its conditions."
            * bool(left_out),
            f"Left out as comparing runs with themselves: {len(cases) - len(telling):,} of its cases."
            * (len(telling) < len(cases)),
        ]
        return telling, " ".join(filter(None, remarks))

    def _free_to_differ(self, claim: ClaimSettings, sides: list[list[int]]) -> set[str]:
        """The settings that both sides name, and a method's that one names where the other has no choice."""
        first, second = map(set, claim.sides.values())
        return (first & second) | {
            key
            for keys, other in ((first, sides[1]), (second, sides[0]))
            for key in keys.difference(self.study.columns.problem_settings)
            if count_distinct([self.study.rows[at] for at in other], [key]) == 1
        }

    def _sides(self, claim: ClaimSettings) -> list[list[int]]:
        """`where` spares a side that has none of a setting's values, as a control may not."""
        first, second = (set(self.study.select(side, key)) for key, side in claim.sides.items())
        first, second = (first, second - first) if first <= second else (first - second, second)
        for name, value in claim.where.items():
            kept = set(self.study.select({name: value}, "where", first | second))
            first, second = first & kept or first, second & kept or second
        if not second:
            raise Lacking(list(claim.sides)[1], f"fits the same conditions as {claim.form}")
        return [sorted(first), sorted(second)]

    def _steps(self, claim: ClaimSettings, setting: str) -> list[list[int]]:
        """The conditions at each value. Words are in the order of a list in `where`, or else the study's."""
        check_column(claim.form, setting, self.study.columns.settings)
        kept = set(self.study.select(claim.where, "where"))
        values = StudyView(self.study, claim.where, None).values(setting)
        if len(values) < 2:
            raise Lacking(claim.form, f"needs at least two values of {setting}, and has {len(values)}")
        if isinstance(values[0], str) and isinstance(claim.where.get(setting), list):
            values = [value for value in claim.where[setting] if value is not None]
        return [sorted(kept & self.study.having(setting, value, "where")) for value in values]


def lack_behind(error: InputError) -> str:
    """What the study lacks, as a sentence, if that is the cause."""
    lack = error.__cause__ if isinstance(error, Mistake) else error
    return f"The study does not have its conditions: {lack.cause}." if isinstance(lack, Lacking) else ""


def _too_many(claim: ClaimSettings) -> SettingError:
    return SettingError(
        claim.form, f"makes more than {MAX_COMPARISONS:,} comparisons, which is the limit. Add a where"
    )


def tests_of(plan: ClaimPlan, study: Conditions, functions: Functions, results: Any = None) -> list[Test]:
    claim = ClaimSettings.parse(plan.settings)
    if not claim.tests:
        return _checked(claim, _stated(claim, plan.cases, study), study) if plan.cases else []
    view = StudyView(study, claim.where, claim.outcome, results)
    with functions.calling(Named(*plan.functions["tests"])) as function:
        made = function(view)
        return _checked(claim, made if isinstance(made, Iterable) else [made], study)


def _checked(claim: ClaimSettings, made: Iterable[Any], study: Conditions) -> list[Test]:
    tests, comparisons = [], 0
    for test in made:
        try:
            if not isinstance(test, Test):
                raise InputError(f"must yield tests, such as study.mean(k=6) > 0.5, and gave {test!r:.60}")
            if len(test.terms) > 1 and any(isinstance(term, OwnInterval) for term in test.terms):
                raise InputError("an interval of your own can be compared only with a number")
            study.check_scales(test)
            if (comparisons := comparisons + test.comparisons) > MAX_COMPARISONS:
                raise _too_many(claim)
        except InputError as error:
            if claim.tests and hasattr(made, "throw"):
                made.throw(error)  # so that it comes from the line that yields
            raise
        tests.append(test)
    return tests


def _stated(claim: ClaimSettings, cases: list[list[int]], study: Conditions) -> Iterator[Test]:
    """The tests of a claim that the study file spells out."""
    positions, setting = [at for case in cases for at in case], claim.grows_with or claim.falls_with
    named = [setting] if setting else [key for side in claim.sides.values() for key in side]
    named += [key for key in claim.where if count_distinct(study.rows, [key]) > 1]
    keys, uses = [*named, *study.apart(positions, named)], Counter(positions)
    differing = (
        key for case in cases for key in keys if count_distinct([study.rows[at] for at in case], [key]) > 1
    )
    own = [setting] if setting else sorted(set(differing), key=keys.index)
    for case in cases:
        outcome = claim.outcome or default_outcome([study.rows[at] for at in case], paired=True)
        typical = min(case, key=uses.__getitem__)  # and no control that several cases share
        label = study.label(typical, (key for key in keys if key not in own))
        first, *others = means = [study.mean(at, outcome, study.label(at, own) or label) for at in case]
        if setting:
            by_value = {study.rows[at][setting]: mean for at, mean in zip(case, means, strict=True)}
            name = name_of(setting, study.rows[case[0]])
            yield from trend(by_value, name, "above" if claim.grows_with else "below", label)
        elif claim.form == "equal":
            yield first.near(others[0], claim.within or 0).named(label)
        elif others:
            test = first > others[0] if claim.form == "higher" else first < others[0]
            bound = (claim.by or 0.0) * (1 if claim.form == "higher" else -1) + 0.0
            yield replace(test, bound=bound, case=label)
        elif claim.form == "near":
            yield first.near(claim.near, claim.within or 0)
        else:
            yield first > claim.above if claim.form == "above" else first < claim.below
