"""Single events, from populations that the test chooses."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import nkcore
from nkcore.hybrid.conditions import Conditions
from nkcore.hybrid.events import advance
from nkcore.hybrid.programmes import write_programmes
from nkcore.hybrid.settings import HybridSettings
from nkcore.hybrid.state import Log, Population, Scene, Scratch
from nkcore.kind import Shape
from tests.reference import tables
from tests.reference.worlds import all_genotypes


def after_event(landscape, genotypes, seed=0, phenotypes=None, event=1, steps=0, **settings):
    """The phenotypes after one event."""
    size, sites = genotypes.shape
    shape = Shape(sites, landscape.moves, sites)
    method = HybridSettings.parse({"population_size": size} | settings).fitted(landscape.settings, shape)
    population = Population.allocate(landscape, [method], 1)
    scratch = Scratch.allocate(landscape, [method], np.zeros(5, np.uint64), False)
    conditions = Conditions.of([method], landscape, lambda *_: 0, 0)
    log = Log.allocate(conditions.records, landscape.words)
    write_programmes(Scene(landscape.surface, conditions, population.of_run(0), scratch, log.trace), [method])
    arguments = landscape.surface, conditions, population, scratch, log
    advance(*arguments, (seed, 0, 0))
    room = population.genotypes.shape[2]
    population.genotypes[0] = landscape.pack(genotypes, room)
    population.phenotypes[0] = landscape.pack(genotypes if phenotypes is None else phenotypes, room)
    population.steps[0, :size] = steps
    advance(*arguments, (seed, event, event + 1))
    return landscape.unpack(population.phenotypes[0].T)[:size]


def random_rows(size, n, seed=0):
    return np.random.default_rng(seed).integers(2, size=(size, n), dtype=np.uint8)


def assert_frequencies(draws, probabilities):
    counts, possible = np.bincount(draws, minlength=len(probabilities)), probabilities > 0
    assert not counts[~possible].any()
    assert stats.chisquare(counts[possible], len(draws) * probabilities[possible]).pvalue > 1e-4


def neighbours(rows, sizes):
    """[move, individual, site]"""
    units = np.eye(len(sizes), dtype=int)
    return np.array(
        [(rows + shift * units[site]) % sizes for site, size in enumerate(sizes) for shift in range(1, size)]
    )


@pytest.fixture(params=[1, 3, 5, 12, 33, 65, *tables.SHAPES])
def tied(request, tmp_path):
    """A landscape with many ties, some of its genotypes, and the alleles at each site."""
    if isinstance(n := request.param, int):
        return nkcore.landscape(n=n, k=min(2, n - 1), q=3), random_rows(70, n), [2] * n
    rows, values = tables.made_up(request.param)
    return nkcore.landscape(path=tables.write(tmp_path / "t.csv", rows, values)), rows, rows.max(axis=0) + 1


def test_steepest_learning_takes_the_first_of_the_best_moves(tied):
    landscape, rows, sizes = tied
    near = neighbours(rows, sizes)
    values = np.nan_to_num([landscape.evaluate(each) for each in near], nan=-np.inf)
    goes = values.max(axis=0) > landscape.evaluate(rows)
    expected = np.where(goes[:, None], near[values.argmax(axis=0), np.arange(len(rows))], rows)
    assert (after_event(landscape, rows, schedule="9:0") == expected).all()


def test_a_learner_that_takes_worse_steps_takes_one_of_the_best_moves(tied):
    landscape, rows, sizes = tied
    best = np.fmax.reduce([landscape.evaluate(each) for each in neighbours(rows, sizes)])
    after = after_event(landscape, rows, schedule="9:0", accept_worse=1)
    assert ((after != rows).sum(axis=1) == ~np.isnan(best)).all()
    assert (landscape.evaluate(after) == best)[~np.isnan(best)].all()


@pytest.mark.parametrize("n", [6, 24])
@pytest.mark.parametrize("examined", [3, "steepest"])
@pytest.mark.parametrize("daring", [{"accept_worse": 1}, {"temperature": 0.1}], ids=str)
def test_learners_wander_on_a_flat_landscape(n, examined, daring):
    flat, learners = nkcore.landscape(n=n, k=1, p=1), np.zeros((5000, n), np.uint8)
    moves = after_event(flat, learners, schedule="9:0", genes_examined=examined, **daring)
    assert_frequencies(np.nonzero(moves)[1], np.full(n, 1 / n))


@pytest.mark.parametrize(("n", "examined"), [(6, 1), (6, 2), (6, 5), (24, 1), (24, 3), (24, 23)])
def test_tries_are_distinct_and_uniform_and_ties_go_to_the_lowest(n, examined):
    landscape, rows = nkcore.landscape(n=n, k=1, q=2), random_rows(500, n)
    start = rows[landscape.evaluate(rows).argmin()][None]
    values = landscape.evaluate(neighbours(start, [2] * n)[:, 0])
    order, gains = np.argsort(-values, kind="stable"), (values > landscape.evaluate(start)).sum()
    moves = (
        after_event(landscape, start.repeat(20_000, axis=0), schedule="9:0", genes_examined=examined) != start
    )
    none_better = stats.hypergeom.pmf(0, n, np.arange(gains + 1), examined)
    places = np.where(moves.any(axis=1), np.argsort(order)[moves.argmax(axis=1)], gains)
    assert gains > 2 and (moves.sum(axis=1) <= 1).all()
    assert_frequencies(places, np.r_[-np.diff(none_better), none_better[-1]])


@pytest.mark.parametrize("size", [9, 50, 700])
@pytest.mark.parametrize("cost", [1e-13, 0.01, 1e6, 1e12])
@pytest.mark.parametrize("exponent", [1, 60])
def test_ranks_under_a_cost_are_exact(size, cost, exponent):
    landscape, rows = nkcore.landscape(n=12, k=5, exponent=exponent), random_rows(size, 12)
    steps = np.random.default_rng(0).integers(4, size=size)
    after = after_event(landscape, rows, steps=steps, schedule="1:1", elite_share=0.9999, learning_cost=cost)
    pairs = zip(landscape.evaluate(rows).tolist(), steps.tolist(), strict=True)
    merits = [Fraction(value) - Fraction(cost) * taken for value, taken in pairs]
    assert (after[:-1] == rows[sorted(range(size), key=lambda at: -merits[at])[:-1]]).all()


@pytest.mark.parametrize("size", [1, 7, 31, 32, 33, 50, 57, 63, 64, 65, 256, 640, 641, 1100])
@pytest.mark.parametrize("settings", [{}, {"learning_cost": 0.1}, {"inheritance": "lamarckian"}], ids=str)
@pytest.mark.parametrize("problem", [{"n": 12, "q": 2, "exponent": 1}, {"n": 70}], ids=str)
def test_the_elite_come_first_in_rank_order_and_ties_go_to_the_earlier(size, settings, problem):
    landscape, born = nkcore.landscape(k=2, **problem), random_rows(size, problem["n"])
    learned = random_rows(size, problem["n"], 1)[np.random.default_rng(0).integers(size // 2 + 1, size=size)]
    after = after_event(landscape, born, 0, learned, schedule="1:1", elite_share=0.9999, **settings)
    order = np.argsort(-landscape.evaluate(learned), kind="stable")
    assert (after[:-1] == (learned if "inheritance" in settings else born)[order[:-1]]).all()


@pytest.mark.parametrize("size", [10, 50, 700])
@pytest.mark.parametrize("scheme", ["rank", "tournament", "truncation", "proportional"])
def test_parents_are_drawn_with_the_stated_probabilities(tmp_path, scheme, size):
    rows, rank = all_genotypes(10)[:size], np.arange(size)
    values = np.r_[size / 2 - np.arange(size), np.zeros(1024 - size)]
    landscape = nkcore.landscape(path=tables.write(tmp_path / "t.csv", all_genotypes(10), values))
    settings = {"schedule": "0:2", "selection": scheme, "parents": 1, "elite_share": 0, "mutation_rate": 0}
    children = np.vstack([after_event(landscape, rows[::-1], seed, **settings) for seed in range(200)])
    weights = {
        "rank": 2 * (size - rank) - 1,
        "tournament": (size - rank) ** 3 - (size - rank - 1) ** 3,
        "truncation": 1 * (rank < size / 2),
        "proportional": size - 1 - rank,
    }[scheme]
    assert_frequencies(children @ 2 ** np.arange(10), weights / weights.sum())


@pytest.mark.parametrize("n", [5, 15, 33, 64])
@pytest.mark.parametrize("rate", [0, "1/n", 0.5, 0.95, 1])
def test_mutations_are_binomial(n, rate):
    landscape, clones = nkcore.landscape(n=n, k=0), np.zeros((500, n), np.uint8)
    after = np.array(
        [after_event(landscape, clones, seed, schedule="0:2", mutation_rate=rate) for seed in range(20)]
    )
    rate, children = 1 / n if rate == "1/n" else rate, after[:, 50:].reshape(-1, n)
    assert not after[:, :50].any()
    if rate in (0, 1):
        assert (children == rate).all()
        return
    assert stats.binomtest(int(children.sum()), children.size, rate).pvalue > 1e-4
    assert children.sum(axis=1).var() == pytest.approx(n * rate * (1 - rate), rel=0.08)
    assert_frequencies(np.nonzero(children)[1], np.full(n, 1 / n))


def test_the_mutations_of_a_small_brood_are_binomial():
    landscape, clones = nkcore.landscape(n=3, k=0), np.zeros((2, 3), np.uint8)
    counts = [
        after_event(landscape, clones, seed, schedule="0:2", mutation_rate=0.4).sum() for seed in range(1500)
    ]
    assert_frequencies(counts, stats.binom.pmf(np.arange(7), 6, 0.4))


@pytest.mark.parametrize("n", [3, 10, 65])
@pytest.mark.parametrize(("crossover", "cuts"), [("one_point", 1), ("two_point", 2)])
def test_cuts_are_distinct_and_uniform(n, crossover, cuts):
    parents = np.tile([[0], [1]], (5000, n))
    settings = {"schedule": "0:2", "crossover": crossover, "mutation_rate": 0, "selection": "proportional"}
    changes = np.diff(after_event(nkcore.landscape(n=n, k=0, p=1), parents, **settings), axis=1) != 0
    assert set(changes.sum(axis=1)) == {0, cuts}
    assert changes.any(axis=1).mean() == pytest.approx(0.9 / 2, abs=0.02)
    assert_frequencies(np.nonzero(changes)[1], np.full(n - 1, 1 / (n - 1)))


@pytest.mark.parametrize("parents", [2, 3, 7])
def test_uniform_crossover_gives_all_parents_equal_shares(parents):
    n, settings = 40, {"schedule": "0:2", "mutation_rate": 0, "selection": "proportional", "elite_share": 0}
    children = after_event(
        nkcore.landscape(n=n, k=0, p=1), np.tile([[0], [1]], (20_000, n)), parents=parents, **settings
    )
    # Two sites come from the same parent with probability 1 / parents, and are otherwise unrelated.
    assert children.sum(axis=1).var() == pytest.approx((n + n * (n - 1) / parents) / 4, rel=0.025)
