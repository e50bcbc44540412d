"""How rugged a landscape is. Correlations are of raw fitness, before any exponent."""

from typing import NamedTuple

import numpy as np


class Statistics(NamedTuple):
    """A row of the `landscapes` view, which describes each field. None stands for unknown."""

    variants: int | None
    optimum: str | None
    optimum_fitness: float | None
    local_optima: int | None
    climb_share: float | None
    autocorrelation: float | None
    fitness_distance_correlation: float | None
    sampled: bool = False


def ratio(covariance: float, variance: float, other_variance: float) -> float | None:
    """A correlation, which a constant does not have."""
    return covariance / (variance * other_variance) ** 0.5 if variance > 0 and other_variance > 0 else None


def correlation(x: np.ndarray, y: np.ndarray) -> float | None:
    x, y = x - x[0], y - y[0]
    return ratio(float((x * y).mean() - x.mean() * y.mean()), float(x.var()), float(y.var()))
