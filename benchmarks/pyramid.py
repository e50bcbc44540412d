"""The Parameter-less Population Pyramid, P3 (Goldman and Punch 2014), as a peer on bit strings."""

from collections.abc import Callable

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.special import entr


class Level:
    """A population, and the clusters of its linkage tree in the order in which they are donated."""

    def __init__(self) -> None:
        self.strings: list[np.ndarray] = []
        self.clusters: list[np.ndarray] = []

    def add(self, string: np.ndarray, rng: np.random.Generator) -> None:
        self.strings.append(string)
        self.table, n = np.array(self.strings), len(string)
        shuffled = rng.permutation(n)  # breaks the ties between distances
        sides = [(self.table[:, shuffled] == bit).astype(float) for bit in (0, 1)]
        joint = sum(entr(a.T @ b / len(a)) for a in sides for b in sides)
        first, second = np.triu_indices(n, 1)
        pair, apart = joint[first, second], joint[first, first] + joint[second, second]
        distances = np.maximum(2 * pair - apart, 0) / np.maximum(pair, 1e-9)
        tree = dict(enumerate(shuffled[:, None]))
        for node, (left, right, distance, _) in enumerate(linkage(distances, "average"), start=n):
            # Parts that never vary apart are only donated together.
            take = tree.pop if distance < 1e-9 else tree.__getitem__
            tree[node] = np.concatenate([take(int(left)), take(int(right))])
        self.clusters = sorted((loci for loci in tree.values() if len(loci) < n), key=len)


def p3(objective: Callable[[np.ndarray], float], n: int, seed: int) -> None:
    """Minimise until the objective raises. A string that comes up again costs no evaluation."""
    rng, costs, stored = np.random.default_rng(seed), dict[bytes, float](), set[bytes]()
    pyramid: list[Level] = []

    def cost(string: np.ndarray) -> float:
        key = string.tobytes()
        if key not in costs:
            costs[key] = objective(string)
        return costs[key]

    def climb(string: np.ndarray) -> np.ndarray:
        start = None
        while start is not string:
            start = string
            for flip in np.eye(n, dtype=string.dtype)[rng.permutation(n)]:
                string = min(string, string ^ flip, key=cost)
        return string

    def mix(string: np.ndarray, level: Level) -> np.ndarray:
        for loci in level.clusters:
            gifts = level.table[:, loci]
            gifts = gifts[(gifts != string[loci]).any(axis=1)]
            if len(gifts):
                child = string.copy()
                child[loci] = gifts[rng.integers(len(gifts))]
                string = min(child, string, key=cost)
        return string

    def store(string: np.ndarray, height: int) -> None:
        if string.tobytes() not in stored:
            stored.add(string.tobytes())
            if height == len(pyramid):
                pyramid.append(Level())
            pyramid[height].add(string, rng)

    while True:
        string = climb(rng.integers(2, size=n))
        store(string, 0)
        for height, level in enumerate(pyramid):
            before, string = cost(string), mix(string, level)
            if cost(string) < before:
                store(string, height + 1)
