"""Evaluation in other processes: several at once, each with a time limit.

The usual pools cannot end one task together with the programs that it started, and their workers
outlive a parent that is killed. A stray simulator is costly, so each worker here leads a process group.
"""

import contextlib
import math
import os
import re
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from multiprocessing.connection import Pipe, wait
from pathlib import Path

import cloudpickle
import numpy as np

from nkcore.errors import InputError
from nkcore.lem.evaluation import Evaluation
from nkcore.lem.result import Failure, Outcome

Task = tuple[int, np.ndarray]  # the index of an evaluation, and its row
_TIMED_OUT = "timed out after {} s"  # read back from journals, so it must not change
_GRACE = 1.0  # seconds
_POLL = 0.25  # seconds; a worker's death goes unheard while a child of its own holds the channel open


class _Worker:
    def __init__(self, pickled: bytes) -> None:
        self.channel, far_end = Pipe()
        watched, self._lifeline = os.pipe()
        ends = far_end.fileno(), watched
        self.process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), *map(str, ends)],
            stdin=subprocess.DEVNULL,
            pass_fds=ends,
            start_new_session=True,
        )
        far_end.close()
        os.close(watched)
        self.ready = False
        self.index: int | None = None  # the evaluation in hand
        self.deadline = math.inf
        self._send((sys.path, sys.argv, pickled))

    def begin(self, task: Task, timeout: float) -> None:
        self.index, self.deadline = task[0], time.monotonic() + timeout
        self._send(task[1])

    def end(self) -> int:
        """Kill the worker and all that it started, and return its exit status."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.channel.close()
        os.close(self._lifeline)
        return self.process.wait()

    def _send(self, message: object) -> None:
        with contextlib.suppress(ConnectionError):  # the pool finds a dead worker when it next listens
            self.channel.send(message)


def blame_exit(status: int) -> str:
    """How an evaluation's process ended, once it is clear that the whole run is not being ended."""
    if status >= 0:
        return f"exited with status {status}"
    if -status in (signal.SIGKILL, signal.SIGTERM):
        # A scheduler kills a job's processes one by one. That must not enter the journal as a failure.
        time.sleep(_GRACE)
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


def deserves_more_time(outcome: Outcome, timeout: float | None) -> bool:
    """Whether an evaluation was ended under a lower limit than this. Its message holds that limit."""
    if not isinstance(outcome, Failure) or outcome.kind != "timeout":
        return False
    match = re.fullmatch(_TIMED_OUT.format("([0-9.e+-]+)"), outcome.message)
    return bool(match and float(match[1]) < float(f"{timeout or math.inf:g}"))


class Workers:
    """A pool that starts its processes as they are needed, and replaces those that die or overrun."""

    def __init__(self, evaluation: Evaluation, count: int, timeout: float | None) -> None:
        try:
            self._pickled = cloudpickle.dumps(evaluation)
        except Exception as error:
            raise InputError(
                f"objective: cannot be sent to a worker process, as workers and timeout require: {error}. "
                "Open files, locks and connections inside the function"
            ) from error
        self._count, self._timeout = count, timeout or math.inf
        self._workers: list[_Worker] = []

    def run(self, tasks: Iterable[Task]) -> Iterator[tuple[int, Outcome]]:
        """Start the tasks in order, and give each index with its outcome as it ends."""
        waiting = deque(tasks)
        unfinished = len(waiting)
        while unfinished:
            while len(self._workers) < min(self._count, unfinished):
                self._workers.append(_Worker(self._pickled))
            for worker in self._workers:
                if waiting and worker.ready and worker.index is None:
                    worker.begin(waiting.popleft(), self._timeout)
            soonest = min(worker.deadline for worker in self._workers) - time.monotonic()
            wait([worker.channel for worker in self._workers], max(0.0, min(soonest, _POLL)))
            for worker in list(self._workers):
                index, outcome = worker.index, self._hear(worker)
                if index is not None and outcome is not None:
                    unfinished -= 1
                    yield index, outcome

    def close(self) -> None:
        while self._workers:
            self._workers.pop().end()

    def _hear(self, worker: _Worker) -> Outcome | None:
        """The outcome of the worker's evaluation, if that has ended."""
        exited = worker.process.poll() is not None  # asked first, since it may answer and then exit
        if not worker.channel.poll():
            if exited:
                return self._lost(worker)
            if time.monotonic() < worker.deadline:
                return None
            self._remove(worker)
            return Failure("timeout", _TIMED_OUT.format(f"{self._timeout:g}"))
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

    def _lost(self, worker: _Worker) -> Failure:
        cause = f"its process {blame_exit(self._remove(worker))}"
        if not worker.ready:
            raise InputError(f"objective: cannot be loaded: {cause}")
        return Failure("error", cause)

    def _remove(self, worker: _Worker) -> int:
        self._workers.remove(worker)
        return worker.end()
