"""The loop under every optimisation, in rows: ask, evaluate, tell, until a reason to stop."""

import contextlib
import numbers
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from nkcore.lem.outcome import Evaluation, Outcome
from nkcore.lem.result import ObjectiveError, Result
from nkcore.lem.rules import Hypothesis, Learner
from nkcore.lem.settings import OptimizerSettings
from nkcore.lem.space import Space
from nkcore.lem.strategy import Strategy, ask_batch, build_strategy
from nkcore.lem.tally import FAILED, Score, Tally, as_arrays
from nkcore.settings import SettingError

MAX_REJECTED = 20_000  # proposals in a row that `feasible` may turn down

RowsToRows = Callable[[np.ndarray], np.ndarray]


def whole_number(key: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise SettingError(key, f"must be a whole number from {least} to {most:,}; got {value!r:.80}")
    return int(value)


def checked_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**64)


def search(
    space: Space,
    evaluate_rows: Callable[[np.ndarray], Iterable[Outcome]],
    settings: OptimizerSettings,
    seed: int,
    *,
    maximize: bool = False,
    repair: RowsToRows | None = None,
    constraints: RowsToRows | None = None,
    starts: np.ndarray | None = None,
    feasible: RowsToRows | None = None,
    learner: Learner | None = None,
    recall: Callable[[int, np.ndarray], np.ndarray] | None = None,
    give_up: int | None = None,
) -> Result:
    """Run one method on one problem. A run with a larger budget begins with the run with a smaller one.

    `evaluate_rows` gives a value for each row, or NaN, an `Evaluation` or a `Failure`.
    Beside plain values, `constraints` may give an array [row, constraint]. Values after the one that ends
    the run are not counted, and a generator is not asked for them. `starts` are evaluated first.
    Each batch passes through three optional steps on its way to `evaluate_rows`:

    - `repair` maps its rows to the valid rows that replace them;
    - `feasible` marks the rows to evaluate; the others count as the worst, and cost no budget;
    - `recall` gets the number of evaluations so far and the rows, and may swap in those of a journal.

    The run gives up if `give_up` evaluations fail before one succeeds. A `KeyboardInterrupt` or an
    `ObjectiveError` that ends it gets the run so far as its attribute `result`.
    """
    strategy = build_strategy(space.coordinates, settings, np.random.default_rng(checked_seed(seed)), learner)
    tally = Tally(space, settings, maximize, give_up)
    rejected = 0
    try:
        while not tally.stopped:
            if starts is None or not len(starts):
                starts = space.from_coordinates(ask_batch(strategy, settings.min_batch))
            rows = starts
            rows, starts = np.array(rows if repair is None else repair(rows), dtype=float), None
            chosen = np.arange(len(rows)) if feasible is None else np.flatnonzero(feasible(rows))
            places = chosen[: settings.budget - tally.count]
            if recall is not None:
                rows[places] = recall(tally.count, rows[places])
            paid = _evaluate(rows[places], evaluate_rows, constraints, tally)
            scores = [FAILED] * len(rows)
            for place, score in zip(places, paid, strict=False):
                scores[place] = score
            end = chosen[len(paid)] if len(paid) < len(chosen) else len(rows)
            strategy.tell(space.to_coordinates(rows[:end]), *as_arrays(scores[:end], tally.width))
            rejected = 0 if len(chosen) else rejected + len(rows)
            if rejected >= MAX_REJECTED:
                tally.stopped = "infeasible"
    except (KeyboardInterrupt, ObjectiveError) as ending:
        tally.stopped = "interrupt" if isinstance(ending, KeyboardInterrupt) else "failures"
        vars(ending)["result"] = _so_far(tally, strategy)
        raise
    return tally.result(Hypothesis(rule.in_units_of(space) for rule in strategy.rules()))


def _evaluate(
    rows: np.ndarray,
    evaluate_rows: Callable[[np.ndarray], Iterable[Any]],
    constraints: RowsToRows | None,
    tally: Tally,
) -> list[Score]:
    """The scores of the rows, up to the one that ends the run."""
    if not len(rows):
        return []
    outcomes = evaluate_rows(rows)
    outcomes = outcomes.tolist() if isinstance(outcomes, np.ndarray) else outcomes
    if constraints:
        outcomes = map(Evaluation, outcomes, constraints(rows).tolist())
    scores = []
    for row, outcome in zip(rows, outcomes, strict=True):
        scores.append(tally.add(row, outcome))
        if tally.stopped:
            break
    return scores


def _so_far(tally: Tally, strategy: Strategy) -> Result:
    rules = Hypothesis(())
    with contextlib.suppress(Exception):  # the method may have been cut off in the middle of a step
        rules = Hypothesis(strategy.rules())
    return tally.result(rules)
