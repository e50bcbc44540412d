"""A network as the event loop reads it."""

from typing import NamedTuple, Self

import numpy as np


class Contacts(NamedTuple):
    """Node i looks at targets[starts[i]:starts[i + 1]], which ascend. Shared: never write to them."""

    starts: np.ndarray  # int32[size + 1]
    targets: np.ndarray  # int32[edges]

    @classmethod
    def from_edges(cls, size: int, learners: np.ndarray, targets: np.ndarray) -> Self:
        """Without repeats, or edges from a node to itself. The order of the edges has no effect."""
        codes = np.sort((learners.astype(np.int64) * size + targets)[learners != targets])
        learners, targets = np.divmod(codes[np.diff(codes, prepend=-1) > 0], size)
        return cls(np.searchsorted(learners, np.arange(size + 1)).astype(np.int32), targets.astype(np.int32))
