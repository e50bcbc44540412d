"""How columns and their values read in figures and tables."""

import math
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.naming import as_written, label_of
from nkcore.conditions.scales import is_raw_nk
from nkcore.conditions.selecting import has_events, schedule_of
from nkcore.hybrid.trait_settings import TRAIT_SERIES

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
    "distinct_phenotypes": "Number of distinct phenotypes",
    "plasticity": "Share of plastic loci",
    "correct": "Share of correct alleles",
    "incorrect": "Share of incorrect alleles",
    "undecided": "Share of undecided alleles",
}
_OF_ADULTS = {"best": "best_adult", "mean": "mean_adult"}
_NEWBORNS = " (Darwinian hybrids: as newborns)"


def title_of(column: str, rows: Sequence[Mapping[str, Any]] = ()) -> str:
    """`rows` are the conditions shown, which decide what fitness is called."""
    title = _TITLES.get(column, capital(column.replace("_", " ").strip()))
    if column == "change_every" and len(units := {row["change_unit"] for row in rows}) == 1:
        return f"{units.pop() or 'events'} between changes".capitalize()
    if rows and not any(map(has_events, rows)) and column == "step":
        return "Checkpoint"
    if column in ("best_final", "mean_final") and any(map(_may_end_newborn, rows)):
        title += _NEWBORNS
    if any(row["moves"] is None for row in rows):
        return "Variables" if column == "n" else title.replace("fitness", "value")
    is_raw = rows and column in _TITLES and all(map(is_raw_nk, rows))
    return title.replace("fitness", "raw fitness") if is_raw else title


def value_title(
    column: str, figure: Mapping[str, Any], rows: Sequence[Mapping[str, Any]], columns: StudyColumns
) -> str:
    """That of a column which a figure shows. One name may be read at several moments, so it says which."""
    by_generation = figure["x"] == "generation"
    if not (record := columns.record_behind(column)):
        if column == "learned_distance" and figure["kind"] != "curve":
            return f"{title_of(column)}, last adults"
        return title_of(_OF_ADULTS.get(column, column) if by_generation else column, rows)
    learned = record not in TRAIT_SERIES  # which stay the same for life
    if by_generation and learned:
        moment = ", as adults" if column == record else ", as born"
    elif figure["kind"] == "curve":
        moment = ""
    elif column == record:
        moment = " at the last event" + _NEWBORNS * learned * any(map(_may_end_newborn, rows))
    else:
        moment = ", averaged over time"
    return title_of(record) + moment


def axis_and_legend(titles: Sequence[str]) -> tuple[str, list[str]]:
    """For columns that share an axis. It takes the words that they share, if they end alike: "Best fitness"
    and "Mean fitness" become "Fitness", with "Best" and "Mean"."""
    words = [title.split() for title in titles]
    start, end = (_shared_words([own[::way] for own in words]) for way in (1, -1))
    if not end or start + end >= min(map(len, words)):
        return "; ".join(titles), list(titles)
    parts = [words[0][:start] + words[0][-end:], *(own[start:-end] for own in words)]
    axis, *legend = (capital(" ".join(part)) for part in parts)
    return axis, legend


def _shared_words(titles: Sequence[Sequence[str]]) -> int:
    """The number of first words that all have in common."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*titles, strict=False))))


def capital(words: str) -> str:
    return words[:1].upper() + words[1:] if words[:1].isascii() else words  # β is not Β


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
            if as_written(row, column) is None
            else math.inf  # all, after any number
            if row[column] is None
            else first[column][row[column]]
        )

    ordered = sorted(rows, key=lambda row: [place(row, column) for column in columns])
    return list(dict.fromkeys(label_of(row, columns, named) for row in ordered))
