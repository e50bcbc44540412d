"""The expected running time (Auger and Hansen 2005): evaluations to success, repeating failed runs."""

from typing import NamedTuple

import numpy as np

from nkcore.statistics.intervals import LEVEL, Estimate, Limits, Numbers, mean_interval, share_interval


class Attempts(NamedTuple):
    count: Numbers
    share: Numbers  # that reached the target
    success: Numbers  # their mean evaluations to it
    success_se: Numbers
    failure: Numbers  # the mean evaluations of the others, or those that one would have spent


@np.errstate(all="ignore")
def running_time(attempts: Attempts, level: Numbers = LEVEL) -> Estimate:
    """A success costs its own evaluations, and those of (1 - share) / share failures.

    The two parts are independent, so their uncertainties add in squares. With no success there is only
    a lower end.
    """
    count, failure = attempts.count, attempts.failure
    share = share_interval(attempts.share, count, level)
    odds = (1 - share.mean) / share.mean
    fewest, most = (1 - share.high) / share.high, (1 - share.low) / share.low
    limits = Limits(0, np.fmax(failure, attempts.success))
    own = mean_interval(attempts.success, attempts.success_se, np.round(share.mean * count), limits, level)
    down = np.hypot(own.mean - np.fmax(own.low, limits.floor), failure * (odds - fewest))
    up = np.hypot(np.fmin(own.high, limits.ceiling) - own.mean, failure * (most - odds))
    mean = own.mean + failure * odds
    se = np.hypot(np.nan_to_num(own.se), failure * share.se / share.mean**2)
    return Estimate(mean, se, np.where(share.mean == 0, failure * fewest, mean - down)[()], mean + up, count)
