"""Picking conditions by their settings, and finding the settings that tell them apart."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nkcore.conditions.columns import BUILT_IN, StudyColumns, as_text
from nkcore.conditions.kinds import PROBLEMS, all_setting_columns
from nkcore.conditions.naming import as_written
from nkcore.hybrid.automatic import resolve_genes
from nkcore.settings import SettingError, mapping, parse_rate, resolve_rate, unknown

Row = Mapping[str, Any]
# The first choices for telling conditions apart. A user's part goes before the settings that it makes null.
_WORDS = ("problem", "method", "schedule", "fitness", "draw", "n", "k", "learning", "mutation")


def has_events(row: Row) -> bool:
    """Whether a population lives through a schedule, as a hybrid's does and an optimiser's does not."""
    return row.get("schedule") is not None


def schedule_of(row: Row) -> tuple[int, int]:
    """The learning events of a lifetime, and the reproductions. Without events, both are 0."""
    lifetime, reproductions = (row.get("schedule") or "0:0").split(":")
    return int(lifetime), int(reproductions)


def _matches(row: Row, key: str, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return any(_matches(row, key, one) for one in wanted)
    value = as_written(row, key) if isinstance(wanted, str) else row.get(key)
    if key not in all_setting_columns():  # a user's text keeps its case, and may stand for a number
        return bool(value == (as_text(wanted) if isinstance(value, str) and wanted is not None else wanted))
    if not isinstance(wanted, str) or value is None:
        return bool(value == wanted)
    if key == "genes_examined":
        return bool(value == resolve_genes(wanted.lower(), row["moves"]))
    if key == "mutation_rate":
        with contextlib.suppress(ValueError):  # what is no rate matches nothing
            return bool(value == resolve_rate(key, parse_rate(wanted), row.get("variable_sites") or row["n"]))
    return str(value).lower() == wanted.lower()


def select(
    rows: Sequence[Row], wanted: Mapping[str, Any], key: str = "where", columns: StudyColumns = BUILT_IN
) -> list[int]:
    """The positions of the conditions that have these settings. There must be some."""
    positions = list(range(len(rows)))
    for name, value in mapping(key, dict(wanted), "{k: 6}").items():
        check_column(key, name, columns.settings)
        found = [at for at in positions if _matches(rows[at], name, value)]
        if not found:
            have = ", ".join(
                map(str, list(dict.fromkeys(as_written(rows[at], name) for at in positions))[:20])
            )
            raise SettingError(key, f"no condition left has {name} = {value}; they have {have}")
        positions = found
    return positions


def distinguishing(
    rows: Sequence[Row], named: Iterable[str] = (), columns: StudyColumns = BUILT_IN
) -> list[str]:
    """The settings that it takes, beyond those named, to tell these conditions apart."""
    groups, extra = [tuple(row.get(key) for key in named) for row in rows], []
    present = {key for row in rows for key in row}
    for key in [*_WORDS, *columns.settings]:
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
