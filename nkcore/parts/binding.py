"""A part that kernels can call: compiled where that is possible and right, and otherwise run as Python."""

import inspect
import linecache
import math
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nkcore.caches import cache_folder
from nkcore.compiled.callbacks import Callback, CallFailed, call_often
from nkcore.compiled.jit import NO_JIT, checking_bounds, compiler_digest, inline_allocating
from nkcore.compiled.layout import Constants, Layout
from nkcore.digests import digest, source_digest
from nkcore.errors import InputError, SlowPartWarning
from nkcore.parts.checks import Misuse
from nkcore.parts.compiling import Copier, checked_jit, obstacle
from nkcore.parts.part import Part, unseeded
from nkcore.parts.scripts import described, place, place_of
from nkcore.records import read_record, write_record
from nkcore.usercode.installed import is_library

DEBUGGING = ContextVar("debugging", default=NO_JIT)  # whether all parts run as Python, and raise as they do
_GLUE_SOURCE = ("parts", "hybrid", "landscapes")
_TRIALS = 4
_TIMED_CALLS = 500
_LONGEST_REHEARSAL = 0.2  # seconds, of a part that runs as Python


class Stage(NamedTuple):
    """What a role gives a part to act on."""

    # Wraps the user's function in one of (number, *arguments, settings) that checks what it does.
    glue: Callable[[Any], Callable[..., Any]]
    arguments: tuple[Any, ...]
    make_up: Callable[[int], float]  # fills the arguments for a trial, and returns its number
    results: tuple[np.ndarray, ...] = ()  # what the glue writes
    rewind: Callable[[], float] = lambda: 0.0  # restores the last call's arguments, and returns its number
    circumstance: Callable[[], str] = lambda: ""  # of the last call, for a message
    constants: Constants = Constants.WHOLE_NUMBERS


class _Verdict(NamedTuple):
    obstacle: str | None  # to compiling it
    seconds: float  # of a call


_verdicts: dict[str, _Verdict] = {}


