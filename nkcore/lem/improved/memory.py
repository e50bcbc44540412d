"""What the search remembers, in bounded memory."""

import numpy as np

REMEMBERED = 250_000


def keys(rows: np.ndarray) -> list[bytes]:
    """Each row's bytes, with -0.0 read as 0.0."""
    plain = np.add(rows, 0.0, order="C")
    return plain.view(f"V{plain.strides[-1] * plain.shape[1]}").ravel().tolist()


class Seen:
    """The designs that were proposed or told: at least the latest `REMEMBERED`, as 64-bit hashes."""

    def __init__(self) -> None:
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def __len__(self) -> int:
        return len(self._newer)

    def add(self, rows: np.ndarray) -> None:
        if len(self._newer) >= REMEMBERED:
            self._older, self._newer = self._newer, set()
        self._newer.update(map(hash, keys(rows)))

    def fresh(self, rows: np.ndarray) -> np.ndarray:
        """The positions of the rows that are new, and no copy of an earlier row."""
        first: dict[int, int] = {}
        for position, key in enumerate(map(hash, keys(rows))):
            if key not in self._newer and key not in self._older:
                first.setdefault(key, position)
        return np.array(list(first.values()), dtype=np.int64)


class Archive:
    """The latest evaluated designs, oldest first, and the best of all that it was given."""

    def __init__(self, width: int, capacity: int) -> None:
        self.capacity = capacity
        self.rows, self.costs = np.empty((0, width)), np.empty(0)
        self.best_row, self.best_cost = np.empty(0), np.inf
        self.count = self.since_best = 0

    def add(self, rows: np.ndarray, costs: np.ndarray) -> None:
        self.count += len(rows)
        self.since_best += len(rows)
        best = costs.argmin()
        if costs[best] < self.best_cost:
            self.best_row, self.best_cost, self.since_best = rows[best].copy(), float(costs[best]), 0
        self.rows = np.concatenate([self.rows, rows])[-self.capacity :]
        self.costs = np.concatenate([self.costs, costs])[-self.capacity :]
