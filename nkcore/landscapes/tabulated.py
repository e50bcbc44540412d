"""A landscape of two alleles a site that is small enough to list."""

import numpy as np

from nkcore.compiled.lanes import aligned
from nkcore.landscapes import neighbours
from nkcore.landscapes.surface import Scale
from nkcore.landscapes.table import SMALLEST, Table

NOTHING, NO_VALUES = np.empty(0, np.int32), np.empty(0)


class Tabulation:
    """The memory of a `Table`, which one landscape after another can use. Fill `keys`, then ask for it."""

    def __init__(self, n: int) -> None:
        self.n, self.keys = n, aligned(max(SMALLEST, 1 << n))
        self.steepest, self._ladder, self._steep = NOTHING, NOTHING, False

    def expect(self, steepest: float, partial: float) -> None:
        """As `Landscape.expect`."""
        size = len(self.keys)
        self._steep = steepest + partial / 8 > size / 10  # whether that table pays for its own pass
        self.steepest = aligned(size) if steepest or self._steep else NOTHING
        self._ladder = aligned(size * self.n) if partial > size / 2 and self.n <= 20 else NOTHING

    def table(self, scale: Scale, values: np.ndarray = NO_VALUES, survey_follows: bool = False) -> Table:
        """A survey fills `steepest` in passing."""
        n, network = self.n, neighbours.sorting_network(self.n)
        steepest = self.steepest if self._steep else NOTHING
        if self._steep and not survey_follows:
            neighbours.build_steepest(n, self.keys, steepest)
        if len(self._ladder):
            neighbours.build_ladder(n, self.keys, network, self._ladder)
        return Table(n, self.keys, steepest, self._ladder, network, neighbours.rank_odds(n), values, scale)


class Tabulations(dict[int, Tabulation]):
    """One for each environment that is kept, made when it is first wanted."""

    def __init__(self, n: int) -> None:
        self._n, self._expected = n, (0.0, 0.0)

    def __missing__(self, slot: int) -> Tabulation:
        self[slot] = Tabulation(self._n)
        self[slot].expect(*self._expected)
        return self[slot]

    def expect(self, steepest: float, partial: float) -> None:
        self._expected = steepest, partial
        for tabulation in self.values():
            tabulation.expect(steepest, partial)
