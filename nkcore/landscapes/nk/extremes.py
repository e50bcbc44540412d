"""The exact best and worst of an NK landscape too large to enumerate, where its structure allows."""

import numpy as np

from nkcore.compiled.jit import lean_kernel
from nkcore.compiled.lanes import WIDTH, lane_numbers, load, maximum, store, where

_UNREACHED = -(2**31)  # stays negative whatever is added to it


@lean_kernel
def _sweep_ring(parts: np.ndarray, first: int, sums: np.ndarray) -> None:
    """Dynamic programming round the ring, for eight settings of its first K loci at once.

    sums[i, state] is the greatest sum of i terms that leaves the next K loci in that state. With
    only two rows, `sums` forgets all but the last.
    """
    states, rows = sums.shape[1], len(sums)
    for state in range(states):
        store(sums, (0, state, 0), where(lane_numbers() + first == state, 0, _UNREACHED))
    for term in range(len(parts)):
        old, new, part = sums[term % rows], sums[(term + 1) % rows], parts[term]
        for state in range(states):
            zero, one = np.uint64(2 * state), np.uint64(2 * state + 1)
            by_zero = load(old, ((2 * state) & (states - 1), 0)) + part[zero]
            by_one = load(old, ((2 * state + 1) & (states - 1), 0)) + part[one]
            store(new, (state, 0), maximum(by_zero, by_one))


def best_on_ring(parts: np.ndarray) -> tuple[int, np.ndarray]:
    """The greatest sum and its genotype, where term i depends on loci i to i + K."""
    n, states = len(parts), parts.shape[1] // 2
    sums, closed = np.empty((2, states, WIDTH), np.int32), np.empty(states, np.int32)
    for first in range(0, states, WIDTH):
        _sweep_ring(parts, first, sums)
        closed[first : first + WIDTH] = sums[n % 2, first : first + WIDTH].diagonal()
    state = int(closed.argmax())
    sums = np.empty((n + 1, states, WIDTH), np.int32)
    _sweep_ring(parts, state, sums)
    genotype = np.empty(n, np.uint8)
    _trace_back(parts, sums, state, genotype)
    return int(closed[state]), genotype


@lean_kernel
def _trace_back(parts: np.ndarray, sums: np.ndarray, state: int, genotype: np.ndarray) -> None:
    mask = sums.shape[1] - 1
    for term in range(len(parts) - 1, -1, -1):
        by_zero = sums[term, (2 * state) & mask, 0] + parts[term, 2 * state]
        genotype[term] = by_zero != sums[term + 1, state, 0]
        state = (2 * state + genotype[term]) & mask


def best_in_blocks(parts: np.ndarray) -> tuple[int, np.ndarray]:
    """The same where each block of K + 1 loci is a ring of its own, small enough to enumerate."""
    patterns = np.arange(parts.shape[1])
    size = len(patterns).bit_length() - 1
    rings = patterns | patterns << size
    sums = np.sum([parts[at::size][:, (rings >> at) % len(patterns)] for at in range(size)], axis=0)
    genotype = sums.argmax(axis=1)[:, None] >> np.arange(size) & 1
    return int(sums.max(axis=1).sum()), genotype.ravel().astype(np.uint8)
