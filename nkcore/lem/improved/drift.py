"""The main phase where variables are ordered: a distribution that drifts towards better designs."""

import math

import numpy as np

from nkcore.lem.improved import screen
from nkcore.lem.improved.gaussian import Gaussian, selection
from nkcore.lem.improved.memory import Archive, keys
from nkcore.lem.improved.model import Model, Points
from nkcore.lem.improved.phase import Context

STEP = 0.2
BATCH = 0.5
RATIO = 6.0
TRUST = 1.5
POWER = 1.0
WINDOW = 10
CAP = 150
INJECT = 1
MARGIN = 0.3
URN = 0.5
NOMRATE = 0.4
RADII = (0.25, 0.5, 1.0, 2.0, 4.0)
TOL = 1e-9
GIVEUP = 0.03
STALL = 1.0


class Drift:
    def __init__(self, context: Context, restarts: int) -> None:
        self._context, coding, rng = context, context.coding, context.rng
        n, size = len(coding.ordered), len(coding.free)
        self._growth = 2 ** min(restarts, 6)
        self._base = (4 + int(3 * math.log(size))) * self._growth
        self._batch = max(2, round(BATCH * self._base), size // 5)
        self._gaussian = Gaussian(rng.uniform(0.2, 0.8, n) if restarts else np.full(n, 0.5), STEP)
        self._urn = coding.labels(coding.space.sample(rng, 64))
        features = 2 * n + int((coding.levels - 1).sum())
        self.archive = Archive(
            len(coding.space), min(max(30, min(WINDOW * size, CAP), int(1.3 * features)), 500)
        )
        self._screen = context.new_screen()
        self._model, self._fitted = Model(), False
        self._log_error = 0.0
        self._told_rows, self._told_costs = [], []
        self._asked: dict[bytes, np.ndarray] = {}
        self._spare = np.empty((0, n)), np.empty((0, len(coding.space)))
        self._expected = None
        discrete = coding.whole.sum() + len(coding.nominal)
        self._least = coding.cell * min(MARGIN, max(0.18, MARGIN * (8 / max(discrete, 1)) ** 0.2))
        self._rate = min(NOMRATE / max(discrete, 1), 0.2)
        self._history = []
        self.finished = False

    def _points(self, rows):
        coding, gaussian = self._context.coding, self._frame
        offsets = coding.units(rows) - self._centre
        return Points(gaussian.whiten(offsets), offsets / gaussian.deviations, coding.labels(rows))

    def propose(self) -> np.ndarray:
        coding, rng = self._context.coding, self._context.rng
        ratio = min(max(TRUST * math.exp(-POWER * self._log_error), 1), RATIO) if self._fitted else 1
        batch = max(self._batch, math.ceil(self._base / ratio))
        count = round(batch * ratio)
        drawn = count * (screen.SURPLUS if self._screen else 1)
        units = self._gaussian.sample(rng, drawn)
        labels = np.take_along_axis(
            self._urn, rng.integers(len(self._urn), size=(drawn, len(coding.nominal))), 0
        )
        rows = coding.rows(units, coding.mutate(labels, self._rate, rng))
        if self._screen:
            kept = self._screen.choose(rows, count)
            units, rows = units[kept], rows[kept]
        order = np.arange(count)
        if self._fitted:
            guesses = self._guesses(rows)
            predicted = self._model.predict(self._points(np.concatenate([rows, guesses])))
            self._spread = predicted[:count].std()
            order = predicted[:count].argsort()
            if INJECT:
                best = predicted[count:].argmin()
                rows = np.concatenate([rows, guesses[best, None]])
                units = np.concatenate([units, coding.units(guesses[best, None])])
                predicted = np.append(predicted[:count], predicted[count + best])
                order = np.append(count, order)
        chosen = order[self._context.seen.fresh(rows[order])[:batch]]
        rest = np.ones(len(rows), bool)
        rest[chosen] = False
        rest[count:] = False
        self._spare = units[rest], rows[rest]
        self._asked = dict(zip(keys(rows[chosen]), units[chosen]))
        self._wanted = max(2, len(chosen))
        self._expected = dict(zip(keys(rows[chosen]), predicted[chosen])) if self._fitted else None
        return rows[chosen]

    def _guesses(self, rows):
        gaussian, coding = self._frame, self._context.coding
        to_axial = gaussian._root if gaussian.correlated else None
        gradient, hessian = self._model.bowl(to_axial)
        if gaussian.correlated:
            curvatures, axes = np.linalg.eigh(hessian)
            gradient = gradient @ axes
        else:
            curvatures = hessian
        radii = np.array(RADII)[:, None] * math.sqrt(gaussian.n)
        curvatures = curvatures - min(curvatures.min(), 0)
        damping = np.abs(gradient / radii).max(axis=1, keepdims=True) * 1e-6 + 1e-100
        for _ in range(4):
            steps = -gradient / (curvatures + damping)
            squares = steps * steps
            length2 = squares.sum(axis=1, keepdims=True) + 1e-200
            slope = (squares / (curvatures + damping)).sum(axis=1, keepdims=True) + 1e-200
            damping = damping + np.maximum(np.sqrt(length2) / radii - 1, 0) * length2 / slope
        steps = -gradient / (curvatures + damping)
        if gaussian.correlated:
            steps = steps @ axes.T
        return coding.rows(self._centre + gaussian.colour(steps), self._centre_labels)

    def learn(self, rows, costs) -> None:
        self.archive.add(rows, costs)
        self._told_rows.append(rows), self._told_costs.append(costs)
        if sum(map(len, self._told_costs)) < getattr(self, "_wanted", 2):
            return
        rows, costs = np.concatenate(self._told_rows), np.concatenate(self._told_costs)
        self._told_rows, self._told_costs = [], []
        coding, gaussian = self._context.coding, self._gaussian
        names = keys(rows)
        if self._expected:
            predicted = np.array([self._expected.get(k, np.nan) for k in names])
            misses = (self._model.scaled(costs) - predicted)[~np.isnan(predicted)]
            if len(misses) > 1:
                error = (misses.std(ddof=1) + 1e-100) / (self._spread + 1e-100)
                self._log_error += 0.3 * (min(max(math.log(error), -3), 2) - self._log_error)
        self._fit()
        units = np.array([self._asked.get(k, u) for k, u in zip(names, coding.units(rows))])
        ranks = costs
        if self._fitted and len(self._spare[0]):
            predicted = self._model.predict(self._points(np.concatenate([rows, self._spare[1]])))
            ranks = np.concatenate([self._model.scaled(costs), predicted[len(rows) :]])
            ranks[len(rows) :] += (ranks[: len(rows)] - predicted[: len(rows)]).mean()
            units, rows = np.concatenate([units, self._spare[0]]), np.concatenate([rows, self._spare[1]])
        self._spare = self._spare[0][:0], self._spare[1][:0]
        order = ranks.argsort(kind="stable")
        exact = coding.units(rows)
        if coding.whole.any():
            moved = coding.values(gaussian.mean) != rows[:, coding.ordered]
            units = np.where(moved | ~coding.whole, exact, units)
        else:
            units = exact
        gaussian.update(units[order])
        gaussian.widen(self._least)
        if len(coding.nominal):
            weights, mass = selection(len(order))
            share = min(0.8, URN * math.sqrt(mass / (3 + len(coding.nominal))))
            new = max(1, round(64 * share))
            parents = np.searchsorted(weights.cumsum(), (np.arange(new) + 0.5) / new)
            self._urn[self._context.rng.permutation(64)[:new]] = coding.labels(rows[order[parents]])
        if self._screen:
            self._screen.refresh(self.archive)
        self._judge(costs)

    def _judge(self, costs):
        archive, n = self.archive, len(self._context.coding.free)
        self._history.append(float(costs.min()))
        span = 8 + 2 * n // self._base
        recent = self._history[-span:]
        if len(recent) == span:
            spread = max(recent) - min(recent)
            behind = archive.best_cost - self._context.best_cost
            self.finished = not spread > max(TOL * abs(archive.best_cost), GIVEUP * behind)
        self.finished |= (
            archive.since_best > STALL * (100 + 20 * n + 15 * self._base)
            or self._gaussian.deviations.max() < 1e-14
        )

    def _fit(self):
        import copy

        archive, coding = self.archive, self._context.coding
        finite = np.isfinite(archive.costs)
        self._fitted = False
        if self._context.use_model and finite.sum() > 4:
            rows, costs = archive.rows[finite], archive.costs[finite]
            order = np.argsort(-costs, kind="stable")
            rows, costs = rows[order], costs[order]
            self._frame = copy.copy(self._gaussian)
            self._centre, self._centre_labels = coding.units(rows[-1]), coding.labels(rows[-1])
            self._fitted = self._model.fit(self._points(rows), costs)
