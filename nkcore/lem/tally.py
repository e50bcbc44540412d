"""The evaluations of a run as they come in, the best of them, and whether the run should stop."""

import math
import sys
from array import array
from typing import NamedTuple

import numpy as np

from nkcore.lem.outcome import Evaluation, Failure, Outcome, checked
from nkcore.lem.result import Result, Stop
from nkcore.lem.rules import Hypothesis
from nkcore.lem.settings import OptimizerSettings
from nkcore.lem.space import Space

MAX_KEPT = 50_000_000  # evaluations times variables; 400 MB
_BLOCK = 4096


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
    repeats: int = 0  # whose mean that is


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
        self.patience = settings.patience
        self.count, self.best = 0, Best(FAILED, None, 0)
        self.width: int | None = None  # the number of constraints, which the first success settles
        self.failures: dict[int, Failure] = {}
        self.stopped: Stop | None = None
        self._errors = 0
        self._costs, self._constraints = array("d"), array("d")  # the latter of successes only
        self._rows: list[np.ndarray] = []
        self._blocks: list[np.ndarray] = []  # earlier rows, packed
        self._most_rows = MAX_KEPT // len(space)

    def accepted(self, outcome: Outcome) -> Outcome:
        """The outcome, or the failure that it counts as."""
        outcome = checked(outcome, self.sign < 0)
        width = len(outcome.constraints) if isinstance(outcome, Evaluation) else 0
        if isinstance(outcome, Failure) or self.width in (None, width):
            return outcome
        return Failure("invalid", f"it gave {width} constraints, where the first success gave {self.width}")

    def add(self, row: np.ndarray, outcome: Outcome) -> Score:
        """Count an evaluation, and note whether it ends the run."""
        if type(outcome) is float and self.width == 0 and math.isfinite(outcome):
            score = Score(0.0, self.sign * outcome, ())
        else:
            score = self._score(self.accepted(outcome))
        self._costs.append(score.cost)
        self._rows.append(row)
        self.count += 1
        if len(self._rows) == _BLOCK:
            self._blocks, self._rows = (
                [*self._blocks, np.array(self._rows)] if self.count <= self._most_rows else [],
                [],
            )
        if score < self.best.score and score[:2] != self.best.score[:2]:
            self.best = Best(score, row.copy(), self.count)
            if score.cost <= self.target and not score.violation:
                self.stopped = "target"
        if self.stopped != "target":
            if self.count >= self.budget:
                self.stopped = "budget"
            elif not self.best.number:
                self.stopped = "failures" if self._errors == self.give_up else self.stopped
            elif self.patience and self.count - max(self.best.number, self.inherited) >= self.patience:
                self.stopped = "patience"
        return score

    def value_of(self, best: Best) -> float:
        return math.nan if best.row is None else self.sign * best.score.cost

    def result(self, best: Best, rules: Hypothesis) -> Result:
        count = self.count
        costs, rows = np.array(self._costs)[:count], np.reshape(self._rows, (-1, len(self.space)))
        constraints, succeeded = np.full((count, self.width or 0), np.nan), costs < np.inf
        constraints[succeeded] = np.resize(self._constraints, constraints[succeeded].shape)
        return Result(
            self.space,
            maximize=self.sign < 0,
            best_row=best.row,
            value=self.value_of(best),
            standard_error=best.standard_error,
            repeats=best.repeats,
            violation=math.nan if best.row is None else best.score.violation,
            values=np.where(succeeded, self.sign * costs, np.nan),
            constraints=constraints,
            rows=np.concatenate([*self._blocks, rows])[:count] if count <= self._most_rows else None,
            failures={index: failure for index, failure in self.failures.items() if index < count},
            stopped=self.stopped,
            rules=rules,
            inherited=self.inherited,
        )

    def _score(self, outcome: Outcome) -> Score:
        if isinstance(outcome, Failure):
            self.failures[self.count] = outcome
            self._errors += outcome.kind != "infeasible" and self.count >= self.inherited
            return FAILED
        value, constraints = (
            (outcome.value, outcome.constraints) if isinstance(outcome, Evaluation) else (outcome, ())
        )
        self.width = len(constraints)
        self._constraints.extend(constraints)
        violation = min(sum(one for one in constraints if one > 0), sys.float_info.max)
        return Score(float(violation), self.sign * value, tuple(constraints))


def as_arrays(scores: list[Score], width: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The costs and constraints, as a strategy hears them."""
    costs = np.array([score.cost for score in scores])
    if not width:
        return costs, np.empty((len(scores), 0))
    return costs, np.array([score.constraints or (np.nan,) * width for score in scores], dtype=float)
