from copy import deepcopy
from types import SimpleNamespace

import numpy as np
import pytest

from nkcore import InputError, Integer, Nominal, Real
from nkcore.lem.space import Space

SPACE = Space({"rate": Real(0, 1), "layers": Integer(-1, 2), "shape": Nominal(["a", None, (1, 2)])})


def test_designs_survive_a_round_trip_with_plain_types():
    for row in SPACE.sample(np.random.default_rng(0), 30):
        design = SPACE.decode(row)
        assert (type(design["rate"]), type(design["layers"])) == (float, int)
        assert (SPACE.encode(design) == row).all()


def test_sampling_is_uniform_and_includes_both_integer_bounds():
    rows = SPACE.sample(np.random.default_rng(0), 40_000)
    values, counts = np.unique(rows[:, 1], return_counts=True)
    assert values.tolist() == [-1, 0, 1, 2]
    assert counts == pytest.approx(10_000, rel=0.04)
    assert rows.mean(axis=0) == pytest.approx([0.5, 0.5, 1], abs=0.02)


def test_equal_nominal_values_of_different_types_stay_apart():
    assert [Nominal([1, True, 1.0]).encode(value) for value in (1, True, 1.0)] == [0, 1, 2]


def test_nominal_values_may_hold_arrays():
    values = [form for a in (np.zeros(2), np.ones(2)) for form in (a, (a, "x"), [(a,)], {"w": a})]
    variable = Nominal([*values, SimpleNamespace(w=np.zeros(2)), SimpleNamespace(w=np.ones(2))])
    assert list(map(variable.encode, variable.values)) == list(range(10))
    assert list(map(variable.encode, deepcopy(values))) == list(range(8))
    with pytest.raises(InputError, match="is not in"):
        variable.encode((np.arange(2), "x"))


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Space({}), "empty"),
        (lambda: Space(Real(0, 1)), "must be a dict"),
        (lambda: Space({"x": (0, 1)}), "x must be a Real"),
        (lambda: Space({f"x{i}": Real(0, 1) for i in range(10_001)}), "limit is 10,000"),
        (lambda: Real(2, 1), "reversed"),
        (lambda: Real(0, float("inf")), "finite"),
        (lambda: Real(float("nan"), 1), "finite"),
        (lambda: Integer(0, 1.5), "whole"),
        (lambda: Nominal([]), "at least one"),
        (lambda: Nominal("abc"), "list of values"),
        (lambda: Nominal({"a", "b"}), "list of values"),
        (lambda: Nominal(["a", "a"]), "twice"),
        (lambda: SPACE.encode({"rate": 2, "layers": 0, "shape": "a"}), r"rate: 2 is not in Real\(0, 1\)"),
        (lambda: SPACE.encode({"rate": 0, "layers": 0.5, "shape": "a"}), "layers: 0.5"),
        (lambda: SPACE.encode({"rate": 0, "layers": 0, "shape": "z"}), "shape: 'z'"),
        (lambda: SPACE.encode({"rate": 0}), "no value for layers"),
        (lambda: SPACE.encode({"speed": 0}), "speed"),
    ],
)
def test_mistakes_are_explained(build, cause):
    with pytest.raises(InputError, match=cause):
        build()
