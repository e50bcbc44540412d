"""Differences between conditions, paired by replicate.

The conditions' own intervals are combined with their correlation, by the method of variance estimates
recovery (Zou and Donner 2008). From t intervals that gives the paired t interval, and from intervals of
shares Newcombe's (1998). The macro `compare` in store/macros.py is the same for two conditions.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nkcore.statistics.intervals import Estimate

# Runs that mostly tie may differ in rare replicates that the sample missed. So where all tie, this many
# replicates are taken to be uncorrelated, and in proportion where fewer do.
UNSEEN_PAIRS = 2


class Sample(NamedTuple):
    """One condition's outcome."""

    estimate: Estimate
    values: np.ndarray  # [replicate]


@np.errstate(all="ignore")
def contrast(terms: Iterable[tuple[float, Sample]]) -> Estimate:
    """A weighted sum of conditions' outcomes. Their intervals may be arrays, at several levels."""
    weights, samples = zip(*terms, strict=True)
    if len(samples) == 1:
        weight, own = weights[0], samples[0].estimate
        low, high = (own.low, own.high) if weight > 0 else (own.high, own.low)
        return Estimate(weight * own.mean, abs(weight) * own.se, weight * low, weight * high, own.pairs)
    mean, parts = 0.0, []
    for weight, (own, _) in zip(weights, samples, strict=True):
        down, up = own.mean - own.low, own.high - own.mean
        # Its part in the sum's standard error, and in the reach of its interval downwards and upwards.
        reaches = (own.se, down, up) if weight > 0 else (own.se, up, down)
        parts.append(weight * np.array(np.broadcast_arrays(*reaches)))
        mean += weight * own.mean
    values = np.array([one.values for one in samples])
    count, ties = values.shape[1], (values == values[0]).all(axis=0).mean()
    variances = (np.tensordot(_correlation_root(values), parts, 1) ** 2).sum(axis=0)
    variances[1:] += np.square(parts).sum(axis=0)[1:] * UNSEEN_PAIRS * ties / count
    se, down, up = np.sqrt(variances)
    low, high = (end if np.ndim(end) else float(end) for end in (mean - down, mean + up))
    return Estimate(float(mean), float(np.ravel(se)[0]), low, high, count)


def _correlation_root(values: np.ndarray) -> np.ndarray:
    """R, such that R'R is the correlation matrix of the rows. That matrix itself would lose half the digits
    where they nearly cancel. A row that never varies is correlated with no other."""
    centred = values - values.mean(axis=1, keepdims=True)
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    varies = (lengths > 0) & (np.ptp(values, axis=1) > 0)
    centred /= lengths[:, None]
    centred[~varies] = 0
    return np.vstack([np.linalg.qr(centred.T, mode="r"), np.diag(~varies)])
