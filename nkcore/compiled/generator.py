"""NumPy's `Generator` for users' parts, in a form that kernels can seed."""

import ctypes
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import register_model, typeof_impl
from numba.np.random.generator_core import NumPyRandomGeneratorTypeModel

from nkcore.compiled.jit import shared
from nkcore.compiled.streams import split_mix

# NumPy's sfc64_state: three words and a counter, then a flag and the unused half of the last word.
_WORDS, COUNTER, SPARE = 5, 3, 4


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


class GeneratorType(types.NumPyRandomGeneratorType):
    def __init__(self) -> None:
        super().__init__("rng")
        self.name = "rng"


GENERATOR, NUMBAS = GeneratorType(), types.NumPyRandomGeneratorType("rng")
BITS = types.NumPyRandomBitGeneratorType("bits")
register_model(GeneratorType)(NumPyRandomGeneratorTypeModel)
typeof_impl.register(Generator)(lambda *_: GENERATOR)


def assemble(context: Any, builder: Any, addresses: list[Any]) -> Any:
    """The compiled form of a generator."""
    bits = cgutils.create_struct_proxy(BITS)(context, builder)
    bits.state, bits.fnptr_next_uint64, bits.fnptr_next_uint32, bits.fnptr_next_double = addresses
    generator = cgutils.create_struct_proxy(GENERATOR)(context, builder)
    generator.bit_generator = bits._getvalue()
    return generator._getvalue()


@shared
def seed_generator(state: np.ndarray, seed: int) -> None:
    for word in range(COUNTER):
        state[word] = split_mix(np.uint64(seed) ^ np.uint64(0x5851F42D4C957F2D), word + 1)
    state[COUNTER], state[SPARE] = 1, 0
