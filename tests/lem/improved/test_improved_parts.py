"""The parts of `lem`, each against plain linear algebra or a known answer."""

import numpy as np
import pytest

from nkcore.lem.improved import memory
from nkcore.lem.improved.algebra import add_matches, invert_lower, solve_factored
from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.explanations import Explanations, Metric
from nkcore.lem.improved.gaussian import Gaussian
from nkcore.lem.improved.guesses import guesses
from nkcore.lem.improved.line import Line
from nkcore.lem.improved.memory import Landmarks, Seen
from nkcore.lem.improved.model import Model
from nkcore.lem.improved.phase import Context
from nkcore.lem.improved.sweeps import Sweeps
from nkcore.lem.space import INTEGER, NOMINAL, REAL, Integer, Nominal, Real, Space

MIXED = Space(
    {"a": Real(-1, 3), "b": Nominal(range(4)), "c": Real(0, 9), "d": Real(0, 1), "e": Nominal([0, 1])}
)
SKEWED = Metric(np.array([0.1, 0.3, 0.2]), np.array([[1.2, 0.3, 0], [0.3, 1, -0.2], [0, -0.2, 0.9]]))


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def test_the_kernels_agree_with_numpy(rng):
    matrix = np.cov(rng.normal(size=(9, 30)))
    lower, values, inverse = np.linalg.cholesky(matrix), np.arange(9.0), np.zeros((9, 9))
    solve_factored(lower, values)
    invert_lower(lower, inverse)
    assert matrix @ values == pytest.approx(np.arange(9), abs=1e-10)
    assert inverse == pytest.approx(np.linalg.inv(lower))
    first, second = rng.integers(3, size=(2, 7, 7)).astype(np.float32)
    counts = np.zeros((7, 7), np.float32)
    add_matches(first, second, counts)
    assert np.array_equal(counts, (first[:, :, None] == second).sum(axis=1))


def test_every_integer_has_an_equal_share_of_the_unit_interval():
    coding = Coding(Space({"n": Integer(-2, 2)}))
    values = coding.values((np.arange(1000)[:, None] + 0.5) / 1000)
    assert np.unique(values, return_counts=True)[1].tolist() == [200] * 5
    assert np.array_equal(coding.values(coding.units(values)), values)


def test_the_explanations_are_covariances_and_add_up(rng):
    view, weights = Explanations(Coding(MIXED), MIXED.sample(rng, 25), SKEWED), rng.random(7)
    parts, total = list(view.each()), view.covariance(view.known, weights)
    assert min(np.linalg.eigvalsh(part)[0] for part in parts) > -1e-10
    assert np.tensordot(weights, parts, 1) == pytest.approx(total)
    assert view.variances(view.known, weights) == pytest.approx(total.diagonal())


@pytest.mark.parametrize("metric", [SKEWED, Metric(SKEWED.deviations)])
def test_the_gradient_and_hessian_match_finite_differences(metric, rng):
    coding, weights, coefficients = Coding(MIXED), rng.random(7), rng.normal(size=25)
    view = Explanations(coding, MIXED.sample(rng, 25), metric)

    def value(step):
        row = coding.rows(
            coding.units(view.centre[None]) + view.deviations * step, coding.labels(view.centre)
        )
        return (view.covariance(view.locate(row), weights) @ coefficients)[0]

    h = 1e-4 * np.eye(3)
    slopes = [(value(a) - value(-a)) / 2e-4 for a in h]
    curves = (
        np.array([[value(a + b) - value(a - b) - value(b - a) + value(-a - b) for a in h] for b in h]) / 4e-8
    )
    gradient, hessian = view.bowl(coefficients, weights)
    assert gradient == pytest.approx(slopes, rel=1e-5)
    assert hessian == pytest.approx(curves.diagonal() if metric.whitening is None else curves, abs=1e-3)


def test_the_model_guesses_the_optimum_despite_outliers_and_failures(rng):
    rows, best = MIXED.sample(rng, 90), np.array([0.5, 2, 4, 0.3, 1])
    z = rows - best
    costs = (
        (z[:, 0] + 0.4 * z[:, 2]) ** 2 + z[:, 0] ** 2 + 9 * z[:, 3] ** 2 + 3 * (z[:, [1, 4]] != 0).sum(axis=1)
    )
    costs[:2] = np.inf, 1e200
    model = Model(Coding(MIXED))
    for _ in range(4):
        model.fit(rows, costs, SKEWED)
    candidates = guesses(model)
    assert candidates[model.predict(candidates).argmin()] == pytest.approx(best, abs=0.01)


def test_the_model_is_more_hopeful_far_from_what_it_knows(rng):
    rows, model = MIXED.sample(rng, 40), Model(Coding(MIXED))
    model.fit(rows[:20], np.sin(rows[:20]).sum(axis=1), SKEWED)
    bonus = model.predict(rows) - model.hope(rows, 1)
    assert bonus.min() >= 0
    assert np.median(bonus[20:]) > 2 * np.median(bonus[:20])


def test_the_gaussian_takes_the_shape_of_a_valley(rng):
    rotation = np.linalg.qr(rng.normal(size=(5, 5)))[0]
    hessian = rotation * np.logspace(0, 4, 5) @ rotation.T
    gaussian = Gaussian(np.ones(5), 0.2)
    for _ in range(150):
        points = gaussian.sample(rng, 12)
        gaussian.update(points[np.vecdot(points @ hessian, points).argsort()])
    root = gaussian.colour(np.eye(5))
    assert np.linalg.cond(root @ hessian @ root.T) < 15
    assert np.abs(gaussian.mean).max() < 1e-4
    assert gaussian.whiten(root) == pytest.approx(np.eye(5), abs=1e-9)


@pytest.mark.parametrize(
    ("kind", "effect", "best", "tries"),
    [
        (REAL, lambda x: (x - 3.3) ** 2, 3.3, 4),
        (REAL, lambda x: (x - 3.3) ** 2 - 10 * np.cos(2 * np.pi * (x - 3.3)), 3.3, 60),
        (INTEGER, lambda x: abs(x - 8), 8, 6),
        (NOMINAL, lambda x: x != 4, 4, 10),
    ],
)
def test_a_line_search_finds_the_global_minimum(kind, effect, best, tries, rng):
    line = Line(0, 10, kind, 7)
    for _ in range(tries):
        value = line.next_value(rng)
        line.effects[value] = float(effect(value)) - effect(7)
    assert line.best == pytest.approx(best, abs=1e-3)


def test_three_evaluations_refute_that_effects_add_up(rng):
    space = Space({name: Real(0, 1) for name in "abcd"})
    sweeps = Sweeps(Context(Coding(space), rng, None, False, Landmarks(4)), np.full(4, 0.1), 0.4**2)
    rows = sweeps.propose()
    sweeps.learn(rows, rows.sum(axis=1) ** 2)
    assert (len(rows), len(sweeps.propose())) == (3, 0)


def test_only_the_oldest_designs_are_forgotten(monkeypatch):
    monkeypatch.setattr(memory, "REMEMBERED", 10)
    seen, rows = Seen(), np.arange(100.0)[:, None]
    for row in rows:
        seen.add(row[None])
    assert 78 <= len(seen.fresh(rows)) <= 90
    assert seen.fresh(rows).max() < 90
    assert Seen().fresh(np.array([[0.0], [1.0], [-0.0]])).tolist() == [0, 1]
