import numpy as np
import pytest
from scipy import stats

import nkcore
from nkcore.errors import InputError
from tests.reference import tables

OPTIMIZERS = ["ga", "unilem", "duolem", "lem"]


def test_a_landscape_is_the_one_that_its_replicate_ran_on():
    runs = nkcore.simulate(n=12, k=5, seed=3, schedule="1:1", replicates=4).runs
    for replicate, (genotype, value) in enumerate(zip(runs["best_solution"], runs["best_ever"], strict=True)):
        assert nkcore.landscape(n=12, k=5, seed=3, replicate=replicate).fitness(genotype) == value
    assert len({nkcore.landscape(n=12, k=5, seed=seed).fitness("0" * 12) for seed in range(4)}) == 4


def test_mappings_and_keywords_are_the_same():
    first = nkcore.simulate(
        {"kind": "nk", "n": 8, "k": 2}, {"kind": "hybrid", "schedule": "1:3"}, replicates=9
    )
    second = nkcore.simulate(n=np.int64(8), k=2, schedule="1:3", replicates=9, traces=True)
    best = second.traces["best"]
    np.testing.assert_allclose(first.curves["best"], best.mean(axis=0))
    np.testing.assert_allclose(first.curves["best_se"], stats.sem(best), atol=1e-12)
    assert first.peak_best == first.curves["best"].max() and first.curves["step"].tolist() == [
        1,
        2,
        3,
        4,
        5,
        6,
    ]
    assert (first.settings["genes_examined"], first.settings["mutation_rate"]) == (8, 1 / 8)


def test_one_replicate_has_no_standard_error():
    assert np.isnan(nkcore.simulate(n=4, k=1, replicates=1).curves["best_se"]).all()


def test_a_comparison_far_from_the_limits_is_a_paired_t_interval():
    first, second = (
        nkcore.simulate(n=12, k=6, normalise=False, schedule=one, replicates=30) for one in ("4:4", "0:20")
    )
    estimate = nkcore.compare(first, second, "mean_final")
    expected = stats.ttest_rel(first.runs["mean_final"], second.runs["mean_final"]).confidence_interval()
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=0.02 * np.ptp(expected))
    assert estimate.se == pytest.approx(stats.sem(first.runs["mean_final"] - second.runs["mean_final"]))
    assert nkcore.compare(first, first)[:4] == (0, 0, 0, 0)
    with pytest.raises(InputError, match="Did you mean best_ever"):
        nkcore.compare(first, second, "bestever")
    with pytest.raises(InputError, match="same number of replicates"):
        nkcore.compare(first, nkcore.simulate(n=12, k=6, normalise=False, replicates=2))


@pytest.mark.parametrize("other", [{"normalise": False}, {"exponent": 1}], ids=str)
def test_different_scales_are_not_subtracted(other):
    first, second = (nkcore.simulate(n=8, k=2, replicates=5, **own) for own in ({}, other))
    with pytest.raises(InputError, match=f"different scales.*Give both the same {next(iter(other))}"):
        nkcore.compare(first, second)
    assert nkcore.compare(first, second, "found_optimum").mean == 0


@pytest.mark.parametrize("method", OPTIMIZERS)
@pytest.mark.parametrize("problem", [{"n": 8, "k": 2}, {"n": 40, "k": 2, "neighbourhood": "random"}], ids=str)
def test_optimisers_on_nk_landscapes(method, problem):
    runs = nkcore.simulate(method=method, budget=200, replicates=2, **problem).runs
    for at in range(2):
        assert (
            nkcore.landscape(replicate=at, **problem).fitness(runs["best_solution"][at])
            == runs["best_ever"][at]
        )
    assert (runs["evaluations"] <= 200).all()
    np.testing.assert_array_equal(
        runs["found_optimum"], runs["best_ever"] == 1 if problem["n"] == 8 else np.nan
    )


