"""What a part's code names, in its own body and in those of the user's functions that it calls."""

import dis
from collections.abc import Iterator
from pathlib import PurePath
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from nkcore.parts.scripts import place
from nkcore.usercode.code_digests import nested
from nkcore.usercode.installed import is_library
from nkcore.usercode.value_digests import closure

_BY_NAME = {"getattr", "vars", "__dict__", "attrgetter"}
_BY_TEXT = {"globals", "eval", "exec"}


class Mention(NamedTuple):
    word: Any  # a name or a constant
    value: Any  # what the name stands for, where that is known before the code runs
    place: str
    function: Any


def is_own(value: Any) -> bool:
    """Whether it is a function or a module of the user's."""
    if isinstance(value, ModuleType):
        return not is_library(
            vars(value).get("__file__") or next(iter(vars(value).get("__path__", ())), "<frozen ")
        )
    function = getattr(value, "py_func", value)
    return isinstance(function, FunctionType) and not is_library(function.__code__.co_filename)


def mentions(function: Any, seen: set[Any] | None = None) -> Iterator[Mention]:
    function, seen = getattr(function, "func", function), set() if seen is None else seen
    if isinstance(function, ModuleType) or not is_own(function) or function in seen:
        return
    seen.add(function)
    function = getattr(function, "py_func", function)
    for code in nested(function.__code__):
        value: Any = None
        for step in dis.get_instructions(code):
            if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                value = (function.__globals__ if step.opname == "LOAD_GLOBAL" else closure(function)).get(
                    step.argval
                )
            else:
                is_member = isinstance(value, ModuleType) and step.opname in ("LOAD_ATTR", "LOAD_METHOD")
                value = getattr(value, step.argval, None) if is_member else None
            if isinstance(step.argval, str) and (
                step.opcode in dis.hasname or step.opcode in dis.hasconst or value is not None
            ):
                line = step.positions and step.positions.lineno
                yield Mention(step.argval, value, place(code.co_filename, line), function)
            if callable(value):
                yield from mentions(value, seen)


def reached_by_name(function: Any) -> dict[str, Any]:
    """Where code picks things by names that it is given or works out, all that it could pick."""
    found, scopes = list(mentions(function)), list[dict[str, Any]]()
    if any(one.word in _BY_NAME for one in found):
        scopes += [
            vars(one.value) for one in found if isinstance(one.value, ModuleType) and is_own(one.value)
        ]
    scopes += [one.function.__globals__ for one in found if one.word in _BY_TEXT]
    return {
        f"{scope.get('__name__')}.{name}": value
        for scope in scopes
        for name, value in scope.items()
        if not name.startswith("__")
    }


def texts_in(function: Any) -> set[str]:
    """Its words, and the text and paths that its names stand for."""
    values = (value for one in mentions(function) for value in (one.word, one.value))
    return {str(value) for value in values if isinstance(value, str | PurePath)}
