"""Keeps the journal of `minimize` to the functions that it was begun with.

A change to code, or to a number that it computes with, is an edit. Other values, such as the name of a
scratch file, differ between runs of one program, so for those the recorded evaluations are put to a test.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np

from nkcore.errors import InputError
from nkcore.evaluation.call import Objective
from nkcore.journal.file import Journal
from nkcore.lem.outcome import Evaluation, Failure, Outcome
from nkcore.lem.space import Space
from nkcore.optimize.arguments import Feasible
from nkcore.usercode.fingerprint import Fingerprint, differences, is_code

Evaluate = Callable[[int, np.ndarray], Outcome]
Success = tuple[int, np.ndarray, float | Evaluation]


class FunctionGuard:
    """A part that the objective changes, such as a count of calls, may be as a run found it or left it."""

    def __init__(self, objective: Objective, feasible: Feasible | None) -> None:
        self.environment: dict[str, str] = {}
        self._functions = {"objective": objective, "feasible": feasible}
        self._feasible, self._evaluations, self._was_tested = feasible, 0, False
        found = Fingerprint(self._functions)
        self.code, self._numbers = found.parts, found.numbers

    @contextmanager
    def guarding(self, journal: Journal, space: Space, keep: bool, evaluate: Evaluate) -> Iterator[Self]:
        self._journal = journal
        changed = self._changed(space)
        if changed and not keep:
            if all(isinstance(record.outcome, Failure) for record in journal.records):
                journal.retry_failures()
            else:
                self._check(changed, evaluate)
        if (changed or journal.code is None) and not journal.refusal:
            journal.record_code(self.code)
        try:
            yield self
        finally:
            if self._evaluations or (self._was_tested and not journal.refusal):
                self._record_state()

    def while_waiting(self) -> None:
        pass

    def before_recording(self) -> None:
        self._evaluations += 1
        if self._evaluations == 1:
            if self._journal.refusal:  # the replay has borne `feasible` out
                self._journal.record_code(self.code)
            self._record_state()  # the run may be killed before its end

    def _changed(self, space: Space) -> list[str]:
        journal, feasible = self._journal, self._feasible
        if journal.code is not None:
            since_the_end = set(differences(journal.code | journal.state, self.code))
            return [label for label in differences(journal.code, self.code) if label in since_the_end]
        # An earlier release recorded no code. A design that `feasible` turns down still proves it new.
        if feasible and not all(feasible(space.decode(record.row)) for record in journal.records):
            return ["feasible"]
        return []

    def _check(self, changed: list[str], evaluate: Evaluate) -> None:
        if edits := list(filter(self._is_edit, changed)):
            raise self._refusal(edits)
        if doubts := [label for label in changed if label.startswith("objective")]:
            self._test_values(doubts, evaluate)
        if doubts := [label for label in changed if label.startswith("feasible")]:
            self._journal.refusal = self._refusal(doubts, ", and the run now takes another course")

    def _is_edit(self, label: str) -> bool:
        if self._journal.code is None:
            return True
        old, new = self._journal.code.get(label), self.code.get(label)
        is_parameter = label in self._numbers and label not in self._journal.state
        return bool(old and new and (is_code(old) or is_code(new) or is_parameter))

    def _test_values(self, doubts: list[str], evaluate: Evaluate) -> None:
        witnesses = _witnesses(list(self._journal.records.successes()))
        if not witnesses:
            raise self._refusal(doubts, ", and their values are too alike to test whether that matters")
        self._was_tested = True
        for index, row, value in witnesses:
            now = evaluate(index, row)
            if isinstance(now, Failure) or not _agree(now, value):
                found = f"fails ({now.message:.200})" if isinstance(now, Failure) else f"gives {now!r}"
                raise self._refusal(
                    doubts, f", and evaluation {index + 1}, which gave {value!r}, now {found}"
                )

    def _refusal(self, labels: list[str], evidence: str = "") -> InputError:
        return InputError(
            f"{self._journal.path}: has evaluations from before a change to {', '.join(labels[:5])}"
            f"{evidence}. It is left as it is. To drop them, name another journal or delete this one. "
            "If their values still hold, pass keep_evaluations=True for one call"
        )

    def _record_state(self) -> None:
        now = Fingerprint(self._functions).parts
        labels = [*self._journal.state, *differences(self._journal.code or {}, now)]
        self._journal.record_state({label: now.get(label, {}) for label in labels})


def _numbers(outcome: float | Evaluation) -> tuple[float, ...]:
    return (outcome.value, *outcome.constraints) if isinstance(outcome, Evaluation) else (outcome,)


def _agree(*outcomes: float | Evaluation) -> bool:
    first, second = map(_numbers, outcomes)
    return len(first) == len(second) and np.allclose(first, second, rtol=1e-12, atol=0)


def _witnesses(successes: list[Success]) -> list[Success]:
    """The two extremes among the evaluations that would show a change. Zero, or a plateau, may not."""
    if len(successes) <= 2:
        return successes
    counts = Counter(_numbers(outcome) for *_, outcome in successes if outcome)
    values = [value for value, count in counts.items() if count == 1]
    values = values if len(values) > 1 else list(counts)
    by_value = {_numbers(success[2]): success for success in successes}
    return [by_value[min(values)], by_value[max(values)]] if len(values) > 1 else []
