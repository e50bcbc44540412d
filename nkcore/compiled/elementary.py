"""Powers and exponentials of lanes. The C library's take one number at a time, and vary by machine."""

import math

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import Floats, float_bits, floats, from_float_bits, maximum, where

_LN2 = math.log(2)
_ROUNDER = 1.5 * 2.0**52  # adding it rounds to a whole number, which lands in the low bits
_ROUNDER_BITS = 0x4338000000000000
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
# Series as fours of coefficients, highest four first.
_TAYLOR = tuple(tuple(1 / math.factorial(degree + at) for at in range(4)) for degree in (8, 4, 0))
_ARTANH = tuple(tuple(2 / (degree + 2 * at) for at in range(4)) for degree in (9, 1))


@inline
def _polynomial(x: Floats, fours: tuple[tuple[float, ...], ...]) -> Floats:
    """Horner's rule in x**4, whose chain of dependent steps is short."""
    square, (a, b, c, d) = x * x, fours[0]
    value = (x * b + a) + (x * d + c) * square
    for a, b, c, d in fours[1:]:
        value = value * (square * square) + ((x * b + a) + (x * d + c) * square)
    return value


@inline
def exp(x: Floats) -> Floats:
    """e**x for x <= 0, to about 13 digits."""
    x = maximum(x, -700.0)
    rounded = x * (1 / _LN2) + _ROUNDER
    series = _polynomial(x - (rounded - _ROUNDER) * _LN2, _TAYLOR)
    return from_float_bits(float_bits(series) + (float_bits(rounded) << 52))


@inline
def log(x: Floats) -> Floats:
    """For positive x, to 14 decimals."""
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
    if exponent <= 32 and exponent == int(exponent):
        product, digits = floats(1.0), int(exponent)
        while digits:
            product, x, digits = product * x if digits & 1 else product, x * x, digits >> 1
        return product
    return where(x > 0.0, exp(log(x) * exponent), 0.0)
