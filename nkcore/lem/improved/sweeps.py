"""The phase that changes one variable at a time, on the hypothesis that their effects add up.

While the hypothesis holds, every variable gets a global search along its whole range, and their best
values are combined. When it fails, the phase ends, having cost about one evaluation a variable.
"""

import numpy as np

from nkcore.lem.improved.phase import Context
from nkcore.lem.space import NOMINAL, REAL

MOST_SWEEPS = 120
PATIENCE = 25


class Sweeps:
    def __init__(self, context: Context, row: np.ndarray, cost: float) -> None:
        self._context, self._base, self._base_cost = context, row, cost
        space, self._columns = context.coding.space, context.coding.free
        self._low, self._high = space.low[self._columns], space.high[self._columns]
        self._kinds = space.kinds[self._columns]
        # For each variable, the values tried and what they added to the cost.
        self._tried = [{value: 0.0} for value in row[self._columns].tolist()]
        self._sweeps = self._idle = 0
        self._best_gain = 0.0
        self._test: tuple[np.ndarray, float, float] | None = None
        self._refuted = False
        self._testing = False

    def propose(self) -> np.ndarray:
        if self._refuted or self._sweeps >= MOST_SWEEPS or self._idle > PATIENCE:
            return np.empty((0, len(self._base)))
        self._sweeps += 1
        self._idle += 1
        variables = (
            range(len(self._columns))
            if self._sweeps > 1
            else self._context.rng.permutation(len(self._columns))[:3]
        )
        rows = np.tile(self._base, (len(variables) + 1, 1))
        for row, variable in zip(rows[1:], variables):
            row[self._columns[variable]] = self._next_value(variable)
        self._combine(rows[0])
        if self._sweeps == 2:
            rows = rows[:1] if len(self._context.seen.fresh(rows[:1])) else rows
        return rows[self._context.seen.fresh(rows)]

    def _combine(self, row: np.ndarray) -> None:
        """Join each variable's best value; at first, to test the hypothesis, its latest."""
        effects = np.empty(len(self._columns))
        for variable, tried in enumerate(self._tried):
            value = min(tried, key=tried.__getitem__) if self._sweeps > 2 else next(reversed(tried))
            row[self._columns[variable]], effects[variable] = value, tried[value]
        self._test = row.copy(), sum(effects.tolist()), sum(np.abs(effects).tolist())
        if self._sweeps > 2 and effects.sum() < self._best_gain - 1e-3 * abs(self._best_gain) - 1e-9 * abs(
            self._base_cost
        ):
            self._best_gain, self._idle = effects.sum(), 0

    def learn(self, rows: np.ndarray, costs: np.ndarray) -> None:
        changed = (rows != self._base)[:, self._columns]
        for row, moved, cost in zip(rows, changed, costs.tolist()):
            effect = min(cost - self._base_cost, 1e100)
            if moved.sum() == 1:
                variable = moved.argmax()
                self._tried[variable][float(row[self._columns[variable]])] = max(effect, -1e100)
            elif self._test and (row == self._test[0]).all():
                tolerance = 1e-3 if self._sweeps == 2 else 0.5
                self._refuted = not abs(effect - self._test[1]) <= tolerance * self._test[2] + 1e-12 * abs(
                    cost
                )

    def _next_value(self, variable: int) -> float:
        tried, low, high = self._tried[variable], self._low[variable], self._high[variable]
        rng, kind = self._context.rng, self._kinds[variable]
        if kind == NOMINAL or (kind != REAL and high - low < 8):
            untried = [v for v in range(int(low), int(high) + 1) if v not in tried]
            return untried[rng.integers(len(untried))] if untried else next(iter(tried))
        if len(tried) == 1:
            value = rng.uniform(low, high)
        elif low not in tried or high not in tried:
            value = high if low in tried else low
        else:
            x, y = np.array(sorted(tried.items())).T
            value = low + (high - low) * _promising(
                (x - low) / (high - low), y, self._sweeps % 4 == 0, (kind != REAL) / (high - low)
            )
        return min(max(value if kind == REAL else round(value), low), high)


def _promising(x, y, explore, cell):
    y = (y - y.min()) / (y.max() - y.min() + 1e-300)
    widths = x[1:] - x[:-1] + 1e-100
    slopes = (y[1:] - y[:-1]) / widths
    if not explore:
        curvature = np.maximum((slopes[1:] - slopes[:-1]) / (widths[1:] + widths[:-1]), 1e-50)
        vertex = (x[:-2] + x[1:-1] - slopes[:-1] / curvature) / 2
        depth = y[1:-1] - curvature * (vertex - x[1:-1]) ** 2
        depth[(slopes[:-1] > 0) | (slopes[1:] < 0) | (np.abs(vertex - x[1:-1]) <= cell / 2)] = 0
        if len(depth) and depth.min() < -1e-8:
            return vertex[depth.argmin()]
    roots = np.sqrt(y + EPS)
    difficulty = (roots[1:] + roots[:-1]) / widths
    difficulty[widths < 1.5 * cell] = np.inf
    easiest = difficulty.argmin()
    return x[easiest] + widths[easiest] / 2


EPS = 1e-2
