"""Genotypes with their fitness, wherever they come from."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa


@dataclass(frozen=True, eq=False)
class Measurements:
    """The measured genotypes of a landscape, sorted by genotype, and their fitness."""

    alphabets: tuple[tuple[str, ...], ...]  # the sorted alleles of each site
    alleles: np.ndarray  # uint8 [variants, sites]: positions in `alphabets`
    fitness: np.ndarray  # float64 [variants], finite
    separator: str = ""  # stands between the alleles in a genotype's text
    columns: tuple[str, str] = ("", "")  # the genotype_column and fitness_column that were read
    wild_type: dict[str, str] | None = None  # of a table of mutations: each site's position and letter
    labels: pa.ChunkedArray | None = None  # and each genotype as that table writes it

    def genotype(self, row: int) -> str:
        if self.labels is not None:
            return self.labels[row].as_py()
        sites = zip(self.alphabets, self.alleles[row], strict=True)
        return self.separator.join(alphabet[allele] for alphabet, allele in sites)


def sort_keys(alleles: np.ndarray) -> np.ndarray:
    """Each row as one value, which compares site by site."""
    return alleles.view(f"V{alleles.shape[1]}").ravel()
