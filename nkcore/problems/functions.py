"""Standard test functions, all to be minimised, with an optimum of 0 that may be shifted at random."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from nkcore.digests import digest
from nkcore.lem.space import MAX_VARIABLES, NOMINAL, REAL, Integer, Nominal, Real, Space, Variable, uniform
from nkcore.problems.problem import Problem
from nkcore.settings import SettingError, unknown

FunctionName = Literal["sphere", "step", "griewank", "rosenbrock", "rastrigin", "mixed"]


# Each function takes rows of offsets from its optimum.
def _sphere(z: np.ndarray) -> np.ndarray:
    return (z * z).sum(axis=1)


def _step(z: np.ndarray) -> np.ndarray:
    return _sphere(np.floor(z + 0.5))


def _griewank(z: np.ndarray) -> np.ndarray:
    return _sphere(z) / 4000 + (1 - np.cos(z / np.sqrt(np.arange(1, z.shape[1] + 1))).prod(axis=1))


def _rosenbrock(z: np.ndarray) -> np.ndarray:
    x = z + 1
    return 100 * _sphere(x[:, 1:] - x[:, :-1] ** 2) + _sphere(z[:, :-1])


def _rastrigin(z: np.ndarray) -> np.ndarray:
    return (z * z + 10 * (1 - np.cos(2 * np.pi * z))).sum(axis=1)


def _mixed(z: np.ndarray) -> np.ndarray:
    """Real, integer and nominal variables in turn, weighted so that each kind matters about as much."""
    return _sphere(z[:, 0::3]) + _sphere(z[:, 1::3]) / 4 + 10.0 * (z[:, 2::3] != 0).sum(axis=1)


FUNCTIONS: dict[str, tuple[Callable[[np.ndarray], np.ndarray], list[Variable]]] = {
    "sphere": (_sphere, [Real(-5.12, 5.12)]),
    "step": (_step, [Real(-100, 100)]),
    "griewank": (_griewank, [Real(-600, 600)]),
    "rosenbrock": (_rosenbrock, [Real(-2.048, 2.048)]),
    "rastrigin": (_rastrigin, [Real(-5.12, 5.12)]),
    "mixed": (_mixed, [Real(-5, 5), Integer(-10, 10), Nominal(["a", "b", "c", "d", "e"])]),
}


def check_function(name: str, n: int) -> None:
    """Refuse an unknown function, or a number of variables that it cannot have."""
    if name not in FUNCTIONS:
        raise SettingError("name", unknown("function", name, FUNCTIONS))
    fewest = 2 if name == "rosenbrock" else 1
    if not fewest <= n <= MAX_VARIABLES:
        raise SettingError("n", f"must be from {fewest} to {MAX_VARIABLES:,} for {name}; got {n}")


def function_problem(
    name: str, n: int, shifted: bool = True, seed: int = 0, tolerance: float = 0.01
) -> Problem:
    """A test function of `n` variables, named x1 to xn.

    A shifted optimum lies anywhere in the middle 80% of each range. The threshold is `tolerance` times the
    error of the best of 100 random points. `seed` decides both.
    """
    check_function(name, n)
    function, variables = FUNCTIONS[name]
    space = Space({f"x{i + 1}": variables[i % len(variables)] for i in range(n)})
    # Its own stream: an optimiser given the same seed must not draw the optimum as its first point.
    rng = np.random.default_rng(int(digest("function", name, int(n), int(seed)), 16))
    probes = space.sample(rng, 100)
    best = _shift(space, rng) if shifted else np.full(n, float(name == "rosenbrock"))

    def evaluate(rows: np.ndarray) -> np.ndarray:
        return function(np.subtract(rows, best, order="C"))

    return Problem(
        space, evaluate, space.to_text, optimum=0.0, threshold=tolerance * float(evaluate(probes).min())
    )


def _shift(space: Space, rng: np.random.Generator) -> np.ndarray:
    margin = np.where(space.kinds == NOMINAL, 0, (space.high - space.low) / 10)
    return uniform(rng, space.low + margin, space.high - margin, space.kinds != REAL, 1)[0]
