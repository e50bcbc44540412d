"""NumPy's `Generator` for users' parts: kernels can seed it, and its commonest draws compile inline.

numba's own `integers` allocates an array for each number. The versions here give the very numbers
that NumPy gives, so a part draws alike whether it is compiled or not.
"""

import ctypes
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import register_model, typeof_impl
from numba.np.random.generator_core import NumPyRandomGeneratorTypeModel

from nkcore.compiled.jit import inline, intrinsic, method, shared
from nkcore.compiled.streams import split_mix

# NumPy's sfc64_state: three words and a counter, then a flag and the unused half of the last word.
_WORDS, _COUNTER, _SPARE = 5, 3, 4
_LOW = np.uint64(2**32 - 1)


class Generator(np.random.Generator):
    def __init__(self) -> None:
        super().__init__(np.random.SFC64(0))
        memory = (ctypes.c_uint64 * _WORDS).from_address(self.bit_generator.ctypes.state_address)
        self.state = np.ctypeslib.as_array(memory)  # the generator's own, not a copy

    def addresses(self) -> list[int]:
        """What `assemble` needs."""
        own = self.bit_generator.ctypes
        functions = (own.next_uint64, own.next_uint32, own.next_double)
        return [own.state_address, *(ctypes.cast(one, ctypes.c_void_p).value or 0 for one in functions)]


class _GeneratorType(types.NumPyRandomGeneratorType):
    def __init__(self) -> None:
        super().__init__("rng")
        self.name = "rng"


GENERATOR, _NUMBAS = _GeneratorType(), types.NumPyRandomGeneratorType("rng")
_BITS = types.NumPyRandomBitGeneratorType("bits")
register_model(_GeneratorType)(NumPyRandomGeneratorTypeModel)
typeof_impl.register(Generator)(lambda *_: GENERATOR)


def assemble(context: Any, builder: Any, addresses: list[Any]) -> Any:
    """The compiled form of a generator."""
    bits = cgutils.create_struct_proxy(_BITS)(context, builder)
    bits.state, bits.fnptr_next_uint64, bits.fnptr_next_uint32, bits.fnptr_next_double = addresses
    generator = cgutils.create_struct_proxy(GENERATOR)(context, builder)
    generator.bit_generator = bits._getvalue()
    return generator._getvalue()


@shared
def seed_generator(state: np.ndarray, seed: int) -> None:
    for word in range(_COUNTER):
        state[word] = split_mix(np.uint64(seed) ^ np.uint64(0x5851F42D4C957F2D), word + 1)
    state[_COUNTER], state[_SPARE] = 1, 0


@intrinsic
def _as_numbas(_: Any, rng: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return values[0]

    return _NUMBAS(rng), emit


@intrinsic
def _state(_: Any, rng: Any) -> Any:
    pointer = types.CPointer(types.uint64)

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        generator = cgutils.create_struct_proxy(GENERATOR)(context, builder, values[0])
        bits = cgutils.create_struct_proxy(_BITS)(context, builder, generator.bit_generator)
        return builder.inttoptr(bits.state, context.get_value_type(pointer))

    return pointer(rng), emit


@inline
def _next_64(state: Any) -> Any:
    a, b, c = state[0], state[1], state[2]
    word = a + b + state[_COUNTER]
    state[_COUNTER] += np.uint64(1)
    state[0], state[1] = b ^ (b >> np.uint64(11)), c + (c << np.uint64(3))
    state[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + word
    return word


@inline
def _next_32(state: Any) -> Any:
    spare = state[_SPARE]
    if spare & _LOW:
        state[_SPARE] = spare & ~_LOW
        return spare >> np.uint64(32)
    word = _next_64(state)
    state[_SPARE] = (word & ~_LOW) | np.uint64(1)
    return word & _LOW


@inline
def _between(state: Any, low: int, high: int) -> int:
    """Lemire's method (2019), as NumPy has it."""
    if low >= high:
        raise ValueError("low >= high")
    count = np.uint64(high - low)
    if count == 1:
        return low
    if count > _LOW + np.uint64(1):
        return _between_far(state, low, count)
    product = _next_32(state) * count
    if product & _LOW < count:
        while product & _LOW < (_LOW + np.uint64(1) - count) % count:
            product = _next_32(state) * count
    return low + np.int64(product >> np.uint64(32))  # type: ignore[return-value]


@intrinsic
def _high_word(_: Any, one: Any, other: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        wide = type(values[0].type)(128)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.lshr(product, wide(64)), values[0].type)

    return types.uint64(types.uint64, types.uint64), emit


@inline
def _between_far(state: Any, low: int, count: Any) -> int:
    word = _next_64(state)
    while word * count < (np.uint64(0) - count) % count:
        word = _next_64(state)
    return low + np.int64(_high_word(word, count))  # type: ignore[return-value]


def _is_omitted(*kinds: Any) -> bool:
    return all(kind is None or isinstance(kind, types.Omitted | types.NoneType) for kind in kinds)


@method(_GeneratorType, "random")
def _random(rng: Any, size: Any = None) -> Any:
    if _is_omitted(size):
        return lambda rng, size=None: (_next_64(_state(rng)) >> np.uint64(11)) * 2.0**-53
    return lambda rng, size=None: _as_numbas(rng).random(size)


@method(_GeneratorType, "integers")
def _integers(rng: Any, low: Any, high: Any = None, size: Any = None) -> Any:
    if not all(isinstance(end, types.Integer) or _is_omitted(end) for end in (low, high)):
        return None

    def draw(rng: Any, low: Any, high: Any = None, size: Any = None) -> Any:
        if high is None:
            start, stop = np.int64(0), np.int64(low)
        else:
            start, stop = np.int64(low), np.int64(high)
        state = _state(rng)
        if size is None:
            return _between(state, start, stop)
        numbers = np.empty(size, np.int64)
        for at in range(numbers.size):
            numbers.flat[at] = _between(state, start, stop)
        return numbers

    return draw


@method(_GeneratorType, "choice")
def _choice(rng: Any, a: Any) -> Any:
    if isinstance(a, types.Integer):
        return lambda rng, a: rng.integers(a)
    return lambda rng, a: a[rng.integers(len(a))]
