"""The hybrid model in plain numba, as a yardstick where genotypes do not fit a table of bits.

It is written as a careful newcomer would: an array of alleles for each individual, numpy's random
numbers, and a one-locus change that re-adds only the terms that it touches.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

LIFETIMES = (0, 1, 4, 9, 19, 49, 100)


class Land(NamedTuple):
    """An NK landscape if it has `parts`, and otherwise a table indexed by `strides`."""

    alleles: np.ndarray
    parts: np.ndarray
    loci: np.ndarray
    dependents: np.ndarray
    table: np.ndarray
    strides: np.ndarray


def nk(n: int, k: int, random: bool, rng: np.random.Generator) -> Land:
    others = [1 + rng.permutation(n - 1)[:k] if random else np.arange(1, k + 1) for _ in range(n)]
    loci = np.array([np.r_[locus, (locus + own) % n] for locus, own in enumerate(others)])
    dependents = np.full((n, np.bincount(loci.ravel()).max()), -1)
    for locus in range(n):
        terms = np.flatnonzero((loci == locus).any(axis=1))
        dependents[locus, : len(terms)] = terms
    return Land(
        np.full(n, 2), rng.random((n, 2 << k)) / n, loci, dependents, np.zeros(0), np.zeros(0, np.int64)
    )


def tabulated(alleles: list[int], values: np.ndarray) -> Land:
    sizes, none = np.array(alleles), np.zeros((0, 0), np.int64)
    return Land(sizes, np.zeros((0, 0)), none, none, values, np.cumprod(sizes) // sizes)


@njit(inline="always")
def _term(land: Land, genes: np.ndarray, term: int) -> float:
    pattern = 0
    for place in range(land.loci.shape[1]):
        pattern = 2 * pattern + genes[land.loci[term, place]]
    return land.parts[term, pattern]


@njit(inline="always")
def _fitness(land: Land, genes: np.ndarray) -> float:
    total, address = 0.0, 0
    for site in range(len(genes)):
        if len(land.table):
            address += genes[site] * land.strides[site]
        else:
            total += _term(land, genes, site)
    return land.table[address] if len(land.table) else total


@njit(inline="always")
def _after(land: Land, genes: np.ndarray, fitness: float, site: int, allele: int) -> float:
    old, genes[site] = genes[site], allele
    if len(land.table):
        fitness = _fitness(land, genes)
    else:
        for sign, value in ((1, allele), (-1, np.int64(old))):
            genes[site] = value
            for term in land.dependents[site]:
                if term >= 0:
                    fitness += sign * _term(land, genes, term)
    genes[site] = old
    return fitness


@njit
def run(land: Land, size: int, lifetime: int, examined: int, lamarckian: bool) -> np.ndarray:
    """The best fitness after each of 100 events."""
    n, best = len(land.alleles), np.zeros(100)
    moves = np.array([(site, offset) for site in range(n) for offset in range(1, land.alleles[site])])
    deck = np.arange(len(moves))
    born = (np.random.random((size, n)) * land.alleles).astype(np.uint8)
    learned, fitness = born.copy(), np.array([_fitness(land, genes) for genes in born])
    for event in range(100):
        if event % (lifetime + 1) < lifetime:
            for one in range(size):
                genes, top, to = learned[one], fitness[one], (-1, 0)
                for place in range(examined):
                    if examined < len(deck):
                        other = np.random.randint(place, len(deck))
                        deck[place], deck[other] = deck[other], deck[place]
                    site = moves[deck[place], 0]
                    allele = (genes[site] + moves[deck[place], 1]) % land.alleles[site]
                    tried = _after(land, genes, fitness[one], site, allele)
                    if tried > top:
                        top, to = tried, (site, allele)
                if to[0] >= 0:
                    genes[to[0]], fitness[one] = to[1], top
        else:
            pool = (learned if lamarckian else born)[np.argsort(-fitness, kind="mergesort")]
            born[: size // 10] = pool[: size // 10]
            for one in range(size // 10, size):
                first, second = [int(size * (1 - np.sqrt(np.random.random()))) for _ in range(2)]
                for site in range(n):
                    born[one, site] = pool[first if np.random.random() < 0.5 else second, site]
                    if np.random.random() < 0.5 / n:
                        born[one, site] = (
                            born[one, site] + np.random.randint(1, land.alleles[site])
                        ) % land.alleles[site]
            learned[:] = born
            for one in range(size):
                fitness[one] = _fitness(land, born[one])
        best[event] = fitness.max()
    return best


def run_grid(land: Land, size: int, examined: list[int]) -> list[np.ndarray]:
    """The paper's seven schedules and two inheritances."""
    return [
        run(land, size, life, count, lamarck)
        for count in examined
        for lamarck in (False, True)
        for life in LIFETIMES
    ]
