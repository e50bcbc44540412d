"""Users' parts from Python: exact results."""

import numpy as np
import pytest
import scipy.special
from hypothesis import given, settings
from hypothesis import strategies as st

import nkcore
from tests.parts import rules
from tests.reference import tables
from tests.reference.worlds import all_genotypes, statistics

pytestmark = pytest.mark.filterwarnings("error::nkcore.SlowPartWarning")

SMALL = {"n": 9, "schedule": "2:3", "population_size": 12, "replicates": 4}
DRAWN = SMALL | {"fitness": rules.nk, "draw": rules.nk_terms}
OWN = {
    "learning": rules.climb,
    "selection": rules.ranking,
    "crossover": rules.uniform,
    "mutation": rules.per_site,
}
SCALE = 1.0


def assert_same(first, second):
    for name, values in first.runs.items():
        np.testing.assert_array_equal(second.runs[name], values, name)


def test_parts_give_the_same_runs_compiled_and_in_python():
    model = DRAWN | OWN | {"record": rules.changed}
    assert_same(nkcore.simulate(**model), nkcore.simulate(**model, debug=True))


def test_records_see_the_population_and_change_no_run():
    plain = nkcore.simulate(**SMALL, k=2)
    seen = nkcore.simulate(**SMALL, k=2, record=[rules.changed, rules.top], measures=True, traces=True)
    assert_same(plain, seen)
    assert (seen.traces["changed"] == seen.traces["learned_distance"]).all()
    assert (seen.traces["top"] == seen.traces["best"]).all()
    assert (seen.runs["top"] == seen.runs["best_final"]).all()
    np.testing.assert_allclose(seen.runs["average_top"], seen.runs["average_best"])
    assert (seen.runs["learned_distance"] == seen.traces["changed"][:, -2]).all()
    assert nkcore.compare(seen, seen, "average_changed").mean == 0 < seen.estimate("top").low


@pytest.mark.parametrize("exhaustive", [True, False])
def test_no_rounding_ties_values_or_changes_them(exhaustive):
    """The same order on scales whose steps are a few units of the last digit gives the same runs."""
    model = SMALL | {"fitness": rules.chain, "exhaustive": exhaustive}
    coarse = nkcore.simulate(**model, unit=1.0)
    for base, unit in ((1.0, 2.0**-51), (-(2.0**52), 1.0), (0.0, 2.0**-900)):
        fine = nkcore.simulate(**model, base=base, unit=unit)
        assert (fine.runs["best_solution"] == coarse.runs["best_solution"]).all()
        assert (fine.runs["best_adult"] == base + unit * coarse.runs["best_adult"]).all()


@pytest.mark.parametrize("alleles", [2, 3])
def test_a_small_landscape_has_exact_statistics_and_optimisers_run_on_it(alleles):
    problem = {"n": 5, "alleles": alleles, "fitness": rules.chain}
    rows = np.indices([alleles] * 5).reshape(5, -1).T
    values = np.array([rules.chain(row) for row in rows])
    landscape = nkcore.landscape(**problem)
    assert (landscape.fitness(rows) == values).all() and landscape.optimum_fitness == values.max()
    found = landscape.statistics()._asdict()
    assert {name: found[name] for name in statistics(rows, values)} == pytest.approx(statistics(rows, values))
    scaled = nkcore.landscape(**problem, normalise=True, exponent=2).fitness(rows)
    np.testing.assert_allclose(scaled, ((values - values.min()) / np.ptp(values)) ** 2)
    searched = nkcore.simulate(method="ga", **problem, budget=300, replicates=3)
    assert (landscape.fitness(searched.runs["best_solution"]) == searched.runs["best_ever"]).all()
    assert searched.runs["found_optimum"].any()


def test_a_stated_optimum_counts_as_the_exact_one():
    problem = SMALL | {"fitness": rules.chain, "replicates": 30, "genes_examined": 1}
    best = nkcore.landscape(n=9, fitness=rules.chain).optimum_fitness
    runs = nkcore.simulate(**problem, exhaustive=False, best_possible=best).runs
    assert (runs["found_optimum"] == (runs["best_ever"] == best)).all() and 0 < runs[
        "found_optimum"
    ].mean() < 1
    assert np.isnan(nkcore.simulate(**problem, exhaustive=False).runs["found_optimum"]).all()


def test_each_replicate_draws_its_own_landscape_and_conditions_share_it():
    problem, rows = {"n": 9, "fitness": rules.nk, "draw": rules.nk_terms}, all_genotypes(9)
    runs = nkcore.simulate(**DRAWN, exhaustive=True, seed=5).runs
    for replicate, solution in enumerate(runs["best_solution"]):
        landscape = nkcore.landscape(**problem, seed=5, replicate=replicate)
        assert landscape.fitness(solution) == runs["best_ever"][replicate]
        assert runs["found_optimum"][replicate] == (
            landscape.fitness(rows).max() == landscape.fitness(solution)
        )
    assert len(set(runs["best_ever"])) == 4


