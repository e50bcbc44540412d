"""One call of a user's objective, and the forms that its failure can take."""

import math
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nkcore.lem.result import Failure, Outcome, not_finite
from nkcore.lem.space import Space

Objective = Callable[[dict[str, Any]], Any]
MAX_MESSAGE = 2000


class Infeasible(Exception):
    """Raise this in an objective to mark its design as infeasible."""


def as_outcome(value: Any, maximize: bool) -> Outcome:
    """What an objective returned, as a finite number or a failure."""
    if isinstance(value, Failure):
        return value
    if isinstance(value, Infeasible):
        return Failure("infeasible", str(value)[:MAX_MESSAGE] or "marked as infeasible")
    if isinstance(value, BaseException):
        return Failure("error", describe_error(value))
    if isinstance(value, np.ndarray) and np.ma.is_masked(value):
        return Failure("invalid", "the value was masked")
    number = value.item() if isinstance(value, np.ndarray | np.generic) and value.size == 1 else value
    try:
        number = None if isinstance(number, str | bytes) else float(number)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        number = None
    if number is None:
        return Failure("invalid", f"the value was {value!r:.200}, which is not a number")
    return number if math.isfinite(number) else not_finite(number, maximize)


def describe_error(error: BaseException, caller: str = __file__) -> str:
    """The error and the end of its traceback, without the lines in `caller`, the file that caught it."""
    frames = traceback.format_tb(error.__traceback__, limit=-4) if error.__traceback__ else []
    inner = [frame for frame in frames if caller not in frame]
    summary = "".join(traceback.format_exception_only(error)).strip()[:MAX_MESSAGE]
    return "\n".join([summary, "".join(inner)[-MAX_MESSAGE:]]).rstrip()


class Timed(NamedTuple):
    outcome: Outcome
    seconds: float


@dataclass(frozen=True)
class Evaluation:
    """An objective as a function from a row to an outcome. Only an interrupt gets out of it."""

    objective: Objective
    space: Space
    maximize: bool

    def __call__(self, row: np.ndarray) -> Timed:
        began = time.monotonic()
        try:
            value = self.objective(self.space.decode(row))
        except (Exception, SystemExit) as error:
            value = error
        return Timed(as_outcome(value, self.maximize), time.monotonic() - began)
