"""A run is a sequence of phases, which share a context."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.memory import History, Landmarks, Seen
from nkcore.lem.rules import Learner

GIVE_UP = 0.03  # a restart ends when its recent gains are this share of its gap to the run's best


@dataclass(frozen=True)
class Context:
    coding: Coding
    rng: np.random.Generator
    learner: Learner | None  # none in the no-rules control
    use_model: bool
    landmarks: Landmarks
    seen: Seen = field(default_factory=Seen)
    history: History = field(default_factory=History)

    @property
    def nothing(self) -> np.ndarray:
        """A batch of no rows."""
        return np.empty((0, len(self.coding.space)))

    def unseen(self, rows: np.ndarray) -> np.ndarray:
        return rows[self.seen.fresh(rows)]


class Phase(Protocol):
    def propose(self) -> np.ndarray:
        """Rows that were never seen; none when the phase is over."""
        ...

    def learn(self, rows: np.ndarray, costs: np.ndarray) -> None:
        """Take in evaluated rows, whether or not they were proposed."""
        ...
