"""The columns of one study: nkcore's, and those that users' parts bring."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from nkcore.conditions.kinds import all_setting_columns, setting_columns
from nkcore.outcomes import RUN_OUTCOMES, SERIES
from nkcore.settings import OwnColumn

Row = Mapping[str, Any]
RECORDS = "its records"  # in the rows from which figures are planned; no setting can have this name


class Reading(NamedTuple):
    """A column of `generations`: a series of `curves` at one moment of a lifetime."""

    series: str
    moment: Literal["born", "adult"]
    description: str


_READINGS = {
    "best": Reading("best", "adult", "The best fitness of the adults: those that have done their learning."),
    "mean": Reading("mean", "adult", "The adults' mean fitness."),
    "innate_best": Reading("best", "born", "The best fitness as born, before learning."),
    "innate": Reading("mean", "born", "The mean fitness as born."),
    "diversity": Reading(
        "diversity", "adult", "With `measures`: the mean number of sites at which two genotypes differ."
    ),
    "learned_distance": Reading(
        "learned_distance",
        "adult",
        "With `measures`: the mean number of sites at which an adult differs from its genotype.",
    ),
    "distinct_phenotypes": Reading(
        "distinct_phenotypes",
        "adult",
        "With `measures`: the number of different phenotypes among the adults.",
    ),
}
POOLED_OUTCOMES = ("peak_best", "median_evaluations_to_target")  # of a condition, and of no single run


def as_text(value: Any) -> str:
    """A setting's value as a study file has it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _common_type(values: Iterable[Any]) -> type:
    """Whole numbers among others become floats. Any other mixture becomes text, as do huge integers."""
    kinds = {
        str if type(value) is int and abs(value) >= 2**63 else type(value)
        for value in values
        if value is not None
    }
    return float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else str


@dataclass(frozen=True)
class StudyColumns:
    own: Mapping[str, OwnColumn] = field(default_factory=dict)

    def own_names(self, *roles: str) -> list[str]:
        return [name for name, column in self.own.items() if column.role in roles]

    @cached_property
    def settings(self) -> list[str]:
        return [*all_setting_columns(), *self.own_names("problem", "method")]

    @cached_property
    def problem_settings(self) -> list[str]:
        return [*setting_columns("problem"), *self.own_names("problem")]

    @cached_property
    def records(self) -> list[str]:
        return self.own_names("record")

    @cached_property
    def series(self) -> list[str]:
        """Those of `curves` and `traces`."""
        return [*SERIES, *self.records]

    @cached_property
    def record_outcomes(self) -> dict[str, str]:
        """The description of each column that records add to `runs`."""
        spans = {"": "at the last event", "average_": "averaged over all events"}
        return {
            prefix + name: f"The record `{name}`, {span}."
            for name in self.records
            for prefix, span in spans.items()
        }

    @cached_property
    def outcomes(self) -> list[str]:
        """The numbers that each run has."""
        return [*RUN_OUTCOMES, *self.record_outcomes]

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """Those of `generations`."""
        readings = dict(_READINGS)
        for name in self.records:
            readings[name] = Reading(name, "adult", f"The record `{name}` of the adults.")
            readings[f"innate_{name}"] = Reading(name, "born", f"The record `{name}` as born.")
        return readings

    def record_behind(self, column: str) -> str | None:
        return next(
            (name for name in self.records if column in (name, f"average_{name}", f"innate_{name}")), None
        )

    def types(self, rows: Sequence[Row]) -> dict[str, type]:
        """That of each of the users' settings, from its values."""
        names = self.own_names("problem", "method")
        return {name: _common_type(row.get(name) for row in rows) for name in names}

    def widened(self, rows: Sequence[Row]) -> list[dict[str, Any]]:
        """The rows as the database has them: with one type for each setting."""
        casts = {name: as_text if kind is str else kind for name, kind in self.types(rows).items()}
        return [
            {**row, **{name: cast(row[name]) for name, cast in casts.items() if row.get(name) is not None}}
            for row in rows
        ]


BUILT_IN = StudyColumns()  # those of a study without users' parts


def tabulated(conditions: Sequence[Any]) -> tuple[list[dict[str, Any]], StudyColumns]:
    """The rows and columns from which a study's figures are planned."""
    columns = StudyColumns({name: own for one in conditions for name, own in one.own_columns.items()})
    rows = columns.widened([condition.row for condition in conditions])
    for row, condition in zip(rows, conditions, strict=True):
        row[RECORDS] = [name for name in columns.records if name in condition.own_columns]
    return rows, columns
