"""Functions that a kernel calls by their address, so that it is compiled once whatever they are.

A callback holds its own arguments, and takes one more number at each call. It is machine code, or
else Python, and the kernel cannot tell which.
"""

import ctypes
from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from nkcore.compiled import generator
from nkcore.compiled.jit import cached, shared
from nkcore.digests import digest

_CODE, _ARGUMENTS, _FAILED = range(3)  # the words at a callback's address
_SIGNATURE = (types.int64, types.float64)
# numba's calling convention: a status, from places for the result and an exception, and the arguments.
_C_FUNCTION = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.POINTER(ctypes.c_double), ctypes.c_void_p, ctypes.c_int64, ctypes.c_double
)


class CallFailed(BaseException):
    """A callback raised an exception. A user's `except Exception` must not catch this."""


def _word(builder: Any, address: Any, at: int) -> Any:
    words = builder.inttoptr(address, ir.IntType(64).as_pointer())
    return builder.gep(words, [ir.IntType(64)(at)])


@intrinsic
def _call(_: Any, address: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        code, arguments = (builder.load(_word(builder, values[0], at)) for at in (_CODE, _ARGUMENTS))
        kind = context.call_conv.get_function_type(types.float64, _SIGNATURE)
        function = builder.inttoptr(code, kind.as_pointer())
        result = cgutils.alloca_once(builder, ir.DoubleType())
        exception = cgutils.alloca_once(builder, kind.args[1].pointee)
        status = builder.call(function, [result, exception, arguments, values[1]])
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
            builder.store(ir.IntType(64)(1), _word(builder, values[0], _FAILED))
            context.call_conv.return_user_exc(builder, CallFailed, ())
        return builder.load(result)

    return types.float64(*_SIGNATURE), emit


@shared
def call(address: int, number: float) -> float:
    """Call the callback at this address."""
    return _call(address, number)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


class _Layout:
    """How arguments lie in memory. If they are `fixed`, Python's ints and bools are constants of the code."""

    def __init__(self, arguments: tuple[Any, ...], fixed: bool) -> None:
        self.arguments, self.fixed = arguments, fixed

    def _is_stored(self, leaf: Any) -> bool:
        stored = isinstance(leaf, np.ndarray | np.generic | float | generator.Generator)
        return stored or (isinstance(leaf, int) and not self.fixed)

    def _words_of(self, leaf: Any) -> list[int]:
        if isinstance(leaf, np.ndarray):
            return [leaf.ctypes.data, *leaf.shape]
        if isinstance(leaf, generator.Generator):
            return leaf.addresses()
        return [int.from_bytes(np.array(leaf).tobytes(), "little")]

    def words(self) -> np.ndarray:
        stored = filter(self._is_stored, _leaves(self.arguments))
        return np.array([word for leaf in stored for word in self._words_of(leaf)], np.uint64)

    def describe(self, value: Any) -> Any:
        """All of a value that the code depends on."""
        if isinstance(value, tuple):
            return type(value).__name__, *map(self.describe, value)
        if isinstance(value, np.ndarray):
            return value.dtype.str, value.ndim, value.flags.writeable
        return type(value).__name__ if self._is_stored(value) or callable(value) else repr(value)

    def reader(self) -> Any:
        """A compiled function that gives the arguments from the address of their words."""

        def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
            places = (_word(builder, values[0], at) for at in range(len(self.words())))
            return self._read(context, builder, self.arguments, places)

        kind = numba.typeof(self.arguments)
        return intrinsic(lambda _, address: (kind(address), emit))

    def _read(self, context: Any, builder: Any, value: Any, places: Iterator[Any]) -> Any:
        kind: Any = numba.typeof(value)
        if isinstance(value, tuple):
            items = [self._read(context, builder, item, places) for item in value]
            return context.make_tuple(builder, kind, items)
        if not self._is_stored(value):
            return context.get_constant_generic(builder, kind, value)
        if not isinstance(value, np.ndarray | generator.Generator):
            place = builder.bitcast(next(places), context.get_data_type(kind).as_pointer())
            return context.unpack_value(builder, kind, place)
        words = [builder.load(next(places)) for _ in self._words_of(value)]
        if isinstance(value, generator.Generator):
            return generator.assemble(context, builder, words)
        return array_at(context, builder, kind, words[0], words[1:])


def array_at(context: Any, builder: Any, kind: Any, start: Any, shape: list[Any]) -> Any:
    """A contiguous array that nobody owns, so that slicing it counts no references."""
    array, element = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
    strides = [context.get_constant(types.intp, context.get_abi_sizeof(element))]
    for length in shape[::-1]:
        strides.insert(0, builder.mul(strides[0], length))
    convert = builder.inttoptr if isinstance(start.type, ir.IntType) else builder.bitcast
    data = convert(start, element.as_pointer())
    populate_array(array, data=data, shape=shape, strides=strides[1:], itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def _entry(address: int, number: float) -> Any:
    return _FUNCTION(number, *_READ(address))  # noqa: F821 # type: ignore[name-defined]


_entries: dict[str, Any] = {}


class Callback:
    """`function(number, *arguments)`. Arrays among the arguments are contiguous, and shared, not copied."""

    def __init__(self) -> None:
        self._words = np.zeros(3, np.int64)
        self.address: int = self._words.ctypes.data
        self.error: BaseException | None = None  # what a Python function raised
        self._run: Any = None

    def __call__(self, number: float = 0.0) -> Any:
        """From Python, where the function may return anything."""
        return self._run(int(self._words[_ARGUMENTS]), number)

    @property
    def has_failed(self) -> bool:
        return bool(self._words[_FAILED])

    def forget_failure(self) -> None:
        self._words[_FAILED], self.error = 0, None

    def interpret(self, function: Callable[[float], Any]) -> None:
        def from_kernel(result: Any, _: Any, __: int, number: float) -> int:
            try:
                result[0] = function(number)
            except BaseException as error:
                self.error = error
                return 1
            return 0

        self._run, self._keep = lambda _, number: function(number), _C_FUNCTION(from_kernel)
        self._words[_CODE] = ctypes.cast(self._keep, ctypes.c_void_p).value

    def compile(
        self, make: Callable[[], Any], name: object, arguments: tuple[Any, ...], fixed: bool = False
    ) -> None:
        """`make` gives the compiled function, and `name` tells it from all others."""
        key = digest(name, self.form(arguments, fixed))
        if key not in _entries:
            names = {"__name__": __name__, "_FUNCTION": make(), "_READ": _Layout(arguments, fixed).reader()}
            entry = cached(FunctionType(_entry.__code__, names), f"callbacks/{key}")
            entry.compile(_SIGNATURE)
            _entries[key] = entry
        compiled = _entries[key].overloads[_SIGNATURE]
        self._run, self._fixed, self.error = compiled.entry_point, fixed, None
        self._words[_CODE] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        self.rebind(arguments)

    def rebind(self, arguments: tuple[Any, ...]) -> None:
        """Give compiled code other arguments of the same `form`."""
        self._keep: Any = arguments, (words := _Layout(arguments, self._fixed).words())
        self._words[_ARGUMENTS] = words.ctypes.data

    @staticmethod
    def form(arguments: tuple[Any, ...], fixed: bool = False) -> Any:
        return _Layout(arguments, fixed).describe(arguments)
