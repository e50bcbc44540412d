"""Quantitative hypotheses: a Gaussian process whose explanations are weighted by the evidence."""

import numpy as np

from nkcore.lem.improved.algebra import invert_lower, solve_factored
from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.explanations import Explanations, Metric

# The first weights: the explanations in their order, plain noise, and noise that grows with the cost.
PRIOR = np.array([1, 1, 0.3, 1, 0.1, 0.1, 0.01, 1e-4, 1e-3])
LEAST_SHARE = 1e-4  # of its first weight, so that an explanation can come back
LEVEL = 10.0  # the variance of the constant term
REWEIGH_EVERY = 5  # fits
FEWEST_DESIGNS = 5
OUTLIER = 100.0  # in units of the median's distance from the best


class Model:
    """Predicts costs in units of its own, into which `scaled` turns real ones."""

    def __init__(self, coding: Coding) -> None:
        self._coding, self._weights, self._fits = coding, PRIOR, 0
        self.fitted = False

    def fit(self, rows: np.ndarray, costs: np.ndarray, metric: Metric) -> None:
        """Learn from the costs that are no failures or outliers. `fitted` tells if that was possible."""
        self.fitted = False
        order = costs.argsort(kind="stable")[: np.isfinite(costs).sum()]
        if len(order) < FEWEST_DESIGNS:
            return
        ranked = costs[order] / 4  # so that differences stay finite
        self._least = float(ranked[0])
        self._unit = float(ranked[len(order) // 2] - ranked[0] or ranked[-1] - ranked[0])
        if self._unit < 1e-300:
            return
        values = self.scaled(costs[order])
        usual = values < 0.99 * OUTLIER
        self.explanations, values = Explanations(self._coding, rows[order[usual]], metric), values[usual]
        self._fits += 1
        try:
            if self._fits < REWEIGH_EVERY or self._fits % REWEIGH_EVERY == 0:
                self._reweigh(values)
            self._solve(values)
        except np.linalg.LinAlgError:
            self._weights = PRIOR
            return
        self.fitted = True
        if len(self._coding.ordered):
            self.gradient, self.hessian = self.explanations.bowl(self.coefficients, self._weights)

    def scaled(self, costs: np.ndarray) -> np.ndarray:
        """Costs in the model's units, with outliers and failures capped."""
        reach = min(OUTLIER * self._unit, 1e308)
        return np.minimum(np.maximum(costs / 4 - self._least, -reach), reach) / self._unit

    def predict(self, rows: np.ndarray) -> np.ndarray:
        covariance = self.explanations.covariance(self.explanations.locate(rows), self._weights)
        return covariance @ self.coefficients + LEVEL * self.coefficients.sum()

    def hope(self, rows: np.ndarray, deviations: float) -> np.ndarray:
        """The predictions, less so many standard deviations of their uncertainty."""
        points = self.explanations.locate(rows)
        covariance = self.explanations.covariance(points, self._weights) + LEVEL
        explained = covariance @ self._inverse_factor().T
        variances = (
            LEVEL + self.explanations.variances(points, self._weights) - np.vecdot(explained, explained)
        )
        return covariance @ self.coefficients - deviations * np.sqrt(np.maximum(self._size * variances, 0))

    def _solve(self, values: np.ndarray) -> None:
        """Find each known design's coefficient, and the common factor that the weights leave open."""
        covariance = self.explanations.covariance(self.explanations.known, self._weights)
        covariance += LEVEL
        noise = self._weights[-2] + self._weights[-1] * values**2
        covariance.flat[:: len(values) + 1] += noise + 1e-12 * covariance.diagonal()
        self._factor, self.coefficients = np.linalg.cholesky(covariance), values.copy()
        solve_factored(self._factor, self.coefficients)
        self._size = self.coefficients @ values / len(values)

    def _inverse_factor(self) -> np.ndarray:
        inverse = np.zeros_like(self._factor)
        invert_lower(self._factor, inverse)
        return inverse

    def _reweigh(self, values: np.ndarray) -> None:
        """A fixed-point step up the evidence: an explanation gains if it explains more than expected."""
        self._solve(values)
        inverse = self._inverse_factor()
        precision, own = inverse.T @ inverse, self.coefficients
        pairs = [(own @ part @ own, np.vdot(precision, part)) for part in self.explanations.each()]
        pairs += [((own**2 * noise).sum(), (precision.diagonal() * noise).sum()) for noise in (1, values**2)]
        explained, expected = np.array(pairs).T
        ratios = explained / np.maximum(expected * self._size, 1e-100)
        weights = self._weights * np.clip(ratios, 0.1, 10)
        self._weights = np.maximum(weights / weights.max(), LEAST_SHARE * PRIOR)
