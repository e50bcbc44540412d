"""A study's conditions with their estimates, and paired comparisons between them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import Any

from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.scales import check_comparable
from nkcore.conditions.selecting import distinguishing, select
from nkcore.errors import InputError
from nkcore.jobs.builds import quoted
from nkcore.settings import OwnColumn, SettingError, unknown
from nkcore.statistics.estimates import Scope, check_known, columns_for, sample
from nkcore.statistics.intervals import LEVEL, Estimate
from nkcore.statistics.paired import Sample, contrast
from nkcore.store.results import Database
from nkcore.store.summaries import Columns, fetch, read_scopes, summarise

_VALUES_KEPT = 4_000_000  # of runs, which the next contrasts may need again


class Estimates(Database):
    @cached_property
    def is_of_earlier_format(self) -> bool:
        """Formats 1 and 2 lack intervals, generations, optimisers' traces and users' own columns."""
        return int(self.provenance["format"]) <= 2

    @cached_property
    def columns(self) -> StudyColumns:
        own = [] if self.is_of_earlier_format else self.rows("FROM own_columns ORDER BY position")
        return StudyColumns({row["name"]: OwnColumn(row["role"], row["description"]) for row in own})

    @cached_property
    def outcomes(self) -> list[str]:
        """The outcomes that `runs` has. Earlier formats lack some."""
        stored = self.sql("FROM run_results").columns
        return [name for name in self.columns.outcomes if name in stored]

    @cached_property
    def conditions(self) -> list[dict[str, Any]]:
        """The rows of `summary`, in the order of their numbers."""
        query = (
            "SELECT summary.*, computation FROM summary JOIN conditions USING (condition) ORDER BY condition"
        )
        rows = self.rows(query)
        if self.is_of_earlier_format:
            rows = [dict.fromkeys(self.columns.settings) | row for row in rows]
            columns = summarise(self.connection, self.outcomes, self._scopes)
            for name in columns.keys() - {"computation", "replicates", "peak_step"}:
                for row in rows:
                    value = columns[name][row["computation"] - 1].item()
                    row[name] = None if math.isnan(value) else value
        return rows

    @cached_property
    def _scopes(self) -> list[Scope]:
        return read_scopes(self.connection, self.columns.records)

    def scope(self, condition: int) -> Scope:
        return self._scopes[self.conditions[condition - 1]["computation"] - 1]

    def condition(self, settings: Mapping[str, Any]) -> int:
        """The number of the one condition that has these settings."""
        found = [self.conditions[at] for at in select(self.conditions, settings, "settings", self.columns)]
        if len(found) > 1:
            more = ", ".join(distinguishing(found, (), self.columns))
            raise InputError(f"{dict(settings)} fits {len(found)} conditions; also give {more}")
        return found[0]["condition"]

    def compare(
        self,
        first: Mapping[str, Any] | int,
        second: Mapping[str, Any] | int,
        outcome: str = "best_adult",
        **shared: Any,
    ) -> Estimate:
        """The first condition less the second, paired by replicate.

        Each is a condition's number, or its settings beyond the `shared` ones.
        """
        a, b = (
            self.condition(shared | dict(one)) if isinstance(one, Mapping) else one for one in (first, second)
        )
        if not all(one in range(1, len(self.conditions) + 1) for one in (a, b)):
            raise InputError(
                f"compare takes settings, or conditions' numbers from 1 to {len(self.conditions)}"
            )
        check_comparable(self.conditions[a - 1], self.conditions[b - 1], outcome)
        difference = self.contrast([(a, 1), (b, -1)], outcome)
        check_known(difference, outcome)
        return difference

    def contrast(self, weights: Iterable[tuple[int, float]], outcome: str, level: float = LEVEL) -> Estimate:
        """The sum of some conditions' outcome, each times its weight, paired by replicate."""
        if outcome not in self.outcomes:
            raise SettingError("outcome", unknown("column", outcome, self.outcomes))
        merged = defaultdict[int, float](float)  # conditions that are the same runs cancel
        for condition, weight in weights:
            merged[self.conditions[condition - 1]["computation"]] += weight
        if not any(merged.values()):
            return Estimate.exactly(0.0, self.conditions[0]["replicates"])
        return contrast(
            (weight, self._sample(computation, outcome, level))
            for computation, weight in merged.items()
            if weight
        )

    @cached_property
    def _sample(self) -> Callable[[int, str, float], Sample]:
        kept = lru_cache(max(4, min(1024, _VALUES_KEPT // self.conditions[0]["replicates"])))

        @kept
        def runs(computation: int, outcome: str) -> Columns:
            names = ", ".join(map(quoted, columns_for(outcome)))
            query = f"SELECT {names} FROM run_results WHERE computation = {computation} ORDER BY replicate"
            return fetch(self.connection, query)

        @kept
        def read(computation: int, outcome: str, level: float) -> Sample:
            return sample(runs(computation, outcome), outcome, self._scopes[computation - 1], level)

        return read
