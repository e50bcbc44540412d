"""Qualitative hypotheses: rules that tell the H-group from the L-group, used to screen proposals."""

import numpy as np

from nkcore.lem.improved.memory import Archive
from nkcore.lem.rules import Hypothesis, Learner
from nkcore.lem.space import Space

WINDOW = 60
HIGH, LOW = 0.2, 0.5
RELEARN = 12
SURPLUS = 2
BYPASS = 0.5


def learn_rules(
    space: Space, learner: Learner, rows: np.ndarray, costs: np.ndarray, rng: np.random.Generator
) -> Hypothesis:
    """Rules for the best of these designs against the worst; none if they all tie."""
    order = np.argsort(costs, kind="stable")
    high, low = order[: 1 + int(HIGH * len(order))], order[len(order) - int(LOW * len(order)) :]
    high = high[costs[high] < costs[order[-1]]]
    if not len(high):
        return Hypothesis()
    low = low[costs[low] > costs[high[-1]]]
    return Hypothesis(learner.learn(space, rows[high], rows[low], rng) if len(low) else ())


class RuleScreen:
    """Keeps rules about the latest designs up to date, and picks proposals by them."""

    def __init__(self, space: Space, learner: Learner, rng: np.random.Generator) -> None:
        self._space, self._learner, self._rng = space, learner, rng
        self._rules, self._learned_at = Hypothesis(), 0

    def refresh(self, archive: Archive) -> None:
        if archive.count - self._learned_at >= RELEARN:
            rows, costs = archive.rows[-WINDOW:], archive.costs[-WINDOW:]
            self._rules = learn_rules(self._space, self._learner, rows, costs, self._rng)
            self._learned_at = archive.count

    def choose(self, rows: np.ndarray, count: int) -> np.ndarray:
        """The positions of `count` rows. Some bypass the rules, which only know where the search has been."""
        passed = self._rules.covers(rows)
        passed[: int(BYPASS * count)] = True
        return np.argsort(~passed, kind="stable")[:count]
