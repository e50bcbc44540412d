"""What every method provides. The search loop and the ask/tell interface are written against this."""

import copy
from collections.abc import Iterable
from pkgutil import resolve_name
from typing import Any, Protocol

import numpy as np

from nkcore.lem.rules import Learner, Rule
from nkcore.lem.settings import OptimizerSettings
from nkcore.lem.space import Space
from nkcore.settings import SettingError


class Strategy(Protocol):
    """Built as `Strategy(space, settings, rng)`, from settings that are already `resolved`.

    A method that learns rules also takes `learner=`, a `Learner`, when a caller supplies one.
    A strategy never looks at the budget, so that a longer run begins with the shorter one.
    """

    def ask(self) -> np.ndarray:
        """The next batch of rows: at least one, even when a small space has been exhausted.

        It may be called again before the batch is told, and should then give other rows.
        """
        ...

    def tell(self, rows: np.ndarray, costs: np.ndarray, constraints: np.ndarray) -> None:
        """Take in at least one evaluated row. Lower costs are better; +inf is a failed or infeasible design.

        Costs are the objective's own, and never NaN or -inf. `constraints` is [row, constraint], met where
        at most 0, and NaN for a failure. It has no columns if there are none, or before the first success.
        Rows may be told late, in any order, never, or without having been asked for.
        """
        ...

    def rules(self) -> Iterable[Rule]:
        """Why the good region is good. It may be called at any time, and must not change the run."""
        ...


def build_strategy(
    space: Space, settings: OptimizerSettings, rng: np.random.Generator, learner: Learner | None = None
) -> Strategy:
    strategy = resolve_name(settings.strategy)
    if learner is None:
        return strategy(space, settings.resolved(len(space)), rng)
    if settings.kind == "ga":
        raise SettingError("learner", "has no use in ga, which learns no rules")
    if not callable(getattr(learner, "learn", None)):
        raise SettingError("learner", f"must have a method learn(space, high, low, rng); got {learner!r:.80}")
    return strategy(space, settings.resolved(len(space)), rng, learner=learner)


class RecordedStrategy:
    """A strategy that is pickled as its asks and tells, and rebuilt by repeating them.

    So a method may hold generators and compiled objects, and a pickle holds none of its insides.
    """

    def __init__(
        self, space: Space, settings: OptimizerSettings, rng: np.random.Generator, learner: Learner | None
    ) -> None:
        self._recipe = space, settings, copy.deepcopy(rng), learner
        self._strategy = build_strategy(space, settings, rng, learner)
        self._calls: list[tuple[np.ndarray, ...]] = []  # an ask has no arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return RecordedStrategy, self._recipe, self._calls

    def __setstate__(self, calls: list[tuple[np.ndarray, ...]]) -> None:
        for arguments in calls:
            self.tell(*arguments) if arguments else self.ask()

    def ask(self) -> np.ndarray:
        self._calls.append(())
        return self._strategy.ask()

    def tell(self, rows: np.ndarray, costs: np.ndarray, constraints: np.ndarray) -> None:
        self._calls.append((rows.copy(), costs.copy(), constraints.copy()))
        self._strategy.tell(rows, costs, constraints)

    def rules(self) -> Iterable[Rule]:
        return self._strategy.rules()


def ask_batch(strategy: Strategy, least: int) -> np.ndarray:
    """As many of the strategy's batches as make at least this many rows."""
    batches = [strategy.ask()]
    count = len(batches[0])
    while count < least:
        batches.append(strategy.ask())
        count += len(batches[-1])
    return np.concatenate(batches)