@pytest.mark.parametrize("method", OPTIMIZERS)
@pytest.mark.parametrize("shape", ["direct, 8 bits, 2 words", "hashed, 2 bits, 2 words"])
def test_optimisers_evaluate_only_measured_genotypes(tmp_path, method, shape):
    rows, values = tables.made_up(shape)
    path, known = (
        tables.write(tmp_path / "t.csv", rows, values),
        dict(zip(tables.letters(rows), values, strict=True)),
    )
    runs = nkcore.simulate(path=path, method=method, budget=400, replicates=2).runs
    assert [known[genotype] for genotype in runs["best_solution"]] == runs["best_ever"].tolist()
    assert not runs["failures"].any() and (runs["best_ever"] > np.quantile(values, 0.9)).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 8}, "k: must be less than n"),
        ({"n": 0}, "n: must be greater"),
        ({"n": 2.5}, "n: must be a valid integer"),
        (
            {"n": 40, "neighbourhood": "random", "normalise": True},
            "needs the exact optimum.*normalise: false",
        ),
        ({"neighbourhood": "block"}, "must divide"),
        ({"neighbourhood": "matrix"}, "needs the setting interactions"),
        ({"interactions": [[1, 0], [1]]}, "row 2 must have 2 cells"),
        ({"interactions": [[1, 0], [0, 1]]}, "interactions makes it 2"),
        ({"p": 0.5, "q": 2}, "only one"),
        ({"exponent": float("nan")}, "exponent"),
        ({"change_amount": 0.5}, "needs change_every"),
        ({"seed": -1}, "seed"),
        ({"nieghbourhood": "block"}, "Did you mean neighbourhood"),
    ],
    ids=str,
)
@pytest.mark.parametrize("function", ["landscape", "simulate"])
def test_bad_problems(function, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(nkcore, function)(**{"n": 8, "k": 2} | arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"replicates": 0}, "replicates"),
        ({"method": "hybird"}, "Did you mean hybrid"),
        ({"schedule": "0:0"}, "schedule: must be"),
        ({"schedule": "2000000:0"}, "the limit is"),
        ({"schedule": "1000000:0", "traces": True, "replicates": 1000}, "traces: can hold"),
        ({"genes_examined": 9}, "from 1 to 8"),
        ({"mutation_rate": "9/n"}, "must be a probability"),
        ({"accept_worse": 0.1, "temperature": 1}, "only one"),
        ({"inheritance": "darwinian", "lamarckian_probability": 0.5}, "contradicts"),
        ({"tournament_size": 4}, "needs selection: tournament"),
        ({"crossover": "one_point", "parents": 3}, "exactly 2 parents"),
        ({"n": 2, "k": 0, "crossover": "two_point"}, "at least 3 variable sites"),
        ({"method": "ga", "budget": 9, "change_every": 2}, "change_every"),
    ],
    ids=str,
)
def test_bad_methods(arguments, message):
    with pytest.raises(InputError, match=message):
        nkcore.simulate(**{"n": 8, "k": 2} | arguments)


@pytest.mark.parametrize("replicate", [-1, 1.5, 2**64, True])
def test_bad_replicates(replicate):
    with pytest.raises(InputError, match="replicate: must be a whole number"):
        nkcore.landscape(n=3, k=1, replicate=replicate)


def test_a_missing_file(tmp_path):
    for function in (nkcore.landscape, nkcore.simulate):
        with pytest.raises(InputError, match=r"absent\.csv"):
            function(path=tmp_path / "absent.csv")


@pytest.mark.parametrize("genotype", ["01", "0101", "012", "", None, ["01", "", "1"]])
def test_bad_genotypes(genotype):
    with pytest.raises(InputError, match="is not a genotype of this landscape, such as '000'"):
        nkcore.landscape(n=3, k=1).fitness([genotype])


@pytest.mark.parametrize(
    "rows",
    [[[0, 1]], [[0, 1, 0, 1]], [0, 1, 0], [[0, 0, 255]], [[0, -1, 0]], [[0, 0.5, 0]], ["010"]],
    ids=str,
)
def test_bad_allele_numbers_never_reach_a_kernel(rows):
    with pytest.raises(InputError, match="3 allele numbers"):
        nkcore.landscape(n=3, k=1).evaluate(np.array(rows))


def test_no_genotypes():
    assert nkcore.landscape(n=3, k=1).fitness([]).shape == (0,)
