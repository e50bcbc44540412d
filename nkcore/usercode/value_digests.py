"""Digests of data that are the same in every process."""

import copyreg
import hashlib
import inspect
import numbers
import random
import warnings
from collections.abc import Callable, Iterator
from enum import Enum
from pathlib import PurePath
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from nkcore.digests import digest

DEEPEST = 30
_RANDOM = (
    random.Random,
    np.random.Generator,
    np.random.BitGenerator,
    np.random.RandomState,
    np.random.SeedSequence,
)


def closure(function: FunctionType) -> dict[str, Any]:
    held = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            held[name] = cell.cell_contents
        except ValueError:  # not yet assigned
            continue
    return held


def holds_numbers(value: Any, depth: int = 0) -> bool:
    if isinstance(value, dict | list | tuple | set | frozenset) and depth < DEEPEST:
        items = value.values() if isinstance(value, dict) else value
        return any(holds_numbers(item, depth + 1) for item in items)
    return isinstance(value, numbers.Number | np.bool_ | range | Enum | None) or _is_array(value)


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) or hasattr(type(value), "to_numpy")


class Contents:
    """The `digest` of all that a value holds, but for what `is_apart` picks, which is listed in `apart`."""

    def __init__(self, value: Any, is_apart: Callable[[Any], bool]) -> None:
        self.apart: list[Any] = []
        self._is_apart = is_apart
        self._seen: dict[int, tuple[Any, str]] = {}  # holds the values, so that no id is used twice
        self.digest = digest(self._summary(value, 0))

    def _summary(self, value: Any, depth: int) -> Any:
        if isinstance(value, Enum):
            return [value.name, self._summary(value.value, depth + 1)]
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, str | PurePath):
            return str(value)
        if isinstance(value, numbers.Number | bytes | range | None):
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, ""  # what a cycle finds
            if depth and self._is_apart(value):
                self.apart.append(value)
            elif depth < DEEPEST:
                self._seen[id(value)] = value, digest(self._compound(value, depth + 1))
        return self._seen[id(value)][1]

    def _compound(self, value: Any, depth: int) -> Any:
        if isinstance(value, list | tuple):
            return [self._summary(item, depth) for item in value]
        if isinstance(value, dict | set | frozenset):
            items = value.items() if isinstance(value, dict) else value
            return sorted(digest(self._summary(item, depth)) for item in items)
        if _is_array(value):
            array = np.asarray(value)
            if array.dtype.hasobject:
                return self._summary(array.tolist(), depth)
            return [array.shape, hashlib.sha256(array.tobytes()).hexdigest()]
        named = isinstance(value, type | ModuleType | np.ufunc) or inspect.isroutine(value)
        name = getattr(value, "__name__", "") if named else type(value).__name__
        return [name, self._summary(_held_by(value), depth)]


def _held_by(value: Any) -> Any:
    """What an object is made of, as it would tell pickle. None if it cannot, as a lock cannot."""
    if isinstance(value, (type, ModuleType, *_RANDOM)):
        return None
    if inspect.getattr_static(value, "__wrapped__", None) is not None:
        return value.__wrapped__
    if isinstance(value, FunctionType):
        return closure(value)
    if isinstance(value, MethodType | BuiltinMethodType):
        return value.__self__
    try:
        with warnings.catch_warnings(action="ignore"):
            reduce = copyreg.dispatch_table.get(type(value))
            recipe = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return recipe
        return [list(step) if isinstance(step, Iterator) else step for step in recipe[1:]]
    except Exception:
        return None
