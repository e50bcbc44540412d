"""The random parts of a targeted landscape. Each has a seed of its own, so none disturbs another."""

import numpy as np

from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.streams import split_mix

# Which of the seeds that follow from a landscape's is for what. Changes count on from the last.
TARGET, BLOCKS, NOISE, CHANGES = range(1, 5)


@lean_kernel
def draw_words(words: np.ndarray, bits: int, seed: int, purpose: int) -> None:
    """So many random bits, and then zeros."""
    own = split_mix(seed, purpose)
    for word in range(len(words)):
        words[word] = split_mix(own, word + 1) >> np.uint64(64 - min(32, bits - 32 * word))


@inline
def _shuffle(loci: np.ndarray, count: int, seed: int) -> None:
    """Fill `loci` with all of them, of which the first `count` are a random sample."""
    for locus in range(len(loci)):
        loci[locus] = locus
    for place in range(count):
        other = place + (np.int64(split_mix(seed, place + 1) >> np.uint64(16)) * (len(loci) - place) >> 48)
        loci[place], loci[other] = loci[other], loci[place]


@lean_kernel
def scatter_blocks(loci: np.ndarray, block_of: np.ndarray, size: int, seed: int) -> None:
    _shuffle(loci, len(loci), split_mix(seed, BLOCKS))
    for place in range(len(loci)):
        block_of[loci[place]] = place // size


@lean_kernel
def flip_loci(target: np.ndarray, count: int, seed: int, environment: int, scratch: np.ndarray) -> None:
    _shuffle(scratch, count, split_mix(seed, CHANGES + environment))
    for place in range(count):
        target[scratch[place] >> 5] ^= 1 << (scratch[place] & 31)
