"""Turn a table's fitness column into numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nkcore.errors import InputError
from nkcore.landscapes.files.cells import Table, quoted
from nkcore.landscapes.files.numbers import NUMBER, UNMEASURED

_THOUSANDS = r"^[-+−]?[1-9][0-9]{0,2},[0-9]{3}$"


def measured_rows(table: Table, column: int) -> Table:
    """The table without the rows whose fitness is blank."""
    cells, name = table.columns[column], quoted(table.names[column])
    if cells.null_count:
        raise InputError(
            f"the row ends before column {name} on {table.places(cells.is_null().to_numpy(), 0)}. "
            "Give the row all its cells, blank or not, or start a comment with '#'."
        )
    unmeasured = pc.is_in(pc.ascii_lower(cells), pa.array(UNMEASURED)).to_numpy()
    if unmeasured.all():
        raise InputError(f"column {name} holds no measurement. Set fitness_column to the column that does.")
    return table.only(~unmeasured)


def read_fitness(table: Table, column: int) -> np.ndarray:
    cells = table.columns[column]
    _check_finite(table, column, pc.match_substring_regex(cells, f"^{NUMBER}$").to_numpy())
    _check_decimal_mark(table, column)
    cells = pc.replace_substring(pc.replace_substring(cells, ",", "."), "−", "-")
    fitness = cells.cast(pa.float64()).to_numpy()
    _check_finite(table, column, np.isfinite(fitness))
    return fitness


def _check_finite(table: Table, column: int, finite: np.ndarray) -> None:
    if not finite.all():
        raise InputError(
            f"column {quoted(table.names[column])} is not a finite number on "
            f"{table.places(~finite, column)}. Write a plain number with no unit or thousands separator, "
            "leave the cell blank if it was not measured, or set fitness_column to another column."
            + ("" if finite[0] else f" If line {table.lines[0]} is the header, delete the title above it.")
        )


def _check_decimal_mark(table: Table, column: int) -> None:
    """Refuse commas that may group thousands. Between semicolons a comma is the decimal mark."""
    cells, name = table.columns[column], quoted(table.names[column])
    commas = pc.match_substring(cells, ",").to_numpy()
    if not commas.any():
        return
    points = pc.match_substring(cells, ".").to_numpy()
    if points.any():
        raise InputError(
            f"column {name} has a comma on {table.places(commas, column)} but a point on "
            f"{table.places(points, column)}. Use one decimal mark and no thousands separator."
        )
    if table.separator != ";" and pc.match_substring_regex(cells, _THOUSANDS).to_numpy()[commas].all():
        raise InputError(
            f"in column {name} the comma may mark decimals or thousands on {table.places(commas, column)}. "
            "Use a decimal point and no thousands separator."
        )
