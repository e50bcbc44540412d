import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nkcore import Integer, Nominal, Real
from nkcore.lem.aq import AQ
from nkcore.lem.learning import instantiate
from nkcore.lem.rules import Hypothesis, Rule
from nkcore.lem.space import NOMINAL, Space
from tests.reference.plain_aq import best_of_whole_star

VARIABLES = [
    Real(-1, 1),
    Real(3, 3),
    Real(1, 1 + 1e-15),
    Integer(0, 1),
    Integer(-3, 4),
    Nominal(range(3)),
    Nominal(range(70)),
]
PAPER = Space({"x": Nominal(list("abcdef")), "y": Real(0, 10), "z": Real(0, 10)})
RULE_1 = Rule(PAPER, np.array([0, 2.3, 5]), np.array([5, 4, 10]), {0: [0, 2]}, support=80)
RULE_2 = Rule(PAPER, np.array([0, 0, 3.5]), np.array([5, 10, 6.4]), {0: [1, 3, 4]}, support=15)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from(VARIABLES), min_size=1, max_size=6),
    st.integers(1, 25),
    st.integers(0, 25),
    st.builds(AQ, st.integers(1, 5), st.sampled_from(["none", "midway", "tight", "full"])),
    st.integers(0, 1000),
)
def test_a_hypothesis_covers_all_of_h_and_none_of_l(variables, highs, lows, aq, seed):
    rng, space = np.random.default_rng(seed), Space({f"v{i}": v for i, v in enumerate(variables)})
    high, low = space.sample(rng, highs), space.sample(rng, lows)
    hypothesis = aq.learn(space, high, low, rng)
    assert hypothesis.covers(high).all()
    assert hypothesis.covers(low).tolist() == [row in high.tolist() for row in low.tolist()]
    for rule in hypothesis:
        assert rule.support == rule.covers(high).sum()
        assert str(rule).endswith(f"] (sup={rule.support})")
        births = instantiate(Hypothesis([rule]), np.concatenate([high, low]), 10, rng)
        assert rule.covers(births).all()
        assert all((space.encode(space.decode(row)) == row).all() for row in births)


def test_a_wide_star_finds_the_best_rule_and_a_narrow_one_may_not():
    space = Space({"a": Real(0, 1), "b": Integer(0, 5), "c": Nominal(range(4))})
    narrow_lost = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        high, low = space.sample(rng, 12), space.sample(rng, 4)
        best = best_of_whole_star(high.tolist(), low.tolist(), space.kinds == NOMINAL)
        wide, narrow = (
            [
                (r.support, len(r.columns))
                for r in AQ(maxstar, "none").learn(space, high, low, rng)
                if r.covers(high)[0]
            ]
            for maxstar in (81, 1)
        )
        assert best in wide
        narrow_lost += best not in narrow
    assert narrow_lost


@pytest.mark.parametrize(
    ("trimming", "text"),
    [
        ("none", "[y = 1..9]"),
        ("midway", "[y = 2..7]"),
        ("tight", "[y = 3..5]"),
        ("full", "[x = a] & [y = 3..5] & [z = 1]"),
    ],
)
def test_trimming(trimming, text):
    high, low = np.array([[0, 3, 1], [0, 5, 1]]), np.array([[0, 1, 1], [0, 9, 1]])
    assert str(AQ(3, trimming).learn(PAPER, high, low, np.random.default_rng(0))) == f"{text} (sup=2)"


def test_rules_print_as_in_the_paper():
    assert str(Hypothesis([RULE_1, RULE_2])).splitlines() == [
        "[x = a v c] & [y = 2.3..4] & [z > 5] (sup=80)",
        "[x = b v d v e] & [z = 3.5..6.4] (sup=15)",
    ]
    narrow = Rule(PAPER, np.array([0, 1.00000012, 0]), np.array([5, 1.00000034, 10]))
    assert narrow.conditions == ["[y = 1.00000012..1.00000034]"]


def test_births_follow_support_and_unmentioned_variables_come_from_the_training_set():
    training = np.array([[0, 1.5, 0], [1, 7.25, 0], [5, 9.0, 0]])
    births = instantiate(Hypothesis([RULE_1, RULE_2]), training, 9500, np.random.default_rng(0))
    second = births[RULE_2.covers(births)]
    assert RULE_1.covers(births).sum() + len(second) == 9500
    assert len(second) == pytest.approx(1500, rel=0.08)
    assert set(second[:, 1]) == {1.5, 7.25, 9.0}
    assert set(second[:, 0]) == {1, 3, 4}
