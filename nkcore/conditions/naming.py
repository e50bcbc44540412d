"""How a condition and its settings read in figures, tables and claims."""

from collections.abc import Mapping, Sequence
from typing import Any

from nkcore.lem.improved.settings import LemSettings

_SELF_EXPLAINING = ("problem", "method", "schedule", "inheritance", "path", "network")
_OF_LEARNING = ("inheritance", "genes_examined", "learning_cost", "selection_on")
LEM_SWITCHES = tuple(key for key in LemSettings.model_fields if key.startswith("use_"))


def is_control(row: Mapping[str, Any]) -> bool:
    """Whether this is lem with a part switched off."""
    return any(row[key] is False for key in LEM_SWITCHES)


def text_of(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"
    return "" if value is None else str(value)


def setting_text(value: Any) -> str:
    """Settings keep enough digits to stay distinct."""
    return f"{value:.6g}" if isinstance(value, float) else text_of(value)


def as_written(row: Mapping[str, Any], column: str) -> Any:
    """A setting's value as a study file has it. `sample: all` is stored as null, among numbers."""
    value = row.get(column)
    return "all" if column == "sample" and value is None and row.get("network") else value


def _goes_without_saying(column: str, row: Mapping[str, Any], columns: Sequence[str]) -> bool:
    """A schedule implies the hybrid method, learning's settings mean nothing without learning, and
    imitators climb and lem's parts are on unless a label says otherwise."""
    schedule = row["schedule"] if "schedule" in columns else None
    if schedule and (column == "method" or (schedule.startswith("0:") and column in _OF_LEARNING)):
        return True
    if column == "learning" and "imitation" in columns:
        return bool(row[column] == "climb")
    return "method" in columns and column in LEM_SWITCHES and row[column]


def name_of(column: str, row: Mapping[str, Any]) -> str:
    of_landscape = column == "k" or (column == "n" and row.get("moves"))
    return column.upper() if of_landscape else column.replace("_", " ")


def label_of(row: Mapping[str, Any], columns: Sequence[str], named: bool = True) -> str:
    """Such as "K = 6, 4:20". Unless `named`, one column's value stands alone."""
    parts = []
    for column in columns:
        if (own := as_written(row, column)) is not None and not _goes_without_saying(column, row, columns):
            bare = column in _SELF_EXPLAINING or (not named and len(columns) == 1)
            value = str(own).capitalize() if column == "inheritance" else setting_text(own)
            parts.append(("" if bare else f"{name_of(column, row)} = ") + value)
    unset = (f"no {name_of(column, row)}" for column in columns if row[column] is None)
    return ", ".join(parts) or (", ".join(unset) if named else "none")
