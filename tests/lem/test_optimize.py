import itertools
import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

from nkcore import Infeasible, InputError, Integer, Nominal, Optimizer, Real, maximize, minimize
from nkcore.lem.methods import METHODS, method_settings
from nkcore.lem.search import search
from nkcore.problems.functions import function_problem

pytestmark = pytest.mark.filterwarnings("ignore::nkcore.FailureWarning")
SPACE = {"x": Real(-2, 3), "i": Integer(0, 9), "s": Nominal(["a", "b", "c"])}
every_method = pytest.mark.parametrize("method", list(METHODS))


def bowl(design):
    return (design["x"] - 1) ** 2 + abs(design["i"] - 4) + 3 * (design["s"] != "b")


def watched(objective, calls):
    return lambda design: calls.append(dict(design)) or objective(design)


@every_method
def test_budgets_are_exact_and_a_longer_run_begins_with_a_shorter_one(method):
    longest = minimize(bowl, SPACE, budget=250, seed=2**64, method=method)
    for budget in (1, 31, 120):
        calls = []
        result = minimize(watched(bowl, calls), SPACE, budget=budget, seed=2**64, method=method)
        assert calls == result.designs == longest.designs[:budget]
        assert (result.evaluations, result.stopped) == (budget, "budget")
        assert result.value == bowl(result.best) == result.values.min() == result.curve[-1]
    assert minimize(bowl, SPACE, budget=5, seed=1, method=method).designs != longest.designs[:5]


@every_method
def test_maximize_mirrors_minimize_and_both_stop_at_the_target(method):
    calls = []
    least = minimize(watched(bowl, calls), SPACE, budget=2000, method=method, target=0.01)
    most = maximize(lambda d: -bowl(d), SPACE, budget=2000, method=method, target=-0.01)
    assert (least.stopped, len(calls)) == ("target", least.evaluations)
    assert (least.values[:-1] > 0.01).all() and least.values[-1] <= 0.01
    assert (most.values == -least.values).all() and most.best == least.best
    assert method == "ga" or least.rules.covers(least.best_row[None])[0]
    assert str(pickle.loads(pickle.dumps(least)).rules) == str(least.rules)


@every_method
@pytest.mark.parametrize("space", [SPACE, {"b": Integer(0, 1)}, {"x": Real(1, 1), "s": Nominal(["a"])}])
def test_constant_objectives_and_tiny_spaces(method, space):
    assert minimize(lambda d: 0, space, budget=150, method=method, noisy=True).evaluations == 150
    stagnant = minimize(lambda d: 0, space, budget=150, method=method, patience=40)
    if space is SPACE:
        assert (stagnant.evaluations, stagnant.stopped) == (41, "patience")
    else:
        assert stagnant.stopped == "exhausted" and stagnant.designs[-1] not in stagnant.designs[:-1]


@every_method
def test_failures_are_recorded_and_never_best(method):
    faults = {0: math.nan, 1: -math.inf, 2: None, 3: "0", 5: math.inf}

    def objective(design):
        if design["i"] == 6:
            raise Infeasible("too tall")
        if design["i"] == 7:
            sys.exit(3)
        return faults.get(design["i"], bowl(design) + 0 / (design["i"] - 8))

    starts = [{"x": 0, "i": i, "s": "a"} for i in range(10)]
    result = minimize(objective, SPACE, budget=200, method=method, starts=starts)
    assert result.designs[:10] == starts
    assert [result.failures[i].kind for i in (0, 1, 2, 3, 5, 6, 7, 8)] == 4 * ["invalid"] + 2 * [
        "infeasible"
    ] + 2 * ["error"]
    assert list(result.failures) == np.flatnonzero(np.isnan(result.values)).tolist()
    assert result.best["i"] == 4


@pytest.mark.parametrize("masked", [np.ma.masked, np.ma.array([-5.0], mask=True)], ids=["scalar", "array"])
def test_a_masked_value_is_invalid(masked):
    values = iter([masked, np.ma.array([2.0], mask=False)])
    result = minimize(lambda d: next(values), SPACE, budget=2, method="ga")
    assert (result.value, result.failures[0].kind) == (2, "invalid")


@pytest.mark.parametrize(("budget", "spent"), [(5, 5), (1000, 30)])
def test_if_all_fail_the_run_stops_early_with_the_first_error(budget, spent):
    counter = itertools.count(1)

    def broken(design):
        raise RuntimeError(f"call {next(counter)}")

    with pytest.raises(InputError, match=r"(?s)RuntimeError: call 1\n.*in broken") as caught:
        minimize(broken, SPACE, budget=budget, method="ga")
    assert caught.value.result.evaluations == spent == next(counter) - 1


