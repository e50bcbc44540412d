"""Every setting, on every compiled form, against the plain model: the means of all series must agree."""

import numpy as np
import pytest

import nkcore
from tests.reference import hybrid, tables
from tests.reference.worlds import MeasuredWorld, NKWorld

LIMIT = 4.8  # standard errors; about 15,000 values are compared
BASE = {"schedule": "2:3", "population_size": 12}
METHODS = [
    {},
    {"schedule": "0:8"},
    {"schedule": "8:0", "genes_examined": "stochastic"},
    {"inheritance": "lamarckian", "genes_examined": 1},
    {"lamarckian_probability": 0.3, "genes_examined": 3},
    {"accept_worse": 0.3, "genes_examined": 2, "inheritance": "lamarckian"},
    {"accept_worse": 1},
    {"temperature": 0.05, "genes_examined": 1},
    {"learning_cost": 0.07, "genes_examined": 2},
    {"elite_share": 0, "mutation_rate": 0},
    {"elite_share": 0.8, "mutation_rate": 1},
    {"selection": "tournament", "tournament_size": 5, "mutation_rate": 0.3},
    {"selection": "truncation", "truncation_share": 0.3, "parents": 3},
    {"selection": "proportional", "parents": 6, "schedule": "0:6"},
    {"selection": "proportional", "learning_cost": 0.31, "genes_examined": 1},
    {"crossover": "one_point", "schedule": "0:6", "mutation_rate": 0.01},
    {"crossover": "two_point", "schedule": "0:6", "mutation_rate": 0.01},
    {"crossover": "none", "inheritance": "lamarckian"},
    {"budget": 12 + 83 + 38, "genes_examined": 3},  # ends within a learner's turn
    {"budget": 12 + 35 + 24 + 3, "genes_examined": 1},  # ends within a reproduction
]
# Between them these use every setting, for the landscapes on which the plain model is slow.
MIXED = [
    {"schedule": "1:2", "crossover": "two_point", "selection": "tournament", "population_size": 5},
    {"genes_examined": 3, "lamarckian_probability": 0.5, "learning_cost": 0.013, "parents": 3, "budget": 150},
    {"genes_examined": 1, "temperature": 0.02, "selection": "proportional", "crossover": "one_point"},
    {"genes_examined": 2, "accept_worse": 0.4, "selection": "truncation", "crossover": "none", "budget": 120},
    {"schedule": "0:4", "mutation_rate": 1, "elite_share": 0.3},
]


def z_scores(problem, method, runs, make_world, seed=0, own=None):
    """The worst difference in each series, in standard errors. `own` has users' parts that stand in."""
    rng = np.random.default_rng(seed)
    timing = {key: problem[key] for key in ("change_every", "change_unit") if key in problem}
    plain = hybrid.simulate(make_world(runs, rng), rng, **timing, **method)
    if own:
        method = method | own | ({"genes_examined": None} if "learning" in own else {})
    method = {key: value for key, value in method.items() if key != "sees"}
    compiled = nkcore.simulate(
        **problem, **method, replicates=3 * runs, seed=seed, measures=True, traces=True
    )
    spent = plain.pop("evaluations")
    if (spent == spent[0]).all():
        assert compiled.curves["evaluations"].tolist() == spent[0].tolist()
        assert (compiled.runs["evaluations"] == spent[0, -1]).all()
    plain["evaluations"] = spent[:, -1]
    assert (compiled.runs["innate_final"] == compiled.traces["innate"][:, -1]).all()
    found, scores = compiled.runs | compiled.traces, {}
    for name, expected in plain.items():
        # A run's sum over events shows a small bias that lasts.
        a, b = (
            np.c_[values, values.reshape(len(values), -1).sum(axis=1)] for values in (expected, found[name])
        )
        error = np.sqrt(np.maximum(a.var(axis=0), b.var(axis=0)) * (1 / len(a) + 1 / len(b))) + 1e-9
        scores[name] = np.abs((a.mean(axis=0) - b.mean(axis=0)) / error).max().round(1)
    return scores


