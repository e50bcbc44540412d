"""A user's own model as one plain numba program, as the yardstick of own_parts.py.

The user's functions are compiled into it with no check of indices. Genotypes are rows of bytes, or
whole numbers where the landscape is a table.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, typeof, types
from numba.extending import overload_method

SIZE, ELITE, EVENTS = 50, 5, 100
_SCORES: dict[Any, Any] = {}  # each fitness function, by the type of its data


@overload_method(types.Integer, "integers", strict=False)
def _integers(rng: Any, low: Any, high: Any) -> Any:
    """`rng` is 0 here, and stands for numba's own generator, which is quicker than NumPy's."""
    return lambda rng, low, high: np.random.randint(low, high)


@overload_method(types.UniTuple, "fitness", strict=False)
def _fitness(landscape: Any, genes: Any) -> Any:
    """`landscape` is a tuple of the data here, so that the call costs nothing."""
    score = _SCORES[landscape[0]]
    return lambda landscape, genes: score(genes, landscape[0])


@njit
def _parent(wheel: np.ndarray, order: np.ndarray) -> int:
    """From the wheel, or by linear ranking if there is none."""
    if len(wheel):
        return np.searchsorted(wheel, np.random.random() * wheel[-1])
    return order[int(SIZE * (1 - np.sqrt(1 - np.random.random())))]


@njit
def _climb(genes: np.ndarray, fitness: float, landscape: Any, rng: int, examined: int) -> float:
    to = -1
    for place in range(examined):
        site = place if examined > 1 else np.random.randint(0, len(genes))
        genes[site] ^= 1
        tried = landscape.fitness(genes)
        genes[site] ^= 1
        if tried > fitness:
            fitness, to = tried, site
    if to >= 0:
        genes[to] ^= 1
    return fitness


def on_rows(
    fitness: Any, example: Any, learning: Any = None, selection: Any = None, record: Any = None
) -> Callable[..., Any]:
    """`run(n, data, lifetime, effort)` gives the curves.

    `data` is the second argument of `fitness`, as is `example`.
    """
    score, learn = njit(fitness), njit(learning) if learning else _climb
    weigh, measure = njit(selection or (lambda fitness, rng: fitness[:0])), njit(record or (lambda *_: 0.0))

    _SCORES[typeof(example)] = score

    @njit
    def run(n: int, data: Any, lifetime: int, effort: int) -> np.ndarray:
        born, landscape = np.random.randint(0, 2, (SIZE, n)).astype(np.int8), (data,)
        learned, values = born.copy(), np.array([score(genes, data) for genes in born])
        curves = np.zeros((EVENTS, 3))
        for event in range(EVENTS):
            if event % (lifetime + 1) < lifetime:
                for one in range(SIZE):
                    values[one] = learn(learned[one], values[one], landscape, 0, effort)
            else:
                order, wheel = np.argsort(-values, kind="mergesort"), np.cumsum(weigh(values, 0))
                pool = born.copy()
                born[:ELITE] = pool[order[:ELITE]]
                for one in range(ELITE, SIZE):
                    first, second = _parent(wheel, order), _parent(wheel, order)
                    for site in range(n):
                        allele = pool[first if np.random.random() < 0.5 else second, site]
                        born[one, site] = allele ^ (np.random.random() < 1 / n)
                learned = born.copy()
                for one in range(SIZE):
                    values[one] = score(born[one], data)
            curves[event] = values.max(), values.mean(), measure(born, learned, values)
        return curves

    return run


@njit
def nk_table(n: int, k: int) -> np.ndarray:
    parts, table = np.random.random((n, 2 << k)), np.zeros(1 << n)
    for genotype in range(1 << n):
        for locus in range(n):
            table[genotype] += parts[locus, ((genotype | genotype << n) >> locus) & ((2 << k) - 1)]
    return ((table - table.min()) / (table.max() - table.min())) ** 8


def on_table(selection: Any = None) -> Callable[..., Any]:
    """`run(n, table, lifetime, examined)` gives the curves. A learner examines one site, or all."""
    weigh = njit(selection or (lambda fitness, rng: fitness[:0]))

    @njit
    def run(n: int, table: np.ndarray, lifetime: int, examined: int) -> np.ndarray:
        born = np.random.randint(0, 1 << n, SIZE)
        learned, curves = born.copy(), np.zeros((EVENTS, 2))
        for event in range(EVENTS):
            if event % (lifetime + 1) < lifetime:
                for one in range(SIZE):
                    here = learned[one]
                    for place in range(examined):
                        tried = here ^ (1 << (place if examined > 1 else np.random.randint(0, n)))
                        if table[tried] > table[learned[one]]:
                            learned[one] = tried
            else:
                values, pool = table[learned], born.copy()
                order, wheel = np.argsort(-values, kind="mergesort"), np.cumsum(weigh(values, 0))
                born[:ELITE] = pool[order[:ELITE]]
                for one in range(ELITE, SIZE):
                    mask = np.random.randint(0, 1 << n)
                    born[one] = (pool[_parent(wheel, order)] & mask) | (pool[_parent(wheel, order)] & ~mask)
                    for site in range(n):
                        born[one] ^= (np.random.random() < 1 / n) << site
                learned = born.copy()
            values = table[learned]
            curves[event] = values.max(), values.mean()
        return curves

    return run
