"""Gets the outcomes of a search's rows: from the journal, from workers, or by calling the objective."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol, Self

import numpy as np
from tqdm import tqdm

from nkcore.evaluation.call import Call, Timed
from nkcore.evaluation.failures import Streak, is_fault
from nkcore.evaluation.settings import EvaluationSettings
from nkcore.journal.file import Journal
from nkcore.lem.outcome import Failure, Outcome
from nkcore.lem.result import ObjectiveError, Result
from nkcore.workers.pool import Task, Workers

Feasible = Callable[[dict[str, Any]], bool]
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
    """Gives a batch's outcomes in the order of its rows, whatever the order in which they end."""

    evaluation: Call
    how: EvaluationSettings
    workers: Workers | None
    journal: Journal | None
    guard: Guard | None
    feasible: Feasible | None
    bar: tqdm

    def __post_init__(self) -> None:
        self._count = 0
        self._rows: dict[int, np.ndarray] = {}  # of this batch, by index
        self._ended: dict[int, Outcome] = {}
        self._waiting: deque[Task] = deque()
        self._best: tuple[float, np.ndarray] | None = None
        self._streak = Streak()
        self._last_was_new = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is KeyboardInterrupt and self._last_was_new and self._streak.unlikely:
            self._retry_streak()  # the user saw the outage first

    def __call__(self, rows: np.ndarray) -> Iterator[Outcome]:
        self._rows = dict(enumerate(rows, start=self._count))
        self._count += len(rows)
        recorded = {index: self._recorded(index, row) for index, row in self._rows.items()}
        self._ended = {index: outcome for index, outcome in recorded.items() if outcome is not None}
        self._waiting = deque(task for task in self._rows.items() if task[0] not in self._ended)
        for index, row in self._rows.items():
            outcome = self._await(index)
            self._last_was_new = recorded[index] is None
            self._streak.count(index, outcome)
            self._note_best(row, outcome)
            yield outcome
            if self._last_was_new and self._streak.length >= self.how.give_up and self._streak.unlikely:
                self._check_objective(longest=_LONGEST_STREAK * self.how.give_up)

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

    def _recorded(self, index: int, row: np.ndarray) -> Outcome | None:
        outcome = self.journal.records.outcome(index, row) if self.journal else None
        if outcome is None or not self.feasible or self.feasible(self.evaluation.space.decode(row)):
            return outcome
        return Failure("infeasible", "evaluated before `feasible` turned it down")

    def _await(self, index: int) -> Outcome:
        while index not in self._ended:
            done, ended = self._next_to_end()
            if self.guard:
                self.guard.before_recording()
            if self.journal and done != _CONTROL:
                self.journal.add(done, self._rows[done], ended)
            self._ended[done] = ended.outcome
        return self._ended.pop(index)

    def _next_to_end(self) -> tuple[int, Timed]:
        if not self.workers:
            index, row = self._waiting.popleft()
            return index, self.evaluation(row)
        while not (ended := self.workers.advance(self._waiting)):
            if self.guard:
                self.guard.while_waiting()
        return ended

    def _check_objective(self, longest: int) -> None:
        """Tell an outage from a bad part of the space, by evaluating the best design again.

        A cache may answer for that design, so its success excuses only a streak shorter than `longest`.
        """
        if self._best is None:
            return
        if not self._streak.is_checked:
            self._streak.is_checked = True
            for _ in range(min(self._streak.controls, self.how.give_up)):
                self._waiting.appendleft((_CONTROL, self._best[1]))
                if not is_fault(self._await(_CONTROL)):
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

    def _note_best(self, row: np.ndarray, outcome: Outcome) -> None:
        sign = -1 if self.evaluation.maximize else 1
        if isinstance(outcome, float) and (self._best is None or sign * outcome < sign * self._best[0]):
            self._best = outcome, row
            self.bar.set_postfix_str(f"best={outcome:.6g}", refresh=False)
        self.bar.update()
