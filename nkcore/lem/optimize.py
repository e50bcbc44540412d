"""Minimise or maximise any Python function of a design."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from nkcore.errors import InputError
from nkcore.lem.evaluation import Evaluation, Infeasible, Objective
from nkcore.lem.journal import Journal, describe_method
from nkcore.lem.methods import method_settings
from nkcore.lem.result import Failure, Outcome, Result
from nkcore.lem.rules import Learner
from nkcore.lem.search import MAX_REJECTED, checked_seed, search
from nkcore.lem.settings import EvaluationSettings, OptimizerSettings
from nkcore.lem.space import Space, Variable
from nkcore.lem.workers import Task, Workers, deserves_more_time
from nkcore.settings import SettingError

__all__ = ["Infeasible", "ObjectiveError", "Result", "maximize", "minimize", "optimize"]

Design = Mapping[str, Any]


class ObjectiveError(InputError):
    """No evaluation succeeded. `result` holds the designs tried and their failures."""

    result: Result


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
    workers     how many evaluations run at once; the result is the same for any number
    min_batch   the fewest designs to propose at a time; raise it to keep many workers busy
    timeout     seconds after which an evaluation is ended, and counts as failed
    give_up     stop with the first error if this many evaluations fail before one succeeds
    starts      designs to evaluate first
    feasible    a quick test of a design; one that fails it is not evaluated and costs no budget
    progress    whether to show a progress bar; by default, on a terminal once a run proves slow
    learner     a rule learner to use in place of the method's own

    and any setting of the method, such as `population_size`.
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


_PYTHON_OPTIONS = ("journal", "starts", "feasible", "progress", "learner")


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
    return optimize(objective, Space(space), settings, how, seed, **extras)


def optimize(
    objective: Objective,
    space: Space,
    settings: OptimizerSettings,
    how: EvaluationSettings,
    seed: int,
    *,
    journal: str | os.PathLike[str] | None = None,
    starts: Iterable[Design] | None = None,
    feasible: Callable[[dict[str, Any]], bool] | None = None,
    progress: bool | None = None,
    learner: Learner | None = None,
    isolate: bool = False,
) -> Result:
    """`minimize` or `maximize`, from checked settings. `isolate` asks for a worker process in any case."""
    if not isinstance(journal, str | os.PathLike | None):
        raise SettingError("journal", f"must be the path of a file; got {journal!r:.80}")
    seed, start_rows = checked_seed(seed), space.encode_all("starts", () if starts is None else starts)
    evaluation = Evaluation(objective, space, how.goal == "maximize")
    with ExitStack() as stack:
        record = workers = None
        if isolate or how.workers > 1 or how.timeout:
            workers = stack.enter_context(closing(Workers(evaluation, how.workers, how.timeout)))
        if journal is not None:
            run = {"seed": seed, "goal": how.goal, **describe_method(settings, len(space))}
            record = stack.enter_context(
                closing(Journal(journal, space, run | {"starts": start_rows.tolist()}))
            )
        hidden = None if progress is None else not progress
        bar = stack.enter_context(
            tqdm(total=settings.budget, unit="eval", disable=hidden, delay=0 if progress else 2)
        )
        result = search(
            space,
            _Evaluator(evaluation, workers, how.timeout, record, bar),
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
            raise _nothing_worked(result)
    return result


def _passes(feasible: Callable[[dict[str, Any]], bool], space: Space, rows: np.ndarray) -> np.ndarray:
    return np.array([bool(feasible(space.decode(row))) for row in rows])


@dataclass
class _Evaluator:
    """Gives a batch's outcomes in the order of its rows, whatever the order in which they end."""

    evaluation: Evaluation
    workers: Workers | None
    timeout: float | None
    journal: Journal | None
    bar: tqdm
    count: int = 0
    best: float | None = None

    def __call__(self, rows: np.ndarray) -> Iterator[Outcome]:
        tasks = dict(enumerate(rows, start=self.count))
        self.count += len(rows)
        recorded = self.journal.entries if self.journal else {}
        ended = {index: recorded[index][1] for index in tasks if index in recorded}
        ended = {index: one for index, one in ended.items() if not deserves_more_time(one, self.timeout)}
        running = self._run([task for task in tasks.items() if task[0] not in ended])
        for index in tasks:
            while index not in ended:
                done, ended[done] = next(running)
                if self.journal:
                    self.journal.add(done, tasks[done], ended[done])
            self._show(ended[index])
            yield ended[index]

    def _run(self, tasks: list[Task]) -> Iterator[tuple[int, Outcome]]:
        return self.workers.run(tasks) if self.workers else ((i, self.evaluation(row)) for i, row in tasks)

    def _show(self, outcome: Outcome) -> None:
        if not self.bar.disable and not isinstance(outcome, Failure):
            better = max if self.evaluation.maximize else min
            self.best = outcome if self.best is None else better(self.best, outcome)
            self.bar.set_postfix_str(f"best={self.best:.6g}", refresh=False)
        self.bar.update()


def _nothing_worked(result: Result) -> ObjectiveError:
    errors = [(index, failure) for index, failure in result.failures.items() if failure.kind != "infeasible"]
    if errors:
        index, failure = errors[0]
        design = "" if result.rows is None else f", at {result.space.decode(result.rows[index])!r:.500},"
        first = f"The first error{design} was:\n{failure.message}"
        message = f"objective: all {result.evaluations} evaluations failed. {first}"
    elif result.evaluations:
        message = (
            f"objective: all {result.evaluations} designs were infeasible; give a feasible one in starts"
        )
    else:
        message = f"feasible: turned down all of {MAX_REJECTED:,} designs; give a feasible one in starts"
    error = ObjectiveError(message)
    error.result = result
    return error
