"""`genes[:] = trial`, for compiled parts, without the text of numba's error for shapes that differ.

Formatting that text takes longer to compile than several parts. Nobody would read it, as a call that fails
is repeated in Python.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.np import arrayobj

from nkcore.compiled.jit import jitable


@jitable
def _refuse_shapes(given: Any, wanted: Any) -> None:
    raise ValueError("cannot assign to a slice of another shape")


@contextmanager
def brief_shape_errors() -> Iterator[None]:
    """Only meanwhile, so that what users compile for themselves keeps numba's text."""
    usual, arrayobj.raise_with_shape_context = arrayobj.raise_with_shape_context, _refuse_shapes
    try:
        yield
    finally:
        arrayobj.raise_with_shape_context = usual
