"""A global search along one variable, one value at a time.

It goes to the vertex of a parabola where one promises a new best. Otherwise it halves the interval in
which a new best would need the least curvature, as STEP does (Langerman, Seront and Bersini 1994).
"""

import numpy as np

from nkcore.lem.space import NOMINAL, REAL

FEW_VALUES = 6  # an integer variable with no more than these is simply tried out
AMBITION = 0.01  # the gain that halving aims at, as a share of the range of effects


class Line:
    """`effects` holds what each tried value added to the cost."""

    def __init__(self, low: float, high: float, kind: int, start: float) -> None:
        self._low, self._high, self._kind = low, high, kind
        self.effects = {start: 0.0}

    @property
    def best(self) -> float:
        return min(self.effects, key=self.effects.__getitem__)

    def next_value(self, rng: np.random.Generator) -> float:
        """The most promising value; a tried one if none is left."""
        low, high, tried = self._low, self._high, self.effects
        if self._kind == NOMINAL or (self._kind != REAL and high - low < FEW_VALUES):
            untried = [value for value in range(int(low), int(high) + 1) if value not in tried]
            return untried[rng.integers(len(untried))] if untried else self.best
        if low not in tried or high not in tried:
            return high if low in tried else low
        values, effects = np.array(sorted(tried.items())).T
        x, y = (values - low) / (high - low), (effects - effects.min()) / (np.ptp(effects) or 1)
        cell = (self._kind != REAL) / (high - low)
        place = _vertex(x, y, cell) if len(tried) % 4 != 2 else None
        value = low + (high - low) * (_easiest_middle(x, y, cell, rng) if place is None else place)
        return min(max(value if self._kind == REAL else round(value), low), high)


def _vertex(x: np.ndarray, y: np.ndarray, cell: float) -> float | None:
    """The lowest vertex of the parabolas through three neighbours, if it is well below the best, 0."""
    widths = np.diff(x) + 1e-50
    slopes = np.diff(y) / widths
    curvatures = np.maximum(np.diff(slopes) / (widths[1:] + widths[:-1]), 1e-50)
    vertices = (x[:-2] + x[1:-1] - slopes[:-1] / curvatures) / 2
    depths = y[1:-1] - curvatures * (vertices - x[1:-1]) ** 2
    depths[(slopes[:-1] > 0) | (slopes[1:] < 0) | (np.abs(vertices - x[1:-1]) <= cell / 2)] = 0
    return float(vertices[depths.argmin()]) if depths.min(initial=0) < -1e-9 else None


def _easiest_middle(x: np.ndarray, y: np.ndarray, cell: float, rng: np.random.Generator) -> float:
    """Roughly the middle: exact halves would favour optima at round numbers."""
    widths, roots = np.diff(x) + 1e-50, np.sqrt(y + AMBITION)
    easiest = np.where(widths < 1.5 * cell, np.inf, (roots[1:] + roots[:-1]) / widths).argmin()
    return float(x[easiest] + widths[easiest] * rng.uniform(0.4, 0.6))