def assert_agreement(problem, method, runs, make_world=None):
    shape = {key: value for key, value in problem.items() if key not in ("change_every", "change_unit")}
    make_world = make_world or (lambda runs, rng: NKWorld(runs, rng, **shape))
    scores = z_scores(problem, BASE | method, runs, make_world)
    assert max(scores.values()) < LIMIT, scores


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_each_setting_on_a_table(method):
    assert_agreement({"n": 7, "k": 3, "exponent": 3}, method, 1500)


@pytest.mark.parametrize("size", [1, 2, 7, 50, 64, 65, 256, 641])
@pytest.mark.parametrize("method", [{}, {"learning_cost": 0.03, "selection": "proportional"}], ids=str)
def test_population_sizes(size, method):
    method = method | {"population_size": size, "schedule": "3:2", "genes_examined": 4}
    assert_agreement({"n": 6, "k": 2}, method, min(1000, 20_000 // size))


def test_the_papers_hybrid_whose_learners_tie_on_peaks():
    assert_agreement(
        {"n": 9, "k": 4}, {"schedule": "4:6", "population_size": 50, "mutation_rate": 0.5 / 9}, 400
    )


@pytest.mark.parametrize(
    "problem",
    [
        {"n": 1, "k": 0},
        {"n": 2, "k": 1},
        {"n": 3, "k": 1},
        {"n": 5, "k": 4},
        {"n": 6, "k": 2, "neighbourhood": "random", "exponent": 0.5},
        {"n": 6, "k": 2, "neighbourhood": "block", "normalise": False},
        {"n": 6, "k": 2, "p": 0.8},
        {"n": 6, "k": 1, "q": 2},
        {"n": 6, "k": 1, "q": 3, "normalise": False, "exponent": 8},
        {"n": 6, "k": 2, "change_every": 2},
        {"n": 6, "k": 2, "change_every": 3, "change_amount": 0.3},
    ],
    ids=str,
)
@pytest.mark.parametrize("method", [{}, {"genes_examined": 1, "accept_worse": 0.2}], ids=str)
def test_each_setting_of_a_table(problem, method):
    assert_agreement(problem, method, 800)


@pytest.mark.parametrize(
    "problem",
    [
        {"n": 21, "k": 2, "neighbourhood": "random", "change_every": 2, "change_amount": 0.3},
        {"n": 33, "k": 2, "neighbourhood": "block", "q": 2},
        {"n": 64, "k": 1, "p": 0.7},
        {"n": 65, "k": 3, "exponent": 2},
        {"n": 100, "k": 2, "exponent": 8},
    ],
    ids=str,
)
@pytest.mark.parametrize("method", MIXED, ids=str)
def test_wide_landscapes(problem, method):
    assert_agreement(problem | {"normalise": False}, method, 8000 // problem["n"])


def assert_agreement_on_file(folder, shape, method, runs, **scaling):
    rows, values = tables.made_up(shape)
    values = values / 50  # of the order of the temperatures and costs
    problem = {"path": tables.write(folder / "table.csv", rows, values)} | scaling
    if scaling:
        values = ((values - values.min()) / np.ptp(values)) ** scaling["exponent"]
    assert_agreement(problem, method, runs, lambda runs, _: MeasuredWorld(runs, rows, values))


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_each_setting_on_a_measured_landscape(tmp_path, method):
    assert_agreement_on_file(tmp_path, "direct, 2 bits", method, 800)


@pytest.mark.parametrize("shape", tables.SHAPES)
@pytest.mark.parametrize("method", MIXED, ids=str)
def test_each_packing_and_index(tmp_path, shape, method):
    assert_agreement_on_file(tmp_path, shape, method, 400)


def test_a_normalised_measured_landscape(tmp_path):
    method = {"selection": "proportional"}
    assert_agreement_on_file(tmp_path, "direct, 1 bit", method, 800, normalise=True, exponent=2)
