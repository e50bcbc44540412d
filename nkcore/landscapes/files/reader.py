"""Read a measured fitness landscape from a table. docs/measured-landscapes.md describes the format."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from nkcore.errors import InputError
from nkcore.landscapes.files import genotypes
from nkcore.landscapes.files.cells import Column
from nkcore.landscapes.files.columns import choose_columns, reference
from nkcore.landscapes.files.fitness import measured_rows, read_fitness
from nkcore.landscapes.files.formats import read_columns
from nkcore.landscapes.files.mutations import holds_mutations, read_mutations
from nkcore.landscapes.files.names import SITE, plain
from nkcore.landscapes.measured.measurements import Measurements, sort_keys


def read_measurements(
    path: Path, genotype_column: str | None = None, fitness_column: str | None = None, average: bool = False
) -> Measurements:
    """Read a table, without the rows whose fitness is blank. The arguments are those of `FileSettings`."""
    try:
        return _one_row_each(*_read_rows(Path(path), genotype_column, fitness_column), average)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_rows(path: Path, genotype: str | None, fitness: str | None) -> tuple[Measurements, Column]:
    """The measured rows in the file's order, and a column by which to name them."""
    table, separator = read_columns(path, [*(genotype or "").split(","), fitness or ""])
    of_fitness, chosen, whole = choose_columns(table, genotype, fitness)
    rows = measured_rows(of_fitness)
    values = read_fitness(of_fitness.only(rows), separator)
    columns = [genotypes.checked(column.only(rows)) for column in chosen]
    mark, wild_type, labels = "", None, None
    if len(columns) > 1 or re.fullmatch(SITE, plain(columns[0].name)):
        sites, mark = genotypes.column_sites(columns)
    elif holds_mutations(columns[0]):
        (sites, wild_type), labels = read_mutations(columns[0]), columns[0].cells
    else:
        sites, mark = genotypes.split_genotypes(columns[0])
    if whole:
        genotypes.check_agreement(spelt := genotypes.checked(whole.only(rows)), sites)
        if not mark and spelt.matches(r"[A-Za-z*]+|[0-9]+").all():  # alone, it would be read the same
            chosen, columns = [whole], [spelt]
    if all(len(site.alphabet) == 1 for site in sites):
        raise InputError("a landscape needs at least two measured genotypes.")
    read = ",".join(reference(table, column) for column in chosen), reference(table, of_fitness)
    alphabets, alleles = tuple(site.alphabet for site in sites), np.array([site.alleles for site in sites])
    return Measurements(alphabets, alleles.T.copy(), values, mark, read, wild_type, labels), columns[0]


def _one_row_each(table: Measurements, column: Column, average: bool) -> Measurements:
    keys = sort_keys(table.alleles)
    _, first, groups, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    fitness, repeated = table.fitness[first], np.flatnonzero(counts > 1)
    if len(repeated) and not average:
        raise InputError(
            f"genotypes are repeated ({len(repeated):,} in all), as on {column.places(groups == repeated[0])}"
            ". To average replicates or synonyms, set average_repeats: true. If another column tells the "
            "rows apart, split the file by it, or list the sites in genotype_column."
        )
    if len(repeated):  # summed up from the lowest, so that order has no effect and equal values stay tied
        ascending, starts = table.fitness[np.lexsort((table.fitness, groups))], counts.cumsum() - counts
        lowest = ascending[starts]
        fitness = lowest + np.add.reduceat(ascending - lowest.repeat(counts), starts) / counts
    labels = None if table.labels is None else table.labels.take(first)
    return replace(table, alleles=table.alleles[first], fitness=fitness, labels=labels)
