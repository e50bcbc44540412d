"""One call of a user's objective, and the forms that its failure can take."""

import contextlib
import time
import traceback
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nkcore.errors import InputError
from nkcore.lem.outcome import Evaluation, Failure, Outcome, checked
from nkcore.lem.space import Design, Space

Objective = Callable[[Design], Any]
MAX_MESSAGE = 2000


class Infeasible(Exception):
    """Raise this in an objective to mark its design as infeasible."""


def as_outcome(value: Any, maximize: bool) -> Outcome:
    """What an objective returned, as finite numbers or a failure."""
    if isinstance(value, Failure):
        return value
    if isinstance(value, Infeasible):
        return Failure("infeasible", str(value)[:MAX_MESSAGE] or "marked as infeasible")
    if isinstance(value, BaseException):
        return Failure("error", describe_error(value))
    try:
        if isinstance(value, Evaluation):
            return checked(Evaluation(_number("the value", value.value), _constraints(value)), maximize)
        return checked(_number("the value", value), maximize)
    except InputError as error:
        return Failure("invalid", str(error))


def _number(name: str, value: Any) -> float:
    if isinstance(value, np.ndarray) and np.ma.is_masked(value):
        raise InputError(f"{name} was masked")
    number = value.item() if isinstance(value, np.ndarray | np.generic) and value.size == 1 else value
    with contextlib.suppress(TypeError, ValueError, OverflowError, RuntimeError):
        if not isinstance(number, str | bytes):
            return float(number)
    raise InputError(f"{name} was {value!r:.200}, which is not a number")


def _constraints(evaluation: Evaluation) -> tuple[float, ...]:
    given = evaluation.constraints
    if isinstance(given, np.ndarray):
        given = given.ravel()
    elif isinstance(given, Mapping | Set | str) or not isinstance(given, Iterable):
        given = [given]
    listed = list(given)
    if any(isinstance(one, bool | np.bool_) for one in listed):  # True would count as a violation
        raise InputError("a constraint was True or False; give a number that is at most 0 where it is met")
    return tuple(_number(f"constraint {number}", one) for number, one in enumerate(listed, start=1))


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
class Call:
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
