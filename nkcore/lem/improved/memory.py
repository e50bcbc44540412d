"""What the search remembers, in bounded memory."""

from collections import deque
from collections.abc import Iterator
from hashlib import blake2b

import numpy as np

from nkcore.lem.space import row_keys

REMEMBERED = 250_000


def _hashes(rows: np.ndarray) -> list[int]:
    """Python's own hashes differ between processes, so a pickled run would forget."""
    return [int.from_bytes(blake2b(key, digest_size=8).digest()) for key in row_keys(rows)]


class Seen:
    """The designs that were proposed or told: at least the latest `REMEMBERED`, as 64-bit hashes."""

    def __init__(self) -> None:
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def add(self, rows: np.ndarray) -> None:
        if len(self._newer) > REMEMBERED:
            self._older, self._newer = self._newer, set()
        self._newer.update(_hashes(rows))

    def fresh(self, rows: np.ndarray) -> np.ndarray:
        """The positions of the rows that are new, and no copy of an earlier row."""
        first: dict[int, int] = {}
        for position, key in enumerate(_hashes(rows)):
            if key not in self._newer and key not in self._older:
                first.setdefault(key, position)
        return np.array(list(first.values()), dtype=np.int64)


class History:
    """The run's latest designs that did not fail, each with its cost and then its constraints."""

    LATEST = 400

    def __init__(self) -> None:
        self._pairs: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=self.LATEST)
        self.width = 1

    def add(self, rows: np.ndarray, outputs: np.ndarray) -> None:
        self.width, usable = max(self.width, outputs.shape[1]), np.isfinite(outputs).all(axis=1)
        # Worst first, so that the best of a long list of starting designs stay.
        order = np.flatnonzero(usable)[outputs[usable, 0].argsort(kind="stable")[::-1]]
        self._pairs.extend(zip(rows[order], outputs[order], strict=True))

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return iter(self._pairs)


class Archive:
    """One phase's latest designs, oldest first, and how long ago it last improved."""

    def __init__(self, width: int, capacity: int) -> None:
        self._capacity = capacity
        self.rows, self.costs = np.empty((0, width)), np.empty(0)
        self.best_cost, self.count, self.since_best = np.inf, 0, 0

    def add(self, rows: np.ndarray, costs: np.ndarray) -> None:
        self.count += len(rows)
        self.since_best += len(rows)
        if (least := float(costs.min())) < self.best_cost:
            self.best_cost, self.since_best = least, 0
        self.rows = np.concatenate([self.rows, rows])[-self._capacity :]
        self.costs = np.concatenate([self.costs, costs])[-self._capacity :]


class Elite:
    """The best designs so far, best first. Of equals the newer wins, so that it can cross a plateau."""

    def __init__(self, width: int, size: int) -> None:
        self._size, self.rows, self.costs = size, np.empty((0, width)), np.empty(0)

    def add(self, rows: np.ndarray, costs: np.ndarray) -> None:
        costs = np.concatenate([costs, self.costs])
        order = costs.argsort(kind="stable")[: self._size]
        self.rows, self.costs = np.concatenate([rows, self.rows])[order], costs[order]


class Landmarks:
    """The whole run's first designs, which are spread widely, and its best."""

    FIRST, BEST = 80, 20

    def __init__(self, width: int) -> None:
        self._first, self.best = Archive(width, self.FIRST), Elite(width, self.BEST)

    def add(self, rows: np.ndarray, costs: np.ndarray) -> None:
        if (room := self.FIRST - self._first.count) > 0:
            self._first.add(rows[:room], costs[:room])
        self.best.add(rows, costs)

    @property
    def all_failed(self) -> bool:
        return bool(len(self.best.costs) and self.best.costs[0] == np.inf)

    def all(self) -> tuple[np.ndarray, np.ndarray]:
        return union(self.best, self._first)


def union(first: Elite, second: Archive) -> tuple[np.ndarray, np.ndarray]:
    """The rows and costs of both, each design once."""
    rows, costs = np.concatenate([first.rows, second.rows]), np.concatenate([first.costs, second.costs])
    once = Seen().fresh(rows)
    return rows[once], costs[once]
