"""The main phase where variables are ordered: a distribution that drifts towards better designs.

Each generation passes the rules' screen and is then ranked by the model. The better the model has
predicted of late, the more of the generation goes unevaluated, ranked by prediction alone.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from nkcore.lem.improved.guesses import guesses
from nkcore.lem.improved.instantiation import Distribution
from nkcore.lem.improved.memory import Archive
from nkcore.lem.improved.model import Model
from nkcore.lem.improved.phase import GIVE_UP, Context
from nkcore.lem.improved.screen import SURPLUS, RuleScreen
from nkcore.lem.space import row_keys

TRUST = 2.0  # the leverage at which the model's errors are as large as the differences that it predicts
MOST_LEVERAGE = 6.0  # designs ranked for each that is evaluated
FOLLOW_GUESS = 2.5  # below this leverage guesses do not steer: on rugged ground they would shrink the step
BEND = 0.7  # how fast a trusted model's curvature shapes the Gaussian


class Proposal(NamedTuple):
    drawn: np.ndarray  # the point from which the row was rounded
    guessed: bool


class Drift:
    def __init__(self, context: Context, restarts: int) -> None:
        self._context, coding, rng = context, context.coding, context.rng
        size, ordered = len(coding.free), len(coding.ordered)
        # Larger generations see through finer ruggedness, so each restart doubles them while memory allows.
        growth = min(2 ** min(restarts, 5), max(1, 10_000 // size))
        self._generation = round(6 + 4.5 * math.log(size)) * growth
        self._least_batch = max(2, round(self._generation / 3), min(2 * size // 5, 128))
        unknowns = 2 * ordered + int((coding.levels - 1).sum())  # of a model with no interactions
        capacity = max(30, min(10 * size, 120), int(1.3 * unknowns), min(3 * self._generation, 300))
        self.archive = Archive(len(coding.space), min(capacity, 500))
        centre = rng.uniform(0.2, 0.8, ordered) if restarts else np.full(ordered, 0.5)
        self._distribution = Distribution(coding, rng, centre)
        self._screen, self._model = (
            RuleScreen(coding.space, context.learner, self.archive, rng),
            Model(coding),
        )
        self._log_error, self._predicted_spread = 0.0, 0.0
        self._proposals: dict[bytes, Proposal] = {}
        self._unevaluated: list[tuple[np.ndarray, np.ndarray]] = []
        self._told: list[tuple[np.ndarray, np.ndarray]] = []
        self._batch = 0
        self._recent_bests: deque[float] = deque(maxlen=8 + 2 * size // self._generation)
        self.pause_at = math.inf  # evaluations

    @property
    def _leverage(self) -> float:
        return min(max(TRUST * math.exp(-self._log_error), 1), MOST_LEVERAGE) if self._model.fitted else 1

    def propose(self) -> np.ndarray:
        if self.archive.count >= self.pause_at or self._converged():
            return self._context.nothing
        # Batches grow with the phase's age: a few evaluations then matter less than the cost of learning.
        by_age = min(self.archive.count // 80, self._generation)
        batch = max(self._least_batch, by_age, math.ceil(self._generation / self._leverage))
        count = round(batch * self._leverage)
        rows, drawn = self._distribution.sample(SURPLUS * count)
        kept = self._screen.choose(rows, count)
        rows, drawn = self._ranked(rows[kept], drawn[kept])
        chosen = self._context.seen.fresh(rows)[:batch]
        guessed = len(rows) - count
        for key, place in zip(row_keys(rows[chosen]), chosen.tolist(), strict=True):
            self._proposals[key] = Proposal(drawn[place].copy(), place < guessed)
        rest = np.arange(len(rows)) >= guessed
        rest[chosen] = False
        # A caller who asks for many batches at once has enough real results to steer by.
        self._unevaluated = [*self._unevaluated[-3:], (rows[rest], drawn[rest])]
        self._batch = max(2, len(chosen))
        return rows[chosen]

    def learn(self, rows: np.ndarray, costs: np.ndarray) -> None:
        self.archive.add(rows, costs)
        if not self._batch:  # these are starting designs
            if costs.min() == self.archive.best_cost < np.inf:
                self._distribution.move_to(rows[costs.argmin()])
            return
        self._told.append((rows, costs))
        if sum(len(part) for _, part in self._told) >= self._batch:
            self._advance(*map(np.concatenate, zip(*self._told, strict=True)))
            self._told, self._unevaluated = [], []
            self._proposals = dict(list(self._proposals.items())[-1000:])  # the others may never be told

    def _ranked(self, rows: np.ndarray, drawn: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The model's best guess, then the rows from the best predicted to the worst."""
        if not self._model.fitted:
            return rows, drawn
        count, own = len(rows), guesses(self._model)
        rows, drawn = np.concatenate([rows, own]), np.concatenate([drawn, self._context.coding.units(own)])
        predicted = self._model.predict(rows)
        self._predicted_spread = predicted[:count].std()
        order = np.concatenate(
            [[count + predicted[count:].argmin()], predicted[:count].argsort(kind="stable")]
        )
        return rows[order], drawn[order]

    def _advance(self, rows: np.ndarray, costs: np.ndarray) -> None:
        """End a generation."""
        leverage, gaussian = self._leverage, self._distribution.gaussian
        proposals = [
            self._proposals.pop(key, Proposal(units, False))
            for key, units in zip(row_keys(rows), self._context.coding.units(rows), strict=True)
        ]
        drawn, guessed = map(np.array, zip(*proposals, strict=True))
        self._recent_bests.append(float(costs.min()))
        if self._model.fitted:
            self._judge(self._model.scaled(costs) - self._model.predict(rows))
        if self._context.use_model:
            self._model.fit(self.archive.rows, self.archive.costs, gaussian.metric)
        if costs.min() == costs.max():
            return
        steers = ~guessed | ((costs == costs.min()) & (leverage >= FOLLOW_GUESS))
        if steers.sum() > 1:
            rows, drawn, costs = rows[steers], drawn[steers], costs[steers]
        if self._model.fitted and leverage > 1:
            rows, drawn, costs = self._with_unevaluated(rows, drawn, costs)
            gaussian.bend(self._model.hessian, BEND * (1 - 1 / leverage))
        order = costs.argsort(kind="stable")
        self._distribution.update(rows[order], drawn[order])

    def _judge(self, errors: np.ndarray) -> None:
        """Compare the model's errors on designs that it had not seen with the differences it predicted."""
        if len(errors) > 1:
            log_error = math.log((errors.std(ddof=1) + 1e-100) / (self._predicted_spread + 1e-100))
            self._log_error += 0.3 * (min(max(log_error, -3), 2) - self._log_error)

    def _with_unevaluated(
        self, rows: np.ndarray, drawn: np.ndarray, costs: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The whole generation, with predictions where there are no costs, all in the model's units."""
        rows, drawn = map(np.concatenate, zip((rows, drawn), *self._unevaluated, strict=True))
        values, real = self._model.predict(rows), self._model.scaled(costs)
        values += (real - values[: len(real)]).mean()
        values[: len(real)] = real
        return rows, drawn, values

    def _converged(self) -> bool:
        """Whether little is left to gain: in itself, or beside the gap to the whole run's best."""
        archive, recent, size = self.archive, self._recent_bests, len(self._context.coding.free)
        if archive.since_best > 100 + 20 * size + 10 * self._generation:
            return True
        if len(recent) < (recent.maxlen or 0):
            return False
        behind = archive.best_cost - float(self._context.landmarks.best.costs[0])
        gaining = max(recent) - min(recent) > max(1e-11 * abs(archive.best_cost), GIVE_UP * behind)
        return not gaining or self._distribution.gaussian.deviations.max() < 1e-15
