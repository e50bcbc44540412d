"""Picking conditions by their settings, and finding the settings that tell them apart."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nkcore.conditions.kinds import PROBLEMS, all_setting_columns
from nkcore.hybrid.settings import resolve_genes
from nkcore.settings import SettingError, mapping, parse_rate, resolve_rate, unknown

Row = Mapping[str, Any]
_WORDS = ("problem", "method", "schedule", "n", "k")  # the first choices for telling conditions apart


def _matches(row: Row, key: str, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return any(_matches(row, key, one) for one in wanted)
    value = row.get(key)
    if not isinstance(wanted, str) or value is None:
        return bool(value == wanted)
    if key == "genes_examined":
        return bool(value == resolve_genes(wanted.lower(), row["moves"]))
    if key == "mutation_rate":
        with contextlib.suppress(ValueError):  # what is no rate matches nothing
            return bool(value == resolve_rate(key, parse_rate(wanted), row.get("variable_sites") or row["n"]))
    return str(value).lower() == wanted.lower()


def select(rows: Sequence[Row], wanted: Mapping[str, Any], key: str = "where") -> list[int]:
    """The positions of the conditions that have these settings. There must be some."""
    positions = list(range(len(rows)))
    for name, value in mapping(key, dict(wanted), "{k: 6}").items():
        check_column(key, name, all_setting_columns())
        found = [at for at in positions if _matches(rows[at], name, value)]
        if not found:
            have = ", ".join(map(str, list(dict.fromkeys(rows[at].get(name) for at in positions))[:20]))
            raise SettingError(key, f"no condition left has {name} = {value}; they have {have}")
        positions = found
    return positions


def distinguishing(rows: Sequence[Row], named: Iterable[str] = ()) -> list[str]:
    """The settings that it takes, beyond those named, to tell these conditions apart."""
    groups, extra = [tuple(row.get(key) for key in named) for row in rows], []
    present = {key for row in rows for key in row}
    for key in [*_WORDS, *all_setting_columns()]:
        finer = (
            [(*group, row.get(key)) for group, row in zip(groups, rows, strict=True)]
            if key in present
            else groups
        )
        if len(set(finer)) > len(set(groups)):
            groups = finer
            extra.append(key)
    return extra


def problem_kinds(*classes: type) -> list[str]:
    """The values of the column `problem` that these settings classes stand for."""
    return [kind for kind, settings in PROBLEMS.items() if issubclass(settings, classes)]


def check_column(key: str, column: str, allowed: Iterable[str]) -> None:
    if column not in allowed:
        raise SettingError(key, f"{column!r:.80} is an " + unknown("column here", column, allowed))


def count_distinct(rows: Sequence[Row], keys: Sequence[str]) -> int:
    return len({tuple(row.get(key) for key in keys) for row in rows})
