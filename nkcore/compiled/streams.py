"""Random numbers, eight at a time.

A stream is eight SFC32 generators (Doty-Humphrey, PractRand), seeded by SplitMix64 (Steele, Lea and
Flood 2014). Between kernel calls it rests in an int32 array of shape `STATE`.
"""

from typing import Any

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import WIDTH, Floats, Ints, Mask, high_product, load, store, to_floats

STATE = (4, WIDTH)
Stream = Any  # what `four_registers()` returns


@inline
def split_mix(seed: int, count: int) -> Any:
    """The word that SplitMix64 gives at this count, from 1."""
    word = np.uint64(seed) + np.uint64(count) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


@inline
def seed_state(state: np.ndarray, seed: int) -> None:
    for row in range(4):
        for column in range(WIDTH):
            state[row, column] = split_mix(seed, row * WIDTH + column + 1) >> np.uint64(32)


@inline
def resume(stream: Stream, state: np.ndarray) -> None:
    """Written out, as a loop would keep the stream in memory, and out of registers."""
    stream[0], stream[1] = load(state, (0, 0)), load(state, (0, WIDTH))
    stream[2], stream[3] = load(state, (0, 2 * WIDTH)), load(state, (0, 3 * WIDTH))


@inline
def suspend(stream: Stream, state: np.ndarray) -> None:
    store(state, (0, 0), stream[0])
    store(state, (0, WIDTH), stream[1])
    store(state, (0, 2 * WIDTH), stream[2])
    store(state, (0, 3 * WIDTH), stream[3])


@inline
def draw(stream: Stream) -> Ints:
    """32 random bits in each lane."""
    a, b, c, counter = stream[0], stream[1], stream[2], stream[3]
    word = a + b + counter
    stream[0] = b ^ (b >> 9)
    stream[1] = c + (c << 3)
    stream[2] = ((c << 21) | (c >> 11)) + word
    stream[3] = counter + 1
    return word


@inline
def below(stream: Stream, limit: int | Ints) -> Ints:
    """Uniform whole numbers from 0 to `limit` - 1."""
    return high_product(draw(stream), limit)


@inline
def chance(stream: Stream, probability: float | Floats) -> Mask:
    return to_floats(draw(stream) >> 1) < probability * 2.0**31


@inline
def scramble(word: Ints) -> Ints:
    """A hash whose high bits look random, with the multipliers of Wellons' lowbias32."""
    word = word * 0x7FEB352D
    return (word ^ (word >> 15)) * 0x846CA68B
