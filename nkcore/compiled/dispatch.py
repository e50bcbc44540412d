"""Kernel parts with one version for each type of argument, chosen at compile time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from nkcore.compiled.jit import INLINE_OPTIONS
from nkcore.compiled.lanes import INTS, Ints, gather


def polymorphic(default: Any) -> Any:
    """Like `functools.singledispatch`, on the named tuple that comes first. Add with `.register`."""
    versions: dict[type, Callable[..., Any]] = {}

    def choose(first: Any, *_: Any) -> Callable[..., Any]:
        return versions.get(first.instance_class, default)

    def register(kind: type) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        return lambda version: versions.setdefault(kind, version)

    overload(default, jit_options=INLINE_OPTIONS, strict=False)(choose)
    default.register = register
    return default


def pick(array: np.ndarray, index: Ints | int) -> Any:
    """`array[index]`, for one index or for lanes of them."""


@overload(pick, jit_options=INLINE_OPTIONS, strict=False)
def _pick(_: Any, index: Any) -> Any:
    return (lambda array, index: gather(array, index)) if index == INTS else lambda array, index: array[index]
