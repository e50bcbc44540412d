"""Hinton and Nowlan's and Barkoczi and Galesic's experiments, as one would first write them in numba."""

import numpy as np
from numba import njit
from timing import seconds_each

AGENTS, CONTACTS, SITES = 100, 19, 15


@njit
def _lifetime_fitness(fixed_wrong: int, undecided: int) -> float:
    if fixed_wrong:
        return 1.0
    trials = np.random.geometric(0.5**undecided) if undecided else 0
    return 1 + 19 * max(0, 1000 - trials) / 1000


@njit
def evolve_guessers(generations: int) -> np.ndarray:
    """[generation, allele]: counts of the incorrect, correct and undecided."""
    population = np.random.choice(np.array([0, 1, 2, 2], np.uint8), (1000, 20))
    offspring, edges, census = np.empty_like(population), np.empty(1000), np.zeros((generations, 3), np.int64)
    for counts in census:
        whole = 0.0
        for individual, genes in enumerate(population):
            wrong = undecided = 0
            for site in range(20):
                wrong, undecided = wrong + (genes[site] == 0), undecided + (genes[site] == 2)
            counts[0], counts[2] = counts[0] + wrong, counts[2] + undecided
            whole += _lifetime_fitness(wrong, undecided)
            edges[individual] = whole
        counts[1] = population.size - counts[0] - counts[2]
        for child in offspring:
            mother = father = np.searchsorted(edges, whole * np.random.random())
            while father == mother:
                father = np.searchsorted(edges, whole * np.random.random())
            cut = np.random.randint(21)
            for site in range(20):
                child[site] = population[mother if site < cut else father, site]
        population, offspring = offspring, population
    return census


@njit
def nk_payoffs(k: int) -> np.ndarray:
    sums = np.zeros(1 << SITES)
    for site in range(SITES):
        loci = (site + np.append(0, 1 + np.random.permutation(SITES - 1)[:k])) % SITES
        terms = np.random.random(2 << k)
        for solution in range(len(sums)):
            index = 0
            for place, locus in enumerate(loci):
                index |= (solution >> locus & 1) << place
            sums[solution] += terms[index]
    return (sums / sums.max()) ** 8


@njit
def _model(payoffs: np.ndarray, seen: np.ndarray, conforms: bool, own: int) -> int:
    """The solution to imitate, from those seen in a random order."""
    model, score = own, 1.0 if conforms else 0.0
    for solution in seen:
        appeal = 0.0 if conforms else payoffs[solution]
        for other in seen if conforms else seen[:0]:
            appeal += other == solution
        if appeal > score:
            model, score = solution, appeal
    return model


@njit
def learn_socially(payoffs: np.ndarray, sample: int, conforms: bool, explores: bool) -> np.ndarray:
    """[step]: the mean payoff and the number of solutions, on a directed ring."""
    solutions, offsets = np.random.permutation(len(payoffs))[:AGENTS], np.arange(1, CONTACTS + 1)
    curves, seen, last_held = np.zeros((200, 2)), np.empty(sample, np.int64), np.zeros(len(payoffs), np.int64)
    for step in range(200):
        earlier = solutions.copy()
        for agent, own in enumerate(earlier):
            curves[step, 0] += payoffs[own] / AGENTS
            curves[step, 1] += last_held[own] <= step
            last_held[own] = step + 1
            for at in range(sample):
                pick = np.random.randint(at, CONTACTS)
                offsets[at], offsets[pick] = offsets[pick], offsets[at]
                seen[at] = earlier[(agent + offsets[at]) % AGENTS]
            tried = _model(payoffs, seen, conforms, own)
            if explores and payoffs[tried] <= payoffs[own]:
                tried = own ^ (1 << np.random.randint(SITES))
            if payoffs[tried] > payoffs[own]:
                solutions[agent] = tried
    return curves


def hinton_nowlan_cpu_seconds() -> float:
    """For 1,000 runs."""
    return 1000 * seconds_each(lambda runs: [evolve_guessers(1000) for _ in range(runs)], 2)


def social_cpu_seconds() -> float:
    """For 1,000 landscapes, with six strategies on each of ten networks."""
    strategies = [(size, conforms, True) for size in (3, 9) for conforms in (False, True)]
    strategies += [(1, False, False), (0, False, True)]

    def landscapes(count: int) -> None:
        for _ in range(count):
            payoffs = nk_payoffs(7)
            for strategy in strategies * 10:
                learn_socially(payoffs, *strategy)

    return 1000 * seconds_each(landscapes, 2)
