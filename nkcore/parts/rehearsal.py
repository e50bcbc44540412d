"""A part's first calls, on made-up arguments. It must give the same twice, and compiled as in Python."""

import time
import warnings
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.callbacks import Callback, CallFailed, call_often
from nkcore.errors import InputError
from nkcore.parts.part import Part, unseeded
from nkcore.parts.stage import Call, Stage

_TRIALS = 4
_LONGEST = 0.2  # seconds, after which a part that runs as Python has no more trials
_TIMED_CALLS = 500
_ROUNDING = 1e-5  # NumPy keeps float32 where numba widens it


class Verdict(NamedTuple):
    obstacle: str | None  # to running it compiled
    seconds: float  # of a call


def rehearse(part: Part, stage: Stage, in_python: Call, compiled: Callback | str) -> Verdict:
    """`compiled` is the compiled part, or why there is none."""
    began, times = time.perf_counter(), []
    for trial in range(_TRIALS):
        expected, seconds = _try(stage, in_python, trial)
        first = expected
        if isinstance(compiled, Callback) and isinstance(
            expected, RecursionError
        ):  # compiled, it would crash
            compiled = f"{part.place}: {part.name} recurses deeply"
        if isinstance(compiled, Callback):
            first, seconds = _try(stage, compiled, trial)
        again, _ = _try(stage, compiled if isinstance(compiled, Callback) else in_python, trial)
        if not _agree(first, again, 1e-12):
            raise InputError(f"{part.place}: {part.name} {unseeded(part.role)}")
        if not _agree(first, expected, _ROUNDING):
            return rehearse(part, stage, in_python, f"{part.place}: numba changes the results of {part.name}")
        if isinstance(compiled, Callback) and seconds < 1e-4 and part.role != "draw":  # mostly overhead
            seconds = (
                _try(stage, partial(call_often, compiled.address, count=_TIMED_CALLS), trial)[1]
                / _TIMED_CALLS
            )
        times.append(seconds)
        if isinstance(compiled, str) and time.perf_counter() - began > _LONGEST:
            break
    return Verdict(compiled if isinstance(compiled, str) else None, min(times))


def _try(stage: Stage, run: Call, trial: int) -> tuple[Any, float]:
    """All that a call gives or raises, and its seconds. Made-up arguments may well make it fail."""
    number = stage.make_up(trial)
    with warnings.catch_warnings(action="ignore"):
        began = time.perf_counter()
        try:
            returned = run(number)
        except (Exception, SystemExit, CallFailed) as error:
            return error, time.perf_counter() - began
        seconds = time.perf_counter() - began
    return (returned, *(result.copy() for result in stage.results)), seconds


def _agree(one: Any, other: Any, tolerance: float) -> bool:
    if isinstance(one, BaseException) or isinstance(other, BaseException):
        return isinstance(one, BaseException) and isinstance(other, BaseException)
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(partial(_agree, tolerance=tolerance), one, other))
    try:
        same_shape = np.shape(one) == np.shape(other)
        return same_shape and np.allclose(one, other, tolerance, tolerance * 1e-6, equal_nan=True)
    except (TypeError, ValueError):  # such as a fitted model, which has no numbers to compare
        return True
