"""Between a packed genotype and a row of allele numbers, as users' parts see it. Rows are `padded`."""

from typing import Any

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import WIDTH, bits, ints, lane_numbers, load, store, widen


@inline
def unpack_row(genome: Any, genes: np.ndarray, walker: int, rows: np.ndarray, start: int) -> None:
    """To the row at `start`. A few zeros follow it."""
    if genome.shift:
        for site in range(genome.sites):
            bit = site << genome.shift
            rows[start + site] = genes[bit >> 5, walker] >> (bit & 31) & ((1 << (1 << genome.shift)) - 1)
        return
    site, word = 0, np.uint64(0)
    while site < genome.sites:
        alleles = ints(genes[word, np.uint64(walker)]) >> lane_numbers()
        for eighth in range(0, 32, WIDTH):
            if site + eighth < genome.sites:
                store(rows, start + site + eighth, widen((alleles >> eighth) & 1))
        site, word = site + 32, word + np.uint64(1)


@inline
def pack_row(genome: Any, row: np.ndarray, genes: np.ndarray, walker: int) -> None:
    """From a row that only zeros follow."""
    in_a_word, start, word = 32 >> genome.shift, 0, np.uint64(0)
    while start < genome.sites:
        packed = 0
        if genome.shift:
            for site in range(start, min(genome.sites, start + in_a_word)):
                packed |= row[np.uint64(site)] << ((site - start) << genome.shift)
        else:
            for eighth in range(0, 32, WIDTH):
                if start + eighth < genome.sites:
                    packed |= bits(load(row, start + eighth) != 0) << eighth
        genes[word, np.uint64(walker)] = packed
        start, word = start + in_a_word, word + np.uint64(1)
