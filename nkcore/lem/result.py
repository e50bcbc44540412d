"""What a run has found."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nkcore.errors import InputError
from nkcore.lem.outcome import Failure, violations
from nkcore.lem.rules import Hypothesis
from nkcore.lem.space import Space

Stop = Literal["budget", "target", "patience", "failures", "infeasible", "interrupt"]


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """A finished run. Its best design is the best feasible one, or else the one that violates least.

    `best_row` and `best` are None, and `value` is NaN, if no evaluation succeeded.
    """

    space: Space
    maximize: bool
    best_row: np.ndarray | None
    value: float
    violation: float  # the sum of the best design's constraints that are above 0
    values: np.ndarray  # in order of evaluation; NaN where one failed
    constraints: np.ndarray  # [evaluation, constraint]; NaN where one failed
    rows: np.ndarray | None  # in the same order; None past MAX_KEPT numbers
    failures: dict[int, Failure]  # by index into `values`
    stopped: Stop | None
    rules: Hypothesis

    @property
    def best(self) -> dict[str, Any] | None:
        """The first design that reached `value`."""
        return None if self.best_row is None else self.space.decode(self.best_row)

    @property
    def feasible(self) -> bool:
        """Whether `best` meets every constraint."""
        return self.violation == 0

    @property
    def feasible_values(self) -> np.ndarray:
        """`values`, with NaN also where a constraint is violated."""
        return np.where(violations(self.constraints) == 0, self.values, np.nan)

    @property
    def evaluations(self) -> int:
        return len(self.values)

    @property
    def designs(self) -> list[dict[str, Any]] | None:
        """Every design evaluated, in order."""
        return None if self.rows is None else [self.space.decode(row) for row in self.rows]

    @property
    def curve(self) -> np.ndarray:
        """The best feasible value so far, after each evaluation."""
        return (np.fmax if self.maximize else np.fmin).accumulate(self.feasible_values)

    def __repr__(self) -> str:
        feasible = f"feasible={self.feasible}, " if self.constraints.size else ""
        return (
            f"Result(best={self.best}, value={self.value}, {feasible}evaluations={self.evaluations}, "
            f"failures={len(self.failures)}, stopped={self.stopped!r})"
        )


class ObjectiveError(InputError):
    """No evaluation succeeded, or the objective has stopped working. `result` holds the run so far."""

    result: Result
