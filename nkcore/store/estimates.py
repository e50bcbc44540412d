"""A study's conditions with their estimates, and paired comparisons between them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, Self

from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.scales import check_comparable
from nkcore.conditions.selecting import distinguishing, select
from nkcore.errors import InputError
from nkcore.jobs.builds import quoted
from nkcore.settings import OwnColumn, SettingError, unknown
from nkcore.statistics.differences import Difference
from nkcore.statistics.estimates import Scope, check_known, columns_for, sample
from nkcore.statistics.intervals import LEVEL, Estimate, Levels
from nkcore.statistics.paired import Sample, contrast
from nkcore.store.results import Database
from nkcore.store.summaries import Columns, fetch, read_scopes, summarise

Picked = Mapping[str, Any] | int
_VALUES_KEPT = 4_000_000  # of runs, which the next contrasts may need again
_VALUES_AT_ONCE = 100_000


class Estimates(Database):
    @classmethod
    def being_built(cls, connection: Any, scopes: list[Scope]) -> Self:
        """Those of a database that is still open for writing."""
        estimates = cls.__new__(cls)
        estimates.connection, estimates._scopes = connection, scopes
        return estimates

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
        first: Picked | list[Picked],
        second: Picked | list[Picked],
        outcome: str = "best_adult",
        second_study: "Estimates | None" = None,
        **shared: Any,
    ) -> Any:
        """The first condition less the second, paired by replicate, with an interval and a `p_value`.

        Each is a condition's number, or its settings beyond the `shared` ones. Lists give a list, with each
        of the first less each of the second, corrected for their number. The second is one of
        `second_study`, if you give other results there.
        """
        other = self if second_study is None else second_study
        if not isinstance(other, Estimates):
            raise InputError('second_study takes results, such as nkcore.Results("todd2020")')
        if self.conditions[0]["replicates"] != other.conditions[0]["replicates"]:
            raise InputError("a paired comparison needs the same number of replicates in both studies")
        pairs = list(product(self._numbers(first, shared), other._numbers(second, shared)))
        levels, found = Levels(len(pairs)), []
        for a, b in pairs:
            check_comparable(self.conditions[a - 1], other.conditions[b - 1], outcome)
            if other is self:
                terms = self.terms([(a, outcome, 1), (b, outcome, -1)], levels)
            else:
                terms = self.terms([(a, outcome, 1)], levels) + other.terms([(b, outcome, -1)], levels)
            found.append(Difference.of(self.paired(terms), levels))
            check_known(found[-1], outcome)
        return found if isinstance(first, list) or isinstance(second, list) else found[0]

    def _numbers(self, picked: Picked | list[Picked], shared: dict[str, Any]) -> list[int]:
        given = picked if isinstance(picked, list) else [picked]
        numbers = [self.condition(shared | dict(one)) if isinstance(one, Mapping) else one for one in given]
        if not numbers or not all(one in range(1, len(self.conditions) + 1) for one in numbers):
            raise InputError(
                f"compare takes settings, or conditions' numbers from 1 to {len(self.conditions)}"
            )
        return numbers

    def contrast(self, weights: Iterable[tuple[int, float]], outcome: str, level: float = LEVEL) -> Estimate:
        """The sum of some conditions' outcome, each times its weight, paired by replicate."""
        return self.paired(self.terms(((condition, outcome, weight) for condition, weight in weights), level))

    def terms(
        self, weights: Iterable[tuple[int, str, float]], level: float | Levels
    ) -> list[tuple[float, Sample]]:
        """From conditions, outcomes and weights. Conditions that are the same runs cancel."""
        merged = defaultdict[tuple[int, str], float](float)
        for condition, outcome, weight in weights:
            if outcome not in self.outcomes:
                raise SettingError("outcome", unknown("column", outcome, self.outcomes))
            merged[self.conditions[condition - 1]["computation"], outcome] += weight
        # The weights of a slope cancel only to within rounding.
        return [(weight, self._sample(*key, level)) for key, weight in merged.items() if abs(weight) > 1e-15]

    def paired(self, terms: list[tuple[float, Sample]]) -> Estimate:
        return contrast(terms) if terms else Estimate.exactly(0.0, self.conditions[0]["replicates"])

    def values(self, computation: int, outcome: str) -> Columns:
        """The columns of its runs that the outcome needs, in the order of replicates."""
        block, at = divmod(computation - 1, self._block_size)
        return {name: values[at] for name, values in self._block(block, outcome).items()}

    @cached_property
    def _block_size(self) -> int:
        return max(1, _VALUES_AT_ONCE // self.conditions[0]["replicates"])

    @cached_property
    def _block(self) -> Callable[[int, str], Columns]:
        """The runs of some neighbouring computations. A query for each would take most of the time."""
        size, replicates = self._block_size, self.conditions[0]["replicates"]

        @lru_cache(max(4, _VALUES_KEPT // (size * replicates)))
        def read(block: int, outcome: str) -> Columns:
            first = block * size + 1
            query = f"""SELECT (computation - {first}) * {replicates} + replicate AS "its place",
                    {", ".join(map(quoted, columns_for(outcome)))}
                FROM run_results WHERE computation BETWEEN {first} AND {first + size - 1}"""
            found = fetch(self.connection, query)
            places = found.pop("its place").astype(int)
            for values in found.values():
                values[places] = values.copy()
            return {name: values.reshape(-1, replicates) for name, values in found.items()}

        return read

    @cached_property
    def _sample(self) -> Callable[[int, str, float | Levels], Sample]:
        @lru_cache(max(4, min(1024, _VALUES_KEPT // self.conditions[0]["replicates"])))
        def read(computation: int, outcome: str, level: float | Levels) -> Sample:
            runs = {name: values.copy() for name, values in self.values(computation, outcome).items()}
            levels = level.values if isinstance(level, Levels) else level
            return sample(runs, outcome, self._scopes[computation - 1], levels)

        return read
