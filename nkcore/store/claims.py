"""Judging a study's claims, for the views `claims` and `claim_tests`."""

import json
import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.claims.functions import Functions, Mistake, Named
from nkcore.claims.plans import ClaimPlan, lack_behind, tests_of
from nkcore.claims.view import Conditions, Lacking, Mean, OwnInterval, OwnValues
from nkcore.conditions.columns import RECORDS
from nkcore.errors import InputError
from nkcore.jobs.folders import Store
from nkcore.statistics.estimates import moments
from nkcore.statistics.intervals import Estimate, Levels, Limits, mean_interval
from nkcore.statistics.paired import Sample
from nkcore.statistics.quantities import Test
from nkcore.statistics.verdicts import VERDICTS, Judgement, judge, verdict
from nkcore.store.estimates import Estimates
from nkcore.study.bundled import ROOT, STUDIES

Rows = list[dict[str, Any]]
_MOST_NAMED = 5  # of the tests that contradict a claim


def functions_of(store: Store) -> Functions:
    latest = store.latest()
    return Functions(Path(latest.study_file).parent if latest else Path(), ROOT / STUDIES)


def judge_claims(database: Estimates, plans: Sequence[ClaimPlan], functions: Functions) -> tuple[Rows, Rows]:
    """The rows of the claims, and those of their tests."""
    # Planning has checked the records. One that is null in some run leaves its tests undecided.
    rows = [row | {RECORDS: database.columns.records} for row in database.conditions]
    study = Conditions(rows, database.columns, lambda at: database.conditions[at]["computation"])
    claims, evidence = list[dict[str, Any]](), list[dict[str, Any]]()
    for number, plan in enumerate(plans, 1):
        try:
            tests, remark = tests_of(plan, study, functions, database), plan.remark
        except (Lacking, Mistake) as error:
            if not (plan.settings["optional"] and lack_behind(error)):
                raise
            tests, remark = [], lack_behind(error)
        judged = judge(tests, partial(_contrast, database, functions, plan)) if tests else []
        word, reason = _verdict(plan, judged, functions)
        said = {
            "verdict": word,
            "reason": f"{reason} {remark}".strip() or "The study has nothing to test it on.",
        }
        claims.append({"claim": number, "text": plan.settings["text"], "note": plan.settings["note"]} | said)
        evidence += [
            {"claim": number, "position": position} | _row(*pair)
            for position, pair in enumerate(zip(tests, judged, strict=True), 1)
        ]
    return claims, evidence


def _contrast(
    database: Estimates,
    functions: Functions,
    plan: ClaimPlan,
    weights: Mapping[Hashable, float],
    levels: Levels,
) -> Estimate:
    count = database.conditions[0]["replicates"]
    means = ((*term, weight) for term, weight in weights.items() if isinstance(term, Mean))
    terms = database.terms(means, levels)
    for term, weight in weights.items():
        if isinstance(term, OwnValues) and weight:
            own = mean_interval(*moments(term.values), count, Limits(), levels.values)
            terms.append((weight, Sample(own, term.values)))
        elif isinstance(term, OwnInterval) and weight:
            with functions.calling(Named(*plan.functions["tests"])):
                found = np.array([term.at_level(level) for level in levels.values.tolist()], float)
                if found.shape[1:] != (3,):
                    raise InputError("the function of study.interval must return (estimate, low, high)")
            value, low, high = found.T
            terms.append((weight, Sample(Estimate(value[levels.stated], np.nan, low, high, count), value)))
    return database.paired(terms)


def _verdict(plan: ClaimPlan, judged: list[Judgement], functions: Functions) -> tuple[str, str]:
    if not judged:
        return "not tested", ""
    if "rule" not in plan.functions:
        return verdict(judged, plan.settings["rule"]), _reason(judged, plan.settings["rule"])
    with functions.calling(Named(*plan.functions["rule"])) as rule:
        found = rule(judged)
        word, reason = found if isinstance(found, tuple) and len(found) == 2 else (found, _reason(judged))
        if word not in VERDICTS:
            raise InputError(f"must return one of {', '.join(VERDICTS)}; got {word!r:.60}")
    return word, str(reason)


def _reason(judged: list[Judgement], rule: str = "") -> str:
    steps = [one for one in judged if one.is_step and rule == "each"]
    tests = [one for one in judged if not (one.is_step and rule == "each")]
    count = Counter(one.result for one in tests)
    if len(tests) == 1:
        result = "is undecided" if count["undecided"] else f"{tests[0].result} it"
        sentences = [f"{'The slope' if steps else 'Its one test'} {result}, at {tests[0].estimate:.3g}"]
    else:
        sentences = [
            f"Of {len(tests):,} {'slopes' if steps else 'tests'}: {count['supports']:,} in support, "
            f"{count['contradicts']:,} against, {count['undecided']:,} undecided"
        ]
    if steps:
        wrong = sum(one.result == "contradicts" for one in steps)
        sentences.append(
            f"Of {len(steps):,} steps, {wrong or 'none'} clearly go{'es' * (wrong < 2)} against it"
        )
    against = [f"{one.test} is {one.estimate:.3g}" for one in judged if one.result == "contradicts"]
    if against:
        more = [f"and {len(against) - _MOST_NAMED:,} more"] * (len(against) > _MOST_NAMED)
        sentences.append(f"Against: {'; '.join(against[:_MOST_NAMED] + more)}")
    if unknown := sum(math.isnan(one.estimate) for one in judged):
        sentences.append(f"The outcome is null in runs of {unknown:,} of its tests")
    elif all(math.isnan(one.low) for one in judged):
        sentences.append("An interval needs at least 2 replicates")
    return " ".join(f"{sentence}." for sentence in sentences)


def _row(test: Test, judged: Judgement) -> dict[str, Any]:
    outcomes = dict.fromkeys(term.outcome for term in test.terms if isinstance(term, Mean))
    details = json.dumps(judged.details, default=_plain) if judged.details else None
    known = {key: value for key, value in judged._asdict().items() if value == value}
    return known | {"outcome": ", ".join(outcomes) or None, "details": details}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
