"""A study as a claim sees it. A user's function gets this as its argument."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nkcore.conditions.columns import RECORDS, StudyColumns
from nkcore.conditions.naming import as_written, label_of
from nkcore.conditions.pairing import default_outcome
from nkcore.conditions.scales import IN_FITNESS, check_comparable
from nkcore.conditions.selecting import Row, check_column, distinguishing, select
from nkcore.errors import InputError
from nkcore.settings import SettingError, normal
from nkcore.statistics.quantities import Choice, Quantity, Relation, Side, Sum, Test, trend


class Lacking(SettingError):
    """The study does not have the conditions that a claim needs, or has several where it needs one."""


class NeedsResults(BaseException):
    """Planning has taken a function as far as it can go. No `except Exception` of the user's hides this."""


class Mean(NamedTuple):
    condition: int
    outcome: str


@dataclass(frozen=True, eq=False)
class OwnValues:
    values: np.ndarray  # [replicate]


@dataclass(frozen=True, eq=False)
class OwnInterval:
    at_level: Callable[[float], Sequence[float]]


class Conditions:
    """A study's conditions, with their settings. It remembers each search, as claims make many."""

    def __init__(
        self, rows: Sequence[Row], columns: StudyColumns, runs_of: Callable[[int], Hashable]
    ) -> None:
        """`runs_of` gives the same value for the positions of conditions that are the same runs."""
        self.rows, self.columns, self.runs_of = rows, columns, runs_of
        self._found: dict[tuple[str, str], set[int]] = {}

    def row(self, at: int) -> dict[str, Any]:
        return {"condition": at + 1} | {key: self.rows[at].get(key) for key in self.columns.settings}

    def having(self, name: str, value: Any, key: str) -> set[int]:
        if (name, repr(value)) not in self._found:
            check_column(key, name, ["condition", *self.columns.settings])
            try:
                found = (
                    [at for at in range(len(self.rows)) if at + 1 == value]
                    if name == "condition"
                    else select(self.rows, {name: value}, key, self.columns)
                )
            except SettingError:
                found = []
            self._found[name, repr(value)] = set(found)
        return self._found[name, repr(value)]

    def select(self, wanted: Mapping[str, Any], key: str, among: set[int] | None = None) -> list[int]:
        """Positions. There must be some, and some for each value of a list."""
        left = set(range(len(self.rows))) if among is None else among
        for name, value in ((normal(name), value) for name, value in wanted.items()):
            values = list(value) if isinstance(value, list | tuple | range) and value else [value]
            found = [left & self.having(name, one, key) for one in values]
            if not all(found):
                have = dict.fromkeys(str(as_written(self.row(at), name)) for at in sorted(left))
                lacked = values[found.index(set())]
                cause = f"no condition left has {name} = {lacked}; they have {', '.join([*have][:20])}"
                raise Lacking(key, cause)
            left = set().union(*found)
        return sorted(left)

    def distinct(self, positions: Iterable[int]) -> list[int]:
        """The first of any that are the same runs."""
        first: dict[Hashable, int] = {}
        for at in positions:
            first.setdefault(self.runs_of(at), at)
        return list(first.values())

    def apart(self, positions: Iterable[int], named: Iterable[str] = ()) -> list[str]:
        """The further settings that tell them apart."""
        return distinguishing([self.rows[at] for at in positions], list(named), self.columns)

    def label(self, at: int, keys: Iterable[str]) -> str:
        row = {key: at + 1 if key == "condition" else self.rows[at].get(key) for key in keys}
        return label_of({**row, "moves": self.rows[at].get("moves")}, list(row))

    def mean(self, at: int, outcome: str, name: str) -> Quantity:
        check_column("outcome", outcome, self.columns.outcomes)
        if (record := self.columns.record_behind(outcome)) and record not in self.rows[at][RECORDS]:
            raise Lacking("outcome", f"condition {at + 1} does not record {record}. Leave it out with where")
        return Quantity(name or outcome, Sum({Mean(at + 1, outcome): 1.0}))

    def check_scales(self, test: Test) -> None:
        means = [term for term in test.terms if isinstance(term, Mean) and term.outcome in IN_FITNESS]
        for other in means[1:]:
            check_comparable(self.rows[means[0].condition - 1], self.rows[other.condition - 1], other.outcome)


