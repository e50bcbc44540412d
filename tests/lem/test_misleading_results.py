import math

import pytest

import nkcore

SPACE = {"x": nkcore.Real(-2, 2)}


def test_a_noisy_run_shows_no_lucky_value():
    seen = []
    result = nkcore.minimize(
        lambda d: d["x"] + len(seen) % 3, SPACE, budget=40, noisy=True, callback=seen.append
    )
    assert math.isnan(seen[20].value)
    assert (seen[-1].best, seen[-1].value) == (result.best, result.value)


def test_a_noisy_run_that_stops_early_says_that_it_measured_nothing():
    with pytest.warns(nkcore.FailureWarning, match="before it measured"):
        result = nkcore.minimize(lambda d: d["x"], SPACE, budget=40, noisy=True, time_limit=1e-9)
    assert "nan" not in str(nkcore.progress_chart(result).title)


def test_old_values_without_the_objectives_constraints_cost_one_evaluation():
    calls = []

    def objective(design):
        calls.append(design)
        return nkcore.Evaluation(design["x"], [1 - design["x"]])

    with pytest.raises(nkcore.InputError, match="evaluated: its values have 0 constraints"):
        nkcore.minimize(objective, SPACE, budget=20, evaluated=[({"x": 0}, 0)])
    assert len(calls) == 1


def test_values_given_as_text_are_refused():
    with pytest.raises(nkcore.InputError, match="evaluated: the value '2' is text"):
        nkcore.Optimizer(SPACE, evaluated=[({"x": 0}, "2")])
    with pytest.raises(nkcore.InputError, match="values: the value '2' is text"):
        nkcore.Optimizer(SPACE).tell({"x": 0}, "2")
