"""The main phase where variables are mostly nominal: offspring of the best designs, screened twice."""

import numpy as np

from nkcore.lem.improved.explanations import Metric
from nkcore.lem.improved.guesses import guesses
from nkcore.lem.improved.linkage import Linkage, suits
from nkcore.lem.improved.memory import Archive, Elite, union
from nkcore.lem.improved.model import Model
from nkcore.lem.improved.phase import Context, Phase
from nkcore.lem.improved.screen import SURPLUS, RuleScreen

FOUNDERS = 12
LEVERAGE = 8  # designs ranked by the model for each that is evaluated
PATIENCE = 3  # times the number of a design's neighbours
OPTIMISM = 1.25  # standard deviations; by its mean alone the model would prefer changes that do nothing
MUTATIONS = 1.25  # in an offspring, on average


def Breeding(context: Context, restarts: int) -> Phase:
    """One brood or, on long strings, broods in turn with searches that learn which variables act together."""
    return Linkage(context, Brood) if suits(context.coding) else Brood(context, restarts)


class Brood:
    def __init__(self, context: Context, restarts: int) -> None:
        self._context, coding = context, context.coding
        neighbours = int((coding.levels - 1).sum()) + 4 * len(coding.ordered)
        self._patience = PATIENCE * neighbours
        # The longer a run has lasted, the less a few evaluations matter beside the cost of learning.
        self._batch = max(min(4 + restarts, 12), min(len(coding.free) // 8, 64))
        self._archive = Archive(len(coding.space), min(max(60, 2 * neighbours), 120))
        self._parents = Elite(len(coding.space), min(max(6, len(coding.free) // 7), 30))
        self._screen = RuleScreen(coding.space, context.learner, self._archive, context.rng)
        self._model = Model(coding)

    def propose(self) -> np.ndarray:
        context = self._context
        if self._archive.count < FOUNDERS or self._archive.best_cost == np.inf:
            return context.unseen(context.coding.space.sample(context.rng, FOUNDERS))
        if self._archive.since_best > self._patience:
            return context.nothing
        rows = context.unseen(self._offspring(SURPLUS * LEVERAGE * self._batch))
        wanted = len(rows) // SURPLUS if self._model.fitted else 0
        rows = rows[self._screen.choose(rows, max(wanted, self._batch))]
        if self._model.fitted and len(rows):
            rows = np.concatenate([guesses(self._model), rows])
            rows = context.unseen(rows[self._model.hope(rows, OPTIMISM).argsort(kind="stable")])
        return rows[: self._batch]

    def learn(self, rows: np.ndarray, costs: np.ndarray) -> None:
        self._archive.add(rows, costs)
        self._parents.add(rows, costs)
        if self._context.use_model:
            self._model.fit(
                *union(self._parents, self._archive), Metric(np.ones(len(self._context.coding.ordered)))
            )

    def _offspring(self, count: int) -> np.ndarray:
        """Half have two parents and half have one. Better parents have more offspring."""
        coding, rng = self._context.coding, self._context.rng
        parents = self._parents.rows[self._parents.costs < np.inf]
        first, second = parents[(rng.random((2, count)) ** 2 * len(parents)).astype(int)]
        second[::2] = first[::2]
        rows = np.where(rng.random(first.shape) < 0.5, first, second)
        rate, units = min(0.5, MUTATIONS / len(coding.free)), coding.units(rows)
        mutated = rng.random(units.shape) < rate
        steps = np.zeros_like(units)
        steps[mutated] = 0.8 * rng.standard_normal(mutated.sum()) * rng.random(mutated.sum())
        units += steps + np.sign(steps) * coding.cell / 2  # far enough to reach another integer
        return coding.rows(units, coding.mutate(coding.labels(rows), rate, rng))
