"""The phase for smooth ground: steps to the surrogate's best design within a trust region.

Outputs are a design's cost and then its constraints. Designs are compared by their merit, which is the cost
plus a price on the worst violation.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from nkcore.lem.improved.phase import GIVE_UP, Context
from nkcore.lem.improved.region import FIRST_RADIUS, Region
from nkcore.lem.improved.steps import bounded_step, constrained_step
from nkcore.lem.improved.surrogate import Surrogate
from nkcore.lem.space import row_keys

HUGE = 1e100  # an output this large counts as a failure
MOST_KNOWN = 90  # the surrogate sees the nearest designs: a few more than fix a quadratic, up to this
COVERED = 0.7  # the least spread of nearby designs along any direction, in squared radii
BEND, CONSTRAINED_BEND = 4.0, 0.7  # how fast curvature shapes the region, over n + 2 steps
GOOD, POOR = 0.6, 0.1  # shares of a promised gain


class Promise(NamedTuple):
    """What was known and expected when a step was proposed."""

    before: np.ndarray  # the best design's outputs
    after: np.ndarray  # the predicted ones
    radius: float
    length: float  # as a share of the radius


class Descent:
    """Moves the ordered variables marked `moving`, and keeps the others as they are in `start`."""

    def __init__(self, context: Context, start: np.ndarray, moving: np.ndarray) -> None:
        coding = context.coding
        self._context, self._start, self._columns = context, start, coding.ordered[moving]
        self._kept = np.setdiff1d(coding.free, self._columns)
        self._low, self._high = coding.space.low[self._columns], coding.space.high[self._columns]
        self._width, self._cell = self._high - self._low, coding.cell[moving]
        n = self._n = len(self._columns)
        # Beyond 20 variables the steps themselves grow costly, so the surrogate is made cheaper.
        self._capacity = min((n + 1) * (n + 2) // 2 + 2 * n + 4, MOST_KNOWN - max(0, min(2 * (n - 20), 20)))
        self._region, self._surrogate = Region(n), Surrogate()
        self._points, self._outputs, self._best = np.empty((0, n)), np.empty((0, 1)), 0
        self._prices, self._margins = np.empty(0), np.zeros(1)
        self._waiting: dict[bytes, tuple[np.ndarray, Promise | None]] = {}
        self._recent_bests: deque[np.ndarray] = deque(maxlen=3 * n + 10)
        self._begun = self._doubtful = False
        self.count, self.pause_at = 0, math.inf

    def resume(self, rows: np.ndarray, outputs: np.ndarray) -> None:
        """Take up earlier results, with a region of the size and shape that they suggest."""
        self._add(rows, outputs)
        if len(self._points) <= 2 * self._n + 1:
            return
        better = self._points[self._merits(self._outputs).argsort(kind="stable")[: len(self._points) // 2]]
        for _ in range(6):  # the better half lies along the valley
            steps = self._steps(better)
            steps /= np.linalg.norm(steps, axis=1, keepdims=True) + 1e-100
            self._region.bend(
                np.linalg.inv(steps.T @ steps + 1e-6 * np.eye(self._n)), 1 / (1 + self._n // 11)
            )
        reach = np.sort(np.linalg.norm(self._steps(self._points), axis=1))[2 * self._n]
        self._region.radius = min(self._region.radius * reach or 1, FIRST_RADIUS)
        self._region.hessian, self._begun = np.eye(self._n), True

    def reached(self, row: np.ndarray, moving: np.ndarray) -> bool:
        """Whether it has moved just these variables, and come by this design."""
        return moving.sum() == self._n and bool((self._points == row[self._columns]).all(axis=1).any())

    def propose(self) -> np.ndarray:
        context, rng = self._context, self._context.rng
        if self.count >= self.pause_at or self._converged():
            return context.nothing
        for _ in range(8):
            promise = None
            if not self._begun:
                self._begun, rows = True, self._first_rows()
            elif len(self._points) <= self._n:
                rows = self._rows(rng.normal(size=(1, self._n)) / self._n**0.5)
            else:
                rows, promise = self._next_row()
            if len(rows := context.unseen(rows)):
                for key, row in zip(row_keys(rows), rows, strict=True):
                    self._waiting[key] = row[self._columns], promise
                for key in list(self._waiting)[: -2 * self._n - 64]:  # these may never be told
                    del self._waiting[key]
                return rows
            self._region.radius /= 2
        return context.nothing

    def learn(self, rows: np.ndarray, outputs: np.ndarray) -> None:
        self._add(rows, outputs)
        self.count += len(rows)
        for key, found in zip(row_keys(rows), outputs, strict=True):
            promise = self._waiting.pop(key, (None, None))[1]
            if not (np.abs(found) < HUGE).all():
                self._region.radius *= (0.5 if promise else 0.8) ** (1 / len(rows))
            elif promise:
                self._judge(promise, found)
            if len(self._points):
                self._recent_bests.append(self._outputs[self._best])

    def _add(self, rows: np.ndarray, outputs: np.ndarray) -> None:
        usable = (np.abs(outputs) < HUGE).all(axis=1) & (rows[:, self._kept] == self._start[self._kept]).all(
            1
        )
        if not usable.any():
            return
        self._points = np.concatenate([self._points, rows[usable][:, self._columns]])
        self._outputs = np.concatenate([self._outputs.reshape(-1, outputs.shape[1]), outputs[usable]])
        self._best = int(self._merits(self._outputs).argmin())
        if len(self._points) > 4 * self._capacity:
            near = np.linalg.norm(self._steps(self._points), axis=1).argsort(kind="stable")[
                : 3 * self._capacity
            ]
            self._points, self._outputs = self._points[near], self._outputs[near]
            self._best = int(self._merits(self._outputs).argmin())

    def _merits(self, outputs: np.ndarray) -> np.ndarray:
        prices = self._prices
        if len(prices) < outputs.shape[1] - 1:  # before the first step, only the outputs' ranges are known
            ranges = np.ptp(self._outputs, axis=0) + 1 / HUGE
            prices = 100 * ranges[0] / ranges[1:]
        return outputs[:, 0] + (outputs[:, 1:] * prices).max(axis=1, initial=0)

    def _steps(self, points: np.ndarray) -> np.ndarray:
        return self._region.steps((points - self._points[self._best]) / self._width)

    def _rows(self, steps: np.ndarray) -> np.ndarray:
        """Offsets are added to the best design itself, so that wide bounds cost no precision."""
        centre = self._points[self._best] if len(self._points) else self._start[self._columns]
        points = centre + steps @ self._region.axes * self._width
        rows = self._start[None].repeat(len(steps), axis=0)
        rows[:, self._columns] = np.where(self._cell, np.rint(points), points).clip(self._low, self._high)
        return rows

    def _first_rows(self) -> np.ndarray:
        """The start, and a step along each variable."""
        centre = self._points[self._best] if len(self._points) else self._start[self._columns]
        signs = self._context.rng.choice([-1.0, 1.0], self._n)
        reached = (centre - self._low) / self._width + signs * self._region.radius
        signs[(reached < 0) | (reached > 1)] *= -1
        return self._rows(np.concatenate([np.zeros((1, self._n)), np.diag(signs)]))

    def _next_row(self) -> tuple[np.ndarray, Promise | None]:
        """A step to the surrogate's best design, or else a probe that will improve the surrogate."""
        waiting = np.array([point for point, _ in self._waiting.values()]).reshape(-1, self._n)
        if self._doubtful:
            # A failed step blames the radius only if the known designs surround the best one.
            self._doubtful = False
            coverage, probe = self._probe(np.zeros(self._n), waiting, 1)
            if coverage < COVERED:
                return probe, None
            self._region.radius *= 0.6
        if not self._fit():
            return self._context.nothing, None
        step, hessian = self._best_step()
        row = self._rows(step[None])
        step = self._steps(row[0, self._columns])
        length = float(np.linalg.norm(step))
        if len(waiting) and np.linalg.norm(self._steps(waiting) - step, axis=1).min() <= length / 2:
            return self._probe(step, waiting, 0.5)[1], None  # much the same step is on its way
        before = self._outputs[self._best]
        promise = Promise(before, self._surrogate.predict(step, before), self._region.radius, length)
        rate = (BEND if len(before) == 1 else CONSTRAINED_BEND) / (self._n + 2)
        # The first curvatures are guesses, which would distort even a round bowl.
        self._region.bend(hessian, rate * min(1, (len(self._points) / self._n - 1) / 3) ** 2)
        return row, promise

    def _probe(self, around: np.ndarray, waiting: np.ndarray, length: float) -> tuple[float, np.ndarray]:
        """How well designs near a step cover the direction that they cover least, and a design that way."""
        steps = self._steps(np.concatenate([self._points, waiting])) - around
        steps /= np.maximum(1, np.vecdot(steps, steps) / 4)[:, None]  # far designs count for little
        spreads, directions = np.linalg.eigh(steps.T.copy() @ steps)
        direction = directions[:, 0] * (-1 if directions[:, 0] @ steps.sum(axis=0) > 0 else 1)
        rows = self._rows(around + length * np.array([direction, -direction]))
        ahead, behind = np.abs((self._steps(rows[:, self._columns]) - around) @ direction)
        return spreads[0], rows[:1] if ahead > 0.7 * behind else rows[1:]  # a bound may be in the way

    def _fit(self) -> bool:
        steps = self._steps(self._points)
        near = np.vecdot(steps, steps).argsort(kind="stable")[: self._capacity]
        try:
            self._surrogate.fit(steps[near], self._outputs[near], self._region.axes, self._region.hessian)
        except np.linalg.LinAlgError:
            self._surrogate = Surrogate()
            return False
        return True

    def _best_step(self) -> tuple[np.ndarray, np.ndarray]:
        """And the Hessian of the cost or, with constraints, of the Lagrangian."""
        surrogate, outputs, centre = self._surrogate, self._outputs[self._best], self._points[self._best]
        box = self._region.axes, (self._low - centre) / self._width, (self._high - centre) / self._width
        level, gradients = surrogate.centre
        if len(outputs) == 1:
            hessian = surrogate.hessian(np.ones(1))
            return bounded_step(gradients[0], hessian, *box), hessian
        # Each output is measured by its slope, so that a violation is about the step that would mend it.
        slopes = np.linalg.norm(gradients, axis=1) + 1e-9
        units = slopes / surrogate.warp.slope(outputs)
        excess = surrogate.warp.forward(outputs) - surrogate.warp.forward(np.zeros(len(outputs)))
        excess[0] = 0
        shifts = (excess - level) / slopes + np.minimum(self._margins / units, 0.1) + 1e-7
        step, multipliers = constrained_step(surrogate, slopes, shifts, *box)
        self._prices = max(2 * multipliers.sum(), 1) * units[0] / units[1:]
        return step, surrogate.hessian(np.append(1, multipliers) / slopes)

    def _judge(self, promise: Promise, found: np.ndarray) -> None:
        """Set the radius by how much of the promised gain came true."""
        before, after, actual = self._merits(np.array([promise.before, promise.after, found]))
        length = min(promise.length, 1)
        # Aiming inside the constraints by part of the last error makes most steps feasible.
        self._margins = 0.5 * length * np.abs(found - promise.after)
        if before - actual > GOOD * (before - after) > 0:
            factor = max(2 * length, 0.7)
        elif before - actual > POOR * (before - after) > 0:
            factor = max(length, 0.7)
        else:
            factor, self._doubtful = min(max(2 * length, 0.5), 1), True
        self._region.radius = min(promise.radius * factor, 0.5 * self._n**0.5)

    def _converged(self) -> bool:
        """Whether little is left to gain: in itself, beside the run's best, or between integers."""
        if self._cell.any() and (np.linalg.norm(self._region.axes, axis=0) < self._cell / 2).any():
            return True
        recent = self._recent_bests
        if len(recent) < (recent.maxlen or 0):
            return self.count > 10 * (recent.maxlen or 0)  # nearly all have failed
        earlier, now = self._merits(np.array([recent[0], recent[-1]]))
        runners_up = np.sort(self._merits(self._outputs))[: self._n + 1]
        if runners_up[-1] - now > 1e3 * abs(now) and self._region.radius > 1e-20:
            return False  # the region is still far too wide to show a gain, as within very wide bounds
        behind = now - float(self._context.landmarks.best.costs[0])
        return bool(earlier - now <= max(1e-11 * abs(now), GIVE_UP * behind))
