"""Powers and exponentials of lanes. The C library's take one number at a time, and vary by machine."""

import math

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import Floats, float_bits, from_float_bits, maximum, where

_LN2 = math.log(2)
_ROUNDER = 1.5 * 2.0**52  # adding it rounds to a whole number, which lands in the low bits
_ROUNDER_BITS = 0x4338000000000000
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
# Series as pairs of coefficients, highest first.
_TAYLOR = tuple((1 / math.factorial(degree), 1 / math.factorial(degree + 1)) for degree in range(12, -1, -2))
_ARTANH = tuple((2 / degree, 2 / (degree + 2)) for degree in range(17, 0, -4))


@inline
def _polynomial(x: Floats, pairs: tuple[tuple[float, float], ...]) -> Floats:
    """Horner's rule in x squared, whose chain of dependent steps is half as long."""
    value, square = x * pairs[0][1] + pairs[0][0], x * x
    for even, odd in pairs[1:]:
        value = value * square + (x * odd + even)
    return value


@inline
def exp(x: Floats) -> Floats:
    """e**x for x <= 0, to about 13 digits."""
    x = maximum(x, -700.0)
    rounded = x * (1 / _LN2) + _ROUNDER
    series = _polynomial(x - (rounded - _ROUNDER) * _LN2, _TAYLOR)
    return from_float_bits(float_bits(series) + (float_bits(rounded) << 52))


@inline
def _log(x: Floats) -> Floats:
    twos = (float_bits(x) - _ROOT_HALF_BITS + (1024 << 52)) >> 52
    rest = from_float_bits(float_bits(x) - ((twos - 1024) << 52))
    ratio = (rest - 1.0) / (rest + 1.0)
    whole = (from_float_bits(twos + _ROUNDER_BITS) - (_ROUNDER + 1024)) * _LN2
    return whole + _polynomial(ratio * ratio, _ARTANH) * ratio


@inline
def power(x: Floats, exponent: float) -> Floats:
    """x**exponent for x in [0, 1] and a positive exponent."""
    if exponent == 8:
        x *= x
        x *= x
        return x * x
    if exponent == 1:
        return x
    return where(x > 0.0, exp(_log(x) * exponent), 0.0)
