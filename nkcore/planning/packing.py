"""Cut and gather the work that is left into jobs of a useful size."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from nkcore.conditions.condition import Condition, Subject
from nkcore.jobs.folders import Piece
from nkcore.kind import Cost
from nkcore.planning import costs

TASK_BYTES = 2.5e8
_NO_COST = Cost(0, 0, 0)
_USUAL_JOBS = 5000  # at most, unless users set the size


class JobSize(NamedTuple):
    at_once: int = 1  # how many jobs can run together
    cluster: bool = False
    seconds: float | None = None  # the user's choice

    def seconds_for(self, total: float, rounds: int) -> float:
        """Enough jobs to fill every slot so many times, or once if work is short: starting a job costs."""
        least, most = (300, 3600) if self.cluster else (4, 60)
        rounds = rounds if total > 5 * least * self.at_once else 1
        return self.seconds or max(least, min(most, total / (rounds * self.at_once)), total / _USUAL_JOBS)


class Need(NamedTuple):
    """A bank or computation that the study needs for so many replicates."""

    key: str
    subject: Subject
    condition: Condition | None
    replicates: int
    cost: Cost
    method: dict[str, Any] | None = None  # the condition's, as it is computed
    piece_cost: Cost = _NO_COST


class Task(NamedTuple):
    """Needs of one problem over one range, which share its landscapes. A bank comes last."""

    needs: list[Need]
    replicates: range

    @property
    def subject(self) -> Subject:
        return self.needs[0].subject

    @property
    def kinds(self) -> list[Any]:
        """The settings of the problem, and of each method."""
        return [self.subject.settings, *(need.condition.computed for need in self.needs if need.condition)]

    @property
    def seconds(self) -> float:
        shared = self.subject.settings.instance_seconds
        return len(self.replicates) * (shared + sum(need.cost.seconds for need in self.needs))

    @property
    def fixed_seconds(self) -> float:
        """Besides `seconds`, however many the replicates. Cutting a task smaller would not save these."""
        setting_up = costs.task_seconds(self.subject, self.needs[0].condition)
        return setting_up + sum(need.piece_cost.seconds for need in self.needs)

    @property
    def disk(self) -> float:
        return sum(need.piece_cost.disk + len(self.replicates) * need.cost.disk for need in self.needs)

    @property
    def memory(self) -> float:
        curves = sum(need.piece_cost.memory for need in self.needs)
        return curves + len(self.replicates) * sum(need.cost.memory for need in self.needs)

    @property
    def alone(self) -> bool:
        """A user's objective takes an unknown time, so each of its runs is a job."""
        return self.subject.settings.is_costly


def cover(replicates: int, pieces: Iterable[Piece]) -> tuple[list[Piece], list[range]]:
    """The pieces that hold the most of the replicates without overlap, and the ranges that they leave."""
    within = sorted((piece for piece in pieces if piece.stop <= replicates), key=lambda p: (p.stop, p))
    stops = [piece.stop for piece in within]
    before = [bisect_right(stops, piece.start) for piece in within]
    most = [0]  # most[i] is what the first i pieces can hold
    for piece, earlier in zip(within, before, strict=True):
        most.append(max(most[-1], most[earlier] + piece.stop - piece.start))
    used, gaps, end, at = [], [], replicates, len(within)
    while at:
        if most[at] == most[at - 1]:
            at -= 1
            continue
        used.append(piece := within[at - 1])
        gaps.append(range(piece.stop, end))
        end, at = piece.start, before[at - 1]
    return used[::-1], [gap for gap in (range(end), *gaps[::-1]) if gap]


def pack(tasks: Iterable[Task], seconds: float) -> Iterator[list[Task]]:
    """Cut and gather tasks into jobs of about so many seconds, with no task too large for memory."""
    job: list[Task] = []
    room, stack = seconds, list(tasks)[::-1]
    while stack:
        task = stack.pop()
        one = task._replace(replicates=task.replicates[:1])
        if len(task.needs) > 1 and (one.seconds > seconds or one.memory > TASK_BYTES / 2 or task.alone):
            half = len(task.needs) // 2
            stack += [task._replace(needs=task.needs[half:]), task._replace(needs=task.needs[:half])]
            continue
        if task.alone:
            yield from ([task._replace(replicates=range(at, at + 1))] for at in task.replicates)
            continue
        most = max(1, int(TASK_BYTES / sum(need.cost.memory for need in task.needs)))
        each, left = one.seconds, task.replicates
        while left:
            count = min(most, math.ceil(room / each))
            job.append(task._replace(replicates=left[:count]))
            room, left = room - each * len(left[:count]), left[count:]
            if room <= 0:
                yield job
                job, room = [], seconds
    if job:
        yield job
