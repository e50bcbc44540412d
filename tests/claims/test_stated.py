"""Claims that a study file spells out: which conditions they compare, and their mistakes."""

import pytest

from nkcore.errors import InputError
from nkcore.study.schema import read_study

PROBLEM = "{kind: nk, n: 8, k: [2, 6]}"
HYBRIDS = "{kind: hybrid, schedule: [0:20, 4:20], inheritance: [darwinian, lamarckian]}"


@pytest.fixture
def plan(tmp_path):
    def read(claim, keys="", method=HYBRIDS, problem=PROBLEM):
        """The claim's cases, as these settings of their conditions, and its remark."""
        text = f"sweeps: {{problem: {problem}, method: {method}}}\nclaims:\n  - {{text: It is so, {claim}}}\n"
        (tmp_path / "study.yaml").write_text(text)
        study = read_study(tmp_path / "study.yaml")
        [found] = study.claims
        rows = [" ".join(str(one.row.get(key)) for key in keys.split()) for one in study.conditions]
        return [[rows[at] for at in case] for case in found.cases], found.remark

    return read


def test_sides_may_differ_in_several_settings(plan):
    claim = "higher: {schedule: 4:20, inheritance: lamarckian}, than: {schedule: 0:20}"
    assert plan(claim, "k schedule") == ([["2 4:20", "2 0:20"], ["6 4:20", "6 0:20"]], "")


def test_an_idle_setting_agrees_with_any_value_on_either_side(plan):
    method = "[{kind: hybrid, schedule: 0:20}, {kind: hybrid, schedule: 4:20, genes_examined: [1, 8]}]"
    first, second = "{schedule: 4:20}", "{schedule: 0:20}"
    for claim in (f"higher: {first}, than: {second}", f"lower: {second}, than: {first}"):
        cases, remark = plan(claim + ", where: {k: 2}", "schedule genes_examined", method)
        assert (sorted(map(max, cases)), remark) == (["4:20 1", "4:20 8"], "")


def test_inheritance_must_agree_where_it_acts(plan):
    method = HYBRIDS.replace("0:20", "9:10")
    cases, _ = plan("higher: {schedule: 4:20}, than: {schedule: 9:10}, where: {k: 2}", "inheritance", method)
    assert cases == [["darwinian"] * 2, ["lamarckian"] * 2]


def test_a_setting_that_acts_with_one_side_only_is_no_obstacle(plan):
    method = "{kind: hybrid, inheritance: [darwinian, lamarckian], lamarckian_probability: [0.5, 1]}"
    claim = "higher: {inheritance: lamarckian}, than: {inheritance: darwinian}, where: {k: 2}"
    assert plan(claim, "lamarckian_probability", method) == ([["0.5", "0.0"], ["1.0", "0.0"]], "")


def test_what_is_left_out_or_unlike_is_said(plan):
    def sizes(first, second):
        method = "[{kind: hybrid, population_size: %s}, {kind: hybrid, schedule: 0:20, population_size: %s}]"
        claim = "higher: {schedule: 4:20}, than: {schedule: 0:20}, where: {k: 2}"
        return plan(claim, "population_size", method % (first, second))

    cases, remark = sizes([10, 20], 10)
    assert cases == [["10", "10"]] and "want of a match in the other settings: 1 of" in remark
    assert sizes(20, 10) == ([["20", "10"]], "The conditions compared also differ in population_size.")
    cases, remark = plan(
        "equal: {inheritance: lamarckian}, to: {inheritance: darwinian}, within: 1", "schedule"
    )
    assert cases == [["4:20", "4:20"]] * 2 and "with themselves: 2 of" in remark


def test_a_hybrid_is_compared_with_an_optimiser(plan):
    method = "[{kind: hybrid, schedule: [4:20, 9:10], budget: [500, 900]}, {kind: lem, budget: [500, 900]}]"
    cases, _ = plan("higher: {method: hybrid}, than: {method: lem}, where: {k: 2}", "schedule budget", method)
    assert cases == [
        [f"{one} {budget}", f"None {budget}"] for budget in (500, 900) for one in ("4:20", "9:10")
    ]


def test_series_follow_a_setting_and_what_derives_from_it(plan):
    problem = "{kind: nk, n: [9, 5, 7], k: 2}"
    cases, remark = plan("grows_with: N, where: {schedule: 0:20}", "n", problem=problem)
    assert cases == [["5", "7", "9"]] and "mutation_rate" in remark
    cases, _ = plan("grows_with: schedule, where: {k: 2, schedule: [4:20, 0:20]}", "schedule inheritance")
    assert [case[0] for case in cases] == ["4:20 darwinian", "4:20 lamarckian"]


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("outcome: best_ever", "text: needs one of higher, lower"),
        ("higher: {k: 2}", "higher: needs than"),
        ("higher: {k: 2}, than: 0.5", "than: takes settings"),
        ("higher: {k: 2}, than: {k: 2}", "than: fits the same conditions"),
        ("higher: {k: 2}, than: {k: [6, 7]}", "than: no condition left has k = 7"),
        ("higher: {shedule: 4:20}, than: {k: 2}", "higher: .*Did you mean schedule"),
        ("higher: {k: 2}, than: {schedule: 0:20, k: 6}, where: {n: 9}", "where: no condition left has n = 9"),
        (
            "higher: {k: 2, schedule: 4:20}, than: {schedule: 0:20}, within: 1",
            "within: cannot go with higher",
        ),
        ("above: 1, below: 2", "below: cannot go with above"),
        ("near: 1, within: 0", "within: must be greater than 0"),
        ("above: 1, outcome: peak_best", "outcome: 'peak_best' is an unknown column"),
        ("above: 1, rule: some", "rule: must be each, most"),
        ("grows_with: n", "grows_with: needs at least two values"),
        ("tests: absent.py:gap", "tests: there is no file"),
    ],
)
def test_a_mistake_has_its_line_and_cause(plan, claim, cause):
    with pytest.raises(InputError, match=rf"study\.yaml, line 3: claims\[0\]\.{cause}"):
        plan(claim)


def test_different_scales_are_never_subtracted(plan):
    problem = "{kind: nk, n: 8, k: 2, exponent: [1, 8]}"
    for claim in ("higher: {exponent: 1}, than: {exponent: 8}", "falls_with: exponent"):
        with pytest.raises(InputError, match=r"line 3: .*different scales"):
            plan(claim, problem=problem)
        assert plan(claim + ", outcome: found_optimum", problem=problem)[0]


def test_a_setting_whose_default_follows_from_a_named_one_is_no_obstacle(plan):
    method = HYBRIDS.replace("schedule: [0:20, 4:20]", "learning: [guess, greedy-walk], plastic_share: 0.5")
    claim = "higher: {inheritance: lamarckian}, than: {inheritance: darwinian}, where: {k: 2}"
    cases, remark = plan(claim, "learning", method)
    assert cases == [["guess"] * 2, ["greedy_walk"] * 2]
    assert "also differ in undecided_at_birth" in remark


def test_every_value_that_one_side_lists_meets_the_other_sides_only_one(plan):
    method = "[{kind: hybrid}, {kind: hybrid, schedule: 0:20, population_size: [10, 50]}]"
    claim = "lower: {schedule: 0:20, population_size: [10, 50]}, than: {schedule: 4:20}, where: {k: 2}"
    assert plan(claim, "population_size", method) == ([["10", "50"], ["50", "50"]], "")
