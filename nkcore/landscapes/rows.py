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
    for site in range(0, genome.sites, WIDTH):
        store(
            rows, start + site, widen((ints(genes[site >> 5, walker]) >> (lane_numbers() + (site & 31))) & 1)
        )


@inline
def pack_row(genome: Any, row: np.ndarray, genes: np.ndarray, walker: int) -> None:
    """From a row that only zeros follow."""
    in_a_word = 32 >> genome.shift
    for word in range(genome.words):
        packed, start = 0, word * in_a_word
        stop = min(genome.sites, start + in_a_word)
        if genome.shift:
            for site in range(start, stop):
                packed |= row[np.uint64(site)] << ((site - start) << genome.shift)
        else:
            for site in range(start, stop, WIDTH):
                packed |= bits(load(row, site) != 0) << (site - start)
        genes[word, walker] = packed
