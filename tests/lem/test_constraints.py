import math

import numpy as np
import pytest

from nkcore import Evaluation, Real, maximize, minimize
from nkcore.lem.methods import METHODS, method_settings
from nkcore.lem.search import search
from nkcore.lem.space import Space

pytestmark = pytest.mark.filterwarnings("ignore::nkcore.FailureWarning")
SPACE = {"x": Real(-2, 2), "y": Real(-2, 2)}


def disc(design):
    """The least feasible value is -sqrt(2). Lower ones lie outside the disc."""
    return Evaluation(design["x"] + design["y"], [design["x"] ** 2 + design["y"] ** 2 - 1, -1])


@pytest.mark.parametrize("method", ["ga", "unilem", "duolem"])
def test_the_papers_methods_rank_by_feasibility_first(method):
    result = minimize(disc, SPACE, budget=900, method=method, target=-1.5)
    assert result.feasible and result.stopped == "budget"
    assert result.values.min() < -1.5 < -math.sqrt(2) <= result.value == result.curve[-1] < -1.35
    assert result.constraints.tolist() == [disc(design).constraints for design in result.designs]


@pytest.mark.parametrize("method", list(METHODS))
def test_with_nothing_feasible_the_best_violates_least(method):
    result = maximize(lambda d: Evaluation(d["x"], [d["x"] + 3, -5]), SPACE, budget=60, method=method)
    assert not result.feasible and "feasible=False" in repr(result)
    assert result.violation == result.constraints[:, 0].min() == result.value + 3
    assert np.isnan(result.curve).all()


def test_a_strategy_hears_own_costs_and_constraints(monkeypatch):
    heard = []
    monkeypatch.setattr("nkcore.lem.paper.Ga.tell", lambda _, *told: heard.append(told))
    settings = method_settings("ga", {"budget": 30})
    search(
        Space(SPACE),
        lambda rows: np.where(rows[:, 0] > 1, np.nan, rows[:, 1]),
        settings,
        0,
        maximize=True,
        constraints=lambda rows: 2 * rows,
    )
    [(rows, costs, constraints)] = heard
    failed = rows[:, 0] > 1
    assert failed.any() and (costs == np.where(failed, np.inf, -rows[:, 1])).all()
    np.testing.assert_array_equal(constraints, np.where(failed[:, None], np.nan, 2 * rows))


@pytest.mark.parametrize(
    ("returned", "kind", "cause"),
    [
        (Evaluation(1, [math.nan]), "invalid", "constraint 1 was nan"),
        (Evaluation(1, np.array([math.inf])), "infeasible", "constraint 1 was inf"),
        (Evaluation(None, [0]), "invalid", "the value was None"),
        (Evaluation(1, ["low"]), "invalid", "constraint 1 was 'low'"),
        (Evaluation(1, [3 < 4]), "invalid", "True or False"),
        (Evaluation(1, [0, 0]), "invalid", "2 constraints, where the first success gave 1"),
        (1, "invalid", "0 constraints"),
    ],
)
def test_unsound_constraints_are_failures(returned, kind, cause):
    values = iter([Evaluation(5, -1), returned])
    result = minimize(lambda d: next(values), SPACE, budget=2, method="ga")
    assert (result.value, result.failures[1].kind) == (5, kind) and cause in result.failures[1].message