def test_evaluations_are_the_calls_that_a_rule_makes():
    calls = []

    def counted(genes, fitness, landscape, rng):
        for _ in range(rng.integers(4)):
            calls.append(landscape.fitness(genes))
        return fitness

    result = nkcore.simulate(**SMALL, k=2, learning=counted, debug=True)
    assert result.runs["evaluations"].sum() == len(calls) + 4 * (12 + 3 * 11)
    assert result.curves["evaluations"][-1] == np.floor(result.runs["evaluations"].mean() + 0.5)


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.integers(1, 900), st.sampled_from(["2:3", "5:0", "1:1"]), st.sampled_from([None, 3]))
def test_a_budget_is_spent_exactly_by_a_rule_whose_costs_vary(budget, schedule, change_every):
    model = SMALL | {"k": 2, "learning": rules.first_gain, "schedule": schedule, "change_every": change_every}
    result = nkcore.simulate(**model, budget=budget, traces=True)
    assert (result.runs["evaluations"] == budget).all() and result.curves["evaluations"][-1] <= budget
    replays = [result.replay(replicate) for replicate in range(4)]
    assert len(result.curves["step"]) == min(len(one.fitness) for one in replays) - 1
    assert [np.nanmax(one.fitness[-1]) for one in replays] == result.runs["best_final"].tolist()
    averages = [np.nanmax(one.fitness[1:], axis=1).mean() for one in replays]
    np.testing.assert_allclose(averages, result.runs["average_best"])


def test_a_rule_on_a_measured_landscape_sees_nan_in_the_gaps(tmp_path):
    path = tables.write(tmp_path / "table.csv", *tables.made_up("direct, 2 bits"))
    run = nkcore.replay(path=path, learning=rules.first_gain, schedule="6:0", debug=True)
    assert (nkcore.landscape(path=path).fitness(run.phenotypes) == run.fitness).all()
    assert (np.diff(run.fitness, axis=0) >= 0).all() and (run.fitness[-1] > run.fitness[0]).any()


def scaled(genes):
    return SCALE * genes[0]


def test_a_changed_global_is_compiled_anew(monkeypatch):
    assert nkcore.landscape(n=1, fitness=scaled).fitness("1") == 1
    monkeypatch.setitem(globals(), "SCALE", 3.0)
    assert nkcore.landscape(n=1, fitness=scaled).fitness("1") == 3


def halving(genes, steps=1):
    return 2**-steps * genes[0]


def with_scipy(genes):
    ones = genes.sum()
    return scipy.special.gammaln(ones + 1)


@pytest.mark.parametrize(
    ("function", "line", "value"), [(with_scipy, 2, np.log(6)), (halving, 0, 0.5)], ids=["scipy", "differs"]
)
def test_what_numba_cannot_do_or_gets_wrong_runs_as_python(function, line, value):
    with pytest.warns(nkcore.SlowPartWarning) as told:
        result = nkcore.simulate(n=3, fitness=function, replicates=3)
    assert result.peak_best == pytest.approx(value)
    [notice] = told
    assert f"test_parts.py, line {function.__code__.co_firstlineno + line}: " in str(notice.message)


def test_a_part_may_keep_a_cache():
    known = {}

    def cached(genes):
        return known.setdefault(tuple(genes), genes.sum())

    with pytest.warns(nkcore.SlowPartWarning):
        assert nkcore.simulate(**SMALL, fitness=cached, exhaustive=False).runs["best_ever"].max() == 9


def importing(genes):
    ones = genes.sum()
    import math

    return math.sqrt(ones)


def test_an_import_within_a_part_is_named_as_the_cause():
    with pytest.warns(nkcore.SlowPartWarning, match="numba cannot compile `import math`"):
        nkcore.landscape(n=2, fitness=importing)


def test_a_replay_is_refused_once_a_part_has_changed():
    weights = {"each": 1}
    result = nkcore.simulate(**SMALL, fitness=lambda genes: weights["each"] * genes.sum(), debug=True)
    weights["each"] = 2
    with pytest.warns(nkcore.SlowPartWarning), pytest.raises(nkcore.InputError, match="no longer repeats"):
        result.replay(1)


def test_a_function_with_the_name_of_a_built_in_rule_is_still_the_users():
    def rank(fitness, rng):
        return 1.0 * (np.arange(len(fitness)) == 3)

    run = nkcore.replay(n=9, k=2, schedule="0:1", selection=rank, elite_share=0)
    assert (run.parents[1] == 3).all()
