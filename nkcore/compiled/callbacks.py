"""Functions that a kernel calls by their address, so that it is compiled once whatever they are.

A callback holds its own arguments, and takes one more number at each call. It is machine code, or
else Python, and the kernel cannot tell which.
"""

import ctypes
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from nkcore.compiled.jit import cached, intrinsic, lean_kernel, shared
from nkcore.compiled.layout import Layout, word_at
from nkcore.compiled.linking import pipeline
from nkcore.compiled.recycling import Recycling
from nkcore.digests import digest

_CODE, _ARGUMENTS, _FAILED = range(3)  # the words at a callback's address
_SIGNATURE = (types.int64, types.float64)
# numba's calling convention: a status, from places for the result and an exception, and the arguments.
_C_FUNCTION = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.POINTER(ctypes.c_double), ctypes.c_void_p, ctypes.c_int64, ctypes.c_double
)


class CallFailed(BaseException):
    """A callback raised an exception. A user's `except Exception` must not catch this."""


@intrinsic
def _call(_: Any, address: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        code, arguments = (builder.load(word_at(builder, values[0], at)) for at in (_CODE, _ARGUMENTS))
        kind = context.call_conv.get_function_type(types.float64, _SIGNATURE)
        function = builder.inttoptr(code, kind.as_pointer())
        result = cgutils.alloca_once(builder, ir.DoubleType())
        exception = cgutils.alloca_once(builder, kind.args[1].pointee)
        status = builder.call(function, [result, exception, arguments, values[1]])
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
            builder.store(ir.IntType(64)(1), word_at(builder, values[0], _FAILED))
            context.call_conv.return_user_exc(builder, CallFailed, ())
        return builder.load(result)

    return types.float64(*_SIGNATURE), emit


@shared
def call(address: int, number: float) -> float:
    """Call the callback at this address."""
    return _call(address, number)


@lean_kernel
def call_often(address: int, number: float, count: int) -> None:
    for _ in range(count):
        _call(address, number)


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
        self._keep: Any = None  # what the addresses point to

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
        self._words[_CODE] = ctypes.cast(self._keep, ctypes.c_void_p).value or 0

    def compile(self, make: Callable[[], Any], name: object, layout: Layout) -> None:
        """`make` gives the compiled function, and `name` tells it from all others."""
        key = digest(name, layout.form)
        if key not in _entries:
            names = {"__name__": __name__, "_FUNCTION": make(), "_READ": layout.reader()}
            function = FunctionType(_entry.__code__, names)
            function.__qualname__ += (
                key  # it names the machine code, which other processes load beside theirs
            )
            entry = cached(function, f"callbacks/{key}", pipeline_class=pipeline(Recycling))
            entry.compile(_SIGNATURE)
            _entries[key] = entry
        compiled = _entries[key].overloads[_SIGNATURE]
        self._run, self.error = compiled.entry_point, None
        self._words[_CODE] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        self.rebind(layout)

    def rebind(self, layout: Layout) -> None:
        """Give compiled code other arguments of the same form."""
        self._keep, self._words[_ARGUMENTS] = layout, layout.words.ctypes.data
