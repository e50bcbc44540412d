"""A part that kernels can call: compiled where that is possible and right, and otherwise run as Python."""

import inspect
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np

from nkcore.compiled.callbacks import Callback, CallFailed
from nkcore.compiled.jit import NO_JIT
from nkcore.compiled.layout import Layout
from nkcore.digests import digest, source_digest
from nkcore.errors import SlowPartWarning
from nkcore.parts.checks import Misuse
from nkcore.parts.compiling import Copier, compile_part
from nkcore.parts.diagnosis import diagnose
from nkcore.parts.part import Part
from nkcore.parts.rehearsal import Verdict, rehearse
from nkcore.parts.stage import Call, Stage

DEBUGGING = ContextVar("debugging", default=NO_JIT)  # whether all parts run as Python, and raise as they do
TOLD: set[str] = set()  # notices; Python's own record of warnings is cleared whenever a filter is set
_GLUE_SOURCE = ("parts", "hybrid", "landscapes")
_verdicts: dict[str, Verdict] = {}


class BoundPart:
    def __init__(self, part: Part) -> None:
        self.part, self.callback, self.seconds = part, Callback(), 0.0
        self._function = partial(part.function, **dict(part.settings))
        self._settings, self._form, self._notice = _further_arguments(self._function), None, ""

    def bind(self, stage: Stage) -> None:
        """Call this before the kernel does, and again whenever the stage's arguments are replaced."""
        self._stage, layout = stage, Layout((*stage.arguments, self._settings), stage.constants)
        if layout.form != self._form:
            self._form, self._is_compiled = layout.form, False
            if not DEBUGGING.get():
                self._prepare(layout)
            if not self._is_compiled:
                self.callback.interpret(self._interpret)
        if self._is_compiled:
            self.callback.rebind(layout)
        else:
            self._interpreted = stage.in_python(self._function)

    def _prepare(self, layout: Layout) -> None:
        key = digest(self.part.role, self.part.digest, layout.form, source_digest(*_GLUE_SOURCE))
        verdict = _verdicts.get(key)
        obstacle = verdict and verdict.obstacle
        obstacle = obstacle or compile_part(self.part, self._stage.glue, layout, key, self.callback)
        self._is_compiled = not obstacle
        if verdict is None:
            verdict = _verdicts[key] = rehearse(
                self.part, self._stage, self._in_python(), obstacle or self.callback
            )
        self.seconds, self._is_compiled = verdict.seconds, not verdict.obstacle
        self._notice = f"{verdict.obstacle}. So {self.part.name} runs as Python, which is slower" * bool(
            verdict.obstacle
        )

    def _interpret(self, number: float) -> Any:
        result = self._interpreted(number)
        if self._notice and self._notice not in TOLD:  # not before it has worked: it may be a mistake instead
            TOLD.add(self._notice)
            warnings.warn(self._notice, SlowPartWarning, stacklevel=1)
        return result

    def _in_python(self) -> Call:
        """With none of the user's code compiled, not even what the user compiled, which checks no index."""
        if not self._is_compiled:
            return self._stage.in_python(self._function)
        return self._stage.in_python(partial(Copier().copy(self._function.func), **self._function.keywords))

    def __call__(self) -> Any:
        """From Python."""
        try:
            return self.callback()
        except Exception as error:
            self.callback.error = None if self._is_compiled else error
        raise self.mistake()

    def mistake(self) -> BaseException:
        """Why the last call failed."""
        error = self.callback.error
        if isinstance(error, KeyboardInterrupt | SlowPartWarning):
            return error
        if error and DEBUGGING.get() and not isinstance(error, Misuse):
            return error
        return diagnose(self.part, self._stage, self._in_python(), error)


def _further_arguments(function: partial[Any]) -> tuple[Any, ...]:
    """The values of all arguments that have defaults. A partial of a partial has the keywords of both."""
    further = inspect.signature(function.func).parameters.values()
    values = (function.keywords.get(one.name, one.default) for one in further)
    given = (value for value in values if value is not inspect.Parameter.empty)
    return tuple(np.ascontiguousarray(value) if isinstance(value, np.ndarray) else value for value in given)


@contextmanager
def explaining(parts: Iterable[BoundPart]) -> Iterator[None]:
    """Turn a failed call into a message. Name a part that others call before them."""
    try:
        yield
    except CallFailed:
        failed = [part for part in parts if part.callback.has_failed]
        if not failed:
            raise
        mistake = failed[0].mistake()
        for part in failed:
            part.callback.forget_failure()
        raise mistake from mistake.__cause__
