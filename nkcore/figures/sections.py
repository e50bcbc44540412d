"""The parts from which a report is made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Figure(NamedTuple):
    """An Altair chart for the report, with the name of its files."""

    name: str
    chart: Any
    caption: str = ""


class Table(NamedTuple):
    """A table for the report. Each row has a value for each heading."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""


class Claim(NamedTuple):
    text: str
    verdict: str  # holds, holds in part, does not hold, undecided or not tested
    reason: str
    evidence: Table


@dataclass
class Findings:
    """What a study's applications and functions add to the report."""

    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
