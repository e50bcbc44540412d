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
    def width(trial):
        x = trial.suggest_float("x", 0, 1)
        trial.set_constraint("stiffness", 0.6 - x)
        return x

    study = optuna.create_study(sampler=LemSampler(seed=1, method="ga", population_size=8))
    study.optimize(width, n_trials=80)
    assert sorted(trial.value for trial in study.trials[40:])[20] > 0.5
    assert 0.6 <= study.best_value < 0.7


def test_mistakes_are_explained():
    with pytest.raises(InputError, match="Did you mean method"):
        LemSampler(methd="ga")
    study = optuna.create_study(directions=["minimize"] * 2, sampler=LemSampler())
    with pytest.raises(InputError, match="one objective"):
        study.optimize(lambda trial: (trial.suggest_float("x", 0, 1), 0), n_trials=1)


def test_a_constraint_that_only_some_trials_set_is_met_in_the_others():
    def objective(trial):
        x, y = trial.suggest_float("x", -2, 2), trial.suggest_float("y", -2, 2)
        if x < 1:
            trial.set_constraint("least", 1 - x)
        return (x - 1.5) ** 2 + (y - 1) ** 2

    study = optuna.create_study(sampler=LemSampler(seed=1))
    study.enqueue_trial({"x": -1, "y": -1})
    study.optimize(objective, n_trials=40)
    assert study.best_value < 1e-4


@pytest.mark.parametrize("key", ["maximize", "journal"])
def test_what_the_study_decides_is_no_setting_of_the_sampler(key):
    with pytest.raises(InputError, match=f"{key}: unknown setting"):
        LemSampler(**{key: True})


def test_a_trial_pruned_before_its_last_parameter_counts_like_one_pruned_after():
    def tried(prunes_early):
        def objective(trial):
            x = trial.suggest_float("x", -2, 2)
            y = 0 if prunes_early and x < 1 else trial.suggest_float("y", 0, 1)
            if x < 1:
                raise optuna.TrialPruned
            return x + y

        study = optuna.create_study(sampler=LemSampler(seed=1))
        study.enqueue_trial({"x": 1.5, "y": 0.5})
        study.optimize(objective, n_trials=25)
        return [trial.params["x"] for trial in study.trials]

    assert tried(prunes_early=True) == tried(prunes_early=False)
