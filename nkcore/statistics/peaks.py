"""The interval of `peak_best`, the best point of a mean curve.

The top of a noisy curve is too high, as it is picked for being high. So the lower end allows for every
step that could have been picked. Most of the allowed error goes to one step that is fixed beforehand,
that of the last adults, since a curve usually peaks there. The upper end needs no such care: the true
peak is at some one step, whose own upper end holds.
"""

import numpy as np

from nkcore.statistics.intervals import LEVEL, Estimate, Limits, Numbers, mean_interval, shared_level

_ON_ADULTS = 0.8  # the share of the allowed error
ADULT_LEVEL = 1 - (1 - LEVEL) * _ON_ADULTS
_CURVE_LEVEL = 1 - (1 - LEVEL) * (1 - _ON_ADULTS)


def step_bounds(
    best: Numbers, se: Numbers, count: int, steps: Numbers, limits: Limits, maximize: Numbers
) -> tuple[Numbers, Numbers]:
    """What some steps of a curve say of the low and the high end. `peak_interval` takes the best of each."""
    alone = mean_interval(best, se, count, limits)
    together = mean_interval(best, se, count, limits, shared_level(steps, _CURVE_LEVEL))
    return np.where(maximize, together.low, alone.low), np.where(maximize, alone.high, together.high)


def peak_interval(
    low: Numbers, high: Numbers, adults: Estimate, maximize: Numbers, curves_are_whole: Numbers = True
) -> tuple[Numbers, Numbers]:
    """From the best of a curve's `step_bounds`, and the interval of `best_adult` at `ADULT_LEVEL`.

    The last adults say nothing of a curve that may end before them.
    """
    low = np.where(np.logical_and(maximize, curves_are_whole), np.fmax(low, adults.low), low)
    return low, np.where(maximize, high, np.fmin(high, adults.high))
