"""`lem`, the default method. docs/lem-default.md explains the whole."""

from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from nkcore.lem.aq import AQ
from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.descent import Descent
from nkcore.lem.improved.leftovers import BATCH, Leftovers
from nkcore.lem.improved.memory import Landmarks
from nkcore.lem.improved.phase import Context, Phase
from nkcore.lem.improved.ranking import Ranking
from nkcore.lem.improved.schedule import Schedule
from nkcore.lem.improved.screen import learn_rules
from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.rules import Hypothesis, Learner
from nkcore.lem.space import Space, row_keys

MOST_WAITING = 10_000  # rows that were asked for and not yet told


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
        self._use_sweeps, self._ranking, self._leftovers = (
            settings.use_sweeps,
            Ranking(),
            Leftovers(self._context),
        )
        self._schedule: Schedule | None = None
        self._phase: Phase | None = None
        self._proposers: dict[bytes, Phase] = {}
        self._exhausted = not (space.high > space.low).any()

    def ask(self) -> np.ndarray:
        with _blas().limit(limits=1):
            rows = self._from_phases()
        if not len(rows):
            rows = self._leftovers.batch()
        if not len(rows):  # every design has been proposed, so there is nothing more to learn
            self._exhausted, rows = True, self._context.coding.space.sample(self._context.rng, BATCH)
        self._context.seen.add(rows)
        return rows

    def tell(self, rows: np.ndarray, costs: np.ndarray, constraints: np.ndarray | None = None) -> None:
        context = self._context
        outputs = costs[:, None] if constraints is None else np.column_stack([costs, constraints])
        if outputs.shape[1] > context.history.width:  # the first constraints call for another schedule
            self._schedule, self._phase, self._proposers = None, None, {}
        ranks = self._ranking(outputs)
        context.seen.add(rows)
        context.landmarks.add(rows, ranks)
        context.history.add(rows, outputs)
        if context.landmarks.all_failed:  # the first success will begin the schedule afresh
            self._schedule, self._phase, self._proposers = None, None, {}
        # A late result belongs to the phase that asked for it, and would mislead the next one.
        phases = [self._proposers.pop(key, self._phase) for key in row_keys(rows)]
        with _blas().limit(limits=1):
            for phase in filter(None, dict.fromkeys(phases)):
                own = np.array([other is phase for other in phases])
                phase.learn(rows[own], (outputs if isinstance(phase, Descent) else ranks)[own])

    def rules(self) -> Hypothesis:
        """What sets the run's best designs apart from the worse of its first."""
        context = self._context
        if context.learner is None:
            return Hypothesis()
        own_stream = np.random.default_rng(0)  # so that asking does not change the run
        return learn_rules(context.coding.space, context.learner, *context.landmarks.all(), own_stream)

    def _from_phases(self) -> np.ndarray:
        """The current phase's batch or, if that phase is over, that of one of the next few."""
        context = self._context
        if self._exhausted or context.landmarks.all_failed:
            return context.nothing  # while every design fails, nothing beats random ones
        self._schedule = self._schedule or Schedule(context, self._use_sweeps, context.history.width > 1)
        for _ in range(8):
            self._phase = self._phase or self._schedule.next_phase()
            if len(rows := self._phase.propose()):
                if len(self._proposers) > MOST_WAITING:
                    self._proposers.clear()
                self._proposers |= dict.fromkeys(row_keys(rows), self._phase)
                return rows
            self._phase = None
        return context.nothing
