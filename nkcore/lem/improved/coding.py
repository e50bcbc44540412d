"""Rows as the search sees them: ordered variables on the unit interval, and nominal ones apart."""

import numpy as np

from nkcore.lem.space import NOMINAL, REAL, Space


class Coding:
    """Splits a space's columns by kind. A variable with only one value is in neither group."""

    def __init__(self, space: Space) -> None:
        self.space = space
        free = space.high > space.low
        self.free = np.flatnonzero(free)
        self.ordered = np.flatnonzero(free & (space.kinds != NOMINAL))
        self.nominal = np.flatnonzero(free & (space.kinds == NOMINAL))
        self.levels = space.high[self.nominal] + 1
        self.whole = space.kinds[self.ordered] != REAL
        self._low, self._high = space.low[self.ordered], space.high[self.ordered]
        # Every integer gets a cell of the same width, the outermost two included.
        self._origin = self._low - 0.5 * self.whole
        self._width = self._high - self._low + self.whole
        self.cell = self.whole / self._width

    def units(self, rows: np.ndarray) -> np.ndarray:
        """The ordered variables, from 0 to 1."""
        return (rows.take(self.ordered, axis=-1) - self._origin) / self._width

    def labels(self, rows: np.ndarray) -> np.ndarray:
        """The nominal variables."""
        return rows.take(self.nominal, axis=-1)

    def values(self, units: np.ndarray) -> np.ndarray:
        """The nearest valid values of the ordered variables."""
        values = self._origin + units * self._width
        return np.minimum(np.maximum(np.where(self.whole, np.rint(values), values), self._low), self._high)

    def rows(self, units: np.ndarray, labels: np.ndarray) -> np.ndarray:
        rows = np.empty((len(units), len(self.space)))
        rows[:] = self.space.low
        rows[:, self.ordered], rows[:, self.nominal] = self.values(units), labels
        return rows

    def mutate(self, labels: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
        """Each nominal value becomes another with probability `rate`."""
        changed, draw = rng.random((2, *labels.shape))
        return (labels + (changed < rate) * (1 + np.floor(draw * (self.levels - 1)))) % self.levels
