"""Minimise or maximise any Python function of a design."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from typing import Any

import numpy as np
from tqdm import tqdm

from nkcore.evaluation.call import Call, Objective
from nkcore.evaluation.failures import FailureWarning, describe_failures, is_fault, nothing_worked
from nkcore.evaluation.settings import EvaluationSettings
from nkcore.journal.file import Journal, describe_method
from nkcore.lem.methods import method_settings
from nkcore.lem.result import ObjectiveError, Result
from nkcore.lem.rules import Learner
from nkcore.lem.search import checked_seed, search
from nkcore.lem.settings import OptimizerSettings
from nkcore.lem.space import Space, Variable
from nkcore.optimize.evaluator import Evaluator, Feasible, Guard
from nkcore.optimize.function_guard import FunctionGuard
from nkcore.settings import SettingError
from nkcore.workers.pool import Workers

Design = Mapping[str, Any]


def minimize(
    objective: Objective,
    space: Mapping[str, Variable] | Space,
    *,
    budget: int,
    seed: int = 0,
    method: str = "lem",
    **options: Any,
) -> Result:
    """Find the design for which `objective`, a function from a dict to a number, is least.

    >>> from nkcore import Real
    >>> minimize(lambda d: d["x"] ** 2, {"x": Real(-1, 2)}, budget=120, seed=1).evaluations
    120

    `budget` is the number of evaluations, and `method` is lem, duolem, unilem or ga. The options are:

    target      stop at the first value that is this good or better
    patience    stop after this many evaluations in a row with no new best
    journal     a file that records each evaluation, and from which the same call resumes
    keep_evaluations   go on from the journal although the objective or `feasible` has changed
    workers     how many evaluations run at once; the result is the same for any number
    min_batch   the fewest designs to propose at a time; raise it to keep many workers busy
    timeout     seconds after which an evaluation is ended, and counts as failed
    give_up     the number of failures in a row after which the objective is suspected of an outage
    starts      designs to evaluate first
    feasible    a quick test of a design; one that fails it is not evaluated and costs no budget
    progress    whether to show a progress bar; by default, on a terminal once a run proves slow
    learner     a rule learner to use in place of the method's own

    and any setting of the method, such as `population_size`.

    After Ctrl-C, the run so far is the attribute `result` of the `KeyboardInterrupt`.
    """
    return _call(objective, space, seed, method, "minimize", {"budget": budget, **options})


def maximize(
    objective: Objective,
    space: Mapping[str, Variable] | Space,
    *,
    budget: int,
    seed: int = 0,
    method: str = "lem",
    **options: Any,
) -> Result:
    """Find the design for which `objective` is greatest. The arguments are those of `minimize`."""
    return _call(objective, space, seed, method, "maximize", {"budget": budget, **options})


_PYTHON_OPTIONS = ("journal", "keep_evaluations", "starts", "feasible", "progress", "learner")


def _call(
    objective: Objective, space: Any, seed: int, method: str, goal: str, options: dict[str, Any]
) -> Result:
    for key, function in (("objective", objective), ("feasible", options.get("feasible") or bool)):
        if not callable(function):
            raise SettingError(key, f"must be a function that takes a design; got {function!r:.80}")
    extras = {key: options.pop(key) for key in _PYTHON_OPTIONS if key in options}
    shared = [key for key in EvaluationSettings.model_fields if key != "goal"]
    how = EvaluationSettings.parse(
        {"goal": goal} | {key: options.pop(key) for key in shared if key in options}
    )
    settings = method_settings(method, options, also=[*shared, *_PYTHON_OPTIONS, "seed", "method"])
    try:
        result = optimize(objective, Space(space), settings, how, seed, **extras)
    except (KeyboardInterrupt, ObjectiveError) as ending:
        so_far = getattr(ending, "result", None)
        if so_far and so_far.best is not None:
            ending.add_note(
                f"The best of {so_far.evaluations:,} evaluations is {so_far.value!r}, "
                f"at {so_far.best!r:.2000}. "
                "The run so far is this exception's `result`: at a prompt, sys.last_value.result"
            )
        raise
    if any(map(is_fault, result.failures.values())):
        warnings.warn(f"{describe_failures(result)} See result.failures.", FailureWarning, stacklevel=3)
    return result


def optimize(
    objective: Objective,
    space: Space,
    settings: OptimizerSettings,
    how: EvaluationSettings,
    seed: int,
    *,
    journal: str | os.PathLike[str] | None = None,
    keep_evaluations: bool = False,
    starts: Iterable[Design] | None = None,
    feasible: Feasible | None = None,
    progress: bool | None = None,
    learner: Learner | None = None,
    guard: Guard | None = None,
) -> Result:
    """`minimize` or `maximize`, from checked settings.

    A `guard` answers for the objective's code in place of its fingerprint, and has it run in workers.
    """
    if not isinstance(journal, str | os.PathLike | None):
        raise SettingError("journal", f"must be the path of a file; got {journal!r:.80}")
    seed, start_rows = checked_seed(seed), space.encode_all("starts", () if starts is None else starts)
    evaluation = Call(objective, space, how.goal == "maximize")
    with ExitStack() as stack:
        record = workers = None
        if guard or how.workers > 1 or how.timeout:
            environment = guard.environment if guard else {}
            workers = stack.enter_context(closing(Workers(evaluation, how, seed, environment)))
        if journal is not None:
            run = {"seed": seed, "goal": how.goal, **describe_method(settings, len(space))}
            run["starts"] = start_rows.tolist()
            functions = None if guard else FunctionGuard(objective, feasible)
            code = functions.code if functions else None
            record = stack.enter_context(closing(Journal(journal, space, run, how.timeout, code)))
            if functions:
                evaluate = workers.evaluate if workers else lambda _, row: evaluation(row).outcome
                guard = stack.enter_context(functions.guarding(record, space, keep_evaluations, evaluate))
        hidden = None if progress is None else not progress
        bar = stack.enter_context(
            tqdm(total=settings.budget, unit="eval", disable=hidden, delay=0 if progress else 2)
        )
        evaluator = stack.enter_context(Evaluator(evaluation, how, workers, record, guard, feasible, bar))
        result = search(
            space,
            evaluator,
            settings,
            seed,
            maximize=evaluation.maximize,
            starts=start_rows,
            feasible=None if feasible is None else lambda rows: _passes(feasible, space, rows),
            learner=learner,
            recall=record.recall if record else None,
            give_up=how.give_up,
        )
        if result.best_row is None:
            if record:
                record.retry_failures()
            raise nothing_worked(result)
        evaluator.check_ending(result)
    return result


def _passes(feasible: Feasible, space: Space, rows: np.ndarray) -> np.ndarray:
    return np.array([bool(feasible(space.decode(row))) for row in rows])
