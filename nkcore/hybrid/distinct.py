"""Telling which individuals are alike, with a hash table of their numbers."""

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import WIDTH, store
from nkcore.hybrid.state import Scene
from nkcore.landscapes.surface import genome_of

_EMPTY = -1


@inline
def forget_all(scene: Scene) -> None:
    for first in range(0, len(scene.scratch.slots), WIDTH):
        store(scene.scratch.slots, first, _EMPTY)


@inline
def is_new(scene: Scene, genes: np.ndarray, individual: int) -> bool:
    """Whether its genes are unlike all those asked about so far."""
    slots, words, own, mixed = (
        scene.scratch.slots,
        genome_of(scene.surface).words,
        np.uint64(individual),
        np.uint64(0),
    )
    for word in range(words):
        mixed = (mixed + np.uint64(genes[word, own])) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(40)
    while True:
        slot = mixed & np.uint64(len(slots) - 1)
        if slots[slot] == _EMPTY:
            slots[slot] = individual
            return True
        difference = 0
        for word in range(words):
            difference |= genes[word, own] ^ genes[word, np.uint32(slots[slot])]
        if not difference:
            return False
        mixed += np.uint64(1)


@inline
def count_distinct(scene: Scene, genes: np.ndarray, size: int) -> int:
    forget_all(scene)
    count = 0
    for individual in range(size):
        count += is_new(scene, genes, individual)
    return count
