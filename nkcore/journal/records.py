"""The evaluations that a journal holds, and what follows from them for a run with a given time limit.

Runs with different limits share their evaluations up to the first that one of them cuts short. From
there each takes its own course, so an index may have several records.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nkcore.evaluation.failures import is_fault, limit_exceeded, timed_out
from nkcore.lem.outcome import Evaluation, Failure, Outcome


class Record(NamedTuple):
    row: np.ndarray
    outcome: Outcome
    seconds: float
    limit: float | None  # of the run that made it; None once that run's course has been given up
    ticket: int | None  # of its proposal; None for a design that was never asked for
    asked: int | None  # how many designs had been asked for when it ended; None if the run kept to batches


class Records:
    def __init__(self, timeout: float | None) -> None:
        self.limit = float(f"{timeout or math.inf:g}")  # as a time-out's message has it
        self._by_index: dict[int, list[Record]] = {}
        self._added: list[Record] = []  # those that know `asked`, in the order in which they ended
        self._same_course: set[float] = set()  # the limits under which the run so far would be this one

    def __iter__(self) -> Iterator[Record]:
        return (record for records in self._by_index.values() for record in records)

    @property
    def keep_to_batches(self) -> bool:
        return not self._added

    def in_order(self) -> Iterator[tuple[Record, Outcome]]:
        """The evaluations in the order of telling, with their outcomes under this run's limit."""
        for index in sorted(self._by_index):
            own = [one for one in self._by_index[index] if one.asked is None]
            outcome = self.outcome(index, own[-1].row) if own else None
            if outcome is not None:
                yield own[-1]._replace(asked=index + 1), outcome
        for one in self._added:
            if one.seconds > self.limit or (limit_exceeded(one.outcome) or 0) >= self.limit:
                yield one, timed_out(self.limit)
            elif not limit_exceeded(one.outcome):
                yield one, one.outcome

    def successes(self) -> Iterator[tuple[int, np.ndarray, float | Evaluation]]:
        """The index, row and outcome of each evaluation that has a value within this run's limit."""
        for index, records in self._by_index.items():
            for one in records:
                if not isinstance(one.outcome, Failure) and one.seconds <= self.limit:
                    yield index if one.ticket is None else one.ticket, one.row, one.outcome

    def add(self, index: int, record: Record) -> None:
        self._by_index.setdefault(index, []).append(record)
        if record.asked is not None:
            self._added.append(record)
        if record.limit is not None:
            self._same_course.add(record.limit)

    def forget_failures(self, first: int | None) -> None:
        """Drop the faults from index `first` on, or else every failure, with the course that followed."""

        def is_dropped(outcome: Outcome) -> bool:
            return isinstance(outcome, Failure) if first is None else is_fault(outcome)

        dropped: set[int] = set()
        for index, records in self._by_index.items():
            if index >= (first or 0):
                dropped.update(id(one.row) for one in records if is_dropped(one.outcome))
                records[:] = [one._replace(limit=None) for one in records if not is_dropped(one.outcome)]
        self._added = [one for one in self._added if id(one.row) not in dropped]

    def recall(self, first: int, rows: np.ndarray) -> np.ndarray:
        """The next batch, in which a row that has no record gives way to one that this course had there."""
        recalled = rows.copy()
        for index, row in enumerate(recalled, first):
            own = [one for one in self._by_index.get(index, ()) if one.limit in self._same_course]
            if own and not self._of(index, row):
                row[:] = own[-1].row
        for index, row in enumerate(recalled, first) if self._same_course - {self.limit} else ():
            cut_short = self._is_cut_short(index, row, self.limit)
            self._same_course = {
                limit for limit in self._same_course if self._is_cut_short(index, row, limit) == cut_short
            }
        return recalled

    def outcome(self, index: int, row: np.ndarray) -> Outcome | None:
        """What this evaluation gives under this run's limit, or None if only making it can tell."""
        if self._is_cut_short(index, row, self.limit):
            return timed_out(self.limit)
        finished = [one for one in self._of(index, row) if not limit_exceeded(one.outcome)]
        return finished[-1].outcome if finished else None

    def _of(self, index: int, row: np.ndarray) -> list[Record]:
        return [one for one in self._by_index.get(index, ()) if np.array_equal(one.row, row)]

    def _is_cut_short(self, index: int, row: np.ndarray, limit: float) -> bool:
        return any(
            one.seconds > limit or (limit_exceeded(one.outcome) or 0) >= limit for one in self._of(index, row)
        )
