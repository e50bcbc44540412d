"""A whole run on an objective that takes batches of rows."""

import numbers
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from nkcore.lem.loop import Proposal, RowsToRows, Search
from nkcore.lem.outcome import Evaluation, Outcome
from nkcore.lem.result import Result
from nkcore.lem.settings import OptimizerSettings
from nkcore.lem.space import Space
from nkcore.settings import SettingError


def whole_number(key: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise SettingError(key, f"must be a whole number from {least} to {most:,}; got {value!r:.80}")
    return int(value)


def checked_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**64)


def search(
    space: Space,
    evaluate_rows: Callable[[np.ndarray], Iterable[Any]],
    settings: OptimizerSettings,
    seed: int,
    *,
    constraints: RowsToRows | None = None,
    **options: Any,
) -> Result:
    """Run one method on one problem. A run with a larger budget begins with the run with a smaller one.

    `evaluate_rows` gives a value for each row, or NaN, an `Evaluation` or a `Failure`. Values after the one
    that ends the run are not counted, and a generator is not asked for them. Beside plain values,
    `constraints` may give an array [row, constraint]. The options are those of `Search`, such as `maximize`.
    """
    state = Search(space, settings, checked_seed(seed), **options)

    def evaluations() -> Iterator[tuple[Proposal, Outcome]]:
        while proposals := state.ask():
            rows = np.array([proposal.row for proposal in proposals])
            outcomes = evaluate_rows(rows)
            outcomes = outcomes.tolist() if isinstance(outcomes, np.ndarray) else outcomes
            if constraints:
                outcomes = map(Evaluation, outcomes, constraints(rows).tolist())
            yield from zip(proposals, outcomes, strict=True)

    return state.run(evaluations())
