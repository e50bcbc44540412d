"""Split a delimited text file into columns of text, and keep the line on which each row starts."""

import csv
import io
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nkcore.errors import InputError
from nkcore.landscapes.files.names import FITNESS_WORDS, names_genotypes, plain
from nkcore.landscapes.files.numbers import UNMEASURED, is_number

MAX_BYTES = 10**9
MAX_LINES = 10_000_000
MAX_COLUMNS = 8192
HEAD_ROWS = 200  # the header is looked for among these

_HEAD_CHARACTERS = 1 << 18
_BATCH_ROWS = 2048
_SEPARATORS = "\t;,| "
_LISTED = 8


@dataclass(frozen=True)
class Table:
    """Trimmed text cells. A cell is null where its row ended early."""

    names: list[str]
    columns: list[pa.ChunkedArray]
    lines: np.ndarray
    separator: str

    def only(self, rows: np.ndarray) -> "Table":
        """The rows that a mask marks."""
        if rows.all():
            return self
        mask = pa.array(rows)
        return replace(self, columns=[cells.filter(mask) for cells in self.columns], lines=self.lines[rows])

    def places(self, rows: np.ndarray, column: int) -> str:
        """The lines and cells of the rows that a mask marks, for a message."""
        marked = np.flatnonzero(rows)
        cells = self.columns[column]
        shown = [f"line {self.lines[row]} ({quoted(cells[row].as_py() or '')})" for row in marked[:_LISTED]]
        return listed(shown, len(marked))


class _Header(NamedTuple):
    merit: tuple[bool, int, int]
    names: list[str]
    last_line: int
    separator: str


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(items: Sequence[str], total: int | None = None, limit: int = _LISTED) -> str:
    """The first few items, and how many more there are."""
    more = (total or len(items)) - min(len(items), limit)
    return ", ".join(items[:limit]) + (f" and {more:,} more" if more else "")


def read_table(path: Path, fitness_column: str | None) -> Table:
    """Read the rows below the header. `fitness_column` helps to tell the header from a title."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"the file is larger than the limit of {MAX_BYTES:,} bytes.")
        # Bytes that are not UTF-8 do no harm in titles and notes; in alleles they are refused later.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            header = _find_header(file.read(_HEAD_CHARACTERS), fitness_column)
            _check_line_count(file)
            return _read_body(file, header)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}.") from None


def _check_line_count(file: TextIO) -> None:
    file.seek(0)
    count = 0
    while block := file.read(1 << 20):
        count += block.count("\n")
        if count > MAX_LINES:
            raise InputError(f"the file has more than the limit of {MAX_LINES:,} lines.")


def _find_header(head: str, fitness_column: str | None) -> _Header:
    if not head.strip():
        raise InputError("the file is empty.")
    if "\0" in head:
        raise InputError(
            "the file is not UTF-8 text. It may be a workbook (xlsx), an archive or UTF-16 text: "
            'unpack it, or save it as "CSV UTF-8".'
        )
    fitness_names = FITNESS_WORDS | {plain(fitness_column or "fitness")}
    headers = [header for mark in _SEPARATORS for header in _possible_headers(head, mark, fitness_names)]
    if not headers:
        raise InputError(
            f"found no header in the first {HEAD_ROWS} lines. Put a line such as 'genotype,fitness' above "
            "the data, with commas, semicolons or tabs between the columns."
        )
    header = max(headers, key=lambda header: header.merit)
    if len(header.names) > MAX_COLUMNS:
        raise InputError(f"the header has {len(header.names):,} columns; the limit is {MAX_COLUMNS:,}.")
    return header


def _possible_headers(head: str, separator: str, fitness_names: frozenset[str]) -> Iterator[_Header]:
    """Rows that could be the header. The best has the shape of the rows below it, and known names."""
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(_filled(row), len(row), reader.line_num) for row in islice(reader, HEAD_ROWS)]
    except csv.Error:
        return
    rows = [row for row in rows if row[0]]
    data_widths = set()
    for position, (names, width, line) in enumerate(rows):
        has_fitness = any(plain(name) in fitness_names for name in names)
        if not has_fitness and any(map(is_number, names)):
            data_widths.add(len(names))
            continue
        known = has_fitness + any(map(names_genotypes, names))
        # Taking a row amid the data for the header would drop the rows above it.
        if len(names) < 2 or (not known and len(names) in data_widths):
            continue
        below = rows[position + 1 :]
        if separator == " " and names[0] == "#":  # as numpy.savetxt writes a header
            first = next((cells for cells, _, _ in below if not _is_comment(cells, separator)), [])
            is_data = any(is_number(cell) or cell.lower() in UNMEASURED for cell in first)
            if is_data and len(first) == len(names) - 1 >= 2:
                names, width = names[1:], width - 1
        fitting = sum(2 <= len(cells) <= len(names) <= size for cells, size, _ in below)
        is_sentence = separator == " " and not any(size == width for _, size, _ in below)
        if not is_sentence:
            yield _Header((known > 0 and 2 * fitting > len(below), known, fitting), names, line, separator)


def _filled(row: list[str]) -> list[str]:
    """The trimmed cells, up to the last that holds something."""
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_comment(row: list[str], separator: str) -> bool:
    """A genotype or an id may start with '#' too, but then a fitness stands beside it."""
    if separator == " " and row[0] == "#":
        return True
    return row[0].lstrip().startswith("#") and not any(map(is_number, _filled(row)))


def _read_body(file: TextIO, header: _Header) -> Table:
    file.seek(0)
    width = len(header.names)
    lines = array("i")
    rows = _rows(islice(file, header.last_line, None), header, lines)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    while batch := list(chain.from_iterable(islice(rows, _BATCH_ROWS))):
        cells = pc.utf8_trim_whitespace(pa.array(batch, pa.string()))
        for column, chunk in enumerate(chunks):
            chunk.append(cells.take(np.arange(column, len(cells), width)))
    if not lines:
        raise InputError(f"there are no rows below the header on line {header.last_line}.")
    return Table(header.names, list(map(pa.chunked_array, chunks)), np.array(lines), header.separator)


def _rows(text: Iterable[str], header: _Header, lines: "array[int]") -> Iterator[Sequence[str | None]]:
    """Rows as wide as the header. The line of each is appended to `lines`."""
    reader = csv.reader(text, delimiter=header.separator, skipinitialspace=True, strict=True)
    width = len(header.names)
    line = first_line = header.last_line + 1
    try:
        for row in reader:
            comment = row and "#" in row[0] and _is_comment(row, header.separator)
            if not comment and (cells := row if len(row) == width else _fitted(row, width, line)):
                lines.append(line)
                yield cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line} has a misplaced quote or an overlong cell ({error}).") from None


def _fitted(row: list[str], width: int, line: int) -> Sequence[str | None]:
    """Pad or cut a row to the header's width. Empty lines give no cells."""
    filled = _filled(row)
    if not filled:
        return []
    if len(filled) > width:
        raise InputError(
            f"line {line} has {len(filled)} cells, but the header names {width} columns. Name every column, "
            "and put quotes around a cell that holds the separator, such as a decimal comma."
        )
    return [*row[:width], *[None] * (width - len(row))]
