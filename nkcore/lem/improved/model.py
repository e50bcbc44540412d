"""Quantitative hypotheses: a Gaussian process whose kernel adds up several simple explanations.

The explanations are a slope, a round bowl, a bowl along the axes, a bowl in any direction, main
effects of nominal values, smooth interactions, and noise. Their weights follow the evidence.
"""

from typing import NamedTuple

import numpy as np

from nkcore.compiled.jit import kernel

SLOPE, ROUND, AXES, QUADRATIC, EFFECTS, SMOOTH, NOISE = range(7)
PRIOR = [1, 1, 0.3, 0.1, 1, 0.1, 1e-3]
LENGTH = 1.0
HAM = 0.25
FLOOR = 1e-4
EVERY = 3
FENCE = 10.0


class Points(NamedTuple):
    """Designs as the model sees them."""

    white: np.ndarray  # ordered variables, where the search distribution is round
    axial: np.ndarray  # the same, scaled but not rotated
    labels: np.ndarray  # nominal variables


@kernel
def _matches(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each row of `first` and each column of `second`, the number of equal entries."""
    counts = np.zeros((len(first), second.shape[1]), np.float32)
    for i in range(len(first)):
        for variable in range(first.shape[1]):
            label = first[i, variable]
            for j in range(second.shape[1]):
                counts[i, j] += np.float32(label == second[variable, j])
    return counts


class Model:
    """Predicts costs up to a shift and a positive factor, which `scaled` applies to real ones."""

    def __init__(self) -> None:
        self.weights = np.array(PRIOR, dtype=float)
        self._fits = 0

    def fit(self, points: Points, costs: np.ndarray) -> bool:
        """Returns whether the costs, all finite, differ enough to learn from."""
        ranked = np.sort(costs) / 4  # so that differences stay finite
        self._origin, self._unit = ranked[0], ranked[(3 * len(costs)) // 4] - ranked[0]
        if not self._unit > 1e-300:
            return False
        self._spread = (points.white**2).sum() / len(costs) + 1e-100
        self._known = points
        self._squares = points.axial**2 / ((points.axial**2).sum() / max(points.axial.size, 1) + 1e-100)
        self._squares -= self._squares.mean(axis=1, keepdims=True) if self._squares.size else 0
        self._axial_spread = (points.axial**2).mean() + 1e-100 if self._squares.size else 1
        self._radii = (points.white**2).sum(axis=1) / self._spread
        self._labels = np.ascontiguousarray(points.labels.T, np.float32)
        values = self.scaled(costs)
        self._level = values.mean()
        values = values - self._level
        parts = self._parts(points)
        if self._fits % EVERY == 0:
            self._reweigh(parts, values)
        self._fits += 1
        self._dual = np.linalg.solve(self._covariance(parts), values)
        return True

    def scaled(self, costs: np.ndarray) -> np.ndarray:
        """Costs in the model's units. Outliers are capped, or they would be all that it explains."""
        return np.minimum(costs / 4 - self._origin, FENCE * self._unit) / self._unit

    def predict(self, points: Points) -> np.ndarray:
        parts = self._parts(points)
        return (
            self._level
            + self._dual.sum() * self.weights.sum()
            + sum(self.weights[name] * (part @ self._dual) for name, part in parts.items())
        )

    def _parts(self, points: Points) -> dict[int, np.ndarray]:
        """Each explanation's covariance between these points and the known ones."""
        parts = {}
        distances = 0
        n, nominal = points.white.shape[1], points.labels.shape[1]
        if n:
            radii = (points.white**2).sum(axis=1)[:, None] / self._spread
            products = points.white @ (self._known.white.T / self._spread)
            squares = points.axial**2 / self._axial_spread
            squares -= squares.mean(axis=1, keepdims=True)
            parts[SLOPE], parts[ROUND], parts[QUADRATIC] = products, radii * self._radii, products * products
            parts[AXES] = squares @ (self._squares.T / (2 * n))
            distances = (radii + self._radii - 2 * products) * (0.5 / LENGTH**2)
        if nominal:
            matches = _matches(np.ascontiguousarray(points.labels, np.float32), self._labels).astype(float)
            parts[EFFECTS] = matches / nominal
            distances = distances + (nominal - matches) * min(HAM, 15 * HAM / nominal)
        parts[SMOOTH] = np.exp(-distances)
        return parts

    def _covariance(self, parts: dict[int, np.ndarray]) -> np.ndarray:
        total = np.full_like(parts[SMOOTH], self.weights.sum())
        for name, part in parts.items():
            total += self.weights[name] * part
        total.flat[:: len(total) + 1] += self.weights[NOISE] + 1e-11 * total.diagonal()
        return total

    def _reweigh(self, parts: dict[int, np.ndarray], values: np.ndarray) -> None:
        """One step of MacKay's fixed-point iteration towards the most probable weights."""
        inverse = np.linalg.inv(self._covariance(parts))
        dual = inverse @ values
        explained, expected = np.zeros(7), np.ones(7)
        for name, part in parts.items():
            explained[name], expected[name] = dual @ part @ dual, np.vdot(inverse, part)
        explained[NOISE], expected[NOISE] = dual @ dual, inverse.trace()
        ratios = explained / np.maximum(expected * (dual @ values) / len(values), 1e-100)
        weights = self.weights * np.clip(ratios, 0.1, 10)
        self.weights = np.maximum(weights / weights.max(), FLOOR * np.array(PRIOR))

    def bowl(self, to_axial: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and Hessian at the origin. Without `to_axial`, only the Hessian's diagonal."""
        white, weights, spread = self._known.white, self.weights, self._spread
        n = white.shape[1]
        rate = 1 / (LENGTH**2 * spread)
        origin = Points(white[:1] * 0, white[:1] * 0, self._known.labels[-1:])
        smooth = weights[SMOOTH] * self._dual * self._parts(origin)[SMOOTH][0]
        gradient = (weights[SLOPE] / spread * self._dual + rate * smooth) @ white
        outer = 2 * weights[QUADRATIC] / spread**2 * self._dual + rate**2 * smooth
        round_part = 2 * weights[ROUND] / spread * (self._dual @ self._radii) - rate * smooth.sum()
        axes = weights[AXES] / (n * self._axial_spread) * (self._dual @ self._squares)
        if to_axial is None:
            return gradient, outer @ white**2 + round_part + axes
        return gradient, (white.T * outer) @ white + round_part * np.eye(n) + (to_axial * axes) @ to_axial.T
