"""Which phase of `lem` runs when. Each is taken up when the one before it has nothing to propose."""

import math
from collections import deque
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from nkcore.lem.improved.breeding import Breeding
from nkcore.lem.improved.descent import Descent
from nkcore.lem.improved.drift import Drift
from nkcore.lem.improved.phase import Context, Phase
from nkcore.lem.improved.sweeps import Sweeps

MOST_DESCENDING = 40  # variables; beyond this a surrogate costs too much and knows too little
FINE, COARSE = 0.02, 0.1  # the widest integer cells that a descent crosses, without and with constraints

_Phase = TypeVar("_Phase", bound=Phase)


class Schedule:
    """A round is a list of stages, each of which makes a phase if it applies."""

    def __init__(self, context: Context, use_sweeps: bool, constrained: bool) -> None:
        self._context, self._use_sweeps, self._constrained = context, use_sweeps, constrained
        coding = context.coding
        unordered = len(coding.nominal) + (coding.cell == 0.5).sum()  # two values have no order to speak of
        self._breeds = coding.whole.all() and 2 * unordered >= len(coding.free)
        self._fine = coding.cell <= (COARSE if constrained else FINE)
        suits = self._fine.any() if constrained else self._fine.sum() == len(coding.free)
        self._descends = bool(context.use_model and suits and self._fine.sum() <= MOST_DESCENDING)
        self._stages: deque[Callable[[], Phase | None]] = deque()
        self._rounds = 0
        self._descended: Descent | None = None
        self._paused: Descent | Drift | None = None

    def next_phase(self) -> Phase:
        while True:
            if not self._stages:
                self._stages.extend(self._round())
                self._rounds += 1
            if phase := self._stages.popleft()():
                return phase

    def _round(self) -> list[Callable[[], Phase | None]]:
        if self._breeds:
            return [self._breeding]
        later = [self._drift, self._sweeps, self._polish]
        # Constraints make smooth problems with several optima, for which new descents beat a drift.
        hops = [self._hop] * (4 if self._constrained else 2 * bool(self._rounds)) * self._descends
        if self._rounds:
            return [*hops, *later]
        opening = [self._opening, self._sweeps, self._resumed]
        return [*opening, self._polish, *hops, *later] if self._descends else [*opening, self._sweeps]

    @property
    def _best(self) -> np.ndarray | None:
        best = self._context.landmarks.best
        return best.rows[0] if len(best.costs) and best.costs[0] < np.inf else None

    def _breeding(self) -> Phase:
        return self._informed(Breeding(self._context, self._rounds - 1))

    def _drift(self) -> Drift:
        return self._informed(Drift(self._context, self._rounds - 1))

    def _informed(self, phase: _Phase) -> _Phase:
        """The first round begins from the best design so far."""
        if self._rounds == 1 and self._best is not None:
            phase.learn(*self._context.landmarks.all())
        return phase

    def _opening(self) -> Phase:
        """It pauses once a smooth bowl would be solved, so that sweeps need not wait for a rugged one."""
        coding, rng = self._context.coding, self._context.rng
        if self._descends:
            middle = coding.rows(
                np.full((1, len(coding.ordered)), 0.5), coding.labels(coding.space.sample(rng, 1))
            )
            self._paused = self._descent(middle[0] if self._best is None else self._best, self._fine)
        else:
            self._paused = self._drift()
        if self._use_sweeps and not self._constrained:
            self._paused.pause_at = 40 + 8 * len(coding.free)
        return self._paused

    def _resumed(self) -> Phase | None:
        phase, self._paused = self._paused, None
        if phase is None or phase.pause_at == math.inf:
            return None
        phase.pause_at = math.inf
        return phase

    def _sweeps(self) -> Phase | None:
        if not self._use_sweeps or self._best is None:
            return None
        return Sweeps(self._context, self._best, float(self._context.landmarks.best.costs[0]))

    def _descent(self, start: np.ndarray, moving: np.ndarray) -> Descent:
        descent = self._descended = Descent(self._context, start, moving)
        if known := list(self._context.history):
            descent.resume(*map(np.array, zip(*known, strict=True)))
        return descent

    def _polish(self) -> Phase | None:
        """A descent on the real variables of a new best design."""
        real, best = ~self._context.coding.whole, self._best
        if not self._descended or best is None or not real.any() or self._descended.reached(best, real):
            return None
        return self._descent(best, real)

    def _hop(self) -> Phase:
        """A descent from elsewhere: from neighbouring discrete values if there are any, or else at random."""
        coding, rng, best = self._context.coding, self._context.rng, self._best
        if best is None or coding.whole.all() or not (len(coding.nominal) or coding.whole.any()):
            start = coding.rows(
                rng.uniform(0.1, 0.9, (1, len(coding.ordered))), coding.labels(coding.space.sample(rng, 1))
            )
            return Descent(self._context, start[0], self._fine)
        rate = 1 / (len(coding.nominal) + coding.whole.sum())
        moves = coding.cell * rng.choice([-1, 0, 1], (20, len(coding.cell)), p=[rate / 2, 1 - rate, rate / 2])
        starts = coding.rows(
            coding.units(best) + moves, coding.mutate(coding.labels(best[None].repeat(20, 0)), rate, rng)
        )
        starts[:, coding.ordered[~coding.whole]] = best[coding.ordered[~coding.whole]]
        fresh = self._context.unseen(starts)
        return Descent(
            self._context, fresh[0] if len(fresh) else coding.space.sample(rng, 1)[0], ~coding.whole
        )
