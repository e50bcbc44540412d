"""The parts of own-model.yaml. Each argument with a default is a key of that file."""

import numpy as np


def trap(genes, block=4):
    """Each block scores most if it is all ones, but otherwise scores more the fewer ones it has."""
    total = 0
    for start in range(0, len(genes), block):
        count = genes[start : start + block].sum()
        total += block if count == block else block - 1 - count
    return total


def jump(genes, fitness, landscape, rng, distance=2):
    """Flip so many neighbouring sites, and keep the change if it is better."""
    start = rng.integers(0, len(genes) - distance + 1)
    trial = genes.copy()
    trial[start : start + distance] ^= 1
    tried = landscape.fitness(trial)
    if tried <= fitness:
        return fitness
    genes[:] = trial
    return tried


def boltzmann(fitness, rng, beta=1.0):
    return np.exp(beta * (fitness - fitness.max()))


def ones(genotypes, phenotypes, fitness):
    return phenotypes.sum() / phenotypes.size
