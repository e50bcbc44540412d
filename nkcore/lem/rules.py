"""Attributional rules, the hypotheses made of them, and what a learner of hypotheses must do."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

import numpy as np

from nkcore.lem.space import INTEGER, REAL, Nominal, Space, is_number


class Rule:
    """A conjunction of conditions: `low <= row <= high`, and `row[column]` among `values[column]`.

    `low` and `high` have an entry for every variable; where they reach the space's bounds they say
    nothing. `values` holds internal disjunctions, as indices of nominal values. `support` counts the
    members of the H-group that the rule covers.
    """

    def __init__(
        self,
        space: Space,
        low: np.ndarray,
        high: np.ndarray,
        values: Mapping[int, Iterable[int]] | None = None,
        support: int = 0,
    ) -> None:
        self.space, self.support = space, support
        whole = space.kinds != REAL
        self.low = np.maximum(np.where(whole, np.ceil(low), low), space.low)
        self.high = np.minimum(np.where(whole, np.floor(high), high), space.high)
        mentioned = (self.low > space.low) | (self.high < space.high)
        self.values: dict[int, np.ndarray] = {}
        for column, indices in (values or {}).items():
            allowed = sorted({int(i) for i in indices if self.low[column] <= i <= self.high[column]})
            if len(allowed) <= space.high[column]:
                self.values[column], mentioned[column] = np.array(allowed), True
        self.columns = np.flatnonzero(mentioned)  # the variables that the rule mentions

    def covers(self, rows: Any) -> Any:
        """For each row or design, whether it meets every condition. One design gives one answer."""
        if _is_one(rows):
            return bool(self.covers([rows])[0])
        if not isinstance(rows, np.ndarray):
            rows = [self.space.encode(one) if isinstance(one, Mapping) else one for one in rows]
            rows = np.reshape(rows, (len(rows), len(self.space)))
        part = rows[:, self.columns]
        met = ((part >= self.low[self.columns]) & (part <= self.high[self.columns])).all(axis=1)
        for column, allowed in self.values.items():
            met &= (rows[:, column, None] == allowed).any(axis=1)
        return met

    def in_units_of(self, space: Space) -> "Rule":
        """This rule about the coordinates of a space, as one about the space itself."""
        if space.coordinates is space:
            return self
        low, high = space.from_coordinates(np.array([self.low, self.high]))
        return Rule(space, low, high, self.values, self.support)

    @property
    def conditions(self) -> list[str]:
        """Each condition as the paper prints it, such as `[x = a v c]`."""
        return [f"[{self.space.names[column]} {self._relation(column)}]" for column in self.columns.tolist()]

    def __repr__(self) -> str:
        return f"{' & '.join(self.conditions) or '[true]'} (sup={self.support})"

    def _relation(self, column: int) -> str:
        variable = self.space.variables[self.space.names[column]]
        low, high = float(self.low[column]), float(self.high[column])
        if isinstance(variable, Nominal):
            indices = self.values.get(column, range(int(low), int(high) + 1))
            return "= " + " v ".join(str(variable.values[index]) for index in indices)
        if variable.kind == INTEGER:
            joint = " v " if high == low + (variable.step or 1) else ".."
            return f"= {int(low)}" if low == high else f"= {int(low)}{joint}{int(high)}"
        if variable.step:
            return f"= {low:.15g}" if low == high else f"= {low:.15g}..{high:.15g}"
        start, end = _distinct_texts(low, high)
        if low == high:
            return f"= {start}"
        if high == variable.high:
            return f"> {start}"
        return f"< {end}" if low == variable.low else f"= {start}..{end}"


def _is_one(rows: Any) -> bool:
    return isinstance(rows, Mapping) or (len(rows) > 0 and is_number(rows[0]))


def _distinct_texts(low: float, high: float) -> tuple[str, str]:
    """Both bounds, with enough digits to show the width between them to about 1%."""
    size = max(abs(low), abs(high))
    digits = 4 if high <= low else min(17, max(4, 3 + int(np.log10(size / (high - low)) + 1)))
    start, end = (repr(float(f"{bound:.{digits}g}") + 0.0).removesuffix(".0") for bound in (low, high))
    return start, end


class Hypothesis(tuple[Rule, ...]):
    """Rules, of which a design must meet at least one. It prints a rule to a line."""

    def covers(self, rows: Any) -> Any:
        """For each row or design, whether any rule covers it. One design gives one answer."""
        met = False if _is_one(rows) else np.zeros(len(rows), dtype=bool)
        for rule in self:
            met |= rule.covers(rows)
        return met

    def __str__(self) -> str:
        return "\n".join(map(str, self))


class Learner(Protocol):
    """Anything that finds rules to tell the H-group from the L-group."""

    def learn(
        self, space: Space, high: np.ndarray, low: np.ndarray, rng: np.random.Generator
    ) -> Iterable[Rule]:
        """`high` holds the H-group's rows, best first, and `low` the L-group's."""
        ...
