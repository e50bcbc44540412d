"""Minimise or maximise any Python function of a design."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from typing import Any

from tqdm import tqdm

from nkcore.evaluation.call import Call, Objective
from nkcore.evaluation.failures import (
    FailureWarning,
    describe_failures,
    describe_violation,
    is_fault,
    nothing_worked,
    own_failures,
)
from nkcore.evaluation.settings import EvaluationSettings
from nkcore.journal.file import Journal
from nkcore.lem.methods import method_settings
from nkcore.lem.result import ObjectiveError, Result
from nkcore.lem.rules import Learner
from nkcore.lem.settings import MAX_BUDGET, OptimizerSettings
from nkcore.lem.space import Design, Space, is_number
from nkcore.optimize.arguments import Feasible, JournalPath, begin, check_function
from nkcore.optimize.evaluator import Evaluator, Guard
from nkcore.optimize.function_guard import FunctionGuard
from nkcore.optimize.progress import Monitor, Progress
from nkcore.settings import SettingError
from nkcore.workers.pool import Workers


def minimize(
    objective: Objective,
    space: Any,
    *,
    budget: int | None = None,
    seed: int = 0,
    method: str = "lem",
    **options: Any,
) -> Result:
    """Find the design for which `objective`, a function from a design to a number, is least.

    >>> from nkcore import Real
    >>> minimize(lambda d: d["x"] ** 2, {"x": Real(-1, 2)}, budget=120, seed=1).evaluations
    120

    `space` is a dict of variables, whose designs are dicts, or a list of bounds, whose designs are arrays.
    An objective with constraints returns an `Evaluation`.

    `budget` is the number of evaluations, and `method` is lem, duolem, unilem or ga. The options are:

    target      stop at the first value that is this good or better
    patience    stop after this many evaluations in a row with no new best
    time_limit  stop at the first evaluation that ends after this many seconds
    callback    a function that gets the `Progress` after each evaluation, and returns True to stop
    noisy       whether a design's value varies; the end of the budget then picks and measures the best
    journal     a file that records each evaluation, and from which the same call resumes
    keep_evaluations   go on from the journal although the objective or `feasible` has changed
    workers     how many evaluations run at once; the result is the same for any number
    asynchronous   give a free worker a new design at once; the result then depends on the timing
    min_batch   the fewest designs to propose at a time; raise it to keep many workers busy
    timeout     seconds after which an evaluation is ended, and counts as failed
    give_up     the number of failures in a row after which the objective is suspected of an outage
    starts      designs to evaluate first
    evaluated   an earlier result, or pairs (design, value), to learn from at no cost
    feasible    a quick test of a design; one that fails it is not evaluated and costs no budget
    progress    whether to show a progress bar; by default, on a terminal once a run proves slow
    learner     a rule learner to use in place of the method's own

    and any setting of the method, such as `population_size`.

    After Ctrl-C, the run so far is the attribute `result` of the `KeyboardInterrupt`.
    """
    return _call(objective, space, seed, method, "minimize", {"budget": budget, **options})


def maximize(
    objective: Objective,
    space: Any,
    *,
    budget: int | None = None,
    seed: int = 0,
    method: str = "lem",
    **options: Any,
) -> Result:
    """Find the design for which `objective` is greatest. The arguments are those of `minimize`."""
    return _call(objective, space, seed, method, "maximize", {"budget": budget, **options})


_PYTHON_OPTIONS = (
    *("journal", "keep_evaluations", "starts", "evaluated", "feasible", "learner"),
    *("progress", "callback", "time_limit"),
)


def _call(
    objective: Objective, space: Any, seed: int, method: str, goal: str, options: dict[str, Any]
) -> Result:
    if not callable(objective):
        raise SettingError("objective", f"must be a function that takes a design; got {objective!r:.80}")
    if options["budget"] is None:
        if options.get("time_limit") is None:
            raise SettingError("budget", "is missing; give the number of evaluations, or a time_limit")
        options["budget"] = MAX_BUDGET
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
    if any(map(is_fault, own_failures(result))):
        warnings.warn(f"{describe_failures(result)} See result.failures.", FailureWarning, stacklevel=3)
    if not result.feasible:
        warnings.warn(f"{describe_violation(result)} See result.constraints.", FailureWarning, stacklevel=3)
    if how.noisy and not result.repeats:
        message = (
            f"The run stopped ({result.stopped}) before it measured a design, so value is NaN and best is "
            "only the luckiest. A noisy run picks and measures in the last quarter of its budget."
        )
        warnings.warn(message, FailureWarning, stacklevel=3)
    return result


def optimize(
    objective: Objective,
    space: Space,
    settings: OptimizerSettings,
    how: EvaluationSettings,
    seed: int,
    *,
    journal: JournalPath = None,
    keep_evaluations: bool = False,
    starts: Iterable[Design] | None = None,
    evaluated: Any = None,
    feasible: Feasible | None = None,
    callback: Callable[[Progress], Any] | None = None,
    time_limit: float | None = None,
    progress: bool | None = None,
    learner: Learner | None = None,
    guard: Guard | None = None,
) -> Result:
    """`minimize` or `maximize`, from checked settings.

    A `guard` answers for the objective's code in place of its fingerprint, and has it run in workers.
    """
    check_function("callback", callback)
    if time_limit is not None and not (is_number(time_limit) and time_limit > 0):
        raise SettingError("time_limit", f"must be a number of seconds above 0; got {time_limit!r:.80}")
    call = Call(objective, space, how.goal == "maximize")
    search, run = begin(
        space,
        settings,
        seed,
        call.maximize,
        starts=starts,
        evaluated=evaluated,
        feasible=feasible,
        learner=learner,
        noisy=how.noisy,
        give_up=how.give_up,
    )
    with ExitStack() as stack:
        record = workers = None
        if guard or how.workers > 1 or how.timeout:
            environment = guard.environment if guard else {}
            workers = stack.enter_context(closing(Workers(call, how, run["seed"], environment)))
        if journal is not None:
            functions = None if guard else FunctionGuard(objective, feasible)
            code = functions.code if functions else None
            record = stack.enter_context(closing(Journal(journal, space, run, how.timeout, code)))
            record.warns = not how.noisy  # where a larger budget takes another course by design
            if functions:
                evaluate = workers.evaluate if workers else lambda _, row: call(row).outcome
                guard = stack.enter_context(functions.guarding(record, space, keep_evaluations, evaluate))
        hidden = None if progress is None else not progress
        total = settings.budget if settings.budget < MAX_BUDGET else None
        bar = stack.enter_context(tqdm(total=total, unit="eval", disable=hidden, delay=0 if progress else 2))
        evaluator = stack.enter_context(Evaluator(search, call, how, workers, record, guard, feasible))
        result = search.run(evaluator, Monitor(search, bar, callback, time_limit, evaluator.is_replaying))
        if result.best_row is None:
            if record:
                record.retry_failures()
            raise nothing_worked(result)
        evaluator.check_ending(result)
    return result
