"""The whole star of a seed, by trying every way of ruling out each negative example."""

import itertools


def passes(value, seed, negative, nominal):
    if nominal:
        return value != negative
    return value < negative if seed < negative else value > negative


def best_of_whole_star(positives, negatives, nominal):
    """The (positives covered, conditions) of the best rule for the first positive."""
    seed = positives[0]
    options = [[j for j in range(len(seed)) if seed[j] != negative[j]] for negative in negatives]
    found = []
    for variables in itertools.product(*options):
        cuts = list(zip(variables, negatives, strict=True))
        covered = [p for p in positives if all(passes(p[j], seed[j], e[j], nominal[j]) for j, e in cuts)]
        found.append((len(covered), len(set(variables))))
    return max(found, key=lambda pair: (pair[0], -pair[1]))
