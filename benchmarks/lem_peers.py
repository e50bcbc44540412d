"""The optimisers that `lem` is measured against. Each runs until `evaluate` raises.

All start where `lem` does, with a deviation or a radius of a fifth of each range. Each restart begins at a
random place, and doubles the population if there is one (IPOP).
"""

import functools
import math
from collections.abc import Callable, Iterator

import cma
import cmaes
import numpy as np
import scipy.optimize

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


def lq_cma_es(space: Space, evaluate: Evaluate, seed: int) -> None:
    """Unbounded, like `cma_es`."""
    for mean, options in _starts(space, seed):
        settings = {"popsize": options["population_size"], "seed": 1 + options["seed"], "verbose": -9}
        step = 0.2 * (space.high - space.low).max()
        cma.fmin_lq_surr2(lambda row: float(evaluate(np.array([row]))[0]), mean, step, settings)


def cobyqa(space: Space, evaluate: Evaluate, seed: int, start: np.ndarray | None = None) -> None:
    """With a `start`, the problem has constraints, which `evaluate` gives after the cost."""
    # Variables are scaled to [-1, 1] here: with its option `scale`, SciPy 1.17 evaluates outside the bounds.
    middle, half = (space.high + space.low) / 2, (space.high - space.low) / 2
    once = functools.lru_cache(None)(lambda x: np.atleast_1d(evaluate(middle + half * np.array([x]))[0]))
    limits = scipy.optimize.NonlinearConstraint(lambda x: once(tuple(x))[1:], -np.inf, 0)
    for restarts, (mean, _) in enumerate(_starts(space, seed)):
        scipy.optimize.minimize(
            lambda x: once(tuple(x))[0],
            ((mean if restarts or start is None else start) - middle) / half,
            method="COBYQA",
            bounds=[(-1, 1)] * len(space),
            constraints=() if start is None else limits,
            options={"initial_tr_radius": 0.4, "final_tr_radius": 1e-7},
        )
