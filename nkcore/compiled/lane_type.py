"""The numba type behind `lanes`, and the means to teach numba a function of it."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

WIDTH = 8
INDEX = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


INTS, LONGS, FLOATS, MASK = map(Lanes, (types.int32, types.int64, types.float64, types.boolean))


class Code:
    """Emits the instructions of one call."""

    def __init__(self, context: Any, builder: Any, call: Any, values: Any) -> None:
        self.context, self.builder, self.values = context, builder, values
        self.kinds, self.result = call.args, call.return_type

    def lanes(self, position: int, kind: Lanes) -> Any:
        """An argument as lanes of this kind."""
        value, given = self.values[position], self.kinds[position]
        if isinstance(given, Lanes):
            return value
        value = self.context.cast(self.builder, value, given, kind.dtype)
        first = self.builder.insert_element(self.llvm(kind)(ir.Undefined), value, INDEX(0))
        return self.shuffle(first, [0] * WIDTH)

    def llvm(self, kind: Any) -> Any:
        return self.context.get_value_type(kind)

    def shuffle(self, value: Any, order: list[int]) -> Any:
        return self.builder.shuffle_vector(value, value, ir.VectorType(INDEX, len(order))(order))

    def call(self, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), values)

    def address(self, position: int = 0) -> Any:
        """The place that two arguments, an array and an index into it, name."""
        kind, kinds, values = self.kinds[position], self.kinds[position + 1], self.values[position + 1]
        array = self.context.make_array(kind)(self.context, self.builder, self.values[position])
        several = isinstance(kinds, types.BaseTuple)
        pairs = (
            zip(cgutils.unpack_tuple(self.builder, values), kinds, strict=True)
            if several
            else [(values, kinds)]
        )
        index = [self.context.cast(self.builder, value, given, types.intp) for value, given in pairs]
        return cgutils.get_item_pointer(self.context, self.builder, kind, array, index)

    def compare(self, symbol: str, left: Any, right: Any) -> Any:
        whole = isinstance(getattr(left.type, "element", left.type), ir.IntType)
        return (self.builder.icmp_signed if whole else self.builder.fcmp_ordered)(symbol, left, right)

    def keep(self, symbol: str, left: Any, right: Any) -> Any:
        return self.builder.select(self.compare(symbol, left, right), left, right)

    def fold(self, combine: Callable[[Any, Any], Any]) -> Any:
        """Combine the lanes in a fixed order, so that sums round alike everywhere."""
        value = self.values[0]
        for half in (4, 2, 1):
            value = combine(*(self.shuffle(value, list(range(at, at + half))) for at in (0, half)))
        return self.builder.extract_element(value, INDEX(0))


def define(result: Callable[..., Any], emit: Callable[[Code], Any], name: Any = None) -> Any:
    """Teach numba a function, from its result's type and its instructions."""
    function = name or (lambda *_: NotImplemented)

    class _Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, kinds: Any, _: Any) -> Any:
            return (kind := result(*kinds)) and signature(kind, *kinds)

    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return emit(Code(context, builder, call, values))

    infer_global(function, types.Function(_Typing))
    operands = [(Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes), (Lanes, types.Boolean)]
    for pattern in operands if name else [(types.VarArg(types.Any),)]:
        lower_builtin(function, *pattern)(lower)
    return function
