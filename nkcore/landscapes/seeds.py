"""Where every random stream starts: (seed, purpose, problem, replicate), and nothing else."""

import numpy as np

from nkcore.digests import digest


def replicate_seeds(seed: int, purpose: str, problem: object, replicates: range) -> np.ndarray:
    """One seed below 2**63 for each replicate, by SplitMix64 from a digest of the rest."""
    counter = np.arange(replicates.start, replicates.stop, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    word = counter + np.uint64(int(digest(seed, purpose, problem), 16))
    word = (word ^ (word >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> 27)) * np.uint64(0x94D049BB133111EB)
    return ((word ^ (word >> 31)) >> 1).astype(np.int64)
