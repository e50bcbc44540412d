"""Four sets of lanes at a time, for loops whose own cost would otherwise rival their work."""

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import Four, load, store


@inline
def load_four(array: np.ndarray, first: int) -> Four:
    return load(array, first), load(array, first + 8), load(array, first + 16), load(array, first + 24)


@inline
def store_four(array: np.ndarray, first: int, four: Four) -> None:
    store(array, first, four[0])
    store(array, first + 8, four[1])
    store(array, first + 16, four[2])
    store(array, first + 24, four[3])
