"""Parts as a user would write them. own_parts.py gives the same functions to nkcore and to plain numba."""

from typing import Any

import numpy as np


def trap(genes: np.ndarray, block: int = 4) -> float:
    total = 0.0
    for start in range(0, len(genes), block):
        ones = genes[start : start + block].sum()
        total += block if ones == block else block - 1 - ones
    return total


def couplings(n: int, rng: np.random.Generator) -> np.ndarray:
    return rng.normal(0.0, 1.0, (n, 3))


def spin_glass(genes: np.ndarray, data: np.ndarray) -> float:
    total, n = 0.0, len(genes)
    for site in range(n):
        for reach in range(3):
            total += data[site, reach] * (1 - 2 * (genes[site] ^ genes[(site + reach + 1) % n]))
    return total


def jump(
    genes: np.ndarray, fitness: float, landscape: Any, rng: np.random.Generator, distance: int = 2
) -> float:
    trial = genes.copy()
    for _ in range(distance):
        trial[rng.integers(0, len(genes))] ^= 1
    tried = landscape.fitness(trial)
    if tried <= fitness:
        return fitness
    genes[:] = trial
    return tried


def first_gain(
    genes: np.ndarray, fitness: float, landscape: Any, rng: np.random.Generator, tries: int = 5
) -> float:
    for _ in range(tries):
        site = rng.integers(0, len(genes))
        genes[site] ^= 1
        tried = landscape.fitness(genes)
        if tried > fitness:
            return tried
        genes[site] ^= 1
    return fitness


def boltzmann(fitness: np.ndarray, rng: np.random.Generator, beta: float = 1.0) -> np.ndarray:
    return np.exp(beta * (fitness - fitness.max()))


def ones(genotypes: np.ndarray, phenotypes: np.ndarray, fitness: np.ndarray) -> float:
    return phenotypes.sum() / len(phenotypes)
