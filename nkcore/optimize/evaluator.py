"""Gets the outcomes of a search's rows: from the journal, from workers, or by calling the objective."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol, Self

import numpy as np

from nkcore.evaluation.call import Call, Timed
from nkcore.evaluation.failures import Streak, is_fault
from nkcore.evaluation.settings import EvaluationSettings
from nkcore.journal.file import Journal
from nkcore.lem.loop import Proposal, Search
from nkcore.lem.outcome import Evaluation, Failure, Outcome
from nkcore.lem.result import ObjectiveError, Result
from nkcore.optimize.arguments import TURNED_DOWN, Feasible
from nkcore.settings import SettingError
from nkcore.workers.pool import Task, Workers

_CONTROL = -1  # the index of a call that only asks whether the objective still works
_LONGEST_STREAK = 3  # times `give_up`


class Guard(Protocol):
    """Keeps a journal to one version of the objective. Either check may raise, and so end the run."""

    @property
    def environment(self) -> Mapping[str, str]:
        """Variables for the workers."""

    def while_waiting(self) -> None:
        """Called a few times a second while workers are busy."""

    def before_recording(self) -> None:
        """Called when an evaluation has ended, before its outcome is used."""


@dataclass
class Evaluator:
    search: Search
    call: Call
    how: EvaluationSettings
    workers: Workers | None
    journal: Journal | None
    guard: Guard | None
    feasible: Feasible | None

    def __post_init__(self) -> None:
        self._in_batches = not self.how.asynchronous and (
            not self.journal or self.journal.records.keep_to_batches
        )
        self._waiting: deque[Task] = deque()
        self._rows: dict[int, np.ndarray] = {}  # of the evaluations that are waiting or under way, by ticket
        self._ended: dict[int, Outcome] = {}  # and not yet told
        self._told = 0
        self._last_was_new = False
        self._streak, tally = Streak(), self.search.tally
        self._only_inherited_worked = tally.width is not None
        for _ in range(tally.count - len(tally.failures)):  # successes from before the run
            self._streak.count(0, 0.0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is KeyboardInterrupt and self._last_was_new and self._streak.unlikely:
            self._retry_streak()  # the user saw the outage first

    def __iter__(self) -> Iterator[tuple[Proposal, Outcome]]:
        """Each evaluation, to be told before the next is taken."""
        for proposal, outcome, is_new in self._by_batch() if self._in_batches else self._by_ending():
            self._last_was_new = is_new
            if self._only_inherited_worked and not isinstance(outcome, Failure):
                self._check_like_inherited(outcome)
            self._streak.count(self._told, self.search.tally.accepted(outcome))
            self._told += 1
            yield proposal, outcome
            if self._last_was_new and self._streak.length >= self.how.give_up and self._streak.unlikely:
                self._check_objective(longest=_LONGEST_STREAK * self.how.give_up)

    def is_replaying(self) -> bool:
        return not self._last_was_new

    def check_ending(self, result: Result) -> None:
        """Keep an outage too near the end to be noticed from staying in the journal for good."""
        if self.journal and self._last_was_new and self._streak.unlikely:
            self._waiting.clear()
            try:
                self._check_objective(longest=self.how.give_up)
            except ObjectiveError as error:
                error.result = result
                raise
            self._retry_streak()

    def _check_like_inherited(self, first_success: float | Evaluation) -> None:
        """Otherwise the whole budget would go on failures, and an old design would pass for feasible."""
        self._only_inherited_worked = False
        width = len(first_success.constraints) if isinstance(first_success, Evaluation) else 0
        if width != self.search.tally.width:
            raise SettingError(
                "evaluated",
                f"its values have {self.search.tally.width} constraints, and the objective gives {width}. "
                "Give each as an Evaluation with the same constraints, or pass the designs as starts",
            )

    def _by_batch(self) -> Iterator[tuple[Proposal, Outcome, bool]]:
        """In the order of asking, whatever the order in which they end. The flag marks a new evaluation."""
        while proposals := self.search.ask():
            rows = np.array([row for _, row in proposals])
            if self.journal and not self.search.is_confirming:
                rows = self.journal.recall(self._told, rows)
            tasks = list(enumerate(rows, start=self._told))
            recorded = [self.journal.records.outcome(*task) if self.journal else None for task in tasks]
            self._begin([task for task, outcome in zip(tasks, recorded, strict=True) if outcome is None])
            for (ticket, row), outcome in zip(tasks, recorded, strict=True):
                known = self._await(ticket) if outcome is None else self._if_feasible(row, outcome)
                yield Proposal(ticket, row), known, outcome is None

    def _by_ending(self) -> Iterator[tuple[Proposal, Outcome, bool]]:
        """In the order in which they end, with a new design for each worker as it comes free."""
        search = self.search
        for proposal, outcome in self.journal.replay(search) if self.journal else ():
            yield proposal, self._if_feasible(proposal.row, outcome), False
        self._begin(list(search.pending.items())[: search.left])  # in flight when the last run ended
        while True:
            if (room := min(self.how.workers, search.left) - len(self._rows)) > 0:
                self._begin(search.ask(room))
            if not self._rows:
                return
            self._hear()
            while self._ended:
                ticket = next(iter(self._ended))
                yield Proposal(ticket, search.pending[ticket]), self._ended.pop(ticket), True

    def _begin(self, tasks: Sequence[Any]) -> None:
        self._waiting.extend(map(tuple, tasks))
        self._rows.update(tasks)

    def _if_feasible(self, row: np.ndarray, recorded: Outcome) -> Outcome:
        if not self.feasible or self.feasible(self.call.space.decode(row)):
            return recorded
        return TURNED_DOWN

    def _await(self, ticket: int) -> Outcome:
        while ticket not in self._ended:
            self._hear()
        return self._ended.pop(ticket)

    def _hear(self) -> None:
        """Wait for an evaluation to end, and record it."""
        ticket, ended = self._next_to_end()
        if self.guard:
            self.guard.before_recording()
        if ticket != _CONTROL:
            proposal = Proposal(ticket, self._rows.pop(ticket))
            if self.journal and self._in_batches:
                self.journal.add(ticket, proposal, ended)
            elif self.journal:
                self.journal.add(self._told + len(self._ended), proposal, ended, self.search.asked)
        self._ended[ticket] = ended.outcome

    def _next_to_end(self) -> tuple[int, Timed]:
        if not self.workers:
            index, row = self._waiting.popleft()
            return index, self.call(row)
        while not (ended := self.workers.advance(self._waiting)):
            if self.guard:
                self.guard.while_waiting()
        return ended

    def _check_objective(self, longest: int) -> None:
        """Tell an outage from a bad part of the space, by evaluating the best design again.

        A cache may answer for that design, so its success excuses only a streak shorter than `longest`.
        """
        if (best := self.search.tally.best.row) is None:
            return
        if not self._streak.is_checked:
            self._streak.is_checked = True
            for _ in range(min(self._streak.controls, self.how.give_up)):
                self._waiting.appendleft((_CONTROL, best))
                if not is_fault(self.search.tally.accepted(self._await(_CONTROL))):
                    break
            else:
                self._stop(", and so does a design that worked before")
        if self._streak.length >= longest:
            self._stop(". If those designs are at fault, mark them as infeasible or raise give_up")

    def _stop(self, detail: str) -> NoReturn:
        self._retry_streak()
        advice = "Once it works, run again: those evaluations will be repeated. " if self.journal else ""
        raise ObjectiveError(
            f"objective: has stopped working. From evaluation {self._streak.first + 1:,}, "
            f"{self._streak.length:,} failed in a row{detail}. {advice}The error is:\n{self._streak.message}"
        )

    def _retry_streak(self) -> None:
        if self.journal:  # with those that were in flight when it began
            self.journal.retry_failures(max(0, self._streak.first - self.how.workers + 1))
