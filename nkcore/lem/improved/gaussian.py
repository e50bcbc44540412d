"""An adaptive Gaussian over the ordered variables.

The update is that of CMA-ES with diagonal decoding (Akimoto and Hansen 2020, "Diagonal acceleration
for covariance matrix adaptation evolution strategies"): each variable's scale is learned quickly and
the correlations slowly. Here the population may change its size from one generation to the next.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nkcore.lem.improved.explanations import Metric

MOST_CORRELATED = 100  # above this many variables only their scales are learned
MOST_DEVIATION = 0.5  # of a variable's range


class Rates(NamedTuple):
    weights: np.ndarray  # by rank; negative for the worse half
    rank_one: float
    rank_many: float
    path: float


@lru_cache(maxsize=256)
def selection(count: int) -> tuple[np.ndarray, float]:
    """The weights of the better half by rank, and their effective number."""
    weights = math.log((count + 1) / 2) - np.log(np.arange(1, count // 2 + 1))
    weights /= weights.sum()
    return weights, float(1 / (weights @ weights))


@lru_cache(maxsize=256)
def _rates(n: int, freedom: int, count: int) -> Rates:
    """Learning rates for a matrix with `freedom` free entries, from `count` ranked points."""
    better, mass = selection(count)
    rank_one = 1 / (2 * (freedom / n + 1) * (n + 1) ** 0.75 + mass / 2)
    rank_many = min((mass + 1 / mass - 2 + count / (2 * count + 10)) * rank_one, 1 - rank_one)
    worse = math.log((count + 1) / 2) - np.log(np.arange(count // 2 + 1, count + 1))
    worse *= min(1 + rank_one / rank_many, 2) / -worse.sum()
    return Rates(np.concatenate([better, worse]), rank_one, rank_many, math.sqrt(mass * rank_one) / 2)


class Gaussian:
    """Points are `mean + step * scales * (root @ z)`, for standard normal z."""

    def __init__(self, mean: np.ndarray, step: float) -> None:
        n = self.n = len(mean)
        self.mean, self.step, self.scales = mean, step, np.ones(n)
        self.correlated = 1 < n <= MOST_CORRELATED
        self._root = self._inverse_root = np.eye(n if self.correlated else 0)
        self._change = np.zeros_like(self._root)
        self._elongation, self._generation = 1.0, 0
        self._step_path, self._shape_path, self._scale_path = np.zeros((3, n))
        self._step_path_variance = 0.0

    @property
    def deviations(self) -> np.ndarray:
        return self.step * self.scales

    @property
    def metric(self) -> Metric:
        return Metric(self.deviations, self._inverse_root if self.correlated else None)

    def colour(self, normal: np.ndarray) -> np.ndarray:
        """Standard normal vectors as offsets."""
        return (normal @ self._root if self.correlated else normal) * self.deviations

    def whiten(self, offsets: np.ndarray) -> np.ndarray:
        """The inverse of `colour`."""
        scaled = offsets / self.deviations
        return scaled @ self._inverse_root if self.correlated else scaled

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return self.mean + self.colour(rng.standard_normal((count, self.n)))

    def bend(self, hessian: np.ndarray, rate: float) -> None:
        """Narrow the directions in which the cost curves most. `hessian` is in units of `deviations`."""
        if self.correlated:
            curvature = self._root @ hessian @ self._root
            curvature *= rate / (np.linalg.norm(curvature) + 1e-100)
            self._change -= curvature
            self._change.flat[:: self.n + 1] += curvature.trace() / self.n

    def confine(self, least: np.ndarray) -> None:
        """Keep each variable's deviation between `least` and `MOST_DEVIATION`."""
        deviations = np.minimum(np.maximum(self.deviations, least + 1e-20), MOST_DEVIATION)
        # The step and the scales can drift apart without end, unless the step takes up their common factor.
        common = deviations.max() / self.step
        self.step, self.scales = self.step * common, deviations / deviations.max()
        self._shape_path /= common
        self._scale_path /= common

    def update(self, ranked: np.ndarray) -> None:
        """Learn from at least two points, best first. They need not be samples."""
        n, (weights, mass) = self.n, selection(len(ranked))
        normal = self.whiten(ranked - self.mean)
        lengths = np.sqrt((normal * normal).sum(axis=1)) + 1e-100
        # A point from elsewhere counts as no further off than a sample could be.
        allowed = np.minimum(lengths, math.sqrt(n) + 2 * n / (n + 2))
        allowed[len(weights) :] = math.sqrt(n)
        normal *= (allowed / lengths)[:, None]
        shift = weights @ normal[: len(weights)]
        offset = self.colour(shift)
        self.mean = self.mean + offset
        move = offset / self.step * math.sqrt(mass)
        if not self._adapt_step(shift, mass):
            move[:] = 0
        self._generation += 1
        if self.correlated:
            self._adapt_shape(normal, move)
        self._adapt_scales(normal, move)
        if self.correlated and self._generation % (1 + n // 12) == 0:
            self._decompose()

    def _adapt_step(self, shift: np.ndarray, mass: float) -> bool:
        """Lengthen the step if successive shifts agree. Returns whether it is about right already."""
        n = self.n
        rate = (mass + 2) / (n + mass + 5)
        damping = 1 + rate + 2 * max(0, math.sqrt((mass - 1) / (n + 1)) - 1)
        self._step_path = (1 - rate) * self._step_path + math.sqrt(rate * (2 - rate) * mass) * shift
        self._step_path_variance += rate * (2 - rate) * (1 - self._step_path_variance)
        length = math.sqrt(self._step_path @ self._step_path)
        expected = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
        self.step *= math.exp(min(1, rate / damping * (length / expected - self._step_path_variance**0.5)))
        return length**2 / self._step_path_variance < (2 + 4 / (n + 1)) * n

    def _follow(self, path: np.ndarray, move: np.ndarray, rate: float) -> np.ndarray:
        path += math.sqrt(rate * (2 - rate)) * move - rate * path
        return self.whiten(path * self.step)

    def _adapt_shape(self, normal: np.ndarray, move: np.ndarray) -> None:
        rates = _rates(self.n, self.n * (self.n + 1) // 2, len(normal))
        path = self._follow(self._shape_path, move, rates.path)
        self._change += rates.rank_many * (normal.T * rates.weights) @ normal
        self._change += rates.rank_one * path[:, None] * path
        self._change.flat[:: self.n + 1] -= rates.rank_one + rates.rank_many * rates.weights.sum()

    def _adapt_scales(self, normal: np.ndarray, move: np.ndarray) -> None:
        rates = _rates(self.n, self.n, len(normal))
        path = self._follow(self._scale_path, move, rates.path)
        change = rates.rank_one * (path * path - 1) + rates.rank_many * rates.weights @ (normal * normal - 1)
        self.scales = self.scales * np.exp(np.minimum(change / (2 * max(1, self._elongation - 1)), 1))

    def _decompose(self) -> None:
        """Apply the gathered change, no more of it than leaves every variance positive."""
        change = self._change
        if (change * change).sum() > 0.75**2:
            change *= 0.75 / max(0.75, -np.linalg.eigvalsh(change)[0])
        change.flat[:: self.n + 1] += 1
        covariance = self._root @ change @ self._root
        deviations = np.sqrt(covariance.diagonal())
        self.scales = self.scales * deviations
        variances, axes = np.linalg.eigh(covariance / deviations / deviations[:, None])
        lengths = np.sqrt(np.maximum(variances, 1e-14))
        self._root, self._inverse_root = (axes * lengths) @ axes.T, (axes / lengths) @ axes.T
        self._elongation = lengths[-1] / lengths[0]
        change[:] = 0
