"""What each condition's runs can yield, which their intervals need to know."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from nkcore.conditions.scales import IN_FITNESS, is_raw_nk, known_range
from nkcore.conditions.selecting import schedule_of
from nkcore.hybrid.counts import has_uneven_turns
from nkcore.hybrid.trait_settings import SHARES
from nkcore.outcomes import MEASURES
from nkcore.statistics.estimates import Scope
from nkcore.statistics.intervals import Limits

Row = Mapping[str, Any]


_TAIL = 10  # a run that a sample missed may be so many times further out than those that it has


class Seen(NamedTuple):
    """What a condition's runs did."""

    least: float  # of best_ever
    most: float
    at_optimum: bool  # whether any found it
    span: float  # the range of the mean curves
    last_gain: float  # of the mean curve of best, times the number of runs
    evaluations: float  # the most that a run spent


def record_limits(ordered: Sequence[float], curve: Sequence[float]) -> Limits:
    """From a record's last values in rising order, of which two at each end suffice, and its mean curve.

    It has no known limits. But where runs tie at an extreme that the curve never passes, they pile up.
    """
    bottom, top = float(min(ordered[0], *curve)), float(max(ordered[-1], *curve))
    several, rounding = len(ordered) > 1, 1e-9 * max(abs(bottom), abs(top))
    return Limits(
        lowest_seen=ordered[0] if several and ordered[0] == ordered[1] <= bottom + rounding else -np.inf,
        highest_seen=ordered[-1] if several and ordered[-1] == ordered[-2] >= top - rounding else np.inf,
        span=top - bottom,
    )


def scope_of(settings: Row, seen: Seen, records: Mapping[str, Limits] | None = None) -> Scope:
    """`records` has the `record_limits` of each of the condition's records."""
    (floor, ceiling), maximize = known_range(settings), settings["goal"] == "maximize"
    if settings.get("normalise"):
        best = mean = Limits(floor, ceiling, highest_seen=ceiling)
    elif is_raw_nk(settings):  # whose optimum differs by replicate
        best = mean = Limits(floor, ceiling)
    elif maximize:
        has_one_optimum = not settings.get("draw") and settings["problem"] != "fuji"  # in all replicates
        capped = seen.at_optimum and has_one_optimum
        best = mean = Limits(floor, seen.most if capped else ceiling, -np.inf, seen.most, seen.span)
    else:
        best = mean = Limits(floor, ceiling, seen.least, np.inf, seen.span)
    if not settings.get("moves"):
        # Off a landscape, values span orders of magnitude. A run's best ends far nearer to the others'
        # than to the start, while one wild trial can outweigh all others in its mean.
        nearer = _TAIL * (seen.most - seen.least or seen.last_gain)
        best = best._replace(span=np.fmin(seen.span, nearer))
        mean = mean._replace(highest_seen=-np.inf) if maximize else mean._replace(lowest_seen=np.inf)
    stops_early = settings.get("target") is not None or any(
        map(settings.get, ("patience", "stop_when_solved"))
    )
    budget, lifetime = settings.get("budget") or seen.evaluations, schedule_of(settings)[0]
    uneven = bool(lifetime) and has_uneven_turns(settings)
    evaluations = Limits(0) if uneven else Limits(0 if stops_early else budget, budget)
    learned = Limits(0, settings["n"] if lifetime else 0)
    whole = not (uneven and settings.get("budget"))
    traits = dict.fromkeys(SHARES if settings.get("plastic_share") is not None else (), Limits(0, 1))
    if settings.get("initial_lessons") is not None:
        traits["lessons"] = Limits(0, lifetime)
    return Scope(best, mean, evaluations, learned, budget, whole, {**(records or {}), **traits})


def series_limits(settings: Row, scope: Scope, series: str) -> Limits:
    """Those of a column of `curves`."""
    if series in IN_FITNESS:
        return scope.best if series == "best" else scope.mean
    if series not in MEASURES:
        return scope.limits(series)
    if series == "distinct_phenotypes":
        return Limits(1, settings["population_size"])
    return Limits(0, 1 if series in ("exploring", "exploiting") else settings["n"])


def stacked(scopes: list[Scope]) -> Scope:
    """Many scopes as one of arrays."""

    def stack(limits: Sequence[Limits]) -> Limits:
        return Limits(*np.array(limits, float).T)

    *limits, budgets, whole, records = zip(*scopes, strict=True)
    best, mean, evaluations, learned = map(stack, limits)
    names = {name for own in records for name in own}
    of_records = {name: stack([own.get(name, Limits()) for own in records]) for name in names}
    return Scope(best, mean, evaluations, learned, np.array(budgets, float), np.array(whole), of_records)
