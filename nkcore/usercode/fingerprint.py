"""What decides a Python function's values: its code, and the user's functions and values that it reaches.

Each part has a label, such as `objective > SCALE`, and digests by form. Installed code counts by its
name alone.
"""

import dis
import functools
import os
import re
import sys
from collections.abc import Iterator, Mapping
from enum import Enum
from importlib.machinery import PathFinder
from itertools import accumulate, groupby
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from nkcore.digests import digest
from nkcore.usercode.code_digests import code_digests, module_digest, nested
from nkcore.usercode.installed import is_library
from nkcore.usercode.value_digests import DEEPEST, Contents, closure, holds_numbers

Parts = dict[str, dict[str, str]]
_MOST_ITEMS = 100  # of a container whose items are parts of their own
_PYTHONS_OWN = re.compile(r"_\w+_|_abc_\w+")
_CLOCKS = re.compile(r"(time|monotonic|perf_counter|process_time)(_ns)?|default_timer")


def differences(old: Parts, new: Parts) -> list[str]:
    """The labels of the parts that differ, come or go."""

    def differ(a: dict[str, str], b: dict[str, str]) -> bool:
        form = next((form for form in a if form in b), None)
        if form:
            return a[form] != b[form]
        return bool(a or b) and not (is_code(a) and is_code(b))  # two Pythons' bytecode tells nothing

    return [label for label in old | new if differ(old.get(label, {}), new.get(label, {}))]


def is_code(part: dict[str, str]) -> bool:
    return bool(part) and "value" not in part


class Fingerprint:
    """`numbers` has the labels of the numbers that the code computes with, as far as its text shows."""

    def __init__(self, roots: Mapping[str, Any]) -> None:
        self.parts: Parts = {}
        self.numbers: set[str] = set()
        for label, value in roots.items():
            self._seen: dict[int, Any] = {}  # holds the values, so that no id is used twice
            self._words: set[str] = set()  # the names and strings in the code
            self._timed: set[str] = set()  # those on a line that reads a clock
            self._holders: dict[str, list[str]] = {}  # the names of the data in a dict or an object, by label
            self._visit(label, value, 0)
            self._drop_idle_numbers()

    def _visit(self, label: str, value: Any, depth: int) -> None:
        if depth > DEEPEST:
            return
        if isinstance(value, FunctionType) and _is_users_code(value):
            self.parts[label], members = code_digests(value.__code__), self._reached_by(label, value)
        else:
            summary, members = _split(value)
            self.parts[label] = {"value": digest(summary)}
            if all(map(callable, members.values())) and holds_numbers(value):
                self.numbers.add(label)
            if isinstance(value, dict | type) or _is_record(value):
                self._holders[label] = [name for name, member in members.items() if not callable(member)]
        if members and id(value) not in self._seen:
            self._seen[id(value)] = value
            for name, member in members.items():
                self._visit(f"{label} > {name}", member, depth + 1)

    def _reached_by(self, label: str, function: FunctionType) -> dict[str, Any]:
        code = function.__code__
        steps = [step for inner in nested(code) for step in dis.get_instructions(inner)]
        self._note_words(steps)
        self.parts |= {f"{label} > import {name}": {"source": one} for name, one in _imported(steps)}
        names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        reached = {name: function.__globals__[name] for name in names if name in function.__globals__}
        reached = dict(sorted((reached | closure(function)).items()))
        arguments = code.co_varnames[: code.co_argcount]
        reached |= dict(zip(reversed(arguments), reversed(function.__defaults__ or ()), strict=False))
        reached |= function.__kwdefaults__ or {}
        return {
            name: _from_folder(value, os.path.dirname(code.co_filename))
            for name, value in _through_modules(_public(reached), code)
        }

    def _note_words(self, steps: list[dis.Instruction]) -> None:
        for _, group in groupby(steps, lambda step: step.positions and step.positions.lineno):
            line = [step for step in group if isinstance(step.argval, str)]
            self._words.update(step.argval for step in line)
            if any(step.opcode in dis.hasname and _CLOCKS.fullmatch(step.argval) for step in line):
                self._timed.update(step.argval for step in line)

    def _drop_idle_numbers(self) -> None:
        """Start times, and the settings that the code passes over where it picks others by name."""
        passed_over = {
            f"{label} > {name}"
            for label, names in self._holders.items()
            if self._words.intersection(names)
            for name in names
            if name not in self._words
        }
        for label in list(self.numbers):
            names = label.split(" > ")
            route = accumulate(names, lambda outer, name: f"{outer} > {name}")
            if passed_over.intersection(route) or names[-1].rpartition(".")[2] in self._timed:
                self.numbers.remove(label)


def _from_folder(value: Any, folder: str) -> Any:
    """A path as seen from the function's folder, so that the folder can move. Anything else as it is."""
    is_within = isinstance(value, str | PurePath) and folder and PurePath(value).is_relative_to(folder)
    return os.path.relpath(value, folder) if is_within else value


