"""Qualitative hypotheses: rules that tell the H-group from the L-group, used to screen proposals."""

import numpy as np

from nkcore.lem.improved.memory import Archive
from nkcore.lem.rules import Hypothesis, Learner
from nkcore.lem.space import Space

HIGH, LOW = 0.2, 0.5  # the shares of the designs in the two groups
WINDOW = 60  # the latest designs, from which the groups are chosen
RELEARN = 24  # evaluations
SURPLUS = 3  # proposals drawn for each that is kept
BYPASS = 0.25  # rules only know where the search has been, so this share need not meet them


def learn_rules(
    space: Space, learner: Learner, rows: np.ndarray, costs: np.ndarray, rng: np.random.Generator
) -> Hypothesis:
    """Rules for the best of these designs against the worst; none if they all tie."""
    order = costs.argsort(kind="stable")
    high, low = order[: 1 + int(HIGH * len(order))], order[len(order) - int(LOW * len(order)) :]
    high = high[costs[high] < costs.max(initial=-np.inf)]
    if not len(high):
        return Hypothesis()
    low = low[costs[low] > costs[high[-1]]]
    return Hypothesis(learner.learn(space, rows[high], rows[low], rng))


class RuleScreen:
    """Picks proposals by rules about the archive's latest designs. With no learner, it takes the first."""

    def __init__(
        self, space: Space, learner: Learner | None, archive: Archive, rng: np.random.Generator
    ) -> None:
        self._space, self._learner, self._archive, self._rng = space, learner, archive, rng
        self._rules, self._learned_at = Hypothesis(), -RELEARN // 2

    def choose(self, rows: np.ndarray, count: int) -> np.ndarray:
        """The positions of `count` of the rows, those that meet a rule first."""
        archive = self._archive
        if self._learner is not None and archive.count - self._learned_at >= RELEARN:
            latest = archive.rows[-WINDOW:], archive.costs[-WINDOW:]
            self._rules = learn_rules(self._space, self._learner, *latest, self._rng)
            self._learned_at = archive.count
        passed = self._rules.covers(rows)
        passed[: int(BYPASS * count)] = True
        return np.argsort(~passed, kind="stable")[:count]
