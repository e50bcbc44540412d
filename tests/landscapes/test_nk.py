import pickle

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

import nkcore
from nkcore.landscapes.nk.extremes import best_in_blocks, best_on_ring
from nkcore.landscapes.nk.terms import part_tables
from tests.reference import worlds
from tests.reference.worlds import all_genotypes, spell

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@st.composite
def problems(draw, kinds=("adjacent", "random", "block"), largest=9):
    n, kind = draw(st.integers(1, largest)), draw(st.sampled_from(kinds))
    k = draw(st.sampled_from([k for k in range(n) if kind != "block" or n % (k + 1) == 0]))
    neutrality = draw(st.sampled_from([{}, {}, {"q": 2}, {"q": 5}, {"p": 0.8}, {"p": 1}]))
    return {"n": n, "k": k, "neighbourhood": kind, "seed": draw(st.integers(0, 999))} | neutrality


def ensemble(count, **problem):
    landscape = nkcore.landscape(**problem, normalise=False)
    for seed in np.random.default_rng(0).integers(2**63, size=count).tolist():
        landscape.draw(seed)
        yield landscape


def dependencies(landscape):
    """[term, locus]: whether flipping the locus changes the term."""
    n = landscape.settings.n
    rows = np.random.default_rng(0).integers(2, size=n) ^ np.eye(n + 1, n, -1, dtype=int)
    parts = np.array([landscape.contributions(genotype) for genotype in spell(rows)])
    return (parts[1:] != parts[0]).T


