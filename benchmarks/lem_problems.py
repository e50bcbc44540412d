"""The problems on which benchmarks/lem_targets.py counts evaluations. Every optimum is shifted."""

import contextlib
import tempfile
from collections.abc import Callable
from typing import Any, NamedTuple

import cocoex
import ioh
import lem_constrained
import numpy as np

import nkcore
from nkcore.lem.space import Integer, Nominal, Real, Space, Variable
from nkcore.problems.functions import function_problem
from nkcore.problems.landscapes import landscape_problem

RAW_NK: dict[str, Any] = {"n": 15, "exponent": 1, "normalise": False}
NK_SEED = 1
NK_TARGETS = [0.05, 0.03, 1e-6]  # 95%, 97% and, within rounding, 100% of the raw optimum


class Case(NamedTuple):
    """One instance. `errors` maps rows to their distance in value from the optimum; NaN is a failure."""

    space: Space
    errors: Callable[[np.ndarray], np.ndarray]
    targets: list[float]  # easy, loose and tight
    constraints: Callable[[np.ndarray], np.ndarray] | None = None
    start: np.ndarray | None = None


def _case(space: Space, errors: Callable[[np.ndarray], np.ndarray]) -> Case:
    """Targets: 1% of the median error of 100 random points, then 1% and a millionth of their least."""
    probes = errors(space.sample(np.random.default_rng(0), 100))
    return Case(space, errors, [np.nanmedian(probes) / 100, np.nanmin(probes) / 100, np.nanmin(probes) / 1e6])


def _space(variables: list[Variable]) -> Space:
    return Space({f"x{i + 1}": variable for i, variable in enumerate(variables)})


def function(name: str, n: int, instance: int) -> Case:
    problem = function_problem(name, n, seed=instance)
    return _case(problem.space, problem.evaluate)


def nk(k: int, n: int, instance: int) -> Case:
    landscape = nkcore.landscape(k=k, seed=NK_SEED, replicate=instance, **(RAW_NK | {"n": n}))
    problem = landscape_problem(landscape, instance)
    return Case(problem.space, lambda rows: 1 - problem.evaluate(rows) / problem.optimum, NK_TARGETS)


def bbob(number: int, n: int, instance: int) -> Case:
    problem = ioh.get_problem(number, instance, n)
    return _case(_space([Real(-5, 5)] * n), lambda rows: np.array(problem(rows.tolist())) - problem.optimum.y)


def mixint(number: int, n: int, instance: int) -> Case:
    suite = cocoex.Suite("bbob-mixint", f"instances:{instance}", f"dimensions:{n} function_indices:{number}")
    problem = suite[0]
    # COCO gives the optimum away only as a file in the working folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        problem._best_parameter("print")
        optimum = problem(np.loadtxt("._bbob_problem_best_parameter.txt"))
    bounds = zip(problem.lower_bounds, problem.upper_bounds, strict=True)
    kinds = [Integer if i < problem.number_of_integer_variables else Real for i in range(n)]
    space = _space([kind(*ends) for kind, ends in zip(kinds, bounds, strict=True)])
    return _case(space, lambda rows, keep=suite: np.array([problem(row) for row in rows]) - optimum)


def mixed(name: str, n: int, instance: int) -> Case:
    """A third each of real, integer and nominal variables."""
    rng, third = np.random.default_rng([instance, n]), n // 3
    best = np.r_[rng.uniform(-4, 4, third), rng.integers(-8, 9, third)]
    labels = rng.integers(0, 5, third)
    rotation = np.linalg.qr(rng.normal(size=(2 * third, 2 * third)))[0]
    weights = 10 ** (4 * rng.permutation(2 * third) / (2 * third - 1))
    weights /= weights.mean()
    shifts = rng.uniform(-2, 2, (third, 5))
    shifts[range(third), labels] = 0

    def errors(rows: np.ndarray) -> np.ndarray:
        z, wrong = (rows[:, : 2 * third] - best) / np.repeat([1, 2], third), rows[:, 2 * third :] != labels
        if name == "leading":  # a nominal value counts only once all before it are right
            return z**2 @ weights + 5 * np.maximum.accumulate(wrong, axis=1).sum(axis=1)
        if name == "rotated":
            return (z @ rotation) ** 2 @ weights + 5 * wrong.sum(axis=1)
        if name == "coupled":  # each nominal value moves the optimum of a real variable
            z[:, :third] -= shifts[range(third), rows[:, 2 * third :].astype(int)]
        return (z**2).sum(axis=1) + (2 if name == "coupled" else 5) * wrong.sum(axis=1)

    return _case(
        _space([Real(-5, 5)] * third + [Integer(-10, 10)] * third + [Nominal(range(5))] * third), errors
    )


def failing(number: int, n: int, instance: int) -> Case:
    """A BBOB function that fails just beyond its optimum, on the far side from 0, in three variables."""
    whole, optimum = bbob(number, n, instance), ioh.get_problem(number, instance, n).optimum.x[:3]

    def errors(rows: np.ndarray) -> np.ndarray:
        beyond = ((rows[:, :3] - optimum) * np.sign(optimum) > 1e-3).any(axis=1)
        return np.where(beyond, np.nan, whole.errors(rows))

    return _case(whole.space, errors)


def constrained(name: str, n: int, instance: int) -> Case:
    """The size is the problem's own, and instances differ in their start. Targets: 10%, 1% and 0.01%."""
    formula, bounds, best = lem_constrained.PROBLEMS[name]
    space = _space([Real(*ends) for ends in bounds])
    # Outputs are scaled to a usual size of 1. On raw ones COBYQA fails five of the problems.
    cost, *limits = formula(*space.sample(np.random.default_rng(0), 100).T)
    unit, units = np.median(np.abs(cost - best)), np.median(np.abs(limits), axis=1)
    return Case(
        space,
        lambda rows: (formula(*rows.T)[0] - best) / unit,
        [abs(best) * share / unit for share in (0.1, 0.01, 1e-4)],
        lambda rows: np.transpose(formula(*rows.T)[1:]) / units,
        space.sample(np.random.default_rng([instance, 2006]), 1)[0],
    )
