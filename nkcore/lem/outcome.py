"""What one evaluation gives: a number, a number with constraints, or a failure."""

import math
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np


@dataclass(frozen=True)
class Evaluation:
    """An objective's value with its constraints. The design is feasible where each is at most 0.

    >>> stress, limit = 260, 250
    >>> Evaluation(4.8, constraints=[stress / limit - 1])
    Evaluation(value=4.8, constraints=[0.040000000000000036])
    """

    value: float
    constraints: Any = ()


class Failure(NamedTuple):
    """Why an evaluation gave no value."""

    kind: Literal["error", "timeout", "invalid", "infeasible"]
    message: str


Outcome = float | Evaluation | Failure


def not_finite(value: float, maximize: bool) -> Failure:
    """An infinitely bad value means infeasible. NaN, or an infinitely good one, is a fault."""
    worst = -math.inf if maximize else math.inf
    return Failure("infeasible" if value == worst else "invalid", f"the value was {value}")


def checked(outcome: Outcome, maximize: bool) -> Outcome:
    """The outcome, or a failure if one of its numbers is not finite."""
    if isinstance(outcome, Failure):
        return outcome
    if not isinstance(outcome, Evaluation):
        return outcome if math.isfinite(outcome) else not_finite(outcome, maximize)
    if not math.isfinite(outcome.value):
        return not_finite(outcome.value, maximize)
    for number, constraint in enumerate(outcome.constraints, start=1):
        if not math.isfinite(constraint):
            kind = not_finite(constraint, maximize=False).kind
            return Failure(kind, f"constraint {number} was {constraint}")
    return outcome if len(outcome.constraints) else outcome.value


def violations(constraints: np.ndarray) -> np.ndarray:
    """For each row, the sum of its constraints that are above 0. It is NaN for a failure."""
    with np.errstate(over="ignore"):
        return np.minimum(np.maximum(constraints, 0).sum(axis=-1), np.finfo(float).max)
