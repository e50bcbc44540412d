"""`lem` as a sampler for Optuna. It needs the extra `nkcore[optuna]`."""

import contextlib
import secrets
import threading
from typing import Any

from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.search_space import intersection_search_space
from optuna.study import Study, StudyDirection
from optuna.trial import FrozenTrial, TrialState

from nkcore.errors import InputError
from nkcore.lem.methods import method_settings
from nkcore.lem.outcome import Evaluation
from nkcore.lem.search import checked_seed
from nkcore.lem.settings import MAX_BUDGET
from nkcore.lem.space import Design, Integer, Nominal, Real, Variable
from nkcore.optimize.optimizer import Optimizer

_FINISHED = (TrialState.COMPLETE, TrialState.FAIL, TrialState.PRUNED)

Distributions = dict[str, BaseDistribution]


class LemSampler(BaseSampler):
    """Searches the parameters that all completed trials share, and draws any others at random.

    It heeds `trial.set_constraint`. A failed or pruned trial ranks below every completed one. The settings
    are the `method` and its own.
    """

    def __init__(self, *, seed: int | None = None, method: str = "lem", **settings: Any) -> None:
        self._seed = secrets.randbits(32) if seed is None else checked_seed(seed)
        # So that a mistake shows before a trial is spent.
        method_settings(method, {"budget": MAX_BUDGET, **settings}, also=["seed", "method"])
        self._settings = {"method": method, **settings}
        self._random = RandomSampler(self._seed % 2**32)
        self._lock = threading.Lock()
        self._searching: tuple[str, Distributions, list[str]] | None = (
            None  # a study, its space, its constraints
        )
        self._told: set[int] = set()
        self._proposed: dict[int, Design] = {}  # by trial, until it is told

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def infer_relative_search_space(self, study: Study, trial: FrozenTrial) -> Distributions:
        if len(study.directions) > 1:
            raise InputError("LemSampler: optimises one objective, and the study has several")
        shared = intersection_search_space(study.get_trials(deepcopy=False))
        return {name: distribution for name, distribution in shared.items() if not distribution.single()}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: Distributions
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        with self._lock:
            finished = study.get_trials(deepcopy=False, states=_FINISHED)
            names = sorted({name for other in finished for name in other.constraints})
            if self._searching != (study.study_name, search_space, names):
                self._begin(study, trial, search_space)
                self._searching, self._told = (study.study_name, search_space, names), set()
            for other in finished:
                if other.number not in self._told:
                    self._tell(other, search_space, names)
            design: Design = next(iter(self._optimizer.ask(1)), {})
            self._proposed[trial.number] = design
            return design

    def sample_independent(
        self, study: Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        return self._random.sample_independent(study, trial, param_name, param_distribution)

    def _begin(self, study: Study, trial: FrozenTrial, space: Distributions) -> None:
        self._optimizer = Optimizer(
            {name: _variable(distribution) for name, distribution in space.items()},
            seed=(self._seed + (trial.number << 32)) % 2**64,  # a resumed study must not repeat its start
            maximize=study.direction == StudyDirection.MAXIMIZE,
            **self._settings,
        )

    def _tell(self, trial: FrozenTrial, space: Distributions, constraint_names: list[str]) -> None:
        self._told.add(trial.number)
        # A trial may be pruned, or fail, before it has asked for all its parameters.
        design = self._proposed.pop(trial.number, {}) | trial.params
        if any(
            name not in design or trial.distributions.get(name, own) != own for name, own in space.items()
        ):
            return
        constraints = [trial.constraints.get(name, 0.0) for name in constraint_names]  # one not set is met
        value = Evaluation(trial.values[0], constraints) if trial.state == TrialState.COMPLETE else None
        with contextlib.suppress(InputError):  # an enqueued trial may lie outside the space
            self._optimizer.tell({name: design[name] for name in space}, value)


def _variable(distribution: BaseDistribution) -> Variable:
    if isinstance(distribution, CategoricalDistribution):
        return Nominal(distribution.choices)
    assert isinstance(distribution, FloatDistribution | IntDistribution)
    kind = Real if isinstance(distribution, FloatDistribution) else Integer
    return kind(distribution.low, distribution.high, log=distribution.log, step=distribution.step)
