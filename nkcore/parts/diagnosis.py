"""Why a part failed, and on which line. Compiled code knows no lines, so the call is repeated in Python."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

import numpy as np

from nkcore.errors import InputError
from nkcore.parts.checks import Misuse
from nkcore.parts.part import Part
from nkcore.parts.scripts import described, place, place_of
from nkcore.parts.stage import Call, Stage


def diagnose(part: Part, stage: Stage, in_python: Call, error: BaseException | None) -> InputError:
    """`error` is what it raised, if it ran as Python."""
    where = error and place_of(error)
    if not where:
        error, where = _repeat(part, stage, in_python) or (error, None)
    cause = str(error) if isinstance(error, Misuse) else f"raised {described(error)}" if error else "failed"
    settings = ", ".join(f"{name}={value!r}" for name, value in part.settings)
    call = f"{part.name}({settings})" if settings else part.name
    found = InputError(f"{where or part.place}: {call} {cause}{stage.circumstance()}")
    found.__cause__ = None if isinstance(error, Misuse) else error
    return found


def _repeat(part: Part, stage: Stage, in_python: Call) -> tuple[BaseException, str | None] | None:
    treatments: list[Any] = ["ignore", "raise"]  # compiled code stops at a division by zero; NumPy only warns
    for treatment in treatments:
        with np.errstate(divide=treatment, invalid=treatment), _returns(part.code) as places:
            try:
                in_python(stage.rewind())
            except (Exception, SystemExit) as error:
                return error, place_of(error) or (places[-1] if places else None)
    return None


def _origin(code: CodeType) -> tuple[str, int]:
    return code.co_filename, code.co_firstlineno


@contextmanager
def _returns(code: CodeType | None) -> Iterator[list[str]]:
    """Gathers the places at which a function, or a copy of it, returns."""
    places, before = list[str](), sys.getprofile()

    def note(frame: Any, event: str, _: Any) -> None:
        if event == "return" and code and _origin(frame.f_code) == _origin(code):
            places.append(place(frame.f_code.co_filename, frame.f_lineno))

    sys.setprofile(note)
    try:
        yield places
    finally:
        sys.setprofile(before)
