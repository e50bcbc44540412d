"""Monotone changes of an output's scale, under which a steep wall or a cone may look like a bowl."""

from typing import NamedTuple

import numpy as np

# The candidates' powers, and where they bend, in units of the median's distance from the least value.
POWERS = np.array([1, 0.5, 0.5, 0.01, 0.01, 2])[:, None, None]
KNEES = np.array([1, 0.05, 1, 0.3, 3, 0.5])[:, None, None]
DOUBT = 2.0  # the log evidence by which a candidate must beat the first, which changes nothing


class Warp(NamedTuple):
    """A Box-Cox transformation for each output, continued as a straight line below `least`."""

    least: np.ndarray
    knee: np.ndarray
    power: np.ndarray

    def forward(self, values: np.ndarray) -> np.ndarray:
        excess = (values - self.least) / self.knee
        return np.minimum(excess, 0) + ((1 + np.maximum(excess, 0)) ** self.power - 1) / self.power

    def slope(self, values: np.ndarray) -> np.ndarray:
        return (1 + np.maximum(values - self.least, 0) / self.knee) ** (self.power - 1) / self.knee

    def backward(self, warped: np.ndarray) -> np.ndarray:
        above = np.minimum(1 + self.power * np.maximum(warped, 0), 1e100**self.power) ** (1 / self.power) - 1
        return self.least + self.knee * (np.minimum(warped, 0) + above)


def likeliest_warp(values: np.ndarray, whitening: np.ndarray, enough: bool) -> Warp:
    """For each column, the candidate with the most evidence, if there are `enough` values to tell.

    `whitening` undoes the values' covariance.
    """
    ranked = np.sort(values, axis=0)
    least = ranked[0]
    middle = np.maximum(ranked[len(values) // 2] - least, 1e-12 * (ranked[-1] - least) + 1e-200)
    logs = np.log1p((values - least) / (KNEES * middle))
    white = whitening @ (np.expm1(POWERS * logs) * (KNEES / POWERS))
    misfit = np.log((white * white).sum(axis=1) + 1e-200) / 2 - (POWERS[:, 0] - 1) * logs.mean(axis=1)
    misfit[0] -= DOUBT / len(values) if enough else np.inf
    chosen = misfit.argmin(axis=0)
    return Warp(least, KNEES.ravel()[chosen] * middle, POWERS.ravel()[chosen])
