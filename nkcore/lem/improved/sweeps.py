"""The phase for the hypothesis that the variables' effects add up.

Three evaluations test it. While it stands, each variable is searched on its own from one base design,
and each sweep over the variables begins by joining their best values, which tests it again.
"""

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
        self._columns = list(self._lines)  # in the order of their next turns
        self._tests: dict[bytes, float] = {}  # the effects of the three designs that test the hypothesis
        self._promises: dict[bytes, float] = {}  # the effects that it promises for joined designs
        self._waiting: set[int] = set()  # the variables with a value out for evaluation
        self._sweeps, self._record, self._idle, self._refuted = 0.0, 0.0, 0.0, False

    def propose(self) -> np.ndarray:
        context = self._context
        if len(self._lines) > 1 and not self._tests:
            probes = self._probes()
            self._tests = dict.fromkeys(row_keys(probes), np.nan)
            return probes if len(context.unseen(probes)) == 3 else context.nothing
        while not self._refuted and self._sweeps < MOST_SWEEPS and self._idle <= PATIENCE:
            if len(rows := self._next_rows()):
                return rows
        return context.nothing

    def learn(self, rows: np.ndarray, costs: np.ndarray) -> None:
        for key, row, cost in zip(row_keys(rows), rows, costs.tolist(), strict=True):
            effect, changed = min(max(cost - self._cost, -1e100), 1e100), np.flatnonzero(row != self._base)
            if key in self._tests:
                self._tests[key] = effect
                first, second, both = self._tests.values()
                if not np.isnan(gap := abs(both - first - second)):
                    self._refuted |= not gap <= TOLERANCE * (abs(first) + abs(second)) < 1e90
            self._refuted |= effect > self._promises.pop(key, np.inf) / 2
            if len(changed) == 1 and (line := self._lines.get(int(changed[0]))):
                line.effects[float(row[changed[0]])] = effect
                self._waiting.discard(int(changed[0]))

    def _next_rows(self) -> np.ndarray:
        """A value for each of the next variables that is not waiting; a random one for one, if all are."""
        context, rng = self._context, self._context.rng
        joined, promised = self._joined()
        columns = [column for column in self._columns if column not in self._waiting][:MOST_ROWS]
        values = {column: self._lines[column].next_value(rng) for column in columns}
        if not values:
            values = {self._columns[0]: context.coding.space.sample(rng, 1)[0, self._columns[0]]}
        self._columns = [column for column in self._columns if column not in values] + list(values)
        share = len(values) / len(self._lines)
        self._record, self._idle = (
            (promised, 0) if promised < 1.001 * self._record else (self._record, self._idle + share)
        )
        rows = context.unseen(self._varied(values))
        self._waiting.update(np.nonzero(rows != self._base)[1].tolist())
        if int(self._sweeps + share + 1e-9) > int(self._sweeps + 1e-9) and len(context.unseen(joined)):
            self._promises[row_keys(joined)[0]] = promised
            rows = context.unseen(np.concatenate([joined, rows]))
        self._sweeps += share
        return rows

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

    def _varied(self, values: dict[int, float]) -> np.ndarray:
        """Copies of the base, each with one of these values."""
        rows = np.tile(self._base, (len(values), 1))
        rows[np.arange(len(values)), list(values)] = list(values.values())
        return rows
