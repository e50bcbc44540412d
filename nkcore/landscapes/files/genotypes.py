"""Turn a table's genotype column or site columns into numbered alleles."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nkcore.errors import InputError
from nkcore.landscapes.files.cells import Table, quoted
from nkcore.landscapes.files.columns import Columns
from nkcore.landscapes.files.numbers import UNMEASURED, is_number

MAX_SITES = 4096
MAX_ALLELES = 255

_ALLELE_SEPARATORS = "|;,/:_ -"
_SUMMARY = re.compile(r"(?i:total|average)|Mean|Sum")  # MEAN and SUM could be peptides
_NO_ALLELE = re.compile("|".join([*UNMEASURED, r"#\S+[!?]"]), re.IGNORECASE)  # NA, #REF!
_WHOLE = re.compile(r"[0-9]+(\.0+)?")
_MUTATION = r"(p\.)?[A-Z]([a-z]{2})?[1-9][0-9]*([A-Z]([a-z]{2})?|[*=]|del)"  # A23T, p.Ala23Thr
_MUTATIONS = rf"^((?i:wt|wild.?type)|{_MUTATION}([+{_ALLELE_SEPARATORS}]+{_MUTATION})*)$"
_AS_TEXT = "Format the column as text and export it again, or set genotype_column to the site columns."


class Site(NamedTuple):
    alphabet: tuple[str, ...]
    alleles: np.ndarray


def read_sites(table: Table, columns: Columns) -> tuple[list[Site], str]:
    """Every site, and the text that stands between the alleles of a genotype."""
    for column in columns.sites if columns.genotype is None else [columns.genotype, *columns.sites]:
        _check_cells(table, column)
    if columns.genotype is not None and not columns.sites:
        return _split_genotypes(table, columns.genotype)
    _check_site_count(len(columns.sites))
    sites = [_column_site(table, column) for column in columns.sites]
    if columns.genotype is not None:
        return sites, _check_agreement(table, columns.genotype, columns.sites, sites) or _joiner(sites)
    return sites, _joiner(sites)


def _joiner(sites: list[Site]) -> str:
    alleles = [allele for site in sites for allele in site.alphabet]
    if all(len(allele) == 1 for allele in alleles):
        return ""
    return next((mark for mark in "-" + _ALLELE_SEPARATORS if mark not in "".join(alleles)), " | ")


def _check_cells(table: Table, column: int) -> None:
    cells, name = table.columns[column], quoted(table.names[column])
    blank = pc.equal(cells, "").fill_null(True).to_numpy()
    if blank.any():
        raise InputError(
            f"column {name} is blank beside a fitness on {table.places(blank, column)}. "
            "Give every site an allele, the wild type's too, or delete the row."
        )
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        garbled = pc.match_substring(cells, "\N{REPLACEMENT CHARACTER}").to_numpy()
        if garbled.any():
            places = table.places(garbled, column)
            raise InputError(f'column {name} is not UTF-8 text on {places}. Save the file as "CSV UTF-8".')


def _check_site_count(count: int) -> None:
    if count > MAX_SITES:
        raise InputError(f"the genotypes have {count:,} sites; the limit is {MAX_SITES:,}.")


def _check_allele_count(count: int, place: str) -> None:
    if count > MAX_ALLELES:
        raise InputError(
            f"{place} has {count:,} alleles; the limit is {MAX_ALLELES}. "
            "If it is not a site, set genotype_column to the columns that are."
        )


def _site(cells: pa.ChunkedArray, place: str) -> Site:
    distinct = pc.unique(cells)
    _check_allele_count(len(distinct), place)
    alphabet = distinct.sort()
    return Site(tuple(alphabet.to_pylist()), pc.index_in(cells, alphabet).to_numpy().astype(np.uint8))


def _column_site(table: Table, column: int) -> Site:
    """A site from its own column, where a spreadsheet or data frame may have treated alleles as numbers."""
    cells, place = table.columns[column], f"column {quoted(table.names[column])}"
    site = _site(cells, place)
    others = [allele for allele in site.alphabet if not is_number(allele)]
    if 0 < len(others) < len(site.alphabet) and all(map(_NO_ALLELE.fullmatch, others)):
        places = table.places(pc.is_in(cells, pa.array(others)).to_numpy(), column)
        raise InputError(f"{place} numbers its alleles but has none on {places}. Fill in or delete the row.")
    if any("." in allele for allele in site.alphabet) and all(map(_WHOLE.fullmatch, site.alphabet)):
        return _site(pc.replace_substring_regex(cells, r"\.0+$", ""), place)
    return site


def _check_agreement(table: Table, genotype: int, site_columns: list[int], sites: list[Site]) -> str:
    """Check that the site columns spell the genotype column; return what it puts between alleles."""
    written = table.columns[genotype]
    cells = [pa.array(site.alphabet).take(site.alleles) for site in sites]
    first_row = [column[0].as_py() for column in cells]
    separator = next((mark for mark in _ALLELE_SEPARATORS if mark.join(first_row) == written[0].as_py()), "")
    spelt = pc.binary_join_element_wise(*cells, separator)
    differs = pc.not_equal(written, spelt).to_numpy()
    if not differs.any():
        return separator
    row = int(differs.argmax())
    site_names = ",".join(table.names[column] for column in site_columns)
    lost_zeros = written[row].as_py().lstrip("0") == spelt[row].as_py().lstrip("0")
    raise InputError(
        f"column {quoted(table.names[genotype])} disagrees with the site columns on "
        f"{table.places(differs, genotype)}; on line {table.lines[row]} they spell "
        f"{quoted(spelt[row].as_py())}. "
        + ("A spreadsheet has probably dropped leading zeros. " if lost_zeros else "")
        + "Correct the rows, or set genotype_column to the right one: "
        f"{quoted(table.names[genotype])} or {quoted(site_names)}."
    )


def _split_genotypes(table: Table, column: int) -> tuple[list[Site], str]:
    cells = table.columns[column]
    _check_not_rounded(table, column)
    _check_not_mutations(table, column)
    if _SUMMARY.fullmatch(last := cells[-1].as_py()):
        raise InputError(f"line {table.lines[-1]} ({last!r}) is a summary, not a genotype. Delete the row.")
    separator = next((mark for mark in _ALLELE_SEPARATORS if _separates(cells, mark)), "")
    if not separator:
        length = _common_length(table, column, pc.utf8_length(cells).to_numpy())
        return list(_character_sites(cells, length)), ""
    parts = pc.split_pattern(cells, separator)
    length = _common_length(table, column, pc.list_value_length(parts).to_numpy())
    sites = [
        _site(pc.utf8_trim_whitespace(pc.list_element(parts, site)), f"site {site + 1}")
        for site in range(length)
    ]
    if _could_be_segments(sites) or (separator == "-" and _could_be_gapped(cells, sites)):
        raise InputError(
            f"in genotypes such as {quoted(cells[0].as_py())} on line {table.lines[0]}, a site may be one "
            f"character or all that stands between two {separator!r}. For the first, remove the "
            f"{separator!r}, or write '.' where it is a gap; for the second, give each site a column."
        )
    return sites, separator


def _separates(cells: pa.ChunkedArray, mark: str) -> bool:
    """Whether a mark stands between alleles in every genotype, unlike the gaps of an alignment."""
    if mark not in cells[0].as_py():
        return False
    return pc.all(pc.match_substring_regex(cells, f"^[^{mark}]+([{mark}][^{mark}]+)+$")).as_py()


def _could_be_segments(sites: list[Site]) -> bool:
    """Whether the parts look like stretches of a sequence (ACG-TT) as much as like alleles (Ala-Gly)."""
    lengths = [{len(allele) for allele in site.alphabet} for site in sites]
    text = "".join(allele for site in sites for allele in site.alphabet)
    aligned = all(len(found) == 1 for found in lengths) and any(found != {1} for found in lengths)
    return aligned and text in (text.upper(), text.lower())


def _could_be_gapped(cells: pa.ChunkedArray, sites: list[Site]) -> bool:
    """Whether the genotypes look like an alignment in which each has as many gaps (A-CG, AC-G)."""
    alleles = [allele for site in sites for allele in site.alphabet]
    text = "".join(alleles)
    letters = len(text) > len(alleles) and text.isalpha() and (text.isupper() or text.islower())
    return letters and len(pc.unique(pc.utf8_length(cells))) == 1


def _check_not_mutations(table: Table, column: int) -> None:
    """Labels such as A23T and G45C are of one length, but their digits are positions and not alleles."""
    cells = table.columns[column]
    labels = pc.match_substring_regex(cells, _MUTATIONS).to_numpy()
    if labels.all() and len(pc.unique(pc.replace_substring_regex(cells, "[^0-9]", ""))) > 1:
        raise InputError(
            f"column {quoted(table.names[column])} names mutations, not whole genotypes, on "
            f"{table.places(labels, column)}. Write out each sequence, or give each site a column."
        )


def _check_not_rounded(table: Table, column: int) -> None:
    rounded = pc.match_substring_regex(table.columns[column], r"^[0-9]+(\.[0-9]+|[0-9.,]*[eE]\+[0-9]+)$")
    if pc.any(rounded).as_py():
        raise InputError(
            f"column {quoted(table.names[column])} holds numbers, not genotypes, on "
            f"{table.places(rounded.to_numpy(), column)}. A spreadsheet may have converted them. {_AS_TEXT}"
        )


def _common_length(table: Table, column: int, lengths: np.ndarray) -> int:
    usual = int(np.bincount(lengths).argmax())
    _check_site_count(usual)
    if (lengths == usual).all():
        return usual
    cells, longest = table.columns[column], int(lengths.max())
    if pc.all(pc.match_substring_regex(cells, "^(0|[1-9][0-9]*)$")).as_py():
        usual, advice = longest, f"A spreadsheet has probably dropped leading zeros. {_AS_TEXT}"
    else:
        advice = "Write every site of every genotype, with '-' for a gap, or set genotype_column."
    raise InputError(
        f"the genotypes in column {quoted(table.names[column])} differ in length: "
        f"{table.places(np.arange(len(lengths)) == (lengths == usual).argmax(), column)} has {usual} sites, "
        f"unlike {table.places(lengths != usual, column)}. {advice}"
    )


def _character_sites(cells: pa.ChunkedArray, length: int) -> Iterable[Site]:
    narrow = pc.all(pc.string_is_ascii(cells)).as_py()
    encoding, dtype = ("ascii", "u1") if narrow else ("utf-32-le", "<u4")
    code_points = np.empty((length, len(cells)), dtype)
    start = 0
    for chunk in cells.chunks:
        block = np.frombuffer("".join(chunk.to_pylist()).encode(encoding), dtype)
        code_points[:, start : start + len(chunk)] = block.reshape(len(chunk), length).T
        start += len(chunk)
    for site, points in enumerate(code_points):
        present = np.bincount(points) > 0
        _check_allele_count(int(present.sum()), f"site {site + 1}")
        ranks = (present.cumsum() - 1).astype(np.uint8)
        yield Site(tuple(map(chr, np.flatnonzero(present))), ranks[points])
