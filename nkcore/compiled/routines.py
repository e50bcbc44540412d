"""Kernels that another kernel calls by address, so that each is compiled only if it is used."""

from collections.abc import Callable
from typing import Any

from numba import types

from nkcore.compiled.jit import intrinsic, unaliased_kernel


class Routine:
    """Its arguments are references and records, which nothing else changes during a call."""

    def __init__(self, function: Callable[..., None]) -> None:
        self._kernel, self._addresses = unaliased_kernel(function), dict[tuple[Any, ...], int]()

    def address(self, kinds: tuple[Any, ...]) -> int:
        """That of its machine code for arguments of these numba types."""
        if kinds not in self._addresses:
            self._kernel.compile(kinds)
            compiled = self._kernel.overloads[kinds]
            self._addresses[kinds] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
        return self._addresses[kinds]


@intrinsic
def call_routine(_: Any, address: Any, arguments: Any) -> Any:
    """`arguments` is a tuple, of the very types that the address is for."""

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, tuple(arguments)
        function = builder.inttoptr(values[0], convention.get_function_type(types.none, kinds).as_pointer())
        given = [builder.extract_value(values[1], at) for at in range(len(kinds))]
        status, _ = convention.call_function(builder, function, types.none, kinds, given)
        with builder.if_then(status.is_error, likely=False):
            convention.return_status_propagate(builder, status)
        return context.get_dummy_value()

    return types.none(address, arguments), emit
