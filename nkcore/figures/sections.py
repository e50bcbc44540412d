"""The parts from which a report is made."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Figure(NamedTuple):
    name: str
    chart: Any
    caption: str = ""


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""


class Claim(NamedTuple):
    statement: str
    verdict: str  # holds, holds in part, does not hold, undecided or not tested
    reason: str
    evidence: Table


@dataclass
class Findings:
    """What an analysis adds to the report."""

    method: str = ""
    claims: list[Claim] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
