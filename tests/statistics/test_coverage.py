"""Every kind of interval holds the truth often enough. benchmarks/interval_coverage.py has more cases."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.interval_coverage import alone, coverage, paired, pool
from nkcore.statistics.estimates import moments
from nkcore.statistics.intervals import Limits, mean_interval, median_rank, share_interval
from nkcore.statistics.ratios import geometric_ratio
from nkcore.statistics.running_time import Attempts, running_time

pytestmark = pytest.mark.slow

NEEDED = {10: 0.88, 100: 0.92}
sizes = pytest.mark.parametrize("size", NEEDED)
DRAWS = 150


def assert_covers(shares, size):
    """For each kind of interval the share is over its cases, since so few draws leave each one noisy."""
    kinds = {kind: [share for (own, _), share in shares.items() if own == kind] for kind, _ in shares}
    assert all(np.mean(own) >= NEEDED[size] for own in kinds.values()), shares
    assert min(shares.values()) >= NEEDED[size] - 0.04, shares


@pytest.fixture(scope="module")
def near_the_ceiling():
    return [pool(3000, n=15, k=6, schedule=one) for one in ("4:20", "9:10")]


@sizes
def test_near_a_ceiling(near_the_ceiling, size):
    rng = np.random.default_rng(size)
    assert_covers(coverage(alone(near_the_ceiling[0], size, DRAWS, rng), DRAWS), size)
    assert_covers(coverage(paired(near_the_ceiling, size, DRAWS, rng), DRAWS), size)


def test_runs_that_end_just_short_of_the_ceiling_unless_they_are_stuck():
    """Their average over time has hardly any spread, and one run in a hundred is far below."""
    learners = pool(3000, n=15, k=2, schedule="100:0")
    assert_covers(coverage(alone(learners, 100, DRAWS, np.random.default_rng(0)), DRAWS), 100)


def test_the_top_of_a_noisy_curve_and_runs_that_mostly_tie():
    noisy = [
        pool(2000, n=15, k=10, schedule=f"0:{events}", elite_share=0, population_size=10)
        for events in (300, 310)
    ]
    for size in NEEDED:
        rng = np.random.default_rng(size)
        assert_covers(coverage(alone(noisy[0], size, DRAWS, rng), DRAWS), size)
        assert_covers(coverage(paired(noisy, size, DRAWS, rng), DRAWS), size)


def test_optimisers():
    pools = [pool(150, problem="sphere", n=2, method=method, budget=200) for method in ("ga", "duolem")]
    for size in NEEDED:
        rng = np.random.default_rng(size)
        assert_covers(coverage(alone(pools[0], size, DRAWS, rng), DRAWS), size)
        assert_covers(coverage(paired(pools, size, DRAWS, rng), DRAWS), size)


@sizes
def test_every_share_exactly(size):
    hits, truths = np.arange(size + 1), np.linspace(0, 1, 1001)[:, None]
    own = share_interval(hits / size, size)
    assert (stats.binom.pmf(hits, size, truths) * ((own.low <= truths) & (truths <= own.high))).sum(
        axis=1
    ).min() > 0.95
    assert (own.low[3], own.high[3]) == pytest.approx(stats.binomtest(3, size).proportion_ci())


@sizes
@pytest.mark.parametrize("share", [0.01, 0.125, 0.5, 0.9, 0.995])
def test_running_times(size, share):
    rng = np.random.default_rng(0)
    times = np.ma.array(rng.gamma(2, 50, (2000, size)).clip(1, 1000), mask=rng.random((2000, size)) > share)
    reached = times.count(axis=1)
    means, errors = times.mean(axis=1).filled(np.nan), stats.mstats.sem(times, axis=1).filled(np.nan)
    own = running_time(Attempts(size, reached / size, means, errors, 1000))
    truth = 100 + 1000 * (1 - share) / share
    assert (own.low >= 0).all()
    assert np.mean((own.low <= truth) & ~(own.high < truth)) >= NEEDED[size]


@sizes
def test_speed_ups(size):
    rng = np.random.default_rng(0)
    times = rng.gamma(3, 1, (1000, 2, size)) * [[5], [1]]
    ratios = [geometric_ratio(own, np.zeros(own.shape, bool)) for own in times]
    assert np.mean([ratio.low <= 5 <= ratio.high for ratio in ratios]) >= NEEDED[size]


@pytest.mark.parametrize("count", [1, 5, 6, 10, 100, 5001])
def test_a_median_is_bracketed_as_tightly_as_can_be(count):
    rank = median_rank(count)
    assert 2 * stats.binom.cdf(rank - 1, count, 0.5) <= 0.05 < 2 * stats.binom.cdf(rank, count, 0.5)


def test_far_from_any_limit_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=12)
    own = mean_interval(*moments(values), 12, Limits())
    assert (own.low, own.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0.0, 1.0]) | st.floats(0, 1), min_size=2, max_size=30))
def test_an_interval_holds_its_mean_has_width_and_stays_possible(values):
    own = mean_interval(*moments(np.array(values)), len(values), Limits(0, 1))
    assert 0 <= own.low <= own.mean + 1e-12 and own.mean - 1e-12 <= own.high <= 1
    assert own.high > own.low or np.ptp(values) < 1e-9 < min(own.mean, 1 - own.mean)
