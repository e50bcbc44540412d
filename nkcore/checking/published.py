"""Sort a row's columns into settings, a moment and results."""

import math
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from nkcore.conditions.columns import as_text
from nkcore.settings import SettingError

MOMENTS = ("step", "generation")
NOTES = (*MOMENTS, "replicates", "group")


class Published(NamedTuple):
    """One number of the authors'."""

    place: str
    group: str
    settings: dict[str, Any]
    moment: tuple[str, int] | None  # one of MOMENTS and its number, or else it is of whole runs
    result: str
    value: float
    se: float  # NaN where they give none
    replicates: float  # likewise


def published_in(
    place: str, written: dict[str, Any], row: dict[str, Any], setting_names: Collection[str]
) -> Iterator[Published]:
    """`row` is what the paper's `translate` makes of the row as `written`."""
    settings = {key: value for key, value in row.items() if key in setting_names}
    rest = {key: value for key, value in row.items() if key not in settings and value is not None}
    names = (f"{key}={as_text(value)}" for key, value in written.items() if key not in rest)
    group = str(rest.get("group", " ".join(names) or "all"))
    moments = [(key, _whole(rest, key, int(key == "generation"))) for key in MOMENTS if key in rest]
    if len(moments) > 1:
        raise SettingError("generation", "cannot go with step in one row")
    replicates = _whole(rest, "replicates", 1) if "replicates" in rest else math.nan
    for key in rest:
        if key not in NOTES and not key.endswith("_se"):
            value, se = _number(rest, key), _number(rest, f"{key}_se")
            if se < 0:
                raise SettingError(f"{key}_se", f"cannot be negative; got {se}")
            yield Published(
                place, group, settings, moments[0] if moments else None, key, value, se, replicates
            )
        elif key not in NOTES and key.removesuffix("_se") not in rest:
            raise SettingError(key, f"has no value of {key.removesuffix('_se')} beside it")


def _number(row: dict[str, Any], key: str) -> float:
    if key not in row:
        return math.nan
    if type(row[key]) not in (int, float) or not math.isfinite(row[key]):
        raise SettingError(
            key,
            f"must be a plain number; got {row[key]!r:.60}. "
            "If the column is no result, name it as a setting or delete it",
        )
    return float(row[key])


def _whole(row: dict[str, Any], key: str, least: int) -> int:
    if (number := _number(row, key)) % 1 or number < least:
        raise SettingError(key, f"must be a whole number from {least}; got {row[key]}")
    return int(number)
