"""The main phase where variables are mostly nominal: offspring of the best designs, screened."""

import numpy as np

from nkcore.lem.improved import screen
from nkcore.lem.improved.memory import Archive
from nkcore.lem.improved.model import Model, Points
from nkcore.lem.improved.phase import Context

BATCH = 4
POOL = 10
ELITE = 8
CAP = 80
RATE = 1.0
CROSS = 0.5
STALL = 4
FIRST = 12
BIAS = 2.0


class Breeding:
    def __init__(self, context: Context, restarts: int) -> None:
        self._context, coding = context, context.coding
        size = len(coding.free)
        self.archive = Archive(len(coding.space), CAP)
        self._batch = max(BATCH, size // 8)
        self._elite = np.empty((0, len(coding.space))), np.empty(0)
        self._screen, self._model = context.new_screen(), Model()
        moves = (coding.levels - 1).sum() + 2 * len(coding.ordered)
        self._patience = STALL * moves
        self.finished = False

    def _points(self, rows):
        coding = self._context.coding
        units = coding.units(rows) - 0.5
        return Points(units, units, coding.labels(rows))

    def propose(self) -> np.ndarray:
        context, coding, rng = self._context, self._context.coding, self._context.rng
        if self.archive.count < FIRST:
            rows = coding.space.sample(rng, FIRST)
            return rows[context.seen.fresh(rows)]
        count = self._batch * (POOL if context.use_model else 1)
        drawn = count * screen.SURPLUS * (1 if context.use_model else 3)
        elite = self._elite[0]
        first, second = elite[(rng.random((2, drawn)) ** BIAS * len(elite)).astype(int)]
        rows = np.where(rng.random(first.shape) < 0.5 * (rng.random((drawn, 1)) < CROSS), second, first)
        rate = min(0.5, RATE / len(coding.free))
        units = coding.units(rows)
        steps = rng.standard_normal(units.shape)
        units += (rng.random(units.shape) < rate) * (
            np.sign(steps) * coding.cell + 0.2 * steps * rng.random(units.shape)
        )
        rows = coding.rows(units, coding.mutate(coding.labels(rows), rate, rng))
        rows = rows[context.seen.fresh(rows)]
        if self._screen:
            self._screen.refresh(self.archive)
            rows = rows[self._screen.choose(rows, max(min(count, len(rows) // screen.SURPLUS), self._batch))]
        rows = rows[:count]
        if context.use_model and len(rows) > self._batch:
            known, costs = self.archive.rows, self.archive.costs
            old = self._elite_age < self.archive.count - len(known)
            known, costs = np.concatenate([known, elite[old]]), np.concatenate([costs, self._elite[1][old]])
            finite = np.isfinite(costs)
            if finite.sum() > 4 and self._model.fit(self._points(known[finite]), costs[finite]):
                rows = rows[self._model.predict(self._points(rows)).argsort()]
        return rows[: self._batch]

    _elite_age = np.empty(0)

    def learn(self, rows, costs) -> None:
        ages = np.concatenate([self.archive.count + np.arange(len(rows)), self._elite_age])
        self.archive.add(rows, costs)
        rows, costs = np.concatenate([rows, self._elite[0]]), np.concatenate([costs, self._elite[1]])
        order = costs.argsort(kind="stable")[:ELITE]
        self._elite, self._elite_age = (rows[order], costs[order]), ages[order]
        self.finished = self.archive.since_best > self._patience
