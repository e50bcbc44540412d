"""Evaluation in other processes: several at once, each with a time limit.

The usual pools cannot end one task together with the programs that it started, and their workers
outlive a parent that is killed. A stray simulator is costly, so each worker here leads a process group.
"""

import contextlib
import math
import os
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Mapping
from multiprocessing.connection import Pipe, wait
from pathlib import Path

import numpy as np

from nkcore.errors import InputError
from nkcore.evaluation.call import Call, Timed
from nkcore.evaluation.failures import timed_out
from nkcore.evaluation.settings import EvaluationSettings
from nkcore.lem.outcome import Failure, Outcome
from nkcore.workers.parcel import pack
from nkcore.workers.worker import PARCEL_VARIABLE

Task = tuple[int, np.ndarray]  # the index of an evaluation, and its row
_GRACE = 1.0  # seconds
_POLL = 0.25  # seconds; a worker's death goes unheard while a child of its own holds the channel open


class _Worker:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self.channel, far_end = Pipe()
        watched, self._lifeline = os.pipe()
        ends = far_end.fileno(), watched
        self.process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), *map(str, ends)],
            stdin=subprocess.DEVNULL,
            env=environment,
            pass_fds=ends,
            start_new_session=True,
        )
        far_end.close()
        os.close(watched)
        self.ready = False
        self.index: int | None = None  # the evaluation in hand
        self.began, self.deadline = time.monotonic(), math.inf

    def begin(self, task: Task, timeout: float) -> None:
        self.index, self.began = task[0], time.monotonic()
        self.deadline = self.began + timeout
        with contextlib.suppress(ConnectionError):  # the pool finds a dead worker when it next listens
            self.channel.send(task)

    def end(self) -> int:
        """Kill the worker and all that it started, and return its exit status."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.channel.close()
        os.close(self._lifeline)
        return self.process.wait()


def blame_exit(status: int) -> str:
    """How an evaluation's process ended, once it is clear that the whole run is not being ended."""
    if status >= 0:
        return f"exited with status {status}"
    if -status in (signal.SIGKILL, signal.SIGTERM):
        # A scheduler kills a job's processes one by one. That must not enter the journal as a failure.
        time.sleep(_GRACE)
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


class Workers:
    """A pool that starts its processes as they are needed, and replaces those that die or overrun."""

    def __init__(
        self, evaluation: Call, how: EvaluationSettings, seed: int, environment: Mapping[str, str]
    ) -> None:
        self._parcel = pack(evaluation, seed)
        self._environment = {**os.environ, **environment, PARCEL_VARIABLE: self._parcel.name}
        self._count, self._timeout = how.workers, how.timeout or math.inf
        self._workers: list[_Worker] = []

    def advance(self, waiting: deque[Task]) -> tuple[int, Timed] | None:
        """Start waiting tasks in order, and give an index with its outcome if one ends within a moment."""
        busy = sum(worker.index is not None for worker in self._workers)
        while len(self._workers) < min(self._count, busy + len(waiting)):
            self._workers.append(_Worker(self._environment))
        for worker in self._workers:
            if waiting and worker.ready and worker.index is None:
                worker.begin(waiting.popleft(), self._timeout)
        soonest = min(worker.deadline for worker in self._workers) - time.monotonic()
        wait([worker.channel for worker in self._workers], max(0.0, min(soonest, _POLL)))
        for worker in sorted(self._workers, key=lambda worker: (worker.ready, worker.began)):
            index, ended = worker.index, self._hear(worker)
            if index is not None and ended is not None:
                late = ended.seconds > self._timeout
                return index, Timed(timed_out(self._timeout), self._timeout) if late else ended
        return None

    def evaluate(self, index: int, row: np.ndarray) -> Outcome:
        """One evaluation, while no other is under way."""
        waiting = deque([(index, row)])
        while not (ended := self.advance(waiting)):
            pass
        return ended[1].outcome

    def close(self) -> None:
        while self._workers:
            self._workers.pop().end()
        self._parcel.close()

    def _hear(self, worker: _Worker) -> Timed | None:
        """The outcome of the worker's evaluation, if that has ended."""
        exited = worker.process.poll() is not None  # asked first, since it may answer and then exit
        if not worker.channel.poll():
            if exited:
                return self._lost(worker)
            if time.monotonic() < worker.deadline:
                return None
            self._remove(worker)
            return Timed(timed_out(self._timeout), self._timeout)
        try:
            message = worker.channel.recv()
        except (EOFError, ConnectionError):
            with contextlib.suppress(subprocess.TimeoutExpired):
                worker.process.wait(_POLL)  # for its own exit status
            return self._lost(worker)
        if not worker.ready and message is not None:
            raise InputError(f"objective: cannot be loaded: {message}")
        worker.ready, worker.index, worker.deadline = True, None, math.inf
        return message

    def _lost(self, worker: _Worker) -> Timed:
        seconds = min(time.monotonic() - worker.began, self._timeout)
        cause = f"its process {blame_exit(self._remove(worker))}"
        if not worker.ready:
            raise InputError(f"objective: cannot be loaded: {cause}")
        return Timed(Failure("error", cause), seconds)

    def _remove(self, worker: _Worker) -> int:
        self._workers.remove(worker)
        return worker.end()
