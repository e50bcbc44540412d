"""`lem` keeps its quality however it is asked, started and bounded."""

import pickle
from collections import deque

import numpy as np
import pytest

from nkcore.lem.improved.ranking import Ranking
from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.improved.steps import bounded_step
from nkcore.lem.improved.strategy import ImprovedLem
from nkcore.lem.improved.surrogate import Surrogate
from nkcore.lem.space import Integer, Nominal, Real, Space
from nkcore.problems.functions import function_problem

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def start(variables, seed=1):
    space = (
        variables if isinstance(variables, Space) else Space({f"x{i}": v for i, v in enumerate(variables)})
    )
    return ImprovedLem(space, LemSettings(), np.random.default_rng(seed))


def run(strategy, cost, budget, target=-np.inf, flying=1, together=1, constraints=None):
    """The rows and the feasible costs. `flying` rows are out, of which `together` return in any order."""
    asked, out, rows, costs, rng = deque(), [], [], [np.inf], np.random.default_rng(0)
    while len(rows) < budget and min(costs[-together:]) > target:
        while len(out) < flying:
            asked.extend(() if asked else strategy.ask())
            out.append(asked.popleft())
        back = np.array([out.pop(rng.integers(len(out))) for _ in range(together)])
        limits = constraints(back) if constraints else np.empty((together, 0))
        strategy.tell(back, cost(back), limits)
        rows.extend(back)
        costs.extend(np.where((limits <= 0).all(axis=1), cost(back), np.inf))
    return np.array(rows), np.array(costs[1:])


def valley(rows):
    rotation = np.linalg.qr(np.random.default_rng(3).normal(size=(rows.shape[1],) * 2))[0]
    return ((rows - 0.7) @ rotation) ** 2 @ np.logspace(0, 4, rows.shape[1])


@pytest.mark.parametrize("seed", range(3))
def test_one_integer_in_a_million_is_found(seed):
    assert run(start([Integer(0, 10**6)], seed), lambda rows: abs(rows[:, 0] - 1234), 300, 0)[1].min() == 0


@pytest.mark.parametrize("n", [1, 2])
def test_very_wide_bounds_still_give_eight_digits(n):
    _, costs = run(start([Real(-1e15, 1e15)] * n), lambda rows: ((rows - 1.3) ** 2).sum(axis=1), 500, 1e-16)
    assert costs.min() <= 1e-16


@pytest.mark.parametrize(("flying", "together"), [(4, 4), (4, 1), (8, 1)])
def test_late_results_spoil_neither_sweeps_nor_descents(flying, together):
    rugged = function_problem("rastrigin", 10, seed=2)
    assert run(start(rugged.space), rugged.evaluate, 2000, 1e-3, flying, together)[1].min() <= 1e-3
    assert run(start([Real(-5, 5)] * 5), valley, 250, 1e-8, flying, together)[1].min() <= 1e-8


@pytest.mark.parametrize("seed", range(3))
def test_a_small_feasible_region_is_found_and_built_on(seed):
    def cost(rows):
        return np.where((rows < 0.2).all(axis=1), ((rows - 0.1) ** 2).sum(axis=1), np.inf)

    assert run(start([Real(0, 1)] * 3, seed), cost, 700, 1e-8)[1].min() <= 1e-8


def test_a_warm_start_carries_on_where_the_old_run_was():
    variables = [Real(-5, 5)] * 8

    def cost(rows):
        return valley(rows) + ((rows - 0.7) ** 4).sum(axis=1)

    rows, costs = run(start(variables), cost, 1000, 1e-9)
    warm, half = start(variables, 2), len(rows) // 2
    warm.tell(rows[:half], costs[:half])
    assert run(warm, cost, 1.5 * half, 1e-9)[1].min() <= 1e-9


@pytest.mark.parametrize("told", [0, 20, 90])
@pytest.mark.parametrize("last", [Real(-5, 5), Nominal(range(3))])
def test_a_pickled_strategy_carries_on_identically(told, last):
    strategy = start([Real(-5, 5)] * 3 + [last])

    def cost(rows):
        return (rows**2 - 3 * np.cos(5 * rows - 1)).sum(axis=1)

    run(strategy, cost, told, flying=3)
    copy = pickle.loads(pickle.dumps(strategy))
    assert np.array_equal(run(strategy, cost, 40)[0], run(copy, cost, 40)[0])


def test_constraints_are_met_with_nominal_variables_too():
    def outside(rows):
        return (rows[:, :2] ** 2).sum(axis=1, keepdims=True) - (1 + (rows[:, 2:] == 2)) ** 2

    strategy, best = start([Real(-5, 5), Real(-5, 5), Nominal(range(4))]), -(8**0.5)
    _, costs = run(strategy, lambda rows: rows[:, :2].sum(axis=1), 400, best + 1e-4, constraints=outside)
    assert costs.min() == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("limit", [1.0, 0.0, np.inf, -np.inf, 1e300, 1e-310])
def test_awkward_constraints_get_new_designs(limit):
    def limits(rows):
        return np.c_[np.where(rows[:, 0] > -3, limit, -1.0), np.full(len(rows), min(limit, 1))]

    rows, _ = run(start([Real(-5, 5), Integer(0, 30)]), valley, 60, constraints=limits)
    assert len(np.unique(rows, axis=0)) == 60


def test_no_infeasible_design_ranks_before_the_best_feasible_one():
    ranking = Ranking()
    early = ranking(np.array([[0.0, 5], [9, 1], [np.inf, np.nan]]))
    late = ranking(np.array([[7.0, 0], [-50, 1e-300]]))
    assert late[0] == 7 < late[1] < early[1] < early[0] < early[2]


def test_the_surrogate_s_derivatives_match_finite_differences():
    rng, surrogate, h = np.random.default_rng(0), Surrogate(), 1e-5 * np.eye(3)
    points, step = rng.normal(size=(20, 3)), rng.normal(size=3)
    surrogate.fit(
        points, np.c_[np.sin(points).sum(axis=1), valley(points)], np.eye(3) + 0.2, np.diag([1.0, 2, 3])
    )
    slopes = np.transpose([surrogate.at(step + a)[0] - surrogate.at(step - a)[0] for a in h]) / 2e-5
    curves = np.array([[1, 2] @ (surrogate.at(a)[1] - surrogate.at(-a)[1]) for a in h]) / 2e-5
    assert surrogate.at(step)[1] == pytest.approx(slopes, abs=1e-5)
    assert surrogate.hessian(np.array([1.0, 2])) == pytest.approx(curves, abs=1e-5)


def test_a_step_slides_along_a_bound():
    step = bounded_step(np.array([1.0, 1]), np.zeros((2, 2)), np.eye(2), np.array([-0.6, -5]), np.ones(2))
    assert step == pytest.approx([-0.6, -0.8], abs=0.02)
