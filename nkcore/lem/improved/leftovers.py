"""What to propose when the phases find nothing new, as happens when a small space is nearly used up."""

import math
from collections.abc import Iterator

import numpy as np

from nkcore.lem.improved.memory import REMEMBERED
from nkcore.lem.improved.phase import Context

BATCH = 16


def leftovers(context: Context) -> Iterator[np.ndarray]:
    """Batches of unseen designs, in random order. They end when none can be found."""
    coding, rng, space = context.coding, context.rng, context.coding.space
    sizes = [int(size) + 1 for size in (space.high - space.low)[coding.free]]
    if coding.whole.all() and math.prod(sizes) <= REMEMBERED:
        order = rng.permutation(math.prod(sizes))
        for start in range(0, len(order), BATCH):
            numbers = order[start : start + BATCH]
            rows = np.tile(space.low, (len(numbers), 1))
            for column, size in zip(coding.free, sizes, strict=True):
                numbers, digits = np.divmod(numbers, size)
                rows[:, column] += digits
            if len(rows := context.unseen(rows)):
                yield rows
    else:
        while len(rows := context.unseen(space.sample(rng, BATCH))):
            yield rows
