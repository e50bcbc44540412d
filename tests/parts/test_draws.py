"""What is compiled inline gives NumPy's own numbers."""

from pathlib import Path

import numba
import numpy as np
import pytest

from nkcore.compiled.callbacks import Callback
from nkcore.compiled.generator import Generator, seed_generator
from nkcore.compiled.layout import Layout
from nkcore.digests import file_digest
from nkcore.parts import compiling  # noqa: F401  (it teaches numba the products)


def draw_many(_, rng):
    items, matrix = np.arange(7), np.arange(21.0).reshape(3, 7)
    rng.shuffle(items)
    singles = [rng.integers(5), rng.integers(-3, 2**32 - 3), rng.integers(2, 3), rng.integers(0, 3 << 60)]
    singles += [rng.integers(0, 3 << 30), rng.choice(9), rng.choice(items), items @ items]
    samples = rng.choice(9, 6, replace=False), rng.choice(items, 3), rng.choice(10_001, 300, replace=False)
    reals = np.array([rng.random(), items @ matrix[1]]), rng.random(2), matrix @ items, items @ matrix.T
    return items, np.array(singles), rng.permutation(9), rng.integers(0, 4, size=3), samples, reals


def test_the_draws_are_numpys():
    rng, compiled = Generator(), Callback()
    compiled.compile(lambda: numba.njit(draw_many), file_digest(Path(__file__)), Layout((rng,)))
    for seed in range(50):
        seed_generator(rng.state, seed)
        expected = draw_many(0, rng), rng.random()
        seed_generator(rng.state, seed)
        np.testing.assert_equal((compiled(), rng.random()), expected)


def test_seeds_give_unrelated_streams():
    rng, firsts = Generator(), []
    for seed in range(4000):
        seed_generator(rng.state, seed)
        firsts.append(rng.random(2))
    first, second = np.array(firsts).T
    assert first.mean() == pytest.approx(0.5, abs=0.02)
    assert abs(np.corrcoef([first[1:], first[:-1], second[1:]])[0, 1:]).max() < 0.06
