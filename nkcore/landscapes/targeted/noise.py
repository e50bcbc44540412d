"""Noise for each genotype, from a hash. Any distribution is a table of its quantiles."""

import math
from collections.abc import Callable
from functools import cache
from statistics import NormalDist

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import Ints, float_bits, from_float_bits, gather, to_floats, truncate
from nkcore.compiled.streams import scramble

# Each half of a distribution has 64 quantiles for every halving of the tail, so rare values are right too.
_STEPS, _HALVINGS = 64, 32
_HALF = _STEPS * _HALVINGS + 1
_TWO_TO_52 = 0x4330000000000000  # the bits of the float whose last digit counts ones
_Quantile = Callable[[float], float]
# The values below which, and above which, a share of the noise lies. Means are 0, and variances 1.
_TAILS: dict[str, tuple[_Quantile, _Quantile]] = {
    "normal": (NormalDist().inv_cdf, lambda share: -NormalDist().inv_cdf(share)),
    "uniform": (lambda share: (share - 0.5) * 12**0.5, lambda share: (0.5 - share) * 12**0.5),
    "exponential": (lambda share: -math.log1p(-share) - 1, lambda share: -math.log(share) - 1),
}


@cache
def quantiles_of(distribution: str) -> np.ndarray:
    shares = [math.ldexp(1 + at % _STEPS / _STEPS, at // _STEPS - _HALVINGS - 1) for at in range(_HALF)]
    return np.array([tail(share) for tail in _TAILS[distribution] for share in shares])


@inline
def mixed(word: Ints) -> Ints:
    """A hash in which all bits look random, and no two words meet."""
    word = scramble(word ^ (word >> 16))
    return word ^ (word >> 16)


@inline
def noise_of(code: Ints, quantiles: np.ndarray) -> Ints:
    word = mixed(code)
    # A float's bits rise with its logarithm, and in proportion between two powers of two.
    digits = float_bits(to_floats(word >> 1) + 0.5) >> 12
    place = ((from_float_bits(digits | _TWO_TO_52) - 2.0**52) * 2.0**-40 - 1022) * _STEPS
    step = truncate(place)
    at = step + (word & 1) * _HALF
    lower = gather(quantiles, at)
    return truncate(lower + (gather(quantiles, at + 1) - lower) * (place - to_floats(step)))
