"""What stands between a kernel and a user's function. Each works alike in Python and when compiled."""

import math
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import overload

from nkcore.compiled.jit import ALLOCATING_OPTIONS, intrinsic, jitable, shared
from nkcore.compiled.layout import array_at

LARGEST = 1e100  # sums of squares over any population stay finite
_overload = partial(overload, jit_options=ALLOCATING_OPTIONS, strict=False)


class Misuse(Exception):
    """A part broke the rules of its role."""


def refuse(cause: str, *values: Any) -> NoReturn:
    """Compiled code only says that it failed. The call is then repeated in Python, which says why."""
    raise Misuse(
        cause.format(*(value.tolist() if isinstance(value, np.generic) else value for value in values))
    )


@_overload(refuse)
def _refuse(*_: Any) -> Any:
    def fail(*_: Any) -> None:
        raise Misuse

    return fail


def view(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The start of a flat array, in this shape. Compiled, a constant length stays a constant."""
    return array[: math.prod(shape)].reshape(shape)


@intrinsic
def _view(_: Any, array: Any, shape: Any) -> Any:
    kind = array.copy(ndim=len(shape))

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        start = context.make_array(array)(context, builder, values[0]).data
        return array_at(context, builder, kind, start, cgutils.unpack_tuple(builder, values[1]))

    return kind(array, types.UniTuple(types.intp, len(shape))), emit


_overload(view)(lambda array, shape: lambda array, shape: _view(array, shape))


def _as_float(value: Any) -> float:
    if isinstance(value, str | complex) or np.ndim(value) or not hasattr(value, "__float__"):
        refuse("returned {!r:.60}, and must return one number", value)
    return float(value)


@_overload(_as_float)
def _as_float_compiled(value: Any) -> Any:
    plain = value.type if isinstance(value, types.Optional) else value
    return (
        (lambda value: value + 0.0)
        if isinstance(plain, types.Integer | types.Float | types.Boolean)
        else None
    )


@jitable
def number(value: Any) -> float:
    result = np.float64(_as_float(value))
    if not abs(result) <= LARGEST:
        refuse("returned {}, and must return a number from -1e100 to 1e100", result)
    return result


def vector(values: Any, length: int, what: str) -> Any:
    """An array or list of so many numbers."""
    array = np.asarray(values)
    if array.shape != (length,) or array.dtype.kind not in "biuf":
        refuse("gave {!r:.60} as {}, which must be {} numbers", values, what, length)
    return array.astype(np.int64 if array.dtype.kind in "biu" else np.float64, copy=False)


@_overload(vector)
def _vector(values: Any, length: Any, what: Any) -> Any:
    def checked(values: Any, length: int, what: str) -> Any:
        if len(values) != length:
            raise Misuse
        return values

    is_flat = isinstance(values, types.List | types.UniTuple) or getattr(values, "ndim", 0) == 1
    return checked if is_flat else None


def left_or_returned(given: np.ndarray, returned: Any) -> Any:
    """A part may change genes in place, or return new ones."""
    return given if returned is None else returned


@_overload(left_or_returned)
def _left_or_returned(given: Any, returned: Any) -> Any:
    return (lambda given, returned: given) if returned == types.none else lambda given, returned: returned


@shared
def copy_numbers(source: Any, target: np.ndarray) -> None:
    for at in range(len(target)):
        target[at] = source[at]


@shared
def _copy_alleles(source: Any, target: np.ndarray, alleles: np.ndarray) -> bool:
    """Whether all are alleles of their sites."""
    valid = True
    for site in range(len(target)):
        allele = np.int64(source[site])
        valid &= (allele == source[site]) & (np.uint64(allele) < np.uint64(alleles[site]))
        target[site] = allele
    return valid


def _refuse_stranger(genes: Any, alleles: np.ndarray, what: str) -> None:
    site = next(site for site, allele in enumerate(genes) if allele not in range(alleles[site]))
    cause = "has put {} at site {} of {}, whose alleles are 0 to {}"
    refuse(cause, genes[site], site, what, alleles[site] - 1)


_overload(_refuse_stranger)(_refuse)


@jitable
def take_genes(genes: Any, target: np.ndarray, alleles: np.ndarray, what: str) -> None:
    """Copy genes from a user's hands. Kernels check no bounds, so what is no allele must stop here."""
    genes_given = vector(genes, len(target), what)
    if not _copy_alleles(genes_given, target, alleles):
        _refuse_stranger(genes_given, alleles, what)
