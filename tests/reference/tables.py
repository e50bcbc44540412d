"""Made-up measured landscapes, with ties, gaps and negative values."""

import itertools

import numpy as np

# The alleles at each site, and the sites whose combinations are mostly measured.
SHAPES = {
    "direct, 1 bit": ([2] * 7, range(7)),
    "direct, 2 bits": ([3, 2, 4, 3], range(4)),
    "direct, 4 bits, 2 words": ([5, 2, 2, 2, 2, 2, 2, 2, 6], [0, 3, 7, 8]),
    "direct, 8 bits, 2 words": ([17, 2, 3, 2, 4], range(5)),
    "hashed, 1 bit, 2 words": ([2] * 34, [0, 9, 30, 31, 32, 33]),
    "hashed, 2 bits, 2 words": ([3] * 17 + [4], [0, 15, 16, 17]),
    "hashed, 4 bits, 1 word": ([6] * 8, [0, 4, 7]),
    "hashed, 8 bits, 3 words": ([4, 4, 4, 19, 4, 4, 4, 4, 4], [3, 4, 8]),
}


def made_up(shape, seed=0):
    """Rows of allele numbers, and their fitness."""
    rng, (sizes, busy) = np.random.default_rng(seed), SHAPES[shape]
    combinations = list(itertools.product(*(range(sizes[site]) for site in busy)))
    rows = np.zeros((len(combinations), len(sizes)), int)
    rows[:, list(busy)] = combinations
    rows = rows[rng.random(len(rows)) < 0.75]
    for site, size in enumerate(sizes):  # every allele occurs
        variants = rows[rng.integers(len(rows))] + np.zeros((size, 1), int)
        variants[:, site] = range(size)
        rows = np.vstack([rows, variants])
    rows = np.unique(rows, axis=0)
    effects = rng.normal(size=(len(sizes), max(sizes)))
    smooth = effects[np.arange(len(sizes)), rows].sum(axis=1)
    return rows, np.round(smooth - smooth.mean() + rng.normal(size=len(rows)))


def letters(rows):
    return ["".join(chr(ord("A") + allele) for allele in row) for row in np.asarray(rows).tolist()]


def write(path, rows, values):
    lines = (f"{genotype},{value}\n" for genotype, value in zip(letters(rows), values, strict=True))
    path.write_text("genotype,fitness\n" + "".join(lines))
    return path
