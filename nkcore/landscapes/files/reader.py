"""Read a measured fitness landscape from a table. docs/measured-landscapes.md describes the format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nkcore.errors import InputError
from nkcore.landscapes.files.cells import listed, quoted, read_table
from nkcore.landscapes.files.columns import choose_columns
from nkcore.landscapes.files.fitness import measured_rows, read_fitness
from nkcore.landscapes.files.genotypes import read_sites

_REPEATS_SHOWN = 5


@dataclass(frozen=True, eq=False)
class Measurements:
    """The measured genotypes of a landscape, sorted by genotype, and their fitness."""

    alphabets: tuple[tuple[str, ...], ...]  # the sorted alleles of each site
    alleles: np.ndarray  # uint8 [variants, sites]: positions in `alphabets`
    fitness: np.ndarray  # float64 [variants], finite
    separator: str = ""  # stands between the alleles in a genotype's text

    def genotype(self, row: int) -> str:
        sites = zip(self.alphabets, self.alleles[row], strict=True)
        return self.separator.join(alphabet[allele] for alphabet, allele in sites)

    def variable_sites(self, path: Path | str) -> np.ndarray:
        """The sites with several alleles. A table with none is refused, under its `path`."""
        sites = np.flatnonzero([len(alphabet) > 1 for alphabet in self.alphabets])
        if not len(sites):
            raise InputError(f"{path}: a landscape needs at least two measured genotypes")
        return sites


def read_measurements(
    path: Path, genotype_column: str | None = None, fitness_column: str | None = None
) -> Measurements:
    """Read a table of genotypes and their fitness, leaving out the rows whose fitness is blank.

    `genotype_column` names one column of whole genotypes, or several site columns separated by commas.
    Columns that are not named are found from the header. Bad input raises `InputError`.
    """
    try:
        measurements, lines = _read_unsorted(Path(path), genotype_column, fitness_column)
        return _sorted(measurements, lines)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_unsorted(
    path: Path, genotype_column: str | None, fitness_column: str | None
) -> tuple[Measurements, np.ndarray]:
    table = read_table(path, fitness_column)
    columns = choose_columns(table, genotype_column, fitness_column)
    table = measured_rows(table, columns.fitness)
    fitness = read_fitness(table, columns.fitness)
    sites, separator = read_sites(table, columns)
    alleles = np.ascontiguousarray(np.array([site.alleles for site in sites]).T)
    return Measurements(tuple(site.alphabet for site in sites), alleles, fitness, separator), table.lines


def _keys(alleles: np.ndarray) -> np.ndarray:
    """Each row as one value, which compares site by site."""
    return alleles.view(f"V{alleles.shape[1]}").ravel()


def _sorted(unsorted: Measurements, lines: np.ndarray) -> Measurements:
    order = np.argsort(_keys(unsorted.alleles), kind="stable")
    result = Measurements(
        unsorted.alphabets, unsorted.alleles[order], unsorted.fitness[order], unsorted.separator
    )
    _check_distinct(result, lines[order])
    return result


def _check_distinct(measurements: Measurements, lines: np.ndarray) -> None:
    keys = _keys(measurements.alleles)
    bounds = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1], True])
    repeated = np.flatnonzero(np.diff(bounds) > 1)
    if not len(repeated):
        return
    shown = [
        f"{quoted(measurements.genotype(start))} (lines {listed([*map(str, lines[start:end])])})"
        for start, end in (bounds[group : group + 2] for group in repeated[:_REPEATS_SHOWN])
    ]
    raise InputError(
        f"genotypes are repeated: {listed(shown, len(repeated))}. Keep one row for each, such as the mean "
        "of its replicates. If another column tells them apart as a site, list the sites in genotype_column."
    )
