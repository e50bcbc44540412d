"""Log scales, steps and lists of bounds."""

import math

import numpy as np
import pytest
from scipy.optimize import Bounds

from nkcore import InputError, Integer, Nominal, Real, minimize
from nkcore.lem.methods import METHODS
from nkcore.lem.rules import Rule
from nkcore.lem.space import Space

SPACE = {
    "rate": Real(1e-6, 1, log=True),
    "units": Integer(1, 1024, log=True),
    "drop": Real(0.1, 0.75, step=0.1),
    "batch": Integer(16, 100, step=16),
}


def loss(d):
    logs = (math.log10(d["rate"]) + 4) ** 2 + (math.log2(d["units"]) - 3) ** 2
    return logs + 10 * abs(d["drop"] - 0.3) + abs(d["batch"] - 48) / 16


def test_samples_are_even_on_each_scale():
    rate, units, drop, batch = Space(SPACE).sample(np.random.default_rng(0), 4000).T
    assert np.mean(rate < 1e-3) == pytest.approx(0.5, abs=0.03)
    assert np.mean(units == 1) == pytest.approx(math.log(3) / math.log(2049), abs=0.02)
    assert set(drop) == {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7} and set(batch) == {16, 32, 48, 64, 80, 96}


@pytest.mark.parametrize("method", list(METHODS))
def test_designs_and_rules_are_in_the_users_units(method):
    start = {"rate": 0.0123456789012345, "units": 7, "drop": 0.1 + 0.2, "batch": 96}
    result = minimize(loss, SPACE, budget=300, method=method, starts=[start])
    assert result.designs[0] == start | {"drop": 0.3}
    assert (result.space.encode_all("designs", result.designs) == result.rows).all()
    assert result.value < 1 and 1e-5 < result.best["rate"] < 1e-3
    assert result.rules.covers(result.best) is (method != "ga")


def test_a_rule_prints_in_the_users_units():
    space = Space(SPACE)
    low, high = space.to_coordinates(np.array([[1e-5, 4, 0.3, 32], [1e-3, 20, 0.7, 48]]))
    rule = Rule(space.coordinates, low, high).in_units_of(space)
    assert (
        str(rule) == "[rate = 1e-05..0.001] & [units = 4..20] & [drop = 0.3..0.7] & [batch = 32 v 48] (sup=0)"
    )
    inside = {"rate": 1e-4, "units": 4, "drop": 0.7, "batch": 48}
    assert rule.covers([inside, inside | {"units": 3}]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Real(0, 1, log=True), "low must be above 0"),
        (lambda: Real(1, 2, log=True, step=0.5), "not both"),
        (lambda: Real(1, 2, log="no"), "true or false"),
        (lambda: Real(0, 1, step=0), "step must be above 0"),
        (lambda: Real(0, 1, step=1e-20), "at least 2e-15"),
        (lambda: Integer(0, 9, step=1.5), "step must be a whole number"),
        (lambda: Real(0, 1, step=0.25).encode(0.3), r"0.3 is not in Real\(0, 1.0, step=0.25\)"),
        (lambda: Space([(0, None)]), "x0: Real.*high must be a finite number"),
        (lambda: Space([(0, 1), Nominal(["ab"])]), "x1 must be"),
        (lambda: Space([(0, 1)]).encode([0, 0]), "an array of 1 numbers"),
    ],
)
def test_mistakes_are_explained(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


@pytest.mark.filterwarnings("error")
def test_bounds_may_be_numpy_numbers():
    variable = Real(np.float32(0.1), np.float32(0.7))
    assert variable.encode(np.float32(0.7)) == variable.high


@pytest.mark.parametrize("bounds", [[(-1, 2), (0, 5)], np.array([[-1, 2], [0, 5]]), Bounds([-1, 0], [2, 5])])
def test_a_list_of_bounds_makes_designs_arrays(bounds):
    def spoiling(x):
        x -= 1
        return x @ x

    named = minimize(
        lambda d: spoiling(np.array([d["a"], d["b"]])), {"a": Real(-1, 2), "b": Real(0, 5)}, budget=40
    )
    result = minimize(spoiling, bounds, budget=40)
    assert result.best.tolist() == list(named.best.values()) and result.value == named.value
