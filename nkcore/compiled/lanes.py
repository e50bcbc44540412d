"""Eight numbers that a kernel handles as one: a numba type for LLVM's portable vectors.

numba's own vectoriser gives up on table look-ups, and leaves much of a population of 50 to its
scalar remainder loop. Lanes compile to whatever vector instructions the processor has, and give
the same bits on all of them. Operators work lane by lane and stretch a plain number to fit.
Whole numbers wrap round, and `>>` shifts zeros in. The functions here exist only inside kernels.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from nkcore.compiled.lane_type import FLOATS, INDEX, INTS, LONGS, MASK, WIDTH, Code, Lanes, define

# For annotations: lanes of int32, of float64 and of booleans.
Ints = Any
Floats = Any
Mask = Any
Four = tuple[Ints, Ints, Ints, Ints]


def padded(count: int) -> int:
    """Room for `count` numbers, and for the lanes that overhang them: up to four sets."""
    return (count + WIDTH + 31) // 32 * 32


def aligned(*shape: int, dtype: type = np.int32) -> np.ndarray:
    """Zeros that start on a cache line; lanes that straddle two take twice as long to move."""
    memory: np.ndarray = np.zeros(math.prod(shape) + 16, dtype)
    start = -memory.ctypes.data % 64 // memory.itemsize
    return memory[start : start + math.prod(shape)].reshape(shape)


def _shared(*kinds: Any) -> Lanes | None:
    """The one kind of lanes among these types."""
    found = {kind for kind in kinds if isinstance(kind, Lanes)}
    return found.pop() if len(found) == 1 else None


def _pair(code: Code) -> list[Any]:
    kind: Any = _shared(*code.kinds)
    return [code.lanes(0, kind), code.lanes(1, kind)]


def _arithmetic(name: str, whole: str, real: str = "") -> None:
    def emit(code: Code) -> Any:
        return getattr(code.builder, real if code.result == FLOATS else whole)(*_pair(code))

    define(_shared, emit, getattr(operator, name))
    define(_shared, emit, getattr(operator, "i" + name.rstrip("_")))


def _comparison(name: str, symbol: str) -> None:
    define(
        lambda *kinds: _shared(*kinds) and MASK,
        lambda c: c.compare(symbol, *_pair(c)),
        getattr(operator, name),
    )


for _names in ["add add fadd", "sub sub fsub", "mul mul fmul", "truediv sdiv fdiv", "and_ and_", "or_ or_"]:
    _arithmetic(*_names.split())
for _names in ["xor xor", "lshift shl", "rshift lshr"]:
    _arithmetic(*_names.split())
for _names in ["gt >", "ge >=", "lt <", "le <=", "eq ==", "ne !="]:
    _comparison(*_names.split())


def _load(code: Code) -> Any:
    kind = code.llvm(code.result)
    return code.builder.load(code.builder.bitcast(code.address(), kind.as_pointer()), align=4)


def _store(code: Code) -> Any:
    value = code.lanes(2, Lanes(code.kinds[0].dtype))
    code.builder.store(value, code.builder.bitcast(code.address(), value.type.as_pointer()), align=4)
    return code.context.get_dummy_value()


class _VolatileLoad(ir.LoadInstr):
    def descr(self, text: list[str]) -> None:
        super().descr(text)
        text[-1] = text[-1].replace("load", "load volatile", 1)


def _places(code: Code) -> list[Any]:
    """Where eight indices point in the first argument. They are lanes, or an array and a place in it."""
    builder, start = (
        code.builder,
        code.context.make_array(code.kinds[0])(code.context, code.builder, code.values[0]).data,
    )
    if code.kinds[1] == INTS:
        # Going through memory is quicker than extracting lanes, and than many processors' gather
        # instruction. The loads are volatile so that LLVM keeps them.
        source = cgutils.alloca_once(builder, code.llvm(INTS))
        builder.store(code.values[1], source)
    else:
        source = code.address(1)
    source, places = builder.bitcast(source, INDEX.as_pointer()), []
    for lane in range(WIDTH):
        index = _VolatileLoad(builder.block, builder.gep(source, [INDEX(lane)]))
        builder._insert(index)
        places.append(builder.gep(start, [builder.zext(index, ir.IntType(64))]))
    return places


def _gather(code: Code) -> Any:
    result = code.llvm(code.result)(ir.Undefined)
    for lane, place in enumerate(_places(code)):
        result = code.builder.insert_element(result, code.builder.load(place), INDEX(lane))
    return result


def _scatter(code: Code) -> Any:
    for lane, place in enumerate(_places(code)):
        code.builder.store(code.builder.extract_element(code.values[-1], INDEX(lane)), place)
    return code.context.get_dummy_value()


def _products(code: Code) -> tuple[Any, Any]:
    """Even and odd lanes are multiplied apart, as processors do it."""
    builder, pairs = code.builder, ir.VectorType(ir.IntType(64), WIDTH // 2)
    operands = [builder.bitcast(value, pairs) for value in _pair(code)]
    even = builder.mul(*(builder.and_(value, pairs([2**32 - 1] * 4)) for value in operands))
    return even, builder.mul(*(builder.lshr(value, pairs([32] * 4)) for value in operands))


def _high_product(code: Code) -> Any:
    halves = (code.builder.bitcast(value, code.llvm(INTS)) for value in _products(code))
    return code.builder.shuffle_vector(*halves, code.llvm(INTS)([1, 9, 3, 11, 5, 13, 7, 15]))


def _long_products(code: Code) -> Any:
    return code.builder.shuffle_vector(*_products(code), code.llvm(INTS)(list(range(WIDTH))))


def _conversion(kind: Lanes, instruction: str) -> Any:
    return define(lambda _: kind, lambda c: getattr(c.builder, instruction)(c.values[0], c.llvm(kind)))


def _bits(code: Code) -> Any:
    return code.builder.zext(code.builder.bitcast(code.values[0], ir.IntType(WIDTH)), ir.IntType(64))


def _where(code: Code) -> Any:
    return code.builder.select(code.values[0], code.lanes(1, code.result), code.lanes(2, code.result))


def _swap(bit: int) -> Any:
    return define(_shared, lambda c: c.shuffle(c.values[0], [lane ^ bit for lane in range(WIDTH)]))


def _of_array(array: Any, *_: Any) -> Lanes:
    return Lanes(array.dtype)


# load(array, index) and store(array, index, lanes) move the eight numbers that start at an index.
load = define(_of_array, _load)
store = define(lambda *_: types.none, _store)
# gather(array, indices) and scatter(array, indices, values) reach any eight places of the flattened
# array. Indices that are in memory already are best given as `other_array, place`.
gather = define(_of_array, _gather)
scatter = define(lambda *_: types.none, _scatter)
ints = define(lambda _: INTS, lambda c: c.lanes(0, INTS))
floats = define(lambda _: FLOATS, lambda c: c.lanes(0, FLOATS))
lane_numbers = define(lambda: INTS, lambda c: c.llvm(INTS)(list(range(WIDTH))))
lane = define(lambda kind, _: kind.dtype, lambda c: c.builder.extract_element(*c.values))
where = define(lambda _, *kinds: _shared(*kinds) or INTS, _where)
maximum = define(_shared, lambda c: c.keep(">", *_pair(c)))
minimum = define(_shared, lambda c: c.keep("<", *_pair(c)))
largest = define(lambda kind: kind.dtype, lambda c: c.fold(lambda a, b: c.keep(">", a, b)))
total = define(lambda k: k.dtype, lambda c: c.fold(c.builder.fadd if c.kinds[0] == FLOATS else c.builder.add))
# bits(mask) is a number with a bit for each true lane; ones(mask) is 1 in each true lane.
bits = define(lambda _: types.int64, _bits)
ones = _conversion(INTS, "zext")
widen = _conversion(LONGS, "zext")
to_floats = _conversion(FLOATS, "sitofp")
truncate = _conversion(INTS, "fptosi")
float_bits = _conversion(LONGS, "bitcast")
from_float_bits = _conversion(FLOATS, "bitcast")
high_product = define(_shared, _high_product)  # the top half of the unsigned 64-bit product
long_products = define(lambda *_: LONGS, _long_products)  # whole, those of the even lanes first
bit_count = define(lambda _: types.int64, lambda c: c.builder.ctpop(*c.values))  # of one 64-bit number
count_ones = define(_shared, lambda c: c.call("llvm.ctpop.v8i32", c.llvm(INTS), *c.values))
# Each lane takes the value of the lane whose number differs in bit 0, 1 or 2.
swap_1, swap_2, swap_4 = map(_swap, (1, 2, 4))
# Room for four Ints, which lasts until the calling kernel returns.
four_registers = define(
    lambda: types.CPointer(INTS), lambda c: cgutils.alloca_once(c.builder, c.llvm(INTS), size=4)
)
