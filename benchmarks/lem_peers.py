"""The optimisers that `lem` is measured against. Each runs until `evaluate` raises.

Like `lem`, both start at the centre with a deviation of a fifth of each range. Each restart doubles the
population and begins at a random place (IPOP).
"""

import math
from collections.abc import Callable, Iterator

import cmaes
import numpy as np

from nkcore.lem.space import INTEGER, NOMINAL, REAL, Space

Evaluate = Callable[[np.ndarray], np.ndarray]


def _starts(space: Space, seed: int) -> Iterator[tuple[np.ndarray, dict[str, int]]]:
    rng, size, place = np.random.default_rng(seed), 4 + int(3 * math.log(len(space))), 0.5
    while True:
        yield (
            space.low + place * (space.high - space.low),
            {"population_size": size, "seed": rng.integers(2**31)},
        )
        size, place = 2 * size, rng.uniform(0.1, 0.9, len(space))


def cma_es(space: Space, evaluate: Evaluate, seed: int) -> None:
    """Unbounded, as is usual on BBOB: with its bounds, the package cannot solve the linear slope."""
    for mean, options in _starts(space, seed):
        optimizer = cmaes.CMA(mean, 0.2 * (space.high - space.low).max(), **options)
        while optimizer.generation == 0 or not optimizer.should_stop():
            rows = np.array([optimizer.ask() for _ in range(optimizer.population_size)])
            optimizer.tell(list(zip(rows, evaluate(rows), strict=True)))


def catcma(space: Space, evaluate: Evaluate, seed: int) -> None:
    real, integer, nominal = (np.flatnonzero(space.kinds == kind) for kind in (REAL, INTEGER, NOMINAL))
    ordered, widths = np.r_[real, integer], space.high - space.low + (space.kinds == INTEGER)
    for mean, options in _starts(space, seed):
        optimizer = cmaes.CatCMAwM(
            x_space=np.c_[space.low, space.high][real],
            z_space=[np.arange(space.low[i], space.high[i] + 1) for i in integer],
            c_space=[int(space.high[i]) + 1 for i in nominal] or None,
            mean=mean[ordered],
            sigma=1.0,
            cov=np.diag((0.2 * widths[ordered]) ** 2),
            **options,
        )
        while optimizer.generation == 0 or not optimizer.should_stop():
            solutions = [optimizer.ask() for _ in range(optimizer.population_size)]
            rows = np.empty((len(solutions), len(space)))
            rows[:, ordered] = [np.r_[solution.x, solution.z] for solution in solutions]
            if len(nominal):
                rows[:, nominal] = [solution.c.argmax(axis=1) for solution in solutions]
            optimizer.tell(list(zip(solutions, evaluate(rows), strict=True)))
