"""What each condition's runs can yield, which their intervals need to know."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nkcore.conditions.scales import IN_FITNESS, known_range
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


def scope_of(settings: Row, seen: Seen) -> Scope:
    (floor, ceiling), maximize = known_range(settings), settings["goal"] == "maximize"
    if settings.get("normalise"):
        best = mean = Limits(floor, ceiling, highest_seen=ceiling)
    elif settings["problem"] == "nk":  # whose raw optimum differs by replicate
        best = mean = Limits(floor, ceiling)
    elif maximize:
        best = mean = Limits(floor, seen.most if seen.at_optimum else ceiling, -np.inf, seen.most, seen.span)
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
    return Scope(best, mean, settings.get("budget") or seen.evaluations, stops_early)


def series_limits(settings: Row, scope: Scope, series: str) -> Limits:
    """Those of a column of `curves`."""
    if series in IN_FITNESS:
        return scope.best if series == "best" else scope.mean
    return Limits(0, 1 if series in ("exploring", "exploiting") else settings["n"])


def stacked(scopes: list[Scope]) -> Scope:
    """Many scopes as one of arrays."""
    *limits, budgets, stops = zip(*scopes, strict=True)
    best, mean = (Limits(*np.array(own, float).T) for own in limits)
    return Scope(best, mean, np.array(budgets, float), np.array(stops))
