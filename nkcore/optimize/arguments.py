"""The arguments that `minimize` and `Optimizer` share, checked and turned into rows."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nkcore.digests import digest
from nkcore.evaluation.call import as_outcome
from nkcore.journal.file import describe_method
from nkcore.lem.loop import Search
from nkcore.lem.outcome import Evaluation, Failure, Outcome
from nkcore.lem.result import Result
from nkcore.lem.search import checked_seed
from nkcore.lem.settings import OptimizerSettings
from nkcore.lem.space import Design, Space
from nkcore.settings import SettingError

Feasible = Callable[[Design], bool]
JournalPath = str | os.PathLike[str] | None
TURNED_DOWN = Failure("infeasible", "evaluated before `feasible` turned it down")


def begin(
    space: Space,
    settings: OptimizerSettings,
    seed: int,
    maximize: bool,
    *,
    starts: Iterable[Design] | None,
    evaluated: Any,
    feasible: Feasible | None,
    **options: Any,
) -> tuple[Search, dict[str, Any]]:
    """The search, and what a journal must agree with to be this run's."""
    check_function("feasible", feasible)
    seed, rows = checked_seed(seed), space.encode_all("starts", () if starts is None else starts)
    old = _evaluated(space, () if evaluated is None else evaluated, maximize)
    run = {"seed": seed, "goal": "maximize" if maximize else "minimize"}
    run |= describe_method(settings, len(space)) | {"starts": rows.tolist()}
    if old:
        run["evaluated"] = f"{len(old)} designs, {digest([(row.tolist(), repr(one)) for row, one in old])}"
    if feasible:
        old = [(row, outcome if feasible(space.decode(row)) else TURNED_DOWN) for row, outcome in old]
    passes = feasible and _RowTest(feasible, space)
    return Search(
        space, settings, seed, maximize=maximize, evaluated=old, starts=rows, feasible=passes, **options
    ), run


def check_function(key: str, function: Any) -> None:
    if function is not None and not callable(function):
        raise SettingError(key, f"must be a function; got {function!r:.80}")


@dataclass(frozen=True)
class _RowTest:
    feasible: Feasible
    space: Space

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.array([bool(self.feasible(self.space.decode(row))) for row in rows], dtype=bool)


def _evaluated(space: Space, given: Any, maximize: bool) -> list[tuple[np.ndarray, Outcome]]:
    if isinstance(given, Result):
        given = zip(given.designs or (), given.outcomes, strict=False)
    pairs = list(given) if isinstance(given, Iterable) else [given]
    for pair in pairs:
        if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
            raise SettingError("evaluated", f"must be a result, or pairs (design, value); got {pair!r:.80}")
    rows = space.encode_all("evaluated", [design for design, _ in pairs])
    return list(zip(rows, given_outcomes("evaluated", [value for _, value in pairs], maximize), strict=True))


def given_outcomes(key: str, values: Iterable[Any], maximize: bool) -> list[Outcome]:
    """Text, such as a CSV file's, is refused: as failures, the values would be lost without a word."""
    listed = list(values)
    for value in listed:
        if isinstance(text := value.value if isinstance(value, Evaluation) else value, str):
            raise SettingError(key, f"the value {text!r:.80} is text; give a number, or None for a failure")
    return [as_outcome(value, maximize) for value in listed]
