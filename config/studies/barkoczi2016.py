"""The landscape of barkoczi2016.yaml: an NK landscape as the authors' program makes it."""

import numpy as np


def draw_tenths(n, rng, epistasis=7):
    """`epistasis` is K. The K loci on which a locus depends are drawn from all N, itself included."""
    loci = np.empty((n, epistasis), np.int64)
    for locus in range(n):
        loci[locus] = rng.permutation(n)[:epistasis]
    # Contributions are rounded to tenths. As whole numbers of them, equal sums tie exactly.
    tenths = np.rint(10 * rng.random((n, 2 ** (epistasis + 1))))
    return loci, tenths


def sum_of_tenths(genes, data):
    loci, tenths = data
    total = 0.0
    for locus in range(len(genes)):
        pattern = genes[locus]
        for other in loci[locus]:
            pattern = 2 * pattern + genes[other]
        total += tenths[locus, pattern]
    return total