def _imported(steps: list[dis.Instruction]) -> Iterator[tuple[str, str]]:
    """The user's modules that a function imports for itself. They count whole, as they may not be loaded."""
    module = ""
    for step in steps:
        if step.opname in ("IMPORT_NAME", "IMPORT_FROM"):
            module = step.argval if step.opname == "IMPORT_NAME" else module
            name = module if step.opname == "IMPORT_NAME" else f"{module}.{step.argval}"
            if (file := _source_file(name)) and not is_library(file):
                yield name, module_digest(file)


def _source_file(module: str) -> str | None:
    """Found without importing anything."""
    *packages, name = module.split(".")
    spec = PathFinder.find_spec(name, [os.path.join(root, *packages) for root in sys.path])
    return spec.origin if spec and spec.origin and spec.origin.endswith(".py") else None


def _through_modules(values: dict[str, Any], code: CodeType, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The values, and whatever the code names in those that are the user's modules."""
    for name, value in values.items():
        yield name, value
        if isinstance(value, ModuleType) and _is_own(value) and depth < 3:
            names = sorted(
                {one for inner in nested(code) for one in inner.co_names} & set(_public(vars(value)))
            )
            members = {f"{name}.{one}": vars(value)[one] for one in names}
            yield from _through_modules(members, code, depth + 1)


def _is_own(module: ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return True
    place = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), None)
    return place is not None and not is_library(place)


def _public(members: Mapping[str, Any]) -> dict[str, Any]:
    """Without what Python itself keeps there, which depends on its version and on where a file is."""
    return {
        name: value
        for name, value in members.items()
        if not _PYTHONS_OWN.fullmatch(name) or name == "__call__" or _is_written_by_user(value)
    }


def _is_written_by_user(value: Any) -> bool:
    """Python compiles the methods of a dataclass from a string."""
    file = value.__code__.co_filename if isinstance(value, FunctionType) else "<string>"
    return file != "<string>" and not is_library(file)


def _split(value: Any) -> tuple[Any, dict[str, Any]]:
    """A value as a summary in JSON, and the members that are parts of their own."""
    if isinstance(value, dict) and len(value) <= _MOST_ITEMS:
        members = {key if isinstance(key, str) else _key(key): item for key, item in value.items()}
        return sorted(members), members
    if isinstance(value, list | tuple) and len(value) <= _MOST_ITEMS and not all(map(np.isscalar, value)):
        return len(value), {str(place): item for place, item in enumerate(value)}
    if isinstance(value, functools.partial):
        return "partial", {"function": value.func, "arguments": value.args, "keywords": value.keywords}
    if isinstance(value, MethodType):
        return "method", {"function": value.__func__, "self": value.__self__}
    if isinstance(value, property | functools.cached_property):
        return "property", {"function": value.fget if isinstance(value, property) else value.func}
    if isinstance(value, type) and _is_users_code(value):
        return "class", _class_members(value)
    if isinstance(value, type | ModuleType | Enum):
        return Contents(value, _is_users_code).digest, {}
    attributes = _attributes(value)
    if _is_record(value):
        is_data = isinstance(value, dict | list | tuple | set | str | int | float | np.ndarray)
        summary = Contents(value, _is_users_code).digest if is_data else "object"
        return summary, attributes | {"class": type(value)}
    contents = Contents(value, _is_users_code)
    # Of a library's object, the user's functions that it wraps, and its arrays, such as a fitted model's.
    members = {name: item for name, item in attributes.items() if isinstance(item, np.ndarray)}
    for item in contents.apart:
        name = item.__name__
        members[f"{name} {len(members)}" if name in members else name] = item
    return contents.digest, members


def _key(key: Any) -> str:
    return str(key) if isinstance(key, int | float) else Contents(key, _is_users_code).digest


def _is_record(value: Any) -> bool:
    """Whether it is an object whose attributes the user has named."""
    module = type(value).__module__
    return isinstance(value, SimpleNamespace) or module == "argparse" or _is_own(sys.modules.get(module))


def _is_users_code(value: Any) -> bool:
    if isinstance(value, FunctionType):
        return not is_library(value.__code__.co_filename)
    return isinstance(value, type) and _is_own(sys.modules.get(value.__module__))


def _class_members(kind: type) -> dict[str, Any]:
    own = [base for base in reversed(kind.__mro__) if _is_own(sys.modules.get(base.__module__))]
    return _public({name: value for base in own for name, value in vars(base).items()})


def _attributes(value: Any) -> dict[str, Any]:
    slots = getattr(type(value), "__slots__", ())
    held = {name: getattr(value, name, None) for name in slots if isinstance(name, str)}
    own = value.__dict__ if type(value).__dictoffset__ else {}
    return _public(held | own)