class BoundPart:
    def __init__(self, part: Part) -> None:
        self.part, self.callback, self._form, self._notice = part, Callback(), None, ""
        self.address, self.seconds = self.callback.address, 0.0
        self._function = partial(part.function, **dict(part.settings))
        self._settings = _further_arguments(self._function)

    def bind(self, stage: Stage) -> None:
        """Call this before the kernel does, and again whenever the stage's arguments are replaced."""
        self._stage, self._interpreted = stage, stage.glue(self._function)
        self._layout, form = Layout((*stage.arguments, self._settings), stage.constants), self._form
        if self._layout.form != form:
            self._form, self._is_compiled = self._layout.form, False
            self._prepare()
        elif self._is_compiled:
            self.callback.rebind(self._layout)

    def _prepare(self) -> None:
        self.callback.interpret(self._interpret)
        if DEBUGGING.get():
            return
        key = digest(self.part.role, self.part.digest, self._form, source_digest(*_GLUE_SOURCE))
        known = _verdicts.get(key)
        hindrance = (known and known.obstacle) or self._compile(key)
        verdict = _verdicts[key] = known or self._rehearse(hindrance)
        self.seconds, self._is_compiled = verdict.seconds, not verdict.obstacle
        if verdict.obstacle:
            self._notice = f"{verdict.obstacle}. So {self.part.name} runs as Python, which is slower"
            self.callback.interpret(self._interpret)

    def _interpret(self, number: float) -> Any:
        result = self._interpreted(number, *self._stage.arguments, ())
        if self._notice:  # not before it has worked: a mistake is what stops most functions compiling
            warnings.warn(self._notice, SlowPartWarning, stacklevel=1)
            self._notice = ""
        return result

    def _compile(self, key: str) -> str | None:
        """Returns what prevents it, if anything. That is remembered, for the attempt takes a while."""
        folder = cache_folder("obstacles")
        note = folder and folder / f"{digest(key, compiler_digest())}.json"
        found = note and read_record(note)
        if not found or linecache.getline(found["file"], found["line"]) != found["text"]:
            try:
                self._compile_or_raise(key)
                return None
            except OSError:
                raise
            except Exception as error:
                file, line, reason = obstacle(error)
            found = {"file": file, "line": line, "text": linecache.getline(file, line), "reason": reason}
            if note:
                write_record(note, found)
        where = place(found["file"], found["line"]) if found["line"] else self.part.place
        return (
            f"{where}: numba cannot compile `{found['text'].strip() or self.part.name}` ({found['reason']})"
        )

    def _compile_or_raise(self, key: str) -> None:
        function, copier = self._function.func, Copier(partial(checked_jit, key=key))
        if (
            self._function.args
            or not inspect.isfunction(function)
            or is_library(function.__code__.co_filename)
        ):
            raise TypeError("it is not a plain function of your own")
        with checking_bounds(), warnings.catch_warnings(action="ignore"):
            self.callback.compile(
                lambda: inline_allocating(self._stage.glue(copier.copy(function))), key, self._layout
            )
        self._is_compiled = True

    def _in_python(self) -> Callable[[float], Any]:
        """With none of the user's code compiled, not even what the user compiled, which checks no index."""
        function = self._function
        if self._is_compiled:
            function = partial(Copier().copy(function.func), **function.keywords)
        glued = self._stage.glue(function)
        return lambda number: glued(number, *self._stage.arguments, ())

    def _outcome(self, run: Callable[[float], Any], trial: int) -> Any:
        number = self._stage.make_up(trial)
        try:
            with warnings.catch_warnings(action="ignore"):
                return run(number), *(result.copy() for result in self._stage.results)
        except (Exception, SystemExit, CallFailed) as error:  # perhaps only because the arguments are made up
            return error

    def _rehearse(self, hindrance: str | None) -> _Verdict:
        """On made-up arguments, a part must give the same twice, and the same compiled as in Python."""
        plain, began, seconds = self._in_python(), time.perf_counter(), math.inf
        for trial in range(_TRIALS):
            expected = self._outcome(plain, trial)
            if self._is_compiled and isinstance(expected, RecursionError):  # compiled, it would crash
                hindrance, self._is_compiled = f"{self.part.place}: {self.part.name} recurses deeply", False
            run = self.callback if self._is_compiled else plain
            first = self._outcome(run, trial) if self._is_compiled else expected
            if not _agree(first, self._outcome(run, trial), 0):
                raise InputError(f"{self.part.place}: {self.part.name} {unseeded(self.part.role)}")
            if not _agree(first, expected, 1e-5):
                cause = (
                    "gives other results when numba compiles it, as with a negative power of a whole number"
                )
                hindrance, self._is_compiled = f"{self.part.place}: {self.part.name} {cause}", False
            if not isinstance(first, BaseException):
                seconds = min(seconds, self._seconds(plain, trial, seconds < 1e-4))
            if not self._is_compiled and time.perf_counter() - began > _LONGEST_REHEARSAL:
                break
        return _Verdict(hindrance, seconds if seconds < math.inf else 0.0)

    def _seconds(self, plain: Callable[[float], Any], trial: int, is_quick: bool) -> float:
        """Of a call. From Python, that of compiled code would be mostly overhead."""
        count = _TIMED_CALLS if self._is_compiled and self.part.role != "draw" and is_quick else 1
        run = partial(call_often, self.address, count=count) if count > 1 else self.callback
        number = self._stage.make_up(trial)
        with warnings.catch_warnings(action="ignore"):
            began = time.perf_counter()
            with suppress(Exception, CallFailed):
                (run if self._is_compiled else plain)(number)
            return (time.perf_counter() - began) / count

    def __call__(self) -> Any:
        """From Python."""
        try:
            return self.callback()
        except Exception as error:
            self.callback.error = None if self._is_compiled else error
        raise self.mistake()

    def mistake(self) -> BaseException:
        """Why the last call failed. Compiled code knows no lines, so the call is repeated in Python."""
        error, where = self.callback.error, self.part.place
        if (
            error
            and (DEBUGGING.get() or isinstance(error, KeyboardInterrupt))
            and not isinstance(error, Misuse)
        ):
            return error
        # Compiled code stops at a division by zero, of which NumPy only warns.
        for treatment in ("ignore", "raise") if error is None or not place_of(error) else ():
            with np.errstate(divide=treatment, invalid=treatment), _last_return() as returned:  # type: ignore[arg-type]
                try:
                    self._in_python()(self._stage.rewind())
                except (Exception, SystemExit) as again:
                    error, where = again, returned[-1] if returned else where
                    break
        cause = (
            str(error) if isinstance(error, Misuse) else f"raised {described(error)}" if error else "failed"
        )
        where = (error and place_of(error)) or where
        given = ", ".join(f"{name}={value!r}" for name, value in self.part.settings)
        found = InputError(
            f"{where}: {self.part.name}{f'({given})' * bool(given)} {cause}{self._stage.circumstance()}"
        )
        found.__cause__ = None if isinstance(error, Misuse) else error
        return found


def _further_arguments(function: partial[Any]) -> tuple[Any, ...]:
    """The values of all arguments that have defaults. A partial of a partial has the keywords of both."""
    further = inspect.signature(function, follow_wrapped=False).parameters.values()
    values = (one.default for one in further if one.default is not one.empty)
    return tuple(np.ascontiguousarray(value) if isinstance(value, np.ndarray) else value for value in values)


@contextmanager
def _last_return() -> Iterator[list[str]]:
    """Gathers the places at which the user's functions return."""
    places: list[str] = []

    def note(frame: Any, event: str, _: Any) -> None:
        if event == "return" and not is_library(frame.f_code.co_filename):
            places.append(place(frame.f_code.co_filename, frame.f_lineno))

    before = sys.getprofile()
    sys.setprofile(note)
    try:
        yield places
    finally:
        sys.setprofile(before)


def _agree(one: Any, other: Any, tolerance: float) -> bool:
    if isinstance(one, BaseException) or isinstance(other, BaseException):
        return isinstance(one, BaseException) and isinstance(other, BaseException)
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(partial(_agree, tolerance=tolerance), one, other))
    try:
        same_shape = np.shape(one) == np.shape(other)
        return same_shape and np.allclose(one, other, tolerance + 1e-12, tolerance * 1e-6, equal_nan=True)
    except (TypeError, ValueError):  # such as a fitted model, which has no numbers to compare
        return True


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
