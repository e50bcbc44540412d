"""The phase for the hypothesis that the variables' effects add up.

Three evaluations test it. While it stands, each variable is searched on its own from one base design,
and each sweep over the variables begins by joining their best values, which tests it again.
"""

from collections.abc import Iterator

import numpy as np

from nkcore.lem.improved.line import Line
from nkcore.lem.improved.phase import Context
from nkcore.lem.space import row_keys

MOST_SWEEPS = 120
PATIENCE = 25  # sweeps with no gain
MOST_ROWS = 200  # in a batch
TOLERANCE = 1e-3


class Sweeps:
    def __init__(self, context: Context, base: np.ndarray, cost: float) -> None:
        self._context, self._base, self._cost = context, base, cost
        space = context.coding.space
        self._lines = {
            column: Line(
                float(space.low[column]), float(space.high[column]), space.kinds[column], base[column]
            )
            for column in context.coding.free.tolist()
        }
        self._tests: dict[bytes, float] = {}  # the effects of designs that test the hypothesis
        self._batches, self._waiting = self._plan(), False

    def propose(self) -> np.ndarray:
        if self._waiting:  # asked again before any result: try random values, which are never wasted
            rng, coding = self._context.rng, self._context.coding
            values = coding.space.sample(rng, 1)[0]
            columns = rng.permutation(coding.free)[:MOST_ROWS].tolist()
            return self._context.unseen(self._varied({column: values[column] for column in columns}))
        self._waiting = True
        return next(filter(len, map(self._context.unseen, self._batches)), self._context.nothing)

    def learn(self, rows: np.ndarray, costs: np.ndarray) -> None:
        self._waiting = False
        for key, row, cost in zip(row_keys(rows), rows, costs.tolist(), strict=True):
            effect, changed = min(max(cost - self._cost, -1e100), 1e100), np.flatnonzero(row != self._base)
            if key in self._tests:
                self._tests[key] = effect
            if len(changed) == 1 and (line := self._lines.get(int(changed[0]))):
                line.effects[float(row[changed[0]])] = effect

    def _plan(self) -> Iterator[np.ndarray]:
        if len(self._lines) > 1:
            probes = self._probes()
            self._tests = dict.fromkeys(row_keys(probes), np.nan)
            yield probes
            first, second, both = (self._tests[key] for key in row_keys(probes))
            if not abs(both - first - second) <= TOLERANCE * (abs(first) + abs(second)) < 1e90:
                return
        record, idle = 0.0, 0
        for _ in range(MOST_SWEEPS):
            joined, promised = self._joined()
            record, idle = (promised, 0) if promised < 1.001 * record else (record, idle + 1)
            if idle > PATIENCE:
                return
            self._tests = dict.fromkeys(row_keys(joined), np.nan)
            yield from self._sweep(joined)
            if self._tests[row_keys(joined)[0]] > promised / 2:
                return

    def _probes(self) -> np.ndarray:
        """The base with one half of its variables redrawn, with the other half, and with both."""
        rng = self._context.rng
        other = self._context.coding.space.sample(rng, 1)[0]
        halves = np.zeros(len(other), dtype=bool)
        halves[rng.permutation(self._context.coding.free)[::2]] = True
        return np.where([halves, ~halves, halves | ~halves], other, self._base)

    def _joined(self) -> tuple[np.ndarray, float]:
        """The design of each variable's best value, and the effect that the hypothesis promises for it."""
        row = self._base.copy()
        row[list(self._lines)] = [line.best for line in self._lines.values()]
        return row[None], sum(min(line.effects.values()) for line in self._lines.values())

    def _sweep(self, first: np.ndarray) -> Iterator[np.ndarray]:
        columns, rng = list(self._lines), self._context.rng
        for start in range(0, len(columns), MOST_ROWS):
            values = {
                column: self._lines[column].next_value(rng) for column in columns[start : start + MOST_ROWS]
            }
            yield np.concatenate([first, self._varied(values)])

    def _varied(self, values: dict[int, float]) -> np.ndarray:
        """Copies of the base, each with one of these values."""
        rows = np.tile(self._base, (len(values), 1))
        rows[np.arange(len(values)), list(values)] = list(values.values())
        return rows
