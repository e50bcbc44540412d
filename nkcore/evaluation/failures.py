"""What failed evaluations amount to: a time limit's, an outage's, and what to tell the user of them."""

import itertools
import math
import re
from collections import Counter
from typing import TypeGuard

from nkcore.lem.loop import MAX_REJECTED
from nkcore.lem.outcome import Failure, Outcome
from nkcore.lem.result import ObjectiveError, Result

_TIMED_OUT = "timed out after {} s"  # read back from journals, so it must not change
_UNLIKELY = 1e-3  # a chance below which a row of faults needs another explanation than the designs
_BY_CHANCE = 0.05


class FailureWarning(UserWarning):
    """Some evaluations of a finished run failed, or its best design is infeasible or unmeasured."""


def is_fault(outcome: Outcome | None) -> TypeGuard[Failure]:
    """Whether it is a failure that the objective did not mean."""
    return isinstance(outcome, Failure) and outcome.kind != "infeasible"


def timed_out(limit: float) -> Failure:
    return Failure("timeout", _TIMED_OUT.format(f"{limit:g}"))


def limit_exceeded(outcome: Outcome | None) -> float | None:
    """The time limit that ended an evaluation, if one did."""
    if not isinstance(outcome, Failure) or outcome.kind != "timeout":
        return None
    match = re.fullmatch(_TIMED_OUT.format("([0-9.e+-]+)"), outcome.message)
    return float(match[1]) if match else None


class Streak:
    """The faults since the objective was last known to work. Infeasible designs tell nothing of that."""

    def __init__(self) -> None:
        self.length = 0
        self.first = 0  # the index of its first evaluation
        self.message = ""  # that of its last
        self.is_checked = False  # whether a design that worked before has been tried during it
        self._earlier = self._earlier_faults = 0

    def count(self, index: int, outcome: Outcome) -> None:
        if is_fault(outcome):
            self.first = self.first if self.length else index
            self.length, self.message = self.length + 1, outcome.message
        elif not isinstance(outcome, Failure):
            self._earlier += self.length + 1
            self._earlier_faults += self.length
            self.length, self.is_checked = 0, False

    @property
    def controls(self) -> int:
        """How often a design that worked must fail again, before that says more than the earlier faults."""
        share = self._earlier_faults / (self._earlier + 1)
        return next(count for count in itertools.count(1) if share**count < _BY_CHANCE)

    @property
    def unlikely(self) -> bool:
        """Whether it is too long for the share of faults before it, by Laplace's rule of succession."""
        steps = range(self.length)
        return math.prod((self._earlier_faults + 1 + i) / (self._earlier + 2 + i) for i in steps) < _UNLIKELY


def own_failures(result: Result) -> list[Failure]:
    return [failure for index, failure in result.failures.items() if index >= result.inherited]


def describe_violation(result: Result) -> str:
    return (
        f"The best of {result.evaluations:,} evaluations is not feasible: "
        f"it violates the constraints by {result.violation:.3g} in all."
    )


def describe_failures(result: Result) -> str:
    """A sentence or two on a run that has failures."""
    failures = own_failures(result)
    kinds = Counter(failure.kind for failure in failures)
    counts = ", ".join(f"{kind}: {count:,}" for kind, count in kinds.most_common())
    text = f"{len(failures):,} of {result.evaluations:,} evaluations failed ({counts})."
    faults = Counter(one.message for one in failures if is_fault(one))
    if not faults:
        return text
    lines = faults.most_common(1)[0][0].splitlines()
    # A command's status comes first and its complaint last; an exception is followed by its traceback.
    ends = [line for line in lines if not line.startswith(" ")]
    cause = ": ".join(dict.fromkeys(ends[:1] + ends[-1:]))
    return f"{text} The commonest cause: {cause[:300].rstrip('.')}."


def nothing_worked(result: Result) -> ObjectiveError:
    errors = [(index, failure) for index, failure in result.failures.items() if is_fault(failure)]
    if errors:
        index, failure = errors[0]
        design = "" if result.rows is None else f", at {result.space.decode(result.rows[index])!r:.500},"
        first = f"The first error{design} was:\n{failure.message}"
        message = f"objective: all {result.evaluations} evaluations failed. {first}"
    elif result.evaluations:
        message = (
            f"objective: all {result.evaluations} designs were infeasible; give a feasible one in starts"
        )
    else:
        message = f"feasible: turned down all of {MAX_REJECTED:,} designs; give a feasible one in starts"
    error = ObjectiveError(message)
    error.result = result
    return error
