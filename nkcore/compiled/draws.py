"""The commonest draws of a `Generator`, compiled inline. numba does the others.

Its own allocate for each number, take seconds to compile, or are missing. These follow NumPy's
algorithms and give its very numbers, so a part draws alike whether it is compiled or not.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from nkcore.compiled.generator import BITS, COUNTER, GENERATOR, NUMBAS, SPARE, GeneratorType
from nkcore.compiled.jit import inline, inline_allocating, intrinsic, method

_LOW = np.uint64(2**32 - 1)


@intrinsic
def _as_numbas(_: Any, rng: Any) -> Any:
    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        return values[0]

    return NUMBAS(rng), emit


@intrinsic
def _state(_: Any, rng: Any) -> Any:
    pointer = types.CPointer(types.uint64)

    def emit(context: Any, builder: Any, call: Any, values: Any) -> Any:
        generator = cgutils.create_struct_proxy(GENERATOR)(context, builder, values[0])
        bits = cgutils.create_struct_proxy(BITS)(context, builder, generator.bit_generator)
        return builder.inttoptr(bits.state, context.get_value_type(pointer))

    return pointer(rng), emit


@inline
def _next_64(state: Any) -> Any:
    a, b, c = state[0], state[1], state[2]
    word = a + b + state[COUNTER]
    state[COUNTER] += np.uint64(1)
    state[0], state[1] = b ^ (b >> np.uint64(11)), c + (c << np.uint64(3))
    state[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + word
    return word


@inline
def _next_32(state: Any) -> Any:
    spare = state[SPARE]
    if spare & _LOW:
        state[SPARE] = spare & ~_LOW
        return spare >> np.uint64(32)
    word = _next_64(state)
    state[SPARE] = (word & ~_LOW) | np.uint64(1)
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


@method(GeneratorType, "random")
def _random(rng: Any, size: Any = None) -> Any:
    if _is_omitted(size):
        return lambda rng, size=None: (_next_64(_state(rng)) >> np.uint64(11)) * 2.0**-53
    return lambda rng, size=None: _as_numbas(rng).random(size)


@method(GeneratorType, "integers")
def _integers(rng: Any, low: Any, high: Any = None, size: Any = None) -> Any:
    if not all(isinstance(end, types.Integer) or _is_omitted(end) for end in (low, high)):
        return None
    if _is_omitted(high):
        return lambda rng, low, high=None, size=None: rng.integers(0, low, size)
    if _is_omitted(size):
        return lambda rng, low, high=None, size=None: _between(_state(rng), np.int64(low), np.int64(high))

    def several(rng: Any, low: int, high: Any = None, size: Any = None) -> np.ndarray:
        numbers = np.empty(size, np.int64)
        for at in range(numbers.size):
            numbers.flat[at] = rng.integers(low, high)
        return numbers

    return several


@inline
def _shuffle(state: Any, items: np.ndarray) -> None:
    for last in range(len(items) - 1, 0, -1):
        mask = np.uint64(1)
        while mask < last:
            mask += mask + np.uint64(1)
        other = _next_32(state) & mask
        while other > last:
            other = _next_32(state) & mask
        items[last], items[other] = items[other], items[last]


@method(GeneratorType, "shuffle")
def _shuffle_in_place(rng: Any, x: Any) -> Any:
    if getattr(x, "ndim", 0) == 1:
        return lambda rng, x: _shuffle(_state(rng), x)
    return lambda rng, x: _as_numbas(rng).shuffle(x)


@method(GeneratorType, "permutation")
def _permutation(rng: Any, x: Any) -> Any:
    def of_array(rng: Any, x: np.ndarray) -> np.ndarray:
        items = x.copy()
        rng.shuffle(items)
        return items

    return (lambda rng, x: rng.permutation(np.arange(x))) if isinstance(x, types.Integer) else of_array


@inline_allocating
def _distinct(state: Any, count: int, size: int) -> np.ndarray:
    """Floyd's sampling, or for a large share of many a partial shuffle."""
    if size > count:
        raise ValueError("Cannot take a larger sample than population when replace is False")
    of_many = count > 10_000 and size > count // 50
    chosen = np.arange(count if of_many else size)
    for at in range(0 if of_many else size):
        chosen[at] = _between(state, 0, count - size + at + 1)
        for earlier in range(at):
            if chosen[earlier] == chosen[at]:
                chosen[at] = count - size + at
                break
    for last in range(len(chosen) - 1, max(len(chosen) - size, 1) - 1, -1):
        other = _between(state, 0, last + 1)
        chosen[last], chosen[other] = chosen[other], chosen[last]
    return chosen[len(chosen) - size :]


@method(GeneratorType, "choice")
def _choice(rng: Any, a: Any, size: Any = None, replace: Any = True) -> Any:
    if not isinstance(a, types.Integer):
        return lambda rng, a, size=None, replace=True: a[rng.choice(len(a), size, replace)]
    if _is_omitted(size):
        return lambda rng, a, size=None, replace=True: rng.integers(a)
    return lambda rng, a, size=None, replace=True: (
        rng.integers(0, a, size) if replace else _distinct(_state(rng), a, size)
    )
