"""A run is a sequence of phases, which share a context."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.memory import Seen
from nkcore.lem.improved.screen import RuleScreen
from nkcore.lem.rules import Learner


@dataclass
class Context:
    coding: Coding
    rng: np.random.Generator
    learner: Learner | None  # none in the no-rules control
    use_model: bool
    seen: Seen = field(default_factory=Seen)
    best_cost: float = np.inf

    def new_screen(self) -> RuleScreen | None:
        return None if self.learner is None else RuleScreen(self.coding.space, self.learner, self.rng)


class Phase(Protocol):
    def propose(self) -> np.ndarray:
        """New rows; none when the phase is over."""
        ...

    def learn(self, rows: np.ndarray, costs: np.ndarray) -> None:
        """Take in evaluated rows, whether or not they were proposed."""
        ...
