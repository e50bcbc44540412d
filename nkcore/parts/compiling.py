"""Compiling a user's plain function together with the functions that it calls, and saying what stops that."""

import linecache
import re
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba

from nkcore.caches import cache_folder
from nkcore.compiled.callbacks import Callback
from nkcore.compiled.jit import checking_bounds, compiler_digest, inline_allocating
from nkcore.compiled.layout import Layout
from nkcore.digests import digest
from nkcore.parts.part import Part
from nkcore.parts.products import teach_numba
from nkcore.parts.reach import is_own, mentions
from nkcore.parts.scripts import place
from nkcore.parts.slices import brief_shape_errors
from nkcore.parts.unassigned import CheckingAssignment
from nkcore.records import read_record, write_record
from nkcore.usercode.code_digests import nested
from nkcore.usercode.installed import is_library
from nkcore.usercode.value_digests import closure

_LONGEST_TUPLE = 1000  # numba's limit
_UNCHECKED = {"flat", "ctypes", "as_strided", "carray"}
_PLACES = re.compile(r'File "([^"]+)", line (\d+)| (?:at|from) (\S[^\n]*?) \((\d+)\)')

teach_numba()


def compile_part(
    part: Part, glue: Callable[[Any], Any], layout: Layout, key: str, into: Callback
) -> str | None:
    """Returns what prevents it, if anything. That is remembered, for the attempt takes a while."""
    function = getattr(part.function, "func", part.function)
    if getattr(part.function, "args", ()) or not isinstance(function, FunctionType) or not is_own(function):
        return f"{part.place}: {part.name} is not a plain function of your own"
    for mention in mentions(function):
        if mention.word in _UNCHECKED:
            return f"{mention.place}: numba checks no bounds with `{mention.word}`"
    folder = cache_folder("obstacles")
    note = folder and folder / f"{digest(key, compiler_digest())}.json"
    found = note and read_record(note)
    if not found or linecache.getline(found["file"], found["line"]) != found["text"]:
        copier = Copier(partial(_checked_jit, key=key))
        try:
            with checking_bounds(), brief_shape_errors(), warnings.catch_warnings(action="ignore"):
                into.compile(lambda: inline_allocating(glue(copier.copy(function))), key, layout)
            return None
        except OSError:
            raise
        except Exception as error:
            file, line = _stopped_at(error)
        found = {"file": file, "line": line, "text": linecache.getline(file, line)}
        if note:
            write_record(note, found)
    if not found["line"]:
        return f"{part.place}: numba cannot compile {part.name}, or take what it is given"
    return f"{place(found['file'], found['line'])}: numba cannot compile `{found['text'].strip():.100}`"


def _checked_jit(function: FunctionType, key: str) -> Any:
    """With Python's checks of indices and divisors. Inlining lets the compiler prove most of them away."""
    # Cached code names its module, which must be there to import, and its symbols must differ from others'.
    function.__module__, function.__qualname__ = __name__, f"{function.__name__}_{key}"
    function.__globals__["__name__"] = __name__
    options: Any = {"boundscheck": True, "error_model": "python", "forceinline": True}
    options["pipeline_class"] = CheckingAssignment
    return numba.njit(**options | {"no_cfunc_wrapper": True, "no_cpython_wrapper": True})(function)


class Copier:
    """Copies users' functions, so that each finds the others wrapped. The originals stay as they are."""

    def __init__(self, wrap: Callable[[FunctionType], Any] | None = None) -> None:
        self._wrap, self._copies = wrap, dict[int, Any]()

    def copy(self, value: Any, names: frozenset[str] = frozenset()) -> Any:
        """`names` are those that the code asks a module for."""
        value = (
            value.py_func if isinstance(value, numba.core.dispatcher.Dispatcher) and is_own(value) else value
        )
        if isinstance(value, FunctionType) and is_own(value):
            return self._copies.get(id(value)) or self._function(value)
        if isinstance(value, ModuleType) and is_own(value):
            module = ModuleType(value.__name__)
            own = names & vars(value).keys()
            vars(module).update(
                vars(value) | {one: self.copy(vars(value)[one], names - {one}) for one in own}
            )
            return module
        if self._wrap and isinstance(value, list) and 0 < len(value) <= _LONGEST_TUPLE:
            return tuple(map(self.copy, value))  # numba freezes a tuple, and refuses a global list
        return value

    def _function(self, function: FunctionType) -> Any:
        code = function.__code__
        # With all arguments positional, so that settings can be passed as one tuple.
        flat = code.replace(co_argcount=code.co_argcount + code.co_kwonlyargcount, co_kwonlyargcount=0)
        keywords = tuple((function.__kwdefaults__ or {}).values())
        defaults = (
            (*(function.__defaults__ or ()), *keywords) if len(keywords) == code.co_kwonlyargcount else None
        )
        cells, scope = {name: CellType() for name in code.co_freevars}, dict(function.__globals__)
        copy = FunctionType(flat, scope, function.__name__, defaults, tuple(cells.values()))
        self._copies[id(function)] = wrapped = self._wrap(copy) if self._wrap else copy
        names = frozenset(name for inner in nested(code) for name in inner.co_names)
        scope.update({name: self.copy(scope[name], names) for name in names & scope.keys()})
        for name, value in closure(function).items():
            cells[name].cell_contents = self.copy(value, names)
        return wrapped


def _stopped_at(error: Exception) -> tuple[str, int]:
    """The file and line that numba stopped at, if it names any of the user's."""
    for match in _PLACES.finditer(str(error)):
        name, line = match[1] or match[3], int(match[2] or match[4])
        file = name if name.startswith("<") else str(Path(name).resolve())
        if not is_library(file) and linecache.getline(file, line):
            return file, line
    return "", 0
