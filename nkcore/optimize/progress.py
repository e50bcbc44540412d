"""What follows each evaluation of `minimize`: the progress bar, the callback and the time limit."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from nkcore.lem.loop import Search
from nkcore.lem.space import Design
from nkcore.lem.tally import FAILED, Score


class Progress(NamedTuple):
    """What a callback gets. `best`, `value` and `feasible` are as the result would have them now."""

    evaluations: int
    last: Design
    last_value: float  # NaN if it failed
    best: Design | None
    value: float
    feasible: bool

    @property
    def x(self) -> Design | None:
        return self.best

    @property
    def fun(self) -> float:
        return self.value


class Monitor:
    def __init__(
        self,
        search: Search,
        bar: tqdm,
        callback: Callable[[Progress], Any] | None,
        time_limit: float | None,
        is_replaying: Callable[[], bool],
    ) -> None:
        self._search, self._bar, self._callback, self._is_replaying = search, bar, callback, is_replaying
        self._deadline = time.monotonic() + (time_limit or math.inf)

    def __call__(self, row: np.ndarray, score: Score) -> None:
        tally = self._search.tally
        if tally.best.number == tally.count and not self._search.confirmation:  # with noise, it is luck
            said = (
                f"violation={score.violation:.3g}"
                if score.violation
                else f"best={tally.value_of(tally.best):.6g}"
            )
            self._bar.set_postfix_str(said, refresh=False)
        self._bar.update()
        if self._callback and _asks_to_stop(self._callback, self._progress(row, score)):
            tally.stopped = tally.stopped or "callback"
        if time.monotonic() > self._deadline and not self._is_replaying():
            tally.stopped = tally.stopped or "time_limit"

    def _progress(self, row: np.ndarray, score: Score) -> Progress:
        tally, best, decode = self._search.tally, self._search.best, self._search.space.decode
        return Progress(
            evaluations=tally.count - tally.inherited,
            last=decode(row),
            last_value=math.nan if score == FAILED else tally.sign * score.cost,
            best=None if best.row is None else decode(best.row),
            value=tally.value_of(best),
            feasible=not best.score.violation,
        )


def _asks_to_stop(callback: Callable[[Progress], Any], progress: Progress) -> bool:
    try:
        answer = callback(progress)
    except StopIteration:
        return True
    return answer is True or answer is np.True_  # a lambda that writes to a file returns a count
