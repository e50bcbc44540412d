"""Todd et al.'s GA (the schedule 0:100) in DEAP and in batched numpy, on a ready table of fitness."""

import random

import numpy as np
from deap import base, creator, tools

N, SIZE, ELITE, GENERATIONS, RATE = 15, 50, 5, 100, 1 / 30

creator.create("Fitness", base.Fitness, weights=(1.0,))
creator.create("Individual", list, fitness=creator.Fitness)


def with_deap(table: list[float]) -> float:
    """The final best of one run."""

    def scored(genes: list[int]) -> list[int]:
        one = creator.Individual(genes)
        one.fitness.values = (table[sum(bit << locus for locus, bit in enumerate(genes))],)
        return one

    population = [scored([random.getrandbits(1) for _ in range(N)]) for _ in range(SIZE)]
    for _ in range(GENERATIONS):
        parents = tools.selTournament(population, 2 * (SIZE - ELITE), 2)  # which is linear ranking
        children = [
            tools.cxUniform(list(a), list(b), 0.5)[0]
            for a, b in zip(parents[::2], parents[1::2], strict=True)
        ]
        population = tools.selBest(population, ELITE) + [
            scored(tools.mutFlipBit(child, RATE)[0]) for child in children
        ]
    return max(one.fitness.values[0] for one in population)


def with_numpy(table: np.ndarray, runs: int, rng: np.random.Generator) -> np.ndarray:
    """The final bests of many runs at once, with a genotype as one integer."""
    genes, shape = rng.integers(1 << N, size=(runs, SIZE)), (runs, SIZE - ELITE)
    for _ in range(GENERATIONS):
        genes = np.take_along_axis(genes, np.argsort(-table[genes], axis=1, kind="stable"), axis=1)
        first, second = (
            np.take_along_axis(genes, (SIZE * (1 - np.sqrt(1 - rng.random(shape)))).astype(int), axis=1)
            for _ in range(2)
        )
        children = first ^ ((first ^ second) & rng.integers(1 << N, size=shape))
        flips = rng.choice(
            children.size * N, rng.binomial(children.size * N, RATE), replace=False, shuffle=False
        )
        np.bitwise_xor.at(children.ravel(), flips // N, 1 << flips % N)
        genes[:, ELITE:] = children
    return table[genes].max(axis=1)
