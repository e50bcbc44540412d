"""A hill climb that learns which changes do harm, and tests the others in groups.

A design is an array of genes, one for each variable. A gene is the number of one value of one variable.
"""

from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from nkcore.lem.improved.genes import Genes

EVENTS = 0.7  # changes in a group that are expected to matter; about half of such groups change nothing
MEMORY = 0.85  # of the estimate of how many changes matter, from one test to the next
SMALLEST_GROUP = 4  # smaller ones save less than it costs to split them
REMEMBERED = 2000  # trials and costs


class Purpose(Enum):
    SCAN = auto()  # changes that are not known to do harm
    SPLIT = auto()  # half of a group that did harm
    RETEST = auto()  # a change that did harm to an earlier design
    KICK = auto()  # changes that do little harm alone, and may do good together
    MERGE = auto()  # gains that were told after the climb had moved on


class Trial(NamedTuple):
    purpose: Purpose
    changes: np.ndarray
    parent: np.ndarray
    parent_cost: float


class Climb:
    """Any number of trials may be out at once, since each is judged against its own parent."""

    def __init__(self, genes: Genes, design: np.ndarray, cost: float, rng: np.random.Generator) -> None:
        self._genes, self._rng, self.design, self.cost = genes, rng, design, cost
        self._harm = np.zeros(genes.count)  # as last measured
        self._tried_at = -1 - rng.random(genes.count)
        self._clock = self._moved_at = self._improved_at = 0
        self._suspects: list[np.ndarray] = []  # groups that hold a harmful change
        self._suspected_harm = 1.0  # that of the latest
        self._gains = np.zeros(genes.count, bool)
        self._events = self._scanned = 1.0
        self._trials: dict[bytes, Trial] = {}
        self._costs = {design.tobytes(): cost}
        self._merge_at = 0
        self.stalled_for = 0  # trials since every harmless change was tried without a gain

    @property
    def harmless(self) -> int:
        """The number of changes that are not known to do harm."""
        return self._genes.changes - int(np.count_nonzero(np.delete(self._harm, self.design)))

    @property
    def awaited(self) -> int:
        """The number of trials that are out, up to a limit, since some may never be told."""
        return min(len(self._trials), 32)

    def propose(self) -> np.ndarray | None:
        """A design, or none if the trial that was drawn needs no evaluation."""
        purpose, changes = self._draw()
        design = self._genes.changed(self.design, changes)
        key, trial = design.tobytes(), Trial(purpose, changes, self.design, self.cost)
        self._clock += 1
        if purpose != Purpose.KICK:
            self._tried_at[changes] = self._clock
        if key in self._costs:
            self._judge(trial, design, self._costs[key])
        elif key not in self._trials:
            _remember(self._trials, key, trial)
            return design
        return None

    def learn(self, design: np.ndarray, cost: float) -> bool:
        """Take in a design, and tell whether it was a trial. Any other only counts if it is better."""
        if trial := self._trials.pop(design.tobytes(), None):
            _remember(self._costs, design.tobytes(), cost)
            self._judge(trial, design, cost)
        elif cost < self.cost:
            self._move(design, cost)
        return trial is not None

    def _draw(self) -> tuple[Purpose, np.ndarray]:
        rng, other = self._rng, np.ones(self._genes.count, bool)
        other[self.design] = False
        self._gains &= other
        if self._gains.any() and self._clock >= self._merge_at:
            self._merge_at = self._clock + self.awaited
            return Purpose.MERGE, np.flatnonzero(self._gains)
        if self._suspects and rng.random() < (0.6 if self.awaited else 1):
            group = self._suspects[rng.integers(len(self._suspects))] if self.awaited else self._suspects[-1]
            return Purpose.SPLIT, rng.permutation(group)[: (len(group) + rng.integers(2)) // 2]
        safe, harmful = np.flatnonzero(other & (self._harm == 0)), np.flatnonzero(other & (self._harm > 0))
        size = int(EVENTS * self._scanned / (self._events + 1e-3))
        size = min(size, (len(safe) + 1) // 2) if size >= SMALLEST_GROUP else 1
        if len(untried := safe[self._tried_at[safe] <= self._improved_at]):
            return Purpose.SCAN, self._one_each(untried[self._tried_at[untried].argsort()])[:size]
        self.stalled_for += 1
        stale, draw = harmful[self._tried_at[harmful] < self._moved_at], rng.random()
        if len(safe) and (draw < 0.3 or not len(harmful)):
            return Purpose.SCAN, self._one_each(rng.permutation(safe))[:size]
        if len(stale) and draw < 0.7:
            return Purpose.RETEST, stale[[self._tried_at[stale].argmin()]]
        return Purpose.KICK, self._kick(safe, harmful)

    def _kick(self, safe: np.ndarray, harmful: np.ndarray) -> np.ndarray:
        """A few of the least harmful changes, and in most kicks many harmless ones."""
        rng = self._rng
        outdated = (self._tried_at[harmful] < self._improved_at) & (rng.random() < 0.5)
        ranked = harmful[np.lexsort((rng.random(len(harmful)), self._harm[harmful], outdated))]
        safe = rng.permutation(safe)[: len(safe) // 2 * (rng.random() < 0.8)]
        count = rng.geometric(0.7) + (not len(safe))
        ranks = ((len(ranked) + 1) ** rng.random(count) ** (2 if len(safe) else 1)).astype(int) - 1
        return self._one_each(np.concatenate([ranked[ranks], safe]))

    def _one_each(self, changes: np.ndarray) -> np.ndarray:
        """The first change of each variable."""
        return changes[np.sort(np.unique(self._genes.variable[changes], return_index=True)[1])]

    def _judge(self, trial: Trial, design: np.ndarray, cost: float) -> None:
        purpose, changes, parent, before = trial
        harm = 0.0 if cost == before else cost - before
        if purpose == Purpose.SCAN:
            self._events = MEMORY * self._events + (harm != 0)
            self._scanned = MEMORY * self._scanned + len(changes)
        if purpose == Purpose.MERGE:
            self._gains[changes] = False
        if harm > 0:
            if purpose != Purpose.KICK:
                self._suspect([changes], harm)
            return
        overtaken, exact = self.cost < before, len(changes) == 1 or purpose == Purpose.MERGE
        if overtaken and harm < 0 and exact:
            self._gains[changes] = self._gains[self.design[self.design != parent]] = True
        if cost < self.cost or not overtaken:
            self._move(design, cost)
        elif not exact:
            return
        undo = parent[self._genes.variable[changes]]
        self._harm[changes] = 0
        self._harm[undo] = -harm if len(changes) == 1 else 0
        if harm == 0 or exact:
            self._tried_at[undo] = self._clock + (harm != 0)
        if harm == 0:
            groups, self._suspects = self._suspects, []
            self._suspect([group[~np.isin(group, changes)] for group in groups], self._suspected_harm)

    def _suspect(self, groups: list[np.ndarray], harm: float) -> None:
        """Each group holds a harmful change. It is kept until one of its changes is known to be so."""
        self._suspected_harm = harm
        for group in groups:
            if len(group) == 1:
                self._harm[group] = harm
        self._suspects = [g for g in self._suspects + groups if len(g) and not self._harm[g].any()]

    def _move(self, design: np.ndarray, cost: float) -> None:
        if cost < self.cost:
            self._improved_at, self.stalled_for = self._clock, 0
            self._suspects = [group for group in self._suspects if not np.isin(group, design).any()]
        self._harm[self.design[self.design != design]] = 0
        self.design, self.cost, self._moved_at = design, cost, self._clock


def _remember(memory: dict[bytes, Any], key: bytes, value: object) -> None:
    memory[key] = value
    if len(memory) > REMEMBERED:
        del memory[next(iter(memory))]
