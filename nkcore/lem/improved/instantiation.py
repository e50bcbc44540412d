"""A distribution over whole designs: a Gaussian for ordered variables, an urn for nominal ones."""

import math

import numpy as np

from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.gaussian import Gaussian, selection

FIRST_STEP = 0.2  # of each range
URN_SIZE = 64
URN_RATE = 0.3  # scales the share of the urn that a generation replaces
MUTATIONS = 0.7  # in a design, if all its discrete variables were nominal
MARGIN = 0.28  # the least deviation of an integer variable


class Distribution:
    """The urn holds nominal values of recent H-groups. No discrete variable ever becomes certain."""

    def __init__(self, coding: Coding, rng: np.random.Generator, centre: np.ndarray) -> None:
        self._coding, self._rng = coding, rng
        self.gaussian = Gaussian(centre, FIRST_STEP)
        self._urn = coding.labels(coding.space.sample(rng, URN_SIZE))
        discrete = max(1, int(coding.whole.sum()) + len(coding.nominal))
        # Both margins shrink as discrete variables grow in number, so that few change in one design.
        self._least_deviations = coding.cell * min(MARGIN, max(0.18, MARGIN * (8 / discrete) ** 0.2))
        self._mutation_rate = min(0.2, MUTATIONS / discrete)

    def move_to(self, row: np.ndarray) -> None:
        self.gaussian.mean = self._coding.units(row)
        self._urn[::2] = self._coding.labels(row)

    def sample(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows, and the Gaussian's points from which they were rounded."""
        coding, rng = self._coding, self._rng
        units, labels = self.gaussian.sample(rng, count), self._urn[0]
        if len(labels):
            drawn = self._urn[rng.integers(URN_SIZE, size=(count, len(labels))), np.arange(len(labels))]
            labels = coding.mutate(drawn, self._mutation_rate, rng)
        return coding.rows(units, labels), units

    def update(self, rows: np.ndarray, drawn: np.ndarray) -> None:
        """Learn from at least two rows, best first, and the points from which they were rounded."""
        coding, gaussian = self._coding, self.gaussian
        units = coding.units(rows)
        if coding.whole.any():
            # An integer that kept the mean's value did not move, but must not look like a step of zero.
            kept = coding.whole & (coding.values(gaussian.mean) == rows[:, coding.ordered])
            units = np.where(kept, drawn, units)
        # The Gaussian narrows where the worse half lies. A clipped or rounded point lies far out along
        # its narrowest axis, which would narrow further without end.
        units[len(rows) // 2 :] = drawn[len(rows) // 2 :]
        gaussian.update(units)
        gaussian.confine(self._least_deviations)
        if len(coding.nominal):
            self._refill(coding.labels(rows))

    def _refill(self, ranked: np.ndarray) -> None:
        weights, mass = selection(len(ranked))
        count = math.ceil(URN_SIZE * min(0.8, URN_RATE * math.sqrt(mass / (3 + ranked.shape[1]))))
        parents = weights.cumsum().searchsorted((np.arange(count) + self._rng.random()) / (count + 1e-9))
        self._urn[self._rng.permutation(URN_SIZE)[:count]] = ranked[parents]
