"""`lem`, the default method: which phase runs when."""

import copy
import math
from collections.abc import Iterator
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from nkcore.lem.aq import AQ
from nkcore.lem.improved.breeding import Breeding
from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.drift import Drift
from nkcore.lem.improved.memory import Archive
from nkcore.lem.improved.phase import Context, Phase
from nkcore.lem.improved.screen import learn_rules
from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.improved.sweeps import Sweeps
from nkcore.lem.rules import Hypothesis, Learner
from nkcore.lem.space import Space

MAXSTAR = 1
TRIM = "midway"
SWEEP = 1


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class ImprovedLem:
    def __init__(
        self, space: Space, settings: LemSettings, rng: np.random.Generator, learner: Learner | None = None
    ) -> None:
        self._learner = learner or AQ(MAXSTAR, TRIM)
        self._context = Context(
            Coding(space), rng, self._learner if settings.use_rules else None, settings.use_model
        )
        self._archive = Archive(len(space), 100)
        self._phases = self._schedule()
        self._phase = next(self._phases) if len(self._context.coding.free) else None

    def _schedule(self):
        context, coding = self._context, self._context.coding
        breeds = coding.whole.all() and len(coding.nominal) > 0
        restarts = 0
        while True:
            phase = (Breeding if breeds else Drift)(context, restarts)
            yield phase
            restarts += 1
            if SWEEP and not breeds and math.isfinite(phase.archive.best_cost):
                yield Sweeps(context, self._archive.best_row, self._archive.best_cost)

    def ask(self) -> np.ndarray:
        with _blas().limit(limits=1):
            for _ in range(3 if self._phase else 0):
                if not getattr(self._phase, "finished", False) and len(rows := self._phase.propose()):
                    break
                self._phase = next(self._phases)
            else:
                rows = self._context.coding.space.sample(self._context.rng, 8)
        self._context.seen.add(rows)
        return rows

    def tell(self, rows: np.ndarray, costs: np.ndarray) -> None:
        self._archive.add(rows, costs)
        self._context.seen.add(rows)
        self._context.best_cost = self._archive.best_cost
        if self._phase:
            with _blas().limit(limits=1):
                self._phase.learn(rows, costs)

    def rules(self) -> Hypothesis:
        if not self._archive.count:
            return Hypothesis()
        return learn_rules(
            self._context.coding.space,
            self._learner,
            self._archive.rows,
            self._archive.costs,
            np.random.default_rng(0),
        )
