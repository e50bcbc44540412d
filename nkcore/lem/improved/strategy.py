"""`lem`, the default method: which phase runs when. docs/lem-default.md explains the whole."""

import itertools
import math
from collections.abc import Iterator
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from nkcore.lem.aq import AQ
from nkcore.lem.improved.breeding import Breeding
from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.drift import Drift
from nkcore.lem.improved.leftovers import BATCH, leftovers
from nkcore.lem.improved.memory import Landmarks
from nkcore.lem.improved.phase import Context, Phase
from nkcore.lem.improved.screen import learn_rules
from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.improved.sweeps import Sweeps
from nkcore.lem.rules import Hypothesis, Learner
from nkcore.lem.space import Space


@cache
def _blas() -> ThreadpoolController:
    """BLAS is held to one thread while the method computes, since threads change the order of sums."""
    return ThreadpoolController().select(user_api="blas")


class ImprovedLem:
    def __init__(
        self, space: Space, settings: LemSettings, rng: np.random.Generator, learner: Learner | None = None
    ) -> None:
        learner = (AQ(maxstar=1) if learner is None else learner) if settings.use_rules else None
        self._context = Context(Coding(space), rng, learner, settings.use_model, Landmarks(len(space)))
        self._phases = _schedule(self._context, settings.use_sweeps)
        self._phase = next(self._phases) if (space.high > space.low).any() else None
        self._leftovers = leftovers(self._context)

    def ask(self) -> np.ndarray:
        with _blas().limit(limits=1):
            rows = self._from_phases()
        if rows is None:
            rows = next(self._leftovers, None)
        if rows is None:  # every design has been proposed, so there is nothing more to learn
            self._phase, rows = None, self._context.coding.space.sample(self._context.rng, BATCH)
        self._context.seen.add(rows)
        return rows

    def tell(self, rows: np.ndarray, costs: np.ndarray, constraints: np.ndarray | None = None) -> None:
        self._context.seen.add(rows)
        self._context.landmarks.add(rows, costs)
        if self._phase:
            with _blas().limit(limits=1):
                self._phase.learn(rows, costs)

    def rules(self) -> Hypothesis:
        """What sets the run's best designs apart from the worse of its first."""
        context = self._context
        if context.learner is None:
            return Hypothesis()
        own_stream = np.random.default_rng(0)  # so that asking does not change the run
        return learn_rules(context.coding.space, context.learner, *context.landmarks.all(), own_stream)

    def _from_phases(self) -> np.ndarray | None:
        """The current phase's batch or, if that phase is over, that of one of the next few."""
        for _ in range(4):
            if not self._phase:
                break
            if len(rows := self._phase.propose()):
                return rows
            self._phase = next(self._phases)
        return None


def _schedule(context: Context, use_sweeps: bool) -> Iterator[Phase]:
    """Each phase is taken up when the one before it has nothing to propose."""
    coding = context.coding
    unordered = len(coding.nominal) + (coding.cell == 0.5).sum()  # two values have no order to speak of
    if coding.whole.all() and 2 * unordered >= len(coding.free):
        yield from (Breeding(context, restarts) for restarts in itertools.count())
    for restarts in itertools.count():
        drift = Drift(context, restarts)
        if use_sweeps and not restarts:
            # By now a smooth bowl is solved, and sweeps need not wait for a rugged one to converge.
            drift.pause_at = 40 + 8 * len(coding.free)
            yield drift
            yield from _sweeps(context)
            drift.pause_at = math.inf
        yield drift
        if use_sweeps:
            yield from _sweeps(context)


def _sweeps(context: Context) -> Iterator[Phase]:
    best = context.landmarks.best
    if len(best.costs) and best.costs[0] < np.inf:
        yield Sweeps(context, best.rows[0], float(best.costs[0]))