@every_method
def test_designs_that_are_not_feasible_cost_nothing(method):
    calls = []
    result = minimize(watched(bowl, calls), SPACE, budget=120, method=method, feasible=lambda d: d["x"] > 2)
    assert len(calls) == 120
    assert min(design["x"] for design in calls) > 2
    assert not result.failures


def test_nothing_feasible_is_an_error_and_not_a_hang():
    with pytest.raises(InputError, match="feasible: turned down all"):
        minimize(bowl, SPACE, budget=10, method="ga", feasible=lambda d: False)


@every_method
def test_repaired_rows_are_the_ones_evaluated_and_reported(method):
    problem = function_problem("sphere", 4, seed=1)
    settings = method_settings(method, {"budget": 200})
    result = search(problem.space, problem.evaluate, settings, 0, repair=np.trunc)
    assert (result.rows % 1 == 0).all()
    assert (problem.evaluate(result.rows) == result.values).all()


@every_method
def test_min_batch_widens_the_batches(method):
    problem, sizes = function_problem("sphere", 4), []
    settings = method_settings(method, {"budget": 300, "min_batch": 40})
    result = search(
        problem.space, lambda rows: sizes.append(len(rows)) or problem.evaluate(rows), settings, 0
    )
    assert min(sizes[:-1]) >= 40
    assert result.value < result.curve[39]


@pytest.mark.parametrize("method", ["ga", "unilem", "duolem"])
def test_a_thousand_variables(method):
    problem = function_problem("mixed", 1000)
    result = search(problem.space, problem.evaluate, method_settings(method, {"budget": 600}), 0)
    assert result.value < result.curve[29]


@every_method
@pytest.mark.parametrize("count", [None, 1])
def test_ask_and_tell_make_the_run_that_minimize_makes(method, count):
    optimizer = Optimizer(SPACE, seed=4, method=method, budget=100)
    while not optimizer.stopped:
        designs = optimizer.ask(count)
        optimizer.tell(designs, map(bowl, designs))
        optimizer.result()
    whole = minimize(bowl, SPACE, budget=100, seed=4, method=method)
    assert optimizer.result().designs == whole.designs
    assert (optimizer.best, optimizer.value, optimizer.ask()) == (whole.best, whole.value, [])
    assert str(optimizer.result().rules) == str(whole.rules)


def test_a_lost_design_costs_no_budget():
    optimizer = Optimizer(SPACE, method="ga", budget=10)
    optimizer.ask(8)
    designs = optimizer.ask(20)
    optimizer.tell(designs, map(bowl, designs))
    assert (optimizer.evaluations, optimizer.stopped) == (10, "budget")


@every_method
@pytest.mark.parametrize("count", [7, 100])
def test_ask_takes_any_batch_size_and_tell_any_order(method, count):
    optimizer = Optimizer(SPACE, method=method, maximize=True)
    optimizer.tell({"x": 0, "i": 0, "s": "a"}, math.nan)
    for _ in range(700 // count):
        designs = optimizer.ask(count)[::-1]
        assert len(designs) == count
        optimizer.tell(designs, [-bowl(design) for design in designs])
    assert optimizer.evaluations == 701
    assert optimizer.value > -0.01
    with pytest.raises(InputError, match="1 values for 2 designs"):
        optimizer.tell(optimizer.ask(2), [1])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"method": "duolme"}, "Did you mean duolem"),
        ({"budget": 0}, "budget: must be greater"),
        ({"seed": -1}, "seed: must be a whole number"),
        ({"workers": 0}, "workers: must be greater"),
        ({"jornal": "a"}, "Did you mean journal"),
        ({"method": "ga", "maxstar": 2}, "unknown setting of ga"),
        ({"method": "ga", "mutation_rate": "5/n"}, "at n = 3"),
        ({"method": "unilem", "high_population": 0.8}, "overlap"),
        ({"starts": [{"x": 9, "i": 0, "s": "a"}]}, "starts: design 1: x: 9"),
        ({"starts": {"x": 0}}, "list of designs"),
    ],
)
def test_mistakes_are_explained(arguments, cause):
    with pytest.raises(InputError, match=cause):
        minimize(bowl, SPACE, **{"budget": 10, **arguments})


def test_an_objective_must_be_a_function():
    with pytest.raises(InputError, match="objective: must be a function"):
        minimize(3, SPACE, budget=10)


def test_the_progress_bar_shows_on_request_only(capsys):
    minimize(bowl, SPACE, budget=12, method="ga")
    assert capsys.readouterr().err == ""
    minimize(bowl, SPACE, budget=12, method="ga", progress=True)
    assert "12/12" in capsys.readouterr().err


def test_settings_load_without_numba():
    code = (
        "import sys, nkcore.objectives.settings, nkcore.problems.functions, nkcore.lem.methods as m;"
        "list(m.METHODS.values()); sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
