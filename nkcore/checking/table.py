"""The rows of a table of published results, with numbers as numbers."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.conditions.kinds import all_setting_columns
from nkcore.errors import InputError
from nkcore.landscapes.files.cells import MISSING, NUMBER, Column, check_limit, quoted
from nkcore.landscapes.files.fitness import read_fitness
from nkcore.landscapes.files.formats import read_columns
from nkcore.landscapes.files.names import ROW_NAMES, plain
from nkcore.settings import normal

MAX_ROWS = 100_000
PlacedRow = tuple[str, dict[str, Any]]  # where it stands, for messages, and its cells that are not blank


def read_rows(path: Path, expected: Iterable[str]) -> list[PlacedRow]:
    """`expected` names help to tell the header from a title."""
    try:
        table, separator = read_columns(path, list(expected))
        check_limit(len(table[0].lines), MAX_ROWS, "rows")
        rows: list[dict[str, Any]] = [{} for _ in table[0].lines]
        names = [normal(column.name) for column in table]
        for name, column in zip(names, table, strict=True):
            if re.fullmatch(ROW_NAMES, plain(name)):
                continue
            if names.count(name) > 1:
                raise InputError(f"two columns are named {quoted(column.name)}.")
            column.refuse(column.cells.is_null().to_numpy(), "has no cell", "The row ends before it.")
            for at, value in _values(name, column, separator):
                rows[at][name] = value
    except InputError as error:  # whose examples are of landscapes
        raise InputError(f"{path}: {str(error).replace('genotype,fitness', 'k,step,mean,mean_se')}") from None
    lines = table[0].lines
    return [(f"{path}, {table[0].unit} {line}", row) for line, row in zip(lines, rows, strict=True) if row]


def _values(name: str, column: Column, separator: str) -> Iterator[tuple[int, Any]]:
    setting, cells = all_setting_columns().get(name), column.cells.to_pylist()
    numeric = column.matches(NUMBER) & (not setting or setting.type is not str)  # 0110 may be a genotype
    if numeric.any():
        numbers = read_fitness(column.only(numeric), separator).tolist()
        for at, number in zip(np.flatnonzero(numeric).tolist(), numbers, strict=True):
            yield at, int(number) if number.is_integer() and abs(number) < 2**53 else number
    for at in np.flatnonzero(~numeric & ~column.matches(MISSING)).tolist():
        yield at, {"true": True, "false": False}.get(cells[at].lower(), cells[at])
