"""Decide which columns of a table hold the genotypes and the fitness, or say why that is unclear."""

from collections.abc import Iterable
from typing import NamedTuple

import pyarrow.compute as pc

from nkcore.errors import InputError
from nkcore.landscapes.files.cells import Table, listed, quoted
from nkcore.landscapes.files.names import (
    FITNESS_WORDS,
    GENOTYPE_WORDS,
    VARIANT_WORDS,
    could_be_fitness,
    is_aside,
    plain,
    site_number,
    words,
)
from nkcore.landscapes.files.numbers import UNMEASURED, is_number

_SAMPLE = 200
_SET_GENOTYPE = "Set genotype_column to the genotype column, or to the site columns separated by commas."


class Columns(NamedTuple):
    """Positions in the header. There is a genotype column, or site columns, or both."""

    fitness: int
    genotype: int | None
    sites: list[int]


def choose_columns(table: Table, genotype_column: str | None, fitness_column: str | None) -> Columns:
    fitness = _find(table, fitness_column, "fitness_column") if fitness_column else None
    free = [column for column in range(len(table.names)) if column != fitness]
    if genotype_column:
        genotype, sites = _given_genotypes(table, genotype_column)
    else:
        genotype, sites = _named_genotypes(table, free)
    taken = {genotype, *sites} - {None}
    free = [column for column in free if column not in taken]
    if fitness in taken:
        raise InputError(f"genotype_column and fitness_column both name {fitness_column!r}.")
    if fitness is None:
        fitness = _infer_fitness(table, free, genotypes_known=bool(taken))
    if not taken:
        genotype, sites = _infer_genotypes(table, [column for column in free if column != fitness])
    return Columns(fitness, genotype, sites)


def _names(table: Table, columns: Iterable[int]) -> str:
    return listed([quoted(table.names[column]) for column in columns], limit=30)


def _all_names(table: Table) -> str:
    return _names(table, range(len(table.names)))


def _matching(table: Table, name: str) -> list[int]:
    name = name.strip()
    if name in table.names:
        return [column for column, other in enumerate(table.names) if other == name]
    return [column for column, other in enumerate(table.names) if plain(other) == plain(name)]


def _find(table: Table, name: str, setting: str) -> int:
    found = _matching(table, name)
    if not found:
        raise InputError(f"{setting} names {name.strip()!r}, but the columns are {_all_names(table)}.")
    if len(found) > 1:
        raise InputError(f"{setting} matches several columns: {_names(table, found)}. Rename all but one.")
    return found[0]


def _given_genotypes(table: Table, setting: str) -> tuple[int | None, list[int]]:
    names = [setting] if _matching(table, setting) else setting.split(",")
    columns = [_find(table, name, "genotype_column") for name in names]
    if len(set(columns)) < len(columns):
        raise InputError(f"genotype_column names a column twice: {quoted(setting)}.")
    return _genotype_or_sites(columns)


def _genotype_or_sites(columns: list[int]) -> tuple[int | None, list[int]]:
    return (columns[0], []) if len(columns) == 1 else (None, columns)


def _called(table: Table, free: list[int], known: frozenset[str]) -> list[int]:
    """Columns named by a known word or, failing that, by a phrase with one, such as "aa sequence"."""
    exact = [column for column in free if plain(table.names[column]) in known]
    return exact or [column for column in _not_aside(table, free) if known & {*words(table.names[column])}]


def _not_aside(table: Table, columns: list[int]) -> list[int]:
    return [column for column in columns if not is_aside(table.names[column])]


def _named_genotypes(table: Table, free: list[int]) -> tuple[int | None, list[int]]:
    numbered = sorted((site, column) for column in free if (site := site_number(table.names[column])))
    sites = [column for _, column in numbered]
    if len({stem for (stem, _), _ in numbered}) > 1 or len(dict(numbered)) < len(numbered):
        raise InputError(f"the site columns are not one series: {_names(table, sites)}. {_SET_GENOTYPE}")
    free = [column for column in free if not FITNESS_WORDS & {*words(table.names[column])}]
    found = _called(table, free, GENOTYPE_WORDS) or ([] if sites else _called(table, free, VARIANT_WORDS))
    if len(found) > 1:
        raise InputError(f"several columns could hold the genotypes: {_names(table, found)}. {_SET_GENOTYPE}")
    return (found[0] if found else None), sites


def _infer_fitness(table: Table, free: list[int], genotypes_known: bool) -> int:
    possible = [column for column in free if could_be_fitness(table.names[column])]
    named = [column for column in free if FITNESS_WORDS & {*words(table.names[column])}]
    exact = [column for column in named if plain(table.names[column]) in FITNESS_WORDS]
    found = exact or [column for column in named if column in possible]
    if not named:  # beside "fitness rank", a column of numbers may well be something else
        found = [column for column in possible if _is_numeric(table, column)]
        if not genotypes_known:
            found = [column for column in found if not _is_binary(table, column)] or found
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"several columns could hold the fitness: {_names(table, found)}. Set fitness_column to one."
        )
    raise InputError(f"found no fitness column among {_all_names(table)}. Set fitness_column.")


def _distinct(table: Table, column: int) -> list[str]:
    """Some of a column's distinct values, blanks apart."""
    return [cell for cell in pc.unique(table.columns[column])[:_SAMPLE].to_pylist() if cell]


def _is_numeric(table: Table, column: int) -> bool:
    cells = [cell for cell in _distinct(table, column) if cell.lower() not in UNMEASURED]
    return bool(cells) and 2 * sum(map(is_number, cells)) >= len(cells)


def _is_binary(table: Table, column: int) -> bool:
    """Whether a column holds bits, or strings of bits of one length."""
    cells = _distinct(table, column)
    return len({*map(len, cells)}) == 1 and {*"".join(cells)} <= {"0", "1"}


def _infer_genotypes(table: Table, free: list[int]) -> tuple[int | None, list[int]]:
    """With no telling name, take the one column left, or all that are left if each is plainly a site."""
    left = _not_aside(table, free)
    if len(left) == 1 or (left and _are_sites(table, left)):
        return _genotype_or_sites(left)
    raise InputError(f"cannot tell which of {_all_names(table)} hold the genotypes. {_SET_GENOTYPE}")


def _are_sites(table: Table, columns: list[int]) -> bool:
    """Whether columns are too alike for one of them to be something else, such as a count."""
    alphabets = {frozenset(_distinct(table, column)) for column in columns}
    alleles = frozenset().union(*alphabets)
    numbers = {*filter(is_number, alleles)}
    if len({table.names[column].rstrip("0123456789") for column in columns}) == 1:
        return all(len(number) == 1 for number in numbers)
    same_pair = len(alphabets) == 1 and len(alleles) == 2
    return same_pair or (all(len(allele) == 1 for allele in alleles) and numbers <= {"0", "1"})
