"""How columns and their values read in figures and tables."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.naming import label_of
from nkcore.conditions.scales import is_raw_nk
from nkcore.conditions.selecting import has_events, schedule_of
from nkcore.layout.figure_plans import shown_column

_TITLES = {
    "n": "N",
    "k": "K",
    "p": "p",
    "q": "q",
    "schedule": "Schedule (learning:reproduction)",
    "fitness": "Fitness function",
    "step": "Event",
    "best": "Best fitness",
    "mean": "Mean fitness",
    "peak_best": "Peak best fitness",
    "best_ever": "Best fitness ever",
    "best_adult": "Best adult fitness",
    "mean_adult": "Mean adult fitness",
    "best_final": "Best fitness at the last event",
    "mean_final": "Mean fitness at the last event",
    "average_best": "Best fitness, averaged over time",
    "average_mean": "Mean fitness, averaged over time",
    "evaluations_to_target": "Expected evaluations to target",
    "found_optimum": "Share that found the optimum",
    "reached_target": "Share that reached the target",
    "exploring": "Share of exploring updates",
    "exploiting": "Share of exploiting updates",
    "diversity": "Diversity (sites apart)",
    "innate": "Mean innate fitness",
    "innate_best": "Best innate fitness",
    "innate_final": "Mean innate fitness at the last event",
    "learned_distance": "Genotype to phenotype (sites)",
}
_OF_ADULTS = {"best": "best_adult", "mean": "mean_adult"}
_NEWBORNS = " (Darwinian hybrids: as newborns)"


def title_of(column: str, rows: Sequence[Mapping[str, Any]] = ()) -> str:
    """`rows` are the conditions shown, which decide what fitness is called."""
    words = column.replace("_", " ").strip()
    title = _TITLES.get(column, words.capitalize() if words[:1].isascii() else words)  # β is not Β
    if rows and not any(map(has_events, rows)) and column == "step":
        return "Checkpoint"
    if column in ("best_final", "mean_final") and any(map(_may_end_newborn, rows)):
        title += _NEWBORNS
    if any(row["moves"] is None for row in rows):
        return "Variables" if column == "n" else title.replace("fitness", "value")
    is_raw = rows and column in _TITLES and all(map(is_raw_nk, rows))
    return title.replace("fitness", "raw fitness") if is_raw else title


def value_title(figure: Mapping[str, Any], rows: Sequence[Mapping[str, Any]], columns: StudyColumns) -> str:
    """That of the values which a figure shows. One name may be read at several moments, so it says which."""
    column, by_generation = shown_column(figure), figure["x"] == "generation"
    if not (record := columns.record_behind(column)):
        if column == "learned_distance" and figure["kind"] != "curve":
            return f"{title_of(column)}, last adults"
        return title_of(_OF_ADULTS.get(column, column) if by_generation else column, rows)
    if by_generation:
        moment = ", as adults" if column == record else ", as born"
    elif figure["kind"] == "curve":
        moment = ""
    elif column == record:
        moment = " at the last event" + _NEWBORNS * any(map(_may_end_newborn, rows))
    else:
        moment = ", averaged over time"
    return title_of(record) + moment


def _may_end_newborn(row: Mapping[str, Any]) -> bool:
    return all(schedule_of(row)) and row["lamarckian_probability"] < 1


def all_numbers(rows: Sequence[Mapping[str, Any]], column: str) -> bool:
    return all(type(row[column]) in (int, float) and math.isfinite(row[column]) for row in rows)


def labels_in_order(
    rows: Sequence[Mapping[str, Any]], columns: Sequence[str], named: bool = False
) -> list[str]:
    """Numbers rise, and words keep the order in which the study first names them."""
    first = {
        column: {value: at for at, value in enumerate(dict.fromkeys(row[column] for row in rows))}
        for column in columns
    }

    def place(row: Mapping[str, Any], column: str) -> float:
        return (
            row[column]
            if type(row[column]) in (int, float)
            else -1e300
            if row[column] is None
            else first[column][row[column]]
        )

    ordered = sorted(rows, key=lambda row: [place(row, column) for column in columns])
    return list(dict.fromkeys(label_of(row, columns, named) for row in ordered))
