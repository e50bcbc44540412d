"""An honest best design and value for a noisy objective.

The least of many noisy values is mostly luck. So the end of the budget picks among the leading designs by
successive halving, and then measures the winner with evaluations that had no part in picking it.
"""

import math
from collections.abc import Callable
from enum import Enum, auto

import numpy as np

from nkcore.lem.outcome import violations
from nkcore.lem.settings import MAX_BUDGET, OptimizerSettings
from nkcore.lem.space import NOMINAL, REAL, Space, row_keys
from nkcore.lem.tally import FAILED, Best, Score
from nkcore.settings import SettingError

MIN_BUDGET = 10
_RESERVED = 0.25  # of the budget; half of it picks, and half measures
_MAX_ROUNDS = 5


class Stage(Enum):
    PICKING = auto()
    MEASURING = auto()


class Confirmation:
    def __init__(
        self, space: Space, settings: OptimizerSettings, feasible: Callable[[np.ndarray], np.ndarray] | None
    ) -> None:
        check_noisy(settings)
        self._space, self._feasible = space, feasible
        self.reserve = int(_RESERVED * settings.budget)
        self._rounds = max(r for r in range(_MAX_ROUNDS + 1) if r * 2**r <= self.reserve / 2)
        self._searched: dict[bytes, list[Score]] = {}  # by the row's bytes
        self._contenders: dict[bytes, list[Score]] = {}  # with their repeats
        self._measured: list[Score] = []

    def add(self, row: np.ndarray, score: Score, stage: Stage | None) -> None:
        """`stage` is None for a row that the method proposed."""
        key = row_keys(row[None])[0]
        if score == FAILED:
            return
        if stage is None:
            self._searched.setdefault(key, []).append(score)
        elif stage is Stage.MEASURING:
            self._measured.append(score)
        elif key in self._contenders:
            self._contenders[key].append(score)

    def propose(self) -> list[tuple[np.ndarray, Stage]]:
        """The next round's rows, each with its stage. There are none before a success."""
        if self._contenders:
            better = _ranked(self._contenders)[: math.ceil(len(self._contenders) / 2)]
            self._contenders = {key: self._contenders[key] for key in better}
        elif self._searched:
            self._contenders = {key: [] for key in self._leaders()}
        rows = [np.frombuffer(key) for key in self._contenders]
        if len(rows) <= 1:
            return [(row, Stage.MEASURING) for row in rows] * self.reserve
        return [(row, Stage.PICKING) for row in rows] * (self.reserve // (2 * self._rounds * len(rows)))

    def best(self, luckiest: Best) -> Best:
        """The winner with its measured cost. Until there is one, the luckiest design with a cost of NaN."""
        if not self._measured:
            return luckiest._replace(score=luckiest.score._replace(cost=math.nan), standard_error=math.nan)
        costs = [score.cost for score in self._measured]
        with np.errstate(over="ignore", invalid="ignore"):
            error = np.std(costs, ddof=1) / len(costs) ** 0.5 if len(costs) > 1 else math.nan
        return Best(
            _mean(self._measured),
            np.frombuffer(next(iter(self._contenders))).copy(),
            0,
            float(error),
            len(costs),
        )

    def _leaders(self) -> list[bytes]:
        """The best designs, and the centres of some of the best, in which their luck averages out."""
        space, ranked, count = self._space, _ranked(self._searched), 2**self._rounds
        kinds = space.coordinates.kinds
        points = space.to_coordinates(
            np.array([np.frombuffer(key) for key in ranked[: len(ranked) // 4 + 1]])
        )
        means = np.array([points[:size].mean(axis=0) for size in (len(points), len(points) // 4 + 1)])
        means = np.where(kinds == REAL, means, np.rint(means)).clip(points.min(axis=0), points.max(axis=0))
        centres = space.from_coordinates(np.where(kinds == NOMINAL, points[0], means))
        allowed = centres[self._feasible(centres)] if self._feasible else centres
        return list(dict.fromkeys([*row_keys(allowed)[: count // 2], *ranked]))[:count]


def check_noisy(settings: OptimizerSettings) -> None:
    if not MIN_BUDGET <= settings.budget < MAX_BUDGET:
        raise SettingError(
            "noisy", f"needs a budget of {MIN_BUDGET} or more, since its end measures the best"
        )
    if settings.target is not None or settings.patience:
        raise SettingError("noisy", "cannot go with target or patience, which one lucky value would decide")


def _mean(scores: list[Score]) -> Score:
    if not scores:
        return FAILED
    numbers = (np.array([(score.cost, *score.constraints) for score in scores]) / len(scores)).sum(axis=0)
    return Score(float(violations(numbers[1:])), float(numbers[0]))


def _ranked(scores: dict[bytes, list[Score]]) -> list[bytes]:
    return sorted(scores, key=lambda key: _mean(scores[key]))
