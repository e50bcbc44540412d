"""The methods of Michalski (2000): the Darwinian mode, the machine learning mode, and both in turn."""

from collections import deque
from typing import Any

import numpy as np

from nkcore.lem.aq import AQ
from nkcore.lem.learning import choose_groups, instantiate
from nkcore.lem.outcome import violations
from nkcore.lem.population import Population, chances, draw, merge, survivors
from nkcore.lem.rules import Hypothesis, Learner
from nkcore.lem.settings import DarwinianSettings, DuolemSettings, Selection
from nkcore.lem.space import Space
from nkcore.lem.variation import offspring


class Evolution:
    """The paper's general schema: a random start, then births and survival. Subclasses supply the births."""

    def __init__(self, space: Space, settings: Any, rng: np.random.Generator) -> None:
        self.space, self.settings, self.rng = space, settings, rng
        self.population = Population(np.empty((0, len(space))), np.empty(0), np.empty(0))
        self.told = 0

    def ask(self) -> np.ndarray:
        size = self.settings.population_size
        if self.told < size:
            return self.space.sample(self.rng, size - self.told)
        if self.population.costs[0] == np.inf:  # nothing has worked yet, so there is nothing to build on
            return self.space.sample(self.rng, size)
        return self.births()

    def tell(self, rows: np.ndarray, costs: np.ndarray, constraints: np.ndarray) -> None:
        self.told += len(rows)
        newcomers = Population(rows, costs, np.nan_to_num(violations(constraints)))
        pool = merge(newcomers, self.population)  # newcomers win ties, and so cross plateaus
        size, survival = self.settings.population_size, self.survival()
        if survival == "truncation":
            self.population = pool.take(slice(size))
        else:
            weights = chances(pool.costs, survival, self.settings.tournament_size)
            self.population = pool.take(survivors(self.rng, weights, size))

    def rules(self) -> Hypothesis:
        return Hypothesis()

    def survival(self) -> Selection:
        return self.settings.survival

    def births(self) -> np.ndarray:
        raise NotImplementedError


def breed(space: Space, population: Population, s: DarwinianSettings, rng: np.random.Generator) -> np.ndarray:
    """One generation of the Darwinian mode. Mere copies of a parent are left out, unless all are copies."""
    size = s.population_size
    parents = population.rows[
        draw(rng, chances(population.costs, s.selection, s.tournament_size), size + size % 2)
    ]
    domains = space.low, space.high, space.kinds
    children = offspring(
        parents, domains, (s.crossover_rate, s.crossover_eta), (s.mutation_rate, s.mutation_eta), rng
    )
    n = len(space)
    new = (children.reshape(-1, 2, 1, n) != parents.reshape(-1, 1, 2, n)).any(axis=3).all(axis=2).ravel()
    return (children[new] if new.any() else children)[:size]


class Ga(Evolution):
    def births(self) -> np.ndarray:
        return breed(self.space, self.population, self.settings, self.rng)


class Unilem(Evolution):
    """After each `ask`, `groups` and `hypothesis` show what the births came from."""

    def __init__(
        self, space: Space, settings: Any, rng: np.random.Generator, learner: Learner | None = None
    ) -> None:
        super().__init__(space, settings, rng)
        self.learner = AQ(settings.maxstar, settings.trimming) if learner is None else learner
        self.past: deque[Population] = deque(maxlen=settings.history - 1)  # the latest first
        self.first: Population | None = None
        self.scale = 1.0
        self.groups = self.population, self.population
        self.hypothesis = Hypothesis()

    def survival(self) -> Selection:
        return self.settings.selection

    def births(self) -> np.ndarray:
        rows = self.learn_and_instantiate()
        self.remember()
        return rows

    def remember(self) -> None:
        if self.first is None:
            self.first = self.population
        self.past.appendleft(self.population)

    def learn_and_instantiate(self) -> np.ndarray:
        pool = merge(self.population, *self.past) if self.past else self.population
        high, low = self.groups = choose_groups(pool, self.settings, self.scale)
        self.scale *= self.settings.threshold_decay
        self.hypothesis = self._learn(high.rows, low.rows, self.rng)
        if not self.hypothesis:
            return self.space.sample(self.rng, self.settings.population_size)
        training = np.concatenate([high.rows, low.rows])
        return instantiate(self.hypothesis, training, self.settings.population_size, self.rng)

    def rules(self) -> Hypothesis:
        """The present H-group against the first L-group: a late L-group is itself in the good region."""
        if not np.isfinite(self.population.costs).any():
            return Hypothesis()
        high, low = choose_groups(self.population, self.settings)
        if self.first is not None:
            early = choose_groups(self.first, self.settings)[1]
            last = high.violations[-1], high.costs[-1]
            worse = np.array([one > last for one in zip(early.violations, early.costs, strict=True)], bool)
            worse |= early.costs == np.inf
            low = early.take(worse) if worse.any() else low
        return self._learn(high.rows, low.rows, np.random.default_rng(0))

    def _learn(self, high: np.ndarray, low: np.ndarray, rng: np.random.Generator) -> Hypothesis:
        """With no L-group there is nothing to tell apart, and so no rule."""
        return Hypothesis(self.learner.learn(self.space, high, low, rng) if len(low) else ())


class Duolem(Unilem):
    """`learning` says which mode is running."""

    def __init__(
        self, space: Space, settings: DuolemSettings, rng: np.random.Generator, learner: Learner | None = None
    ) -> None:
        super().__init__(space, settings, rng, learner)
        self.learning = settings.first_mode == "learning"
        self.bests: deque[float] = deque(maxlen=settings.mode_generations)  # of this mode's generations

    def survival(self) -> Selection:
        return self.settings.survival

    def births(self) -> np.ndarray:
        self._switch_if_stalled()
        if self.learning:
            return super().births()
        self.remember()
        return breed(self.space, self.population, self.settings, self.rng)

    def _switch_if_stalled(self) -> None:
        best = float(self.population.costs[0])
        little = self.settings.mode_gain * self.population.cost_range()
        if len(self.bests) == self.bests.maxlen and not self.bests[0] - best > little:
            self.learning = not self.learning
            self.bests.clear()
        self.bests.append(best)
