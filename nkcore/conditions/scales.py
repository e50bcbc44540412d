"""The scale on which a condition's fitness is measured. Different scales are never joined or subtracted."""

from collections.abc import Mapping
from typing import Any

from nkcore.conditions.kinds import PROBLEMS
from nkcore.outcomes import FITNESS_OUTCOMES
from nkcore.settings import SettingError

Row = Mapping[str, Any]
SCALE_KEYS = ("problem", "goal", "fitness", "normalise", "normalise_by", "exponent")
# Columns of `summary`, `curves` and `generations`.
IN_FITNESS = (*FITNESS_OUTCOMES, "peak_best", "best", "mean", "innate", "innate_best")


def scale_of(row: Row) -> tuple[Any, ...]:
    return tuple(row.get(key) for key in SCALE_KEYS)


def is_raw_nk(row: Row) -> bool:
    return row["problem"] == "nk" and not row.get("normalise")


def known_range(row: Row) -> tuple[float, float]:
    """The least and the greatest fitness or value that the settings allow."""
    return (0, 1) if row.get("normalise") else PROBLEMS[row["problem"]].raw_range_of(row)


def check_comparable(first: Row, second: Row, outcome: str, key: str = "outcome") -> None:
    if first["problem"] != second["problem"]:
        raise SettingError(
            "problem", f"must be of one kind to compare, not {first['problem']} and {second['problem']}"
        )
    unlike = [name for name in SCALE_KEYS if first.get(name) != second.get(name)]
    if unlike and outcome in IN_FITNESS:
        one, other = (
            ", ".join(f"{name} = {row.get(name)}".lower() for name in unlike) for row in (first, second)
        )
        raise SettingError(
            key,
            f"{outcome} is on different scales with {one} and with {other}, so a difference would mean "
            f"nothing. Give both the same {' and '.join(unlike)}, or compare found_optimum",
        )
