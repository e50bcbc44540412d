"""Lanes, elementary functions and streams against numpy and plain Python."""

import numba
import numpy as np
import pytest
from scipy import stats

from nkcore.compiled import elementary, streams
from nkcore.compiled import lanes as v
from nkcore.compiled.dispatch import pick

EDGES = np.array([0, 1, -1, 2**31 - 1, -(2**31), 2**31 - 1, 7, -(2**31)], np.int32)


@numba.njit
def whole(x, y, table, out):
    a, b = v.load(x, 0), v.load(y, 0)
    results = (
        *(a + b, 3 - a, a * b, a & b, a | b, a ^ b, a << (b & 31), a >> (b & 31)),
        *(v.maximum(a, b), v.minimum(a, 5), v.high_product(a, b), v.count_ones(a)),
        *(v.ones(a < b), v.ones((a >= b) & (a != 0)), v.where(a == b, 9, a), v.ints(v.bits(a > b))),
        *(v.ints(v.total(a)), v.ints(v.largest(a)), v.ints(v.lane(a, 5)), v.truncate(v.to_floats(a) / 3.0)),
        *(
            v.swap_1(a),
            v.swap_2(a),
            v.swap_4(a),
            pick(table, a & 63),
            v.ints(v.total(v.long_products(a & 2**30 - 1, b)) >> 20),
            v.ints(v.bit_count(np.int64(x[3]) & 2**40 - 1)),
        ),
    )
    for row in range(len(results)):
        v.store(out, (row, 0), results[row])
    v.scatter(out[len(results)], 7 - v.lane_numbers(), a)


def test_whole_numbers():
    rng, lanes = np.random.default_rng(0), np.arange(8)
    numbers = [EDGES, EDGES[::-1].copy(), *rng.integers(-(2**31), 2**31, (6, 8), np.int32)]
    table, out = rng.integers(1000, size=64, dtype=np.int32), np.zeros((27, 8), np.int32)
    for x, y in ((x, y) for x in numbers for y in numbers):
        whole(x, y, table, out)
        a, b, unsigned = x.astype(np.int64), y.astype(np.int64), x.view(np.uint32).astype(np.uint64)
        expected = (
            *(a + b, 3 - a, a * b, a & b, a | b, a ^ b, a << (b & 31), a % 2**32 >> (b & 31)),
            *(
                np.maximum(a, b),
                np.minimum(a, 5),
                unsigned * y.view(np.uint32) >> 32,
                np.bitwise_count(unsigned),
            ),
            *(a < b, (a >= b) & (a != 0), np.where(a == b, 9, a), (a > b) @ 2**lanes),
            *(a.sum(), a.max(), a[5], np.trunc(a / 3).astype(int)),
            *(
                a[lanes ^ 1],
                a[lanes ^ 2],
                a[lanes ^ 4],
                table[a & 63],
                (a & 2**30 - 1) @ (b % 2**32) >> 20,
                np.bitwise_count(a[3] & 2**40 - 1),
            ),
            a[::-1],
        )
        for row, (found, wanted) in enumerate(zip(out, expected, strict=True)):
            assert (found == np.asarray(wanted).astype(np.int32)).all(), row


def test_room_and_alignment():
    for count in range(200):
        assert v.padded(count) % 32 == 0 and v.padded(count) >= count + v.WIDTH
        assert v.aligned(count + 1, 3).ctypes.data % 64 == 0


@numba.njit
def real(x, exponent):
    out = np.empty((2, len(x)))
    for at in range(0, len(x), 8):
        v.store(out, (0, at), elementary.power(v.load(x, at), exponent))
        v.store(out, (1, at), elementary.exp(v.load(x, at) * -exponent))
    return out


@pytest.mark.parametrize("exponent", [1e-6, 0.5, 1.0, 2.0, 7.0, 8.0, 13.7, 32.0, 1000.0])
def test_powers_and_exponentials(exponent):
    x = np.r_[np.geomspace(2.0**-31, 1, 4000), np.linspace(0, 1, 4000)]
    powers, exponentials = real(x, exponent)
    np.testing.assert_allclose(powers, x**exponent, rtol=max(1e-12, 2e-14 * exponent), atol=1e-303)
    np.testing.assert_allclose(exponentials, np.exp(-x * exponent), rtol=1e-12, atol=1e-303)
    assert (powers[4000], powers[-1], exponentials[4000]) == (0, 1, 1)


@numba.njit
def sample(state, seed, count, limit, probability):
    """Words, bounded numbers and chances, from a stream that rests between rounds."""
    out, stream = np.empty((count, 3, 8), np.int32), v.four_registers()
    streams.seed_state(state, seed)
    start = state.copy()
    for at in range(count):
        streams.resume(stream, state)
        v.store(out, (at, 0, 0), streams.draw(stream))
        v.store(out, (at, 1, 0), streams.below(stream, limit))
        v.store(out, (at, 2, 0), v.ones(streams.chance(stream, probability)))
        streams.suspend(stream, state)
    return start, out


def test_each_lane_is_sfc32():
    start, out = sample(np.zeros(streams.STATE, np.int32), 0, 20, 10, 0.5)
    # The top half of SplitMix64's first word from 0; seeding leaves out the shift that sets its last bit.
    assert start.view(np.uint32)[0, 0] | 1 == 0xE220A839
    for lane, (a, b, c, counter) in enumerate(start.view(np.uint32).T.tolist()):
        words = []
        for _ in range(60):
            words.append((a + b + counter) % 2**32)
            a, b, c, counter = (
                b ^ b >> 9,
                9 * c % 2**32,
                ((c << 21 | c >> 11) + words[-1]) % 2**32,
                counter + 1,
            )
        assert out[:, 0, lane].view(np.uint32).tolist() == words[::3]


@pytest.mark.parametrize(("limit", "probability"), [(1, 0.0), (2, 1.0), (7, 0.01), (1000, 0.6)])
def test_bounded_numbers_and_chances(limit, probability):
    _, out = sample(np.zeros(streams.STATE, np.int32), limit, 20_000, limit, probability)
    counts = np.bincount(out[:, 1].ravel())
    assert len(counts) == limit and (limit == 1 or stats.chisquare(counts).pvalue > 1e-3)
    assert stats.binomtest(int(out[:, 2].sum()), out[:, 2].size, probability).pvalue > 1e-3
    assert np.abs(np.corrcoef(out[:, 0].T) - np.eye(8)).max() < 0.03
