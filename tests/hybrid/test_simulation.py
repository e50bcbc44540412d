"""What must hold exactly in every run."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nkcore
from nkcore.conditions.condition import Condition, Subject
from nkcore.hybrid.simulation import run_hybrids
from nkcore.landscapes.bank import Bank
from tests.reference import tables
from tests.reference.worlds import all_genotypes

METHODS = st.fixed_dictionaries(
    {
        "schedule": st.sampled_from(["0:5", "1:4", "3:3", "12:0", "12:1"]),
        "population_size": st.sampled_from([1, 2, 7, 8, 25, 50, 64, 65, 700]),
        "genes_examined": st.sampled_from([1, 2, 4, "steepest"]),
        "selection": st.sampled_from(["rank", "tournament", "truncation", "proportional"]),
        "crossover": st.sampled_from(["uniform", "one_point", "two_point", "none"]),
    },
    optional={
        "lamarckian_probability": st.sampled_from([0.5, 1]),
        "temperature": st.just(0.1),
        "learning_cost": st.just(0.1),
        "elite_share": st.sampled_from([0, 0.5, 0.99]),
        "mutation_rate": st.sampled_from([0, 0.5, 1]),
        "budget": st.integers(1, 1500),
        "measures": st.booleans(),
    },
)
LEARNERS = st.fixed_dictionaries(
    {
        "schedule": st.sampled_from(["1:4", "3:3", "12:0"]),
        "population_size": st.sampled_from([7, 8, 25, 170]),
        "learning": st.sampled_from(["climb", "guess", "random_walk"]),
    },
    optional={
        "imitation": st.sampled_from(["best", "conformity"]),
        "plastic_share": st.just(0.6),
        "initial_lessons": st.just(1),
        "selection_on": st.just("lifetime"),
        "selection": st.just("proportional"),
        "selfing": st.just(False),
        "elite_share": st.just(0),
        "measures": st.just(True),
    },
).map(lambda method: method | {"network": "small_world", "sample": 2} if "imitation" in method else method)
NK = [
    {"n": 4, "k": 1, "q": 2},
    {"n": 10, "k": 4},
    {"n": 8, "k": 2, "change_every": 3, "change_amount": 0.5},
    {"n": 33, "k": 2},
    {"n": 65, "k": 3, "neighbourhood": "random", "change_every": 2},
]
quick = settings(derandomize=True, deadline=None, max_examples=12, database=None)


@pytest.fixture(scope="module", params=[*NK, *tables.SHAPES], ids=str)
def subject(request, tmp_path_factory):
    if request.param in NK:
        return Subject.read({"kind": "nk"} | request.param, Path())
    path = tables.write(tmp_path_factory.mktemp("table") / "t.csv", *tables.made_up(request.param))
    return Subject.read({"kind": "file", "path": path}, Path())


def run(subject, methods, replicates=range(3), landscape=None):
    conditions = [Condition.read(subject, {"kind": "hybrid", "traces": True} | method) for method in methods]
    resolved = [condition.computed for condition in conditions]
    return run_hybrids(
        landscape or subject.settings.landscape(Path()), resolved, Bank(5, replicates), subject
    )


def assert_same(first, second, rows=slice(None)):
    for part in ("runs", "traces"):
        for name, values in getattr(second, part).items():
            np.testing.assert_array_equal(getattr(first, part)[name][rows], values, name)


@quick
@given(st.lists(METHODS | LEARNERS, min_size=2, max_size=4))
def test_a_run_depends_on_nothing_but_its_settings_and_replicate(subject, methods):
    landscape = subject.settings.landscape(Path())
    for method, together in zip(methods, run(subject, methods, landscape=landscape), strict=True):
        assert_same(together, run(subject, [method], range(1, 3), landscape)[0], slice(1, 3))
        [bare] = run(subject, [method | {"measures": False, "traces": False}], landscape=landscape)
        assert_same(together, bare)
        np.testing.assert_array_equal(together.means["mean"], bare.means["mean"])


@quick
@given(METHODS)
def test_the_outcomes_follow_from_the_traces(subject, method):
    landscape = subject.settings.landscape(Path())
    [outcome] = run(subject, [method], landscape=landscape)
    runs, best, mean = outcome.runs, outcome.traces["best"], outcome.traces["mean"]
    assert (runs["best_final"] == best[:, -1]).all() and (runs["mean_final"] == mean[:, -1]).all()
    assert (mean <= best).all() and (best.max(axis=1) <= runs["best_ever"]).all()
    assert (runs["evaluations"] == method.get("budget", outcome.evaluations[-1])).all()
    assert (np.diff(outcome.evaluations[1:]) > 0).all()
    for name, trace in outcome.traces.items():
        np.testing.assert_allclose(outcome.means[name][1:], trace.mean(axis=0), atol=1e-12)
        np.testing.assert_allclose(outcome.spreads[name][1:], 3 * trace.var(axis=0), atol=1e-9)
    if not getattr(subject.settings, "change_every", None):
        for at, _ in enumerate(Bank(5, range(3)).visit(landscape)):
            assert landscape.fitness(runs["best_solution"][at].decode()) == runs["best_ever"][at]
            assert runs["found_optimum"][at] == (runs["best_ever"][at] == landscape.optimum_fitness)


@pytest.mark.parametrize("problem", [*NK[:3], {"n": 5, "k": 4}, {"n": 13, "k": 2, "p": 0.9}], ids=str)
@quick
@given(METHODS)
def test_tables_of_neighbours_change_no_result(problem, method):
    subject, outcomes = Subject.read({"kind": "nk"} | problem, Path()), []
    for lookups in [(0, 0), (1e9, 0), (1e9, 1e9)]:
        landscape = subject.settings.landscape(Path())
        landscape.expect(*lookups)
        landscape.expect = lambda *_: None
        outcomes += run(subject, [method], landscape=landscape)
    assert_same(outcomes[0], outcomes[1])
    assert_same(outcomes[0], outcomes[2])


@pytest.mark.parametrize("examined", [1, "steepest"])
@pytest.mark.parametrize("problem", [{"neighbourhood": "random", "n": 21}, {"n": 40}], ids=str)
def test_normalising_changes_the_scale_and_not_the_run(problem, examined):
    """At n = 21 this sets a table against a wide landscape."""
    common = problem | {"k": 3, "exponent": 1, "genes_examined": examined, "replicates": 1}
    scaled, raw = (nkcore.simulate(**common, normalise=flag) for flag in (True, False))
    assert scaled.runs["best_solution"] == raw.runs["best_solution"]
    assert np.corrcoef(scaled.curves["mean"], raw.curves["mean"])[0, 1] == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("budget", [1, 49, 50, 51, 120])
@pytest.mark.parametrize("schedule", ["0:100", "4:20", "100:0"])
def test_a_budget_is_spent_exactly(schedule, budget):
    result = nkcore.simulate(n=15, k=6, schedule=schedule, budget=budget, replicates=2)
    assert result.runs["evaluations"].tolist() == [budget, budget]
    assert result.curves["evaluations"][-1] == budget


def test_evaluations_are_counted_as_the_model_defines_them():
    assert nkcore.simulate(n=15, k=0, replicates=1).runs["evaluations"] == 50 + 80 * 50 * 15 + 20 * 45


def test_the_elite_keeps_the_best():
    best = nkcore.simulate(n=15, k=14, schedule="0:100", mutation_rate=0.5, traces=True).traces["best"]
    assert (np.diff(best) >= 0).all() and (best[:, -1] > best[:, 0]).any()


@pytest.mark.parametrize(
    ("settings", "event"),
    [
        ({}, 5),
        ({"inheritance": "lamarckian"}, 6),
        ({"budget": 50 + 1200 + 45 + 100}, 2),  # whose last event is early in a second lifetime
        ({"budget": 50 + 100}, 1),
    ],
    ids=str,
)
def test_adults_have_not_forgotten_what_they_learned(settings, event):
    result = nkcore.simulate(n=12, k=8, schedule="2:2", traces=True, **settings)
    for series, traces in result.traces.items():
        adults = (
            event if series == "best" else min(event, 5)
        )  # a Lamarckian best is read after the last birth
        assert (result.runs[f"{series}_adult"] == traces[:, adults - 1]).all()
        assert (result.runs[f"{series}_final"] == traces[:, -1]).all()
        np.testing.assert_allclose(result.runs[f"average_{series}"], traces.mean(axis=1))


def test_adults_are_read_in_the_last_environment():
    """One lifetime is the same under both inheritances, and the world changes just as it ends."""
    darwinian, lamarckian = (
        nkcore.simulate(n=12, k=6, schedule="4:1", change_every=4, inheritance=one, traces=True)
        for one in ("darwinian", "lamarckian")
    )
    assert darwinian.runs["best_adult"].mean() < 0.5 * darwinian.traces["best"][:, 3].mean()
    # The Lamarckian elite are those same adults, so the newborn do at least as well.
    assert (lamarckian.runs["best_adult"] >= darwinian.runs["best_adult"]).all()
    assert (lamarckian.runs["best_adult"] == darwinian.runs["best_adult"]).mean() > 0.3


@pytest.mark.parametrize("method", [{"population_size": 4}, {"method": "ga", "budget": 40}], ids=str)
def test_constant_sites_change_nothing(tmp_path, method):
    results = []
    for padding in ("", "A" * 52):
        rows = "".join(f"{padding}{at:04b},{at * 7 % 16}\n" for at in range(16))
        (path := tmp_path / f"t{len(padding)}.csv").write_text("genotype,fitness\n" + rows)
        results.append(nkcore.simulate(path=path, replicates=20, mutation_rate="1/n", **method))
    assert results[0].settings["mutation_rate"] == results[1].settings["mutation_rate"] == 1 / 4
    assert results[0].curves["mean"].tolist() == results[1].curves["mean"].tolist()


def test_conditions_share_their_starts():
    starts = [
        nkcore.simulate(n=12, k=4, budget=50, schedule=schedule, **problem).runs["best_solution"].tolist()
        for schedule, problem in [("0:9", {}), ("9:0", {"exponent": 2}), ("2:2", {"change_every": 5})]
    ]
    assert starts[0] == starts[1] == starts[2] and len(set(starts[0])) > 90


def test_the_time_to_the_optimum_is_the_end_of_its_event():
    result = nkcore.simulate(n=10, k=3, schedule="2:4", population_size=5, traces=True)
    held, spent = result.traces["best"] == 1, result.runs["evaluations_to_target"]
    late = held.any(axis=1) & (spent > 5)
    assert late.sum() > 10 and np.isnan(spent[~result.runs["found_optimum"]]).all()
    assert (spent[late] == result.curves["evaluations"][held.argmax(axis=1)][late]).all()


@pytest.mark.parametrize("selection", ["rank", "proportional"])
@pytest.mark.parametrize("values", [-np.arange(1.0, 17), np.zeros(16), np.full(16, -3.0)])
def test_negative_and_equal_fitness(tmp_path, values, selection):
    path = tables.write(tmp_path / "t.csv", all_genotypes(4), values)
    result = nkcore.simulate(path=path, selection=selection, learning_cost=0.1, replicates=5, measures=True)
    assert (result.runs["best_ever"] == values.max()).all() and result.runs["found_optimum"].all()
    assert all(np.isfinite(curve).all() for curve in result.curves.values())


def test_an_unknown_optimum_is_null():
    result = nkcore.simulate(n=40, k=3, neighbourhood="random", replicates=1)
    assert np.isnan(result.runs["found_optimum"]).all() and result.settings["normalise"] is False
    assert "raw fitness" in repr(result)
    with pytest.raises(nkcore.InputError, match="found_optimum is null"):
        nkcore.compare(result, result, "found_optimum")


@pytest.mark.parametrize(
    "learning", [{"genes_examined": 2}, {"temperature": 0.1, "learning_cost": 0.01}], ids=str
)
def test_sharing_the_first_lifetime_changes_no_run(subject, learning):
    schedules = ["30:2", "2:3", "30:0", "2:1", "0:4", "5:2", "30:1"]
    methods = [
        learning | {"schedule": schedule, "inheritance": inheritance, "population_size": 9}
        for schedule in schedules
        for inheritance in ("darwinian", "lamarckian")
    ]
    landscape = subject.settings.landscape(Path())
    for method, together in zip(methods, run(subject, methods, landscape=landscape), strict=True):
        assert_same(together, run(subject, [method], landscape=landscape)[0])