class StudyView:
    """The conditions that a claim's `where` keeps. Methods narrow them further by settings, as `where` does,
    or by `condition`, a number. An outcome that is left out is the claim's."""

    def __init__(
        self, conditions: Conditions, where: Mapping[str, Any], outcome: str | None, results: Any = None
    ) -> None:
        self._all, self._kept, self._results = conditions, set(conditions.select(where, "where")), results
        self._outcome = outcome or default_outcome([conditions.rows[at] for at in self._kept], paired=True)

    def _select(self, settings: Mapping[str, Any]) -> list[int]:
        return self._all.select(settings, "settings", self._kept)

    def _one(self, settings: Mapping[str, Any]) -> int:
        found = self._select(settings)
        if len(found) > 1 and len(found := self._all.distinct(found)) > 1:
            more = ", ".join(self._all.apart(found))
            raise Lacking("settings", f"{dict(settings)} fits {len(found)} conditions; also give {more}")
        return found[0]

    def conditions(self, /, **settings: Any) -> list[dict[str, Any]]:
        """Each one's settings, with its number under `condition`."""
        return [self._all.row(at) for at in self._select(settings)]

    def values(self, setting: str, /, **settings: Any) -> list[Any]:
        """Those that a setting takes, but for null. Numbers rise, and words keep the study's order."""
        check_column("setting", normal(setting), self._all.columns.settings)
        found = dict.fromkeys(self._all.rows[at].get(normal(setting)) for at in self._select(settings))
        values: list[Any] = [value for value in found if value is not None]
        return values if any(isinstance(value, str) for value in values) else sorted(values)

    def mean(self, outcome: str | None = None, /, **settings: Any) -> Quantity:
        """The mean over replicates of the one condition that has these settings."""
        at = self._one(settings)
        label = self._all.label(at, map(normal, settings))
        name = f"{outcome} of {label}" if outcome and label else label
        return self._all.mean(at, normal(outcome or self._outcome), name)

    def means(self, outcome: str | None = None, /, **settings: Any) -> list[Quantity]:
        """That of each condition that has these settings."""
        found, column = self._all.distinct(self._select(settings)), normal(outcome or self._outcome)
        keys = self._all.apart(found) or list(map(normal, settings))
        return [self._all.mean(at, column, self._all.label(at, keys)) for at in found]

    def highest(self, quantities: Iterable[Quantity]) -> Choice:
        """Whichever is truly highest. Intervals allow for the choice."""
        return Choice(_options(quantities), highest=True)

    def lowest(self, quantities: Iterable[Quantity]) -> Choice:
        return Choice(_options(quantities), highest=False)

    def grows(self, quantities: Mapping[Any, Quantity], name: str, case: str = "") -> list[Test]:
        """The tests that the quantities grow with their keys, which are values of something of this name."""
        return _trend(quantities, name, "above", case)

    def falls(self, quantities: Mapping[Any, Quantity], name: str, case: str = "") -> list[Test]:
        return _trend(quantities, name, "below", case)

    @property
    def results(self) -> Any:
        """The database, with `sql`, `rows` and `compare` as `nkcore.Results` has them."""
        if self._results is None:
            raise NeedsResults
        return self._results

    def runs(self, outcome: str | None = None, /, **settings: Any) -> np.ndarray:
        """One condition's outcome in each replicate, in order. Null is NaN."""
        at, column = self._one(settings), normal(outcome or self._outcome)
        self._all.mean(at, column, "")
        return self.results.values(self._all.runs_of(at), column)[column].copy()

    def mean_of(self, values: Sequence[float], name: str) -> Quantity:
        """The mean of a number of your own for each replicate. It has Student's interval."""
        numbers, replicates = np.array(values, float), self.results.conditions[0]["replicates"]
        if numbers.shape != (replicates,):
            raise InputError(
                f"mean_of takes a number for each of {replicates} replicates, not the shape {numbers.shape}"
            )
        return Quantity(str(name), Sum({OwnValues(numbers): 1.0}))

    def interval(self, at_level: Callable[[float], Sequence[float]], name: str) -> Choice:
        """An estimate of your own, to compare with a number. From a level of confidence such as 0.99, the
        function returns the estimate, and the low and the high end of its interval."""
        return Choice([(str(name), Sum({OwnInterval(at_level): 1.0}))])


def _trend(quantities: Mapping[Any, Quantity], name: str, relation: Relation, case: str) -> list[Test]:
    if not isinstance(quantities, Mapping) or not all(
        isinstance(one, Quantity) for one in quantities.values()
    ):
        raise InputError(f"grows and falls take a dict of means, not {quantities!r:.80}")
    if len(quantities) < 2:
        raise Lacking("trend", f"it needs at least two values of {name}")
    return list(trend(quantities, name, relation, str(case)))


def _options(quantities: Iterable[Quantity]) -> list[tuple[str, Sum]]:
    found = [quantities] if isinstance(quantities, Side) else list(quantities)
    if not found or not all(isinstance(one, Quantity) for one in found):
        raise InputError(f"highest and lowest take a list of means, not {found!r:.80}")
    return [(one.name, one.value) for one in found if isinstance(one, Quantity)]
