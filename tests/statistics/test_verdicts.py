import numpy as np
import pytest
from scipy import stats

from nkcore.statistics.estimates import moments
from nkcore.statistics.intervals import Limits, mean_interval
from nkcore.statistics.quantities import Choice, Quantity, Sum, trend
from nkcore.statistics.verdicts import Judgement, judge, verdict


def contrast_of(runs):
    """`runs` is [condition, replicate]."""

    def contrast(weights, levels):
        sums = sum(weight * runs[condition] for condition, weight in weights.items())
        return mean_interval(*moments(sums), len(sums), Limits(), levels.values)

    return contrast


def best(conditions, highest=True):
    return Choice([(str(at), Sum({at: 1})) for at in conditions], highest)


def lead(candidates, rivals, relation="above"):
    return best(candidates)._against(best(rivals), relation, 0.05)


def sample(mean):
    """Two conditions whose difference has this mean, and a standard error of 0.01."""
    return np.array([mean + np.resize([1, -1], 10_000), np.zeros(10_000)])


@pytest.mark.parametrize(
    ("expected", "mean", "tests", "word"),
    [
        ("above", 0.025, 1, "supports"),
        ("above", 0.025, 14, "undecided"),
        ("above", -0.1, 14, "contradicts"),
        ("at most", 0.1, 1, "contradicts"),
        ("near", 0.01, 1, "supports"),
        ("near", 0.045, 1, "undecided"),
        ("near", -0.1, 1, "contradicts"),
    ],
)
def test_a_test_is_judged_by_its_widened_interval(expected, mean, tests, word):
    assert judge([lead([0], [1], expected)] * tests, contrast_of(sample(mean)))[0].result == word


def test_a_test_names_the_best_of_each_side():
    runs = np.array([[1, 1.1], [5, 5.2], [2, 2.1], [3, 3.3]])
    [found] = judge([lead([0, 1], [2, 3])], contrast_of(runs))
    assert (found.test, found.estimate) == ("1 less 3", pytest.approx(1.95))
    [found] = judge([best([0, 1], False) < best([2, 3], False)], contrast_of(runs))
    assert (found.test, found.estimate) == ("0 less 2", pytest.approx(-1))


@pytest.mark.parametrize("shift", [0, 0.2, 0.5, -1])
def test_p_values_of_t_intervals_are_those_of_t_tests(shift):
    runs = np.random.default_rng(1).normal([[shift], [0]], size=(2, 40))
    for count in (1, 3):
        found = judge([lead([0], [1])] * count, contrast_of(runs))[0]
        assert found.p_value == pytest.approx(min(1, count * stats.ttest_rel(*runs).pvalue), rel=1e-5)
    [level] = judge([best([0]).near(best([1]), within=1.5)], contrast_of(runs))
    one_sided = (stats.ttest_1samp(sign * (runs[0] - runs[1]), 1.5, alternative="less") for sign in (1, -1))
    assert level.p_value == pytest.approx(2 * max(one.pvalue for one in one_sided), rel=1e-5, abs=1e-10)


def test_a_trend_is_the_least_squares_slope_and_each_step():
    runs, places = np.random.default_rng(2).normal(size=(3, 9)), [8, 1, 2]
    means = {place: Quantity("", Sum({at: 1})) for at, place in enumerate(places)}
    slope, *steps = judge(list(trend(means, "K", "above")), contrast_of(runs))
    assert slope.estimate == pytest.approx(np.polyfit(places, runs.mean(axis=1), 1)[0])
    assert [one.test for one in steps] == ["K = 2 less K = 1", "K = 8 less K = 2"]


@pytest.mark.parametrize("replicates", [3, 10])
@pytest.mark.parametrize(("candidates", "rivals", "count"), [(1, 1, 14), (1, 6, 2), (5, 2, 1)])
def test_true_nulls_give_at_most_five_false_verdicts_in_a_hundred(replicates, candidates, rivals, count):
    size, rng, draws = candidates + rivals, np.random.default_rng(replicates), 300
    starts = range(0, count * size, size)
    tests = [lead(range(at, at + candidates), range(at + candidates, at + size)) for at in starts]
    false = sum(
        any(one.result != "undecided" for one in judge(tests, contrast_of(runs)))
        for runs in rng.normal(size=(draws, count * size, replicates))
    )
    assert false <= 0.05 * draws + 2 * (0.05 * draws) ** 0.5  # with the simulation's own error


@pytest.mark.parametrize(
    ("results", "each", "most", "strict"),
    [
        ("SS", "holds", "holds", "holds"),
        ("SSU", "holds in part", "holds", "undecided"),
        ("SUU", "holds in part", "undecided", "undecided"),
        ("SSC", "holds in part", "holds in part", "does not hold"),
        ("SC", "holds in part", "does not hold", "does not hold"),
        ("UC", "does not hold", "does not hold", "does not hold"),
        ("U", "undecided", "undecided", "undecided"),
        ("Suu", "holds", "undecided", "undecided"),  # small letters are the steps of a trend
        ("Usc", "does not hold", "does not hold", "does not hold"),
    ],
)
def test_verdicts_follow_the_tests(results, each, most, strict):
    words = {"s": "supports", "c": "contradicts", "u": "undecided"}
    tests = [Judgement("", 0, 0, 0, 1, "", words[one.lower()], {}, one.islower()) for one in results]
    assert [verdict(tests, rule) for rule in ("each", "most", "strict")] == [each, most, strict]
