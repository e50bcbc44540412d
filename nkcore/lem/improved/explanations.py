"""The simple explanations of cost that the model adds up, each as a covariance between designs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nkcore.lem.improved.algebra import add_curved, add_matches
from nkcore.lem.improved.coding import Coding

# In order: a slope; a round bowl; a bowl along the axes; main effects of nominal values; a bowl in any
# direction, with effects of pairs of values; broad and fine smooth variation.
SLOPE, ROUND, AXES, EFFECTS, QUADRATIC, BROAD, FINE = range(7)
_RATES = (0.25, 3.0)  # smooth variation has covariance 1 / (1 + rate * squared distance)²


class Metric(NamedTuple):
    """How to measure offsets: divide by `deviations`, then multiply by `whitening` if there is one."""

    deviations: np.ndarray
    whitening: np.ndarray | None = None


class Points(NamedTuple):
    """Designs as seen from the best one."""

    white: np.ndarray  # the ordered variables, in the metric
    squares: np.ndarray  # their squares, scaled but not rotated, less each design's mean square
    radii: np.ndarray  # the squared lengths of `white`
    labels: np.ndarray  # the nominal variables
    changes: np.ndarray  # how many of those differ from the best design's


class Explanations:
    """Covariances with some known designs, of which the first is the best."""

    def __init__(self, coding: Coding, rows: np.ndarray, metric: Metric) -> None:
        self.coding, self.centre, self.whitening = coding, rows[0], metric.whitening
        self._centre_units, self._centre_labels = coding.units(rows[0]), coding.labels(rows[0])
        # Everything is scaled so that the known designs lie about 1 from the best.
        white = self._whiten((coding.units(rows) - self._centre_units) / metric.deviations)
        self.deviations = metric.deviations * (np.vdot(white, white) / len(rows) or 1.0) ** 0.5
        known = self.known = self.locate(rows)
        self._per_change = len(rows) / (2 * known.changes.sum() + len(rows))
        self._per_square = len(rows) / (np.vdot(known.squares, known.squares) + 1e-3)
        self._labels, self._lengths = np.ascontiguousarray(known.labels.T), self._squared_lengths(known)
        self._linear = np.concatenate(self._features(known, np.ones(3)), axis=1).T

    def locate(self, rows: np.ndarray) -> Points:
        axial = (self.coding.units(rows) - self._centre_units) / self.deviations
        white, squares, labels = self._whiten(axial), axial * axial, self.coding.labels(rows)
        squares -= squares.sum(axis=1, keepdims=True) / max(squares.shape[1], 1)
        changes = (labels != self._centre_labels).sum(axis=1)
        return Points(white, squares, np.vecdot(white, white), labels.astype(np.float32), changes)

    def covariance(self, points: Points, weights: np.ndarray) -> np.ndarray:
        """The weighted sum of the explanations, between these points and the known ones."""
        products, nominal = self._products(points)
        total = np.concatenate(self._features(points, weights), axis=1) @ self._linear
        if nominal is not None:
            total += weights[EFFECTS] * nominal
        curved = np.array([weights[QUADRATIC], weights[BROAD], weights[FINE], *_RATES])
        add_curved(products, self._squared_lengths(points), self._lengths, curved, total)
        return total

    def variances(self, points: Points, weights: np.ndarray) -> np.ndarray:
        """The same sum, of each point with itself."""
        lengths, radii = self._squared_lengths(points), points.radii
        axes, ones = self._per_square * np.vecdot(points.squares, points.squares), np.ones(len(radii))
        return weights[: FINE + 1] @ np.array(
            [radii, radii**2, axes, lengths - radii, lengths**2, ones, ones]
        )

    def each(self) -> Iterator[np.ndarray]:
        """Each explanation's covariance among the known designs."""
        products, nominal = self._products(self.known)
        for features in self._features(self.known, np.ones(3)):
            yield features @ features.T.copy()
        yield np.zeros_like(products) if nominal is None else nominal
        for weights in np.eye(3):
            part = np.zeros_like(products)
            add_curved(products, self._lengths, self._lengths, np.array([*weights, *_RATES]), part)
            yield part

    def bowl(self, coefficients: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and Hessian of `covariance @ coefficients` at the best design.

        They are in units of `deviations`. Without a whitening, the Hessian is only its diagonal.
        """
        known, whitening, rates = self.known, self.whitening, np.array(_RATES)[:, None]
        closeness = 1 / (1 + rates * self._lengths)
        pull = 4 * rates * closeness * closeness * closeness * coefficients
        first, second = weights[BROAD : FINE + 1] @ np.array([pull, 6 * rates * closeness * pull])
        turned = self._whiten(known.white)  # the whitening is symmetric
        gradient = (weights[SLOPE] * coefficients + first) @ turned
        outer = 2 * weights[QUADRATIC] * coefficients + second
        everywhere = 2 * weights[ROUND] * (coefficients @ known.radii) - first.sum()
        along_axes = 2 * weights[AXES] * self._per_square * (coefficients @ known.squares)
        if whitening is None:
            return gradient, outer @ turned**2 + everywhere + along_axes
        return gradient, (turned.T * outer) @ turned + everywhere * whitening @ whitening + np.diag(
            along_axes
        )

    def _whiten(self, axial: np.ndarray) -> np.ndarray:
        return axial if self.whitening is None else axial @ self.whitening

    def _squared_lengths(self, points: Points) -> np.ndarray:
        return points.radii + 2 * self._per_change * points.changes

    def _features(self, points: Points, weights: np.ndarray) -> list[np.ndarray]:
        """The first three explanations are linear in these."""
        return [
            weights[SLOPE] * points.white,
            weights[ROUND] * points.radii[:, None],
            weights[AXES] * self._per_square**0.5 * points.squares,
        ]

    def _products(self, points: Points) -> tuple[np.ndarray, np.ndarray | None]:
        """Inner products with the known designs: of all variables, and of the nominal ones as one-hots."""
        # Without the copy numpy calls BLAS's symmetric product, which is slower at these sizes.
        products = points.white @ self.known.white.T.copy()
        if not len(self._labels):
            return products, None
        matches = np.zeros(products.shape, np.float32)
        add_matches(points.labels, self._labels, matches)
        nominal = matches + (self.known.changes - float(len(self._labels)))
        nominal += points.changes[:, None].astype(float)
        nominal *= self._per_change
        products += nominal
        return products, nominal
