import math
import pickle

import optuna
import pytest

from nkcore import InputError
from nkcore.optuna import LemSampler

optuna.logging.set_verbosity(optuna.logging.ERROR)


def score(trial):
    rate = trial.suggest_float("rate", 1e-6, 1, log=True)
    drop = trial.suggest_float("drop", 0, 0.7, step=0.1)
    layers = trial.suggest_int("layers", 1, 9, step=2)
    if trial.suggest_categorical("norm", [None, "batch"]):
        trial.suggest_float("momentum", 0, 1)
    if layers == 9:
        raise optuna.TrialPruned
    return -((math.log10(rate) + 4) ** 2) - 10 * (drop - 0.3) ** 2 - abs(layers - 3)


def test_it_beats_random_sampling_and_survives_a_pickle():
    study, blind = (
        optuna.create_study(direction="maximize", sampler=sampler(seed=1))
        for sampler in (LemSampler, optuna.samplers.RandomSampler)
    )
    study.optimize(score, n_trials=30)
    copy = pickle.loads(pickle.dumps(study))
    for one, trials in ((study, 60), (copy, 60), (blind, 90)):
        one.optimize(score, n_trials=trials)
    assert study.best_value > max(blind.best_value, -0.01)
    assert [trial.params for trial in study.trials] == [trial.params for trial in copy.trials]


def test_constraints_steer_the_search_and_decide_the_best_trial():
    sampler = LemSampler(
        seed=1, constraints_func=lambda trial: [0.6 - trial.params["x"]], method="ga", population_size=8
    )
    study = optuna.create_study(sampler=sampler)
    study.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=80, n_jobs=2)
    assert 0.6 <= study.best_value < 0.7


def test_mistakes_are_explained():
    with pytest.raises(InputError, match="Did you mean method"):
        LemSampler(methd="ga")
    study = optuna.create_study(directions=["minimize"] * 2, sampler=LemSampler())
    with pytest.raises(InputError, match="one objective"):
        study.optimize(lambda trial: (trial.suggest_float("x", 0, 1), 0), n_trials=1)
