"""What a run has found."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nkcore.errors import InputError
from nkcore.lem.outcome import Evaluation, Failure, Outcome, violations
from nkcore.lem.rules import Hypothesis
from nkcore.lem.space import Design, Space

Stop = Literal[
    "budget",
    "target",
    "patience",
    "exhausted",
    "time_limit",
    "callback",
    "failures",
    "infeasible",
    "interrupt",
]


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
    inherited: int = 0  # how many of `values` are from before the run
    standard_error: float | None = None  # of `value`, if the objective is noisy
    repeats: int = 0  # then, the number of evaluations whose mean it is

    @property
    def best(self) -> Design | None:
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
        return len(self.values) - self.inherited

    @property
    def designs(self) -> list[Design] | None:
        """Every design evaluated, in order."""
        return None if self.rows is None else [self.space.decode(row) for row in self.rows]

    @property
    def outcomes(self) -> list[Outcome]:
        """What each evaluation gave, in order."""
        pairs = enumerate(zip(self.values.tolist(), self.constraints.tolist(), strict=True))
        return [
            self.failures.get(index) or (Evaluation(value, tuple(constraints)) if constraints else value)
            for index, (value, constraints) in pairs
        ]

    @property
    def curve(self) -> np.ndarray:
        """The best feasible value so far, after each evaluation. With noise, NaN until that is measured."""
        if self.standard_error is not None:
            is_measured = np.arange(len(self.values)) >= len(self.values) - self.repeats
            return np.where(is_measured & self.feasible, self.value, np.nan)
        return (np.fmax if self.maximize else np.fmin).accumulate(self.feasible_values)

    # SciPy's names.
    x = best
    nfev = evaluations

    @property
    def fun(self) -> float:
        return self.value

    def table(self) -> dict[str, Any]:
        """Every evaluation, as columns by name, such as `pandas.DataFrame` takes."""
        count, failures = len(self.values), self.failures
        columns: dict[str, Any] = {
            "evaluation": np.arange(1, count + 1) - self.inherited,
            "value": self.values,
            "feasible": ~np.isnan(self.feasible_values),
            "best": self.curve,
            **{f"constraint_{number}": one for number, one in enumerate(self.constraints.T, start=1)},
            "failure": [failures[index].kind if index in failures else None for index in range(count)],
            "message": [failures[index].message if index in failures else None for index in range(count)],
        }
        designs = [] if self.rows is None else [self.space.to_dict(row) for row in self.rows]
        for name in () if self.rows is None else self.space.names:
            label = name
            while label in columns or (label != name and label in self.space.variables):
                label += "_"
            columns[label] = [design[name] for design in designs]
        return columns

    def __repr__(self) -> str:
        feasible = f"feasible={self.feasible}, " if self.constraints.size else ""
        return (
            f"Result(best={self.best}, value={self.value}, {feasible}evaluations={self.evaluations}, "
            f"failures={len(self.failures)}, stopped={self.stopped!r})"
        )


class ObjectiveError(InputError):
    """No evaluation succeeded, or the objective has stopped working. `result` holds the run so far."""

    result: Result