@quick
@given(problems(largest=12), st.sampled_from([0.01, 0.5, 1, 2, 8, 1000]))
def test_fitness_is_the_scaled_mean_of_the_contributions(problem, exponent):
    every, raw = all_genotypes(problem["n"]), nkcore.landscape(**problem, normalise=False)
    values, some = raw.evaluate(every), slice(None, None, len(every) // 40 + 1)
    means = [raw.contributions(genotype).mean() for genotype in spell(every[some])]
    np.testing.assert_allclose(values[some], means, atol=1e-14)
    unit = (values - values.min()) / np.ptp(values) if np.ptp(values) else np.ones(len(values))
    scaled = nkcore.landscape(**problem, exponent=exponent).evaluate(every)
    np.testing.assert_allclose(scaled, unit**exponent, rtol=1e-8, atol=1e-300)
    assert scaled.max() == 1 and raw.optimum_fitness == values.max()


@pytest.mark.parametrize(
    ("n", "k"), [(20, 19), (21, 0), (32, 31), (33, 5), (64, 40), (65, 2), (1024, 3), (4096, 1)]
)
@pytest.mark.parametrize("extra", [{}, {"neighbourhood": "random", "q": 65536}, {"p": 0.5}], ids=str)
def test_large_landscapes_in_any_order_of_queries(n, k, extra):
    genotypes = spell(np.random.default_rng(0).integers(2, size=(11, n)))
    first, second = (nkcore.landscape(n=n, k=k, normalise=False, **extra) for _ in range(2))
    values = first.fitness(genotypes)
    assert [second.fitness(genotype) for genotype in genotypes[::-1]] == values[::-1].tolist()
    np.testing.assert_allclose(values, [first.contributions(genotype).mean() for genotype in genotypes])


@pytest.mark.parametrize(("n", "k"), [(1, 0), (6, 0), (6, 2), (6, 5), (40, 4), (72, 35)])
@pytest.mark.parametrize("kind", ["adjacent", "block"])
def test_a_contribution_depends_on_the_stated_loci_alone(n, k, kind):
    found = dependencies(nkcore.landscape(n=n, k=k, neighbourhood=kind, normalise=False))
    expected = worlds.neighbourhoods(n, k, kind, None)
    assert [np.flatnonzero(row).tolist() for row in found] == [sorted(loci) for loci in expected]


def test_random_neighbours_are_distinct_uniform_and_unrelated():
    found = np.array([dependencies(each) for each in ensemble(600, n=6, k=2, neighbourhood="random")])
    assert (found.sum(axis=2) == 3).all() and found[:, range(6), range(6)].all()
    others = found[:, ~np.eye(6, dtype=bool)]
    assert np.abs(others.mean(axis=0) - 2 / 5).max() < 0.075
    assert np.abs(np.corrcoef(others.T)[:5, 5:]).max() < 0.16


@pytest.mark.parametrize("n", [3, 30])
@pytest.mark.parametrize("form", ["rows", "file"])
def test_a_matrix_with_rows_of_unequal_length(tmp_path, n, form):
    matrix = 1 * (np.random.default_rng(1).random((n, n)) < 0.3)
    np.savetxt(tmp_path / "matrix.txt", matrix)
    landscape = nkcore.landscape(
        interactions=matrix if form == "rows" else tmp_path / "matrix.txt", normalise=False
    )
    assert (dependencies(landscape) == matrix | np.eye(n, dtype=int)).all()
    assert landscape.fitness("1" * n) == pytest.approx(landscape.contributions("1" * n).mean())


def test_contributions_are_uniform_and_independent():
    parts = np.array([part_tables(each.terms).ravel() / 2**21 for each in ensemble(4000, n=4, k=3)])
    assert stats.kstest(parts.ravel(), "uniform").pvalue > 1e-3
    correlations = np.corrcoef(parts.T)[np.triu_indices(64, 1)] * 4000**0.5
    assert np.abs(correlations).max() < 4.5 and correlations.std() == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("k", [14, 19, 23, 31, 39])
def test_one_flip_redraws_a_contribution_whatever_the_locus(k):
    """Within one landscape, and for every term and locus: a weak hash fails here."""
    landscape, count = nkcore.landscape(n=k + 1, k=k, normalise=False), 1500
    rows = np.random.default_rng(0).integers(2, size=(count, k + 1))
    before = np.array([landscape.contributions(genotype) for genotype in spell(rows)])
    flipped = rows ^ np.eye(k + 1, dtype=int)[0]  # a locus has a different place in each term
    after = np.array([landscape.contributions(genotype) for genotype in spell(flipped)])
    for change in ((after - before) % 1).T:
        assert stats.chisquare(np.bincount((change * 32).astype(int), minlength=32)).pvalue > 1e-5


def test_a_landscape_can_go_to_another_process():
    own = nkcore.landscape(n=9, k=3)
    copy = pickle.loads(pickle.dumps(own))
    for each in (own, copy):
        each.draw(7)
    assert copy.statistics() == own.statistics()


def test_nkp_and_nkq():
    nkq = part_tables(nkcore.landscape(n=12, k=9, q=5).terms).ravel()
    assert nkq.max() == 4 and stats.chisquare(np.bincount(nkq)).pvalue > 1e-3
    nkp = part_tables(nkcore.landscape(n=12, k=9, p=0.7).terms).ravel()
    assert stats.binomtest(int((nkp == 0).sum()), len(nkp), 0.7).pvalue > 1e-3
    assert stats.kstest(nkp[nkp > 0] / 2**21, "uniform").pvalue > 1e-3


@pytest.mark.parametrize(("n", "k"), [(10, 0), (10, 4), (10, 9), (50, 9)])
def test_the_moments_and_autocorrelation_of_the_ensemble(n, k):
    pair = np.zeros((2, n), np.uint8)
    pair[1, n // 2] = 1
    values = np.array([each.evaluate(pair) for each in ensemble(3000, n=n, k=k)])
    assert values.mean() == pytest.approx(0.5, abs=0.006)
    assert values.var() == pytest.approx(1 / (12 * n), rel=0.08)
    assert 1 - np.corrcoef(values.T)[0, 1] == pytest.approx((k + 1) / n, rel=0.1)


def test_local_optima_at_the_extremes_of_k():
    smooth = [each.statistics() for each in ensemble(50, n=15, k=0)]
    assert {(facts.local_optima, facts.climb_share) for facts in smooth} == {(1, 1)}
    peaks = [each.statistics().local_optima for each in ensemble(400, n=15, k=14)]
    assert np.mean(peaks) == pytest.approx(2048, abs=5) and np.std(peaks) == pytest.approx(30, abs=4)


@quick
@given(problems(("adjacent", "block"), largest=12))
def test_extremes_without_enumeration(problem):
    landscape = nkcore.landscape(**problem, normalise=False)
    best = best_in_blocks if problem["neighbourhood"] == "block" else best_on_ring
    values = landscape.evaluate(all_genotypes(problem["n"]))
    parts, ceiling = part_tables(landscape.terms), landscape.terms.levels.count - 1
    high, optimum = best(parts)
    assert high / problem["n"] / ceiling == pytest.approx(values.max(), abs=1e-12)
    assert landscape.evaluate(optimum[None])[0] == values.max()
    assert landscape.evaluate(best(ceiling - parts)[1][None])[0] == values.min()


@pytest.mark.parametrize("problem", [{"k": 0}, {"k": 6, "q": 2}, {"k": 4, "neighbourhood": "block"}], ids=str)
@pytest.mark.parametrize("n", [25, 1025])
def test_a_wide_optimum_scores_1_and_has_no_better_neighbour(n, problem):
    landscape = nkcore.landscape(n=n, exponent=1, **problem)
    facts = landscape.statistics()
    assert landscape.fitness(facts.optimum) == facts.optimum_fitness == 1 and facts.sampled
    near = np.array(list(facts.optimum), int) ^ np.eye(n, dtype=int)
    raw = nkcore.landscape(n=n, normalise=False, **problem)
    assert raw.evaluate(near).max() <= raw.fitness(facts.optimum) and raw.optimum_fitness is None
    assert facts.fitness_distance_correlation < 0 and facts.variants == (2**25 if n == 25 else None)
    assert facts.autocorrelation == pytest.approx(1 - (problem["k"] + 1) / n, abs=0.1)


@quick
@given(problems(largest=8))
@example({"n": 13, "k": 3, "neighbourhood": "random"})
@example({"n": 11, "k": 1, "q": 3})
def test_statistics_against_brute_force(problem):
    landscape, every = nkcore.landscape(**problem), all_genotypes(problem["n"])
    expected = worlds.statistics(every, nkcore.landscape(**problem, normalise=False).evaluate(every))
    facts = landscape.statistics()
    assert {name: getattr(facts, name) for name in expected} == pytest.approx(expected, abs=1e-9)
    assert landscape.fitness(facts.optimum) == facts.optimum_fitness == 1 and not facts.sampled


@pytest.mark.parametrize("problem", [{"k": 3}, {"k": 12}, {"k": 2, "neighbourhood": "random"}], ids=str)
def test_statistics_of_a_large_table(problem):
    landscape, numbers = nkcore.landscape(n=17, exponent=1, **problem), np.arange(2**17)
    values = landscape.evaluate(numbers[:, None] >> np.arange(17) & 1)
    near = numbers[:, None] ^ 1 << np.arange(17)
    ends = np.where(values[near].max(axis=1) > values, near[numbers, values[near].argmax(axis=1)], numbers)
    peaks, distances = (ends == numbers).sum(), np.bitwise_count(numbers ^ values.argmax())
    for _ in range(6):
        ends = ends[ends]
    correlations = (
        np.corrcoef(values.repeat(17), values[near].ravel())[0, 1],
        np.corrcoef(values, distances)[0, 1],
    )
    assert landscape.statistics()[3:7] == pytest.approx(
        (peaks, (values[ends] == 1).mean(), *correlations), abs=1e-10
    )


@pytest.mark.parametrize(("n", "amount", "count"), [(10, 0.01, 1), (10, 0.3, 3), (10, 1, 10), (50, 0.25, 12)])
def test_a_change_redraws_so_many_loci(n, amount, count):
    landscape, touched = nkcore.landscape(n=n, k=2, change_every=1, change_amount=amount), np.zeros(n, bool)
    for epoch in range(1, 80):
        before = landscape.contributions("0" * n)
        landscape.change(epoch)
        changed = landscape.contributions("0" * n) != before
        assert changed.sum() == count
        touched |= changed
    assert touched.all() and landscape.fitness(landscape.statistics().optimum) == 1
