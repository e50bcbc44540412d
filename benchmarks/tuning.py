"""Tuning scikit-learn models, by `lem` and by Optuna's TPE. Prints a table of docs/lem-discrete.md.

python benchmarks/tuning.py [--runs COUNT] [--cache FOLDER]
"""

import argparse
import json
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import optuna
from sklearn import datasets
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from speed_ups import speed_up
from threadpoolctl import threadpool_limits

import nkcore
from nkcore import Integer, Nominal, Real

BUDGET = 100
CHECKPOINTS = (30, 60, 100)


class Task(NamedTuple):
    data: str
    model: Callable[..., Any]
    space: dict[str, Any]


TASKS = {
    "Support vectors, diabetes": Task(
        "diabetes",
        lambda **design: SVR(max_iter=5000, **design),
        {
            "C": Real(1e-1, 1e4, log=True),
            "gamma": Real(1e-4, 10, log=True),
            "epsilon": Real(1e-2, 100, log=True),
            "kernel": Nominal(["rbf", "sigmoid", "poly"]),
        },
    ),
    "Boosting, diabetes": Task(
        "diabetes",
        lambda **design: GradientBoostingRegressor(n_estimators=20, random_state=0, **design),
        {
            "learning_rate": Real(1e-2, 1, log=True),
            "max_depth": Integer(1, 6),
            "min_samples_leaf": Integer(1, 60, log=True),
            "subsample": Real(0.3, 1),
            "max_features": Real(0.1, 1),
        },
    ),
    "Tree, diabetes": Task(
        "diabetes",
        lambda **design: DecisionTreeRegressor(random_state=0, **design),
        {
            "max_depth": Integer(1, 15),
            "min_samples_leaf": Integer(1, 60, log=True),
            "max_features": Real(0.1, 1),
            "ccp_alpha": Real(1e-1, 1e3, log=True),
            "splitter": Nominal(["best", "random"]),
        },
    ),
    "Linear by SGD, breast cancer": Task(
        "breast_cancer",
        lambda **design: SGDClassifier(
            "log_loss", penalty="elasticnet", max_iter=20, random_state=0, **design
        ),
        {
            "alpha": Real(1e-7, 1, log=True),
            "l1_ratio": Real(0, 1),
            "eta0": Real(1e-5, 1, log=True),
            "power_t": Real(0.05, 0.9),
            "learning_rate": Nominal(["constant", "invscaling", "optimal"]),
        },
    ),
    "Network, digits": Task(
        "digits",
        lambda **design: MLPClassifier(max_iter=6, random_state=0, **design),
        {
            "hidden_layer_sizes": Integer(4, 64, log=True),
            "alpha": Real(1e-6, 10, log=True),
            "learning_rate_init": Real(1e-4, 1, log=True),
            "batch_size": Integer(32, 256, log=True),
            "beta_1": Real(0.5, 0.99),
            "activation": Nominal(["relu", "tanh", "logistic"]),
        },
    ),
}
Objective = Callable[[dict[str, Any]], float]


@cache
def _split(data: str) -> tuple[np.ndarray, ...]:
    x, y = getattr(datasets, f"load_{data}")(return_X_y=True)
    x, held_x, y, held_y = train_test_split(x[:900], y[:900], test_size=0.5, random_state=0)
    scaler = StandardScaler().fit(x)
    return scaler.transform(x), y, scaler.transform(held_x), held_y


def loss(task: Task, design: dict[str, Any]) -> float:
    """On the half of the data that is held out: the log loss of a classifier, else the squared error."""
    x, y, held_x, held_y = _split(task.data)
    model = task.model(**design).fit(x, y)
    if hasattr(model, "predict_proba"):
        return float(log_loss(held_y, model.predict_proba(held_x)))
    return float(mean_squared_error(held_y, model.predict(held_x)))


def lem(objective: Objective, space: dict[str, Any], seed: int) -> None:
    nkcore.minimize(objective, space, budget=BUDGET, seed=seed)


def tpe(objective: Objective, space: dict[str, Any], seed: int) -> None:
    def suggest(trial: optuna.Trial, name: str) -> Any:
        variable = space[name]
        if isinstance(variable, Nominal):
            return trial.suggest_categorical(name, variable.values)
        draw: Any = trial.suggest_int if isinstance(variable, Integer) else trial.suggest_float
        return draw(name, variable.low, variable.high, log=variable.log)

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(lambda trial: objective({name: suggest(trial, name) for name in space}), BUDGET)


def progress(method: Callable[..., None], name: str, runs: int, folder: Path) -> np.ndarray:
    """The least loss so far, by run and evaluation."""

    def run(seed: int) -> list[float]:
        losses: list[float] = []

        def objective(design: dict[str, Any]) -> float:
            losses.append(loss(TASKS[name], design))
            return losses[-1]

        method(objective, TASKS[name].space, seed)
        return losses

    file = folder / f"{method.__name__}-{name}-{runs}.json"
    if not file.exists():
        file.write_text(json.dumps([run(seed) for seed in range(1, runs + 1)]))
    return np.minimum.accumulate(json.loads(file.read_text()), axis=1)


def evaluations(curves: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """By task and run. A run that never reaches its task's target counts as the budget."""
    return np.minimum((curves > targets[:, None, None]).sum(axis=2) + 1, BUDGET)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--cache", type=Path, default=Path("results/tuning"), help="delete it to rerun")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore")  # the models are stopped before they converge
    with threadpool_limits(1):
        peer, own = (
            np.array([progress(method, name, options.runs, options.cache) for name in TASKS])
            for method in (tpe, lem)
        )
    print("| Target: TPE's median after | Speed-up | Tasks where `lem`'s median is lower |\n|---:|---:|---:|")
    for count in CHECKPOINTS:
        targets, reached = (np.median(curves[:, :, count - 1], axis=1) for curves in (peer, own))
        ratio = speed_up(evaluations(peer, targets), evaluations(own, targets))
        print(f"| {count} | {ratio} | {(reached < targets).sum()} of {len(TASKS)} |")
    print("\n| Median loss, `lem` / TPE |", " | ".join(map(str, CHECKPOINTS)), "|\n|---|---:|---:|---:|")
    for name, ours, theirs in zip(TASKS, np.median(own, axis=1), np.median(peer, axis=1), strict=True):
        print(f"| {name} |", " | ".join(f"{ours[c - 1]:.4g} / {theirs[c - 1]:.4g}" for c in CHECKPOINTS), "|")


if __name__ == "__main__":
    main()
