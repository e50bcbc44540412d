"""The evaluations of a run as they come in, the best of them, and whether the run should stop."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from nkcore.lem.outcome import Evaluation, Failure, Outcome, checked
from nkcore.lem.result import Result, Stop
from nkcore.lem.rules import Hypothesis
from nkcore.lem.settings import OptimizerSettings
from nkcore.lem.space import Space

MAX_KEPT = 50_000_000  # evaluations times variables; 400 MB


class Score(NamedTuple):
    """Less is better, so a feasible design beats an infeasible one, and that beats a failure."""

    violation: float
    cost: float
    constraints: tuple[float, ...] = ()


FAILED = Score(math.inf, math.inf)


class Best(NamedTuple):
    """One value, so that Ctrl-C cannot part a score from its row."""

    score: Score
    row: np.ndarray | None
    number: int  # of its evaluation, from 1
    standard_error: float | None = None  # of a noisy cost


class Tally:
    """Counts evaluations one by one, so that a run stops at the very evaluation that ends it."""

    def __init__(
        self, space: Space, settings: OptimizerSettings, maximize: bool, give_up: int | None, inherited: int
    ) -> None:
        """The first `inherited` evaluations are from before the run, and cost no budget."""
        self.inherited = inherited
        self.space, self.budget, self.give_up = space, inherited + settings.budget, give_up
        self.sign = -1.0 if maximize else 1.0
        self.target = -math.inf if settings.target is None else self.sign * settings.target
        self.patience = settings.patience or math.inf
        self.count, self.best = 0, Best(FAILED, None, 0)
        self.width: int | None = None  # the number of constraints, which the first success settles
        self.failures: dict[int, Failure] = {}
        self.stopped: Stop | None = None
        self._errors = 0
        self._costs = _Column(())
        self._constraints: _Column | None = None
        self._rows: _Column | None = _Column((len(space),))

    def accepted(self, outcome: Outcome) -> Outcome:
        """The outcome, or the failure that it counts as."""
        outcome = checked(outcome, self.sign < 0)
        width = len(outcome.constraints) if isinstance(outcome, Evaluation) else 0
        if isinstance(outcome, Failure) or self.width in (None, width):
            return outcome
        return Failure("invalid", f"it gave {width} constraints, where the first success gave {self.width}")

    def add(self, row: np.ndarray, outcome: Outcome) -> Score:
        """Count an evaluation, and note whether it ends the run."""
        index, outcome = self.count, self.accepted(outcome)
        if isinstance(outcome, Failure):
            score, self.failures[index] = FAILED, outcome
            self._errors += outcome.kind != "infeasible" and index >= self.inherited
        elif isinstance(outcome, Evaluation):
            violation = min(sum(one for one in outcome.constraints if one > 0), sys.float_info.max)
            score = Score(float(violation), self.sign * outcome.value, tuple(outcome.constraints))
            self.width = len(score.constraints)
            self._constraints = self._constraints or _Column((self.width,))
            self._constraints.put(index, score.constraints)
        else:
            score, self.width = Score(0.0, self.sign * outcome), 0
        self._costs.put(index, score.cost)
        if self._rows and (index + 1) * len(row) <= MAX_KEPT:
            self._rows.put(index, row)
        else:
            self._rows = None
        self.count += 1
        if score[:2] < self.best.score[:2]:
            self.best = Best(score, row.copy(), self.count)
        self.stopped = self._reason_to_stop() or self.stopped
        return score

    def value_of(self, best: Best) -> float:
        return math.nan if best.row is None else self.sign * best.score.cost

    def result(self, best: Best, rules: Hypothesis) -> Result:
        count = self.count
        costs = self._costs.first(count)
        return Result(
            self.space,
            maximize=self.sign < 0,
            best_row=best.row,
            value=self.value_of(best),
            standard_error=best.standard_error,
            violation=math.nan if best.row is None else best.score.violation,
            values=np.where(costs < np.inf, self.sign * costs, np.nan),
            constraints=self._constraints.first(count) if self._constraints else np.empty((count, 0)),
            rows=self._rows.first(count) if self._rows else None,
            failures={index: failure for index, failure in self.failures.items() if index < count},
            stopped=self.stopped,
            rules=rules,
            inherited=self.inherited,
        )

    def _reason_to_stop(self) -> Stop | None:
        score, number = self.best.score, self.best.number
        if score.cost <= self.target and not score.violation:
            return "target"
        if self.count >= self.budget:
            return "budget"
        if number:
            return "patience" if self.count - max(number, self.inherited) >= self.patience else None
        return "failures" if self._errors == self.give_up else None


class _Column:
    """An array that grows along its first axis. What was never put is NaN."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._array = np.empty((0, *shape))

    def put(self, index: int, value: Any) -> None:
        if index >= len(self._array):
            self._array = self.first(index + index // 2 + 64)
        self._array[index] = value

    def first(self, count: int) -> np.ndarray:
        array = np.full((count, *self._array.shape[1:]), np.nan)
        array[: len(self._array)] = self._array[:count]
        return array


def as_arrays(scores: list[Score], width: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The costs and constraints, as a strategy hears them."""
    costs = np.array([score.cost for score in scores])
    if not width:
        return costs, np.empty((len(scores), 0))
    return costs, np.array([score.constraints or (np.nan,) * width for score in scores], dtype=float)
