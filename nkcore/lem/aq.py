"""The AQ learner: cover the H-group, one seed and one star at a time."""

import math
from dataclasses import dataclass
from typing import get_args

import numpy as np

from nkcore.lem.rules import Hypothesis, Rule
from nkcore.lem.settings import Trimming
from nkcore.lem.space import NOMINAL, Space, row_keys
from nkcore.lem.star import best_of_star
from nkcore.settings import SettingError, unknown


@dataclass(frozen=True)
class AQ:
    """Finds rules that cover all of the H-group and none of the L-group.

    A design that is in both groups counts as H. `maxstar` is the number of partial rules kept while a
    star grows. `trimming` decides how far a finished rule reaches beyond the H-designs that it covers:

    - `none`: up to the L-designs;
    - `midway`: half-way to them;
    - `tight`: no further than the covered values, in the variables that the rule mentions;
    - `full`: no further than the covered values, in every variable.
    """

    maxstar: int = 3
    trimming: Trimming = "midway"

    def __post_init__(self) -> None:
        if self.maxstar < 1:
            raise SettingError("maxstar", f"must be at least 1; got {self.maxstar}")
        if self.trimming not in get_args(Trimming):
            raise SettingError("trimming", unknown("choice", self.trimming, get_args(Trimming)))

    def learn(self, space: Space, high: np.ndarray, low: np.ndarray, rng: np.random.Generator) -> Hypothesis:
        """The rules, greatest support first. Seeds are taken in the order of `high`."""
        high, low = np.add(high, 0.0, order="C"), np.add(low, 0.0, order="C")  # so that no bound is -0.0
        in_high = set(row_keys(high))
        low = low[np.array([key not in in_high for key in row_keys(low)], dtype=bool)]
        nominal, uncovered, rules = space.kinds == NOMINAL, np.ones(len(high), dtype=bool), []
        while uncovered.any():
            columns, gaps = best_of_star(high[uncovered], low, nominal, rng.random(len(space)), self.maxstar)
            covered = ~((high[:, columns] >= gaps[:, 0]) & (high[:, columns] <= gaps[:, 1])).any(axis=1)
            rules.append(self._trim(space, columns, gaps, high[covered]))
            uncovered &= ~covered
        return Hypothesis(sorted(rules, key=lambda rule: -rule.support))

    def _trim(self, space: Space, columns: np.ndarray, gaps: np.ndarray, covered: np.ndarray) -> Rule:
        least, most = covered.min(axis=0), covered.max(axis=0)
        low, high = space.low.copy(), space.high.copy()
        values: dict[int, set[int]] = {}
        mentioned = set(range(len(space))) if self.trimming == "full" else set()
        for column, (start, end) in zip(columns.tolist(), gaps.tolist(), strict=True):
            if math.isnan(start):
                continue
            mentioned.add(column)
            if start == end:
                values.setdefault(column, set(range(int(high[column]) + 1))).discard(int(start))
            elif end == math.inf:
                high[column] = min(high[column], self._bound(most[column], start))
            else:
                low[column] = max(low[column], self._bound(least[column], end))
        if self.trimming in ("tight", "full"):
            for column in mentioned:
                if space.kinds[column] == NOMINAL:
                    values[column] = set(covered[:, column].tolist())
                else:
                    low[column], high[column] = least[column], most[column]
        return Rule(space, low, high, values, support=len(covered))

    def _bound(self, positive: float, negative: float) -> float:
        """Where a condition ends, between the outermost covered value and the L-design beyond it."""
        middle = (positive + negative) / 2
        return (
            middle if self.trimming == "midway" and middle != negative else math.nextafter(negative, positive)
        )
