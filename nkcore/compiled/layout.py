"""A callback's arguments in memory, and how its compiled code reads them."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.np.arrayobj import populate_array

from nkcore.compiled import generator
from nkcore.compiled.jit import intrinsic


def word_at(builder: Any, address: Any, at: int) -> Any:
    words = builder.inttoptr(address, ir.IntType(64).as_pointer())
    return builder.gep(words, [ir.IntType(64)(at)])


class Constants(IntEnum):
    """Which facts about its arguments a callback is compiled for. Its loops can then be unrolled."""

    NONE = 0
    WHOLE_NUMBERS = 1  # Python's own; NumPy's are never constants
    SHAPES = 2  # of arrays, too


class Layout:
    """Arguments as words in memory, and their `form`: all about them that compiled code depends on."""

    def __init__(self, arguments: tuple[Any, ...], constants: Constants = Constants.NONE) -> None:
        self.arguments, self._constants = arguments, constants
        words: list[int] = []
        self.form = self._lay_out(arguments, words)
        self.words = np.array(words, np.uint64)

    def _is_stored(self, number: Any) -> bool:
        return isinstance(number, np.number | np.bool_ | float) or (
            isinstance(number, int) and not self._constants
        )

    def _lay_out(self, value: Any, words: list[int]) -> Any:
        if isinstance(value, np.ndarray):
            words += value.ctypes.data, *value.shape
            shape = value.shape if self._constants == Constants.SHAPES else value.ndim
            return value.dtype.str, shape, value.flags.writeable
        if isinstance(value, tuple):
            return type(value).__name__, [self._lay_out(item, words) for item in value]
        if isinstance(value, generator.Generator):
            words += value.addresses()
        elif self._is_stored(value):
            words.append(int.from_bytes(np.array(value).tobytes(), "little"))
        elif isinstance(value, int | str | None):
            return repr(value)
        return type(value).__name__

    def reader(self) -> Any:
        """A compiled function that gives the arguments from the address of their words."""

        def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
            places = (word_at(builder, values[0], at) for at in range(len(self.words)))
            return self._read(context, builder, self.arguments, places)

        kind = numba.typeof(self.arguments)
        return intrinsic(lambda _, address: (kind(address), emit))

    def _read(self, context: Any, builder: Any, value: Any, places: Iterator[Any]) -> Any:
        kind: Any = numba.typeof(value)
        if isinstance(value, tuple):
            items = [self._read(context, builder, item, places) for item in value]
            return context.make_tuple(builder, kind, items)
        if isinstance(value, generator.Generator):
            return generator.assemble(
                context, builder, [builder.load(next(places)) for _ in value.addresses()]
            )
        if isinstance(value, np.ndarray):
            start, *shape = (builder.load(next(places)) for _ in range(1 + value.ndim))
            if self._constants == Constants.SHAPES:
                shape = [context.get_constant(types.intp, length) for length in value.shape]
            return array_at(context, builder, kind, start, shape)
        if not self._is_stored(value):
            return context.get_constant_generic(builder, kind, value)
        place = builder.bitcast(next(places), context.get_data_type(kind).as_pointer())
        return context.unpack_value(builder, kind, place)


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
