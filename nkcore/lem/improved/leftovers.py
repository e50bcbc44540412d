"""What to propose while all designs have failed, or when a small space is nearly used up."""

import math

import numpy as np

from nkcore.lem.improved.memory import REMEMBERED
from nkcore.lem.improved.phase import Context

BATCH = 16


class Leftovers:
    def __init__(self, context: Context) -> None:
        self._context, space = context, context.coding.space
        self._sizes = [int(size) + 1 for size in (space.high - space.low)[context.coding.free]]
        self._listed = context.coding.whole.all() and math.prod(self._sizes) <= REMEMBERED
        self._numbers: np.ndarray | None = None  # of the designs that are still to come

    def batch(self) -> np.ndarray:
        """Unseen designs, in random order; none if none can be found."""
        context, space = self._context, self._context.coding.space
        if not self._listed:
            return context.unseen(space.sample(context.rng, BATCH))
        if self._numbers is None:
            self._numbers = context.rng.permutation(math.prod(self._sizes))
        while len(self._numbers):
            numbers, self._numbers = self._numbers[:BATCH], self._numbers[BATCH:]
            rows = np.tile(space.low, (len(numbers), 1))
            for column, size in zip(context.coding.free, self._sizes, strict=True):
                numbers, digits = np.divmod(numbers, size)
                rows[:, column] += digits
            if len(rows := context.unseen(rows)):
                return rows
        return context.nothing
