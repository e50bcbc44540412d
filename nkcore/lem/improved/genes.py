"""Designs of unordered variables as genes, which number all values of all variables in one sequence."""

import numpy as np

from nkcore.lem.improved.coding import Coding


class Genes:
    def __init__(self, coding: Coding) -> None:
        self._free, self._low = coding.free, coding.space.low
        self.levels = (coding.space.high - self._low)[self._free].astype(np.int64) + 1
        self.first = np.cumsum(self.levels) - self.levels  # each variable's first gene
        self.variable = np.repeat(np.arange(len(self.levels)), self.levels)
        self.count = len(self.variable)
        self.changes = self.count - len(self.levels)  # the genes that any one design lacks

    def designs(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self._low)[:, self._free].astype(np.int64) + self.first

    def rows(self, designs: np.ndarray) -> np.ndarray:
        rows = np.tile(self._low, (len(designs), 1))
        rows[:, self._free] += designs - self.first
        return rows

    def changed(self, design: np.ndarray, changes: np.ndarray) -> np.ndarray:
        design = design.copy()
        design[self.variable[changes]] = changes
        return design

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        return self.first + rng.integers(self.levels, size=(count, len(self.levels)))
