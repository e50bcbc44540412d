"""The built-in rules, written again as a user's parts, and a few others."""

import numpy as np


def nk_terms(n, rng, others=2):
    return rng.random((n, 2 << others))


def nk(genes, data, others=2):
    total = 0.0
    for locus in range(len(genes)):
        pattern = 0
        for offset in range(others + 1):
            pattern = 2 * pattern + genes[(locus + offset) % len(genes)]
        total += data[locus, pattern]
    return total / len(genes)


def chain(genes, base=0.0, unit=0.02):
    """Rugged for any number of alleles, with ties."""
    total = 0
    for site in range(len(genes)):
        total += (3 * genes[site] + 5 * genes[site - 1] * (site + 1) + site) % 7
    return base + unit * total


def climb(genes, fitness, landscape, rng, tries=3):
    best_site, best = -1, fitness
    for site in rng.choice(len(genes), tries, replace=False):
        genes[site] ^= 1
        tried = landscape.fitness(genes)
        genes[site] ^= 1
        if tried > best:
            best_site, best = site, tried
    if best_site >= 0:
        genes[best_site] ^= 1
    return best


def first_gain(genes, fitness, landscape, rng):
    for site in rng.permutation(len(genes)):
        old = genes[site]
        genes[site] = (old + 1) % landscape.alleles[site]
        tried = landscape.fitness(genes)
        if tried > fitness:
            return tried
        genes[site] = old
    return fitness


def ranking(fitness, rng):
    size = len(fitness)
    weights = np.zeros(size)
    for one in range(size):
        rank = 0
        for other in range(size):
            rank += fitness[other] > fitness[one] or (fitness[other] == fitness[one] and other < one)
        weights[one] = 2 * (size - rank) - 1
    return weights


def uniform(first, second, rng):
    for site in range(len(first)):
        if rng.random() < 0.5:
            first[site] = second[site]
    return first


def per_site(genes, alleles, rng):
    for site in range(len(genes)):
        if rng.random() < 1 / len(genes):
            genes[site] = (genes[site] + rng.integers(1, alleles[site])) % alleles[site]


def changed(genotypes, phenotypes, fitness):
    sites = 0
    for one in range(len(genotypes)):
        for site in range(genotypes.shape[1]):
            sites += genotypes[one, site] != phenotypes[one, site]
    return sites / len(genotypes)


def top(genotypes, phenotypes, fitness):
    return fitness.max()
