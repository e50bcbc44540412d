"""Judging a claim by its tests, so that all its intervals hold together with 95% confidence."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nkcore.statistics.intervals import Estimate, Levels
from nkcore.statistics.quantities import Test

VERDICTS = ("holds", "holds in part", "undecided", "does not hold", "not tested")
Contrast = Callable[[Mapping[Hashable, float], Levels], Estimate]


class Judgement(NamedTuple):
    test: str
    estimate: float
    low: float
    high: float
    p_value: float
    claimed: str
    result: str  # supports, contradicts or undecided
    details: Mapping[str, Any]
    is_step: bool


def judge(tests: Sequence[Test], contrast: Contrast) -> list[Judgement]:
    """`contrast` estimates a weighted sum at several levels of confidence.

    Which option of a side is highest is itself uncertain, so every pair of options counts as a comparison.
    """
    levels = Levels(sum(test.comparisons for test in tests))
    return [_judged(test, contrast, levels) for test in tests]


def _judged(test: Test, contrast: Contrast, levels: Levels) -> Judgement:
    left, right = test.left, test.right
    found = np.empty((len(left.options), len(right.options), 3, len(levels.values)))
    for at, other in np.ndindex(found.shape[:2]):
        difference = left.options[at][1].plus(right.options[other][1], -1)
        own = contrast(difference.weights, levels)
        for end, value in zip(found[at, other], (own.mean, own.low, own.high), strict=True):
            end[:] = value + difference.constant
    # The highest less the highest is the greatest of the least leads; so are the ends of its interval.
    leads = found.min(axis=1) if right.highest else found.max(axis=1)
    mean, low, high = leads.max(axis=0) if left.highest else leads.min(axis=0)
    at = (np.argmax if left.highest else np.argmin)(leads[:, 0, 0])
    other = (np.argmin if right.highest else np.argmax)(found[at, :, 0, 0])
    names = " less ".join(filter(None, (left.options[at][0], right.options[other][0])))
    result, clearance = _result(test, low - test.bound, high - test.bound, levels.stated)
    return Judgement(
        ": ".join(filter(None, (test.case, names))),
        float(mean[levels.stated]),
        float(low[levels.stated]),
        float(high[levels.stated]),
        levels.p_value(clearance, result != "undecided", own.pairs),
        test.claimed,
        result,
        test.details,
        test.is_step,
    )


def _result(test: Test, low: np.ndarray, high: np.ndarray, stated: int) -> tuple[str, np.ndarray]:
    """Also, at each level, by how much the interval clears whatever would leave the test undecided."""
    if test.relation == "near":
        inside = np.minimum(low + test.margin, test.margin - high)
        outside = np.maximum(low - test.margin, -test.margin - high)
    else:
        inside, outside = (low, -high) if test.relation in ("above", "at least") else (-high, low)
    # The bound itself belongs to one side. It matters where two conditions are the very same runs.
    is_strict = test.relation in ("above", "below")
    supports = inside[stated] > 0 if is_strict else inside[stated] >= 0
    contradicts = outside[stated] >= 0 if is_strict else outside[stated] > 0
    return "supports" if supports else "contradicts" if contradicts else "undecided", np.fmax(inside, outside)


def verdict(tests: Sequence[Judgement], rule: str) -> str:
    """docs/claims.md has the rules."""
    if rule == "each":  # small steps may be lost in noise, so they only count against their trend
        tests = [one for one in tests if not one.is_step or one.result == "contradicts"]
    count = Counter(one.result for one in tests)
    supports, contradicts = count["supports"], count["contradicts"]
    if supports == len(tests):
        return "holds"
    if rule == "each" and supports:
        return "holds in part"
    if contradicts:
        return "holds in part" if rule == "most" and supports > contradicts else "does not hold"
    return "holds" if rule == "most" and supports > count["undecided"] else "undecided"
