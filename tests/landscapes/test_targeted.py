"""The needle, traps and Rough Mount Fuji, against their definitions and the plain model."""

import numpy as np
import pytest
from scipy import stats

import nkcore
from nkcore.conditions.scales import known_range
from nkcore.settings import SettingError
from tests.hybrid.test_against_reference import MIXED, assert_agreement
from tests.reference import worlds


def alleles(text):
    return np.array(list(text), int)


def genotypes_near(target, count=300):
    """At all distances from it."""
    rng = np.random.default_rng(0)
    return alleles(target) ^ (rng.random((count, len(target))) < np.linspace(0, 1, count)[:, None] ** 3)


@pytest.mark.parametrize(
    "problem",
    [
        {"kind": "needle", "n": 1},
        {"kind": "needle", "n": 20},
        {"kind": "needle", "n": 4096, "needle_fitness": 1.1},
        {"kind": "trap", "n": 32},
        {"kind": "trap", "n": 35, "trap_size": 35},
        {"kind": "trap", "n": 70, "trap_size": 5, "trap_layout": "scattered"},
        {"kind": "trap", "n": 4096, "trap_size": 1, "target_alleles": "ones"},
    ],
    ids=str,
)
def test_fitness_is_as_defined(problem):
    landscape, world = (
        nkcore.landscape(**problem),
        worlds.random_world(1, np.random.default_rng(0), **problem),
    )
    world.target[0] = alleles(landscape.target)
    if problem.get("trap_layout"):
        assert sorted(np.ravel(landscape.traps)) == list(range(problem["n"]))
        assert landscape.traps != nkcore.landscape(**problem, replicate=1).traps
        world.traps[0] = landscape.traps
    genotypes = genotypes_near(landscape.target)
    expected = world.fitness(genotypes[None])[0]
    assert landscape.fitness(genotypes).tolist() == expected.tolist()
    assert landscape.statistics()[1:3] == (landscape.target, expected.max())
    assert known_range({"problem": problem["kind"]} | landscape.settings.model_dump())[1] == expected.max()
    assert ("0" in landscape.target or problem["n"] == 1) != ("target_alleles" in problem)


def test_targets_are_uniform():
    landscape, targets = nkcore.landscape("needle", n=40), []
    for seed in range(2000):
        landscape.draw(seed)
        targets.append(alleles(landscape.target))
    assert np.abs(np.mean(targets, axis=0) - 0.5).max() < 0.045
    assert np.abs(np.corrcoef(np.transpose(targets)) - np.eye(40)).max() < 0.1


@pytest.mark.parametrize(
    "problem",
    [
        *({"kind": "needle", "n": n} for n in (1, 2, 6)),
        *({"kind": "trap", "n": 6, "trap_size": size, "trap_layout": "scattered"} for size in (1, 2, 3, 6)),
        *({"kind": "fuji", "n": n, "slope_to_noise": 0.3} for n in (1, 4, 9)),
    ],
    ids=str,
)
def test_statistics_and_normalising_agree_with_brute_force(problem):
    everyone, landscape = worlds.all_genotypes(problem["n"]), nkcore.landscape(**problem)
    raw, found = landscape.fitness(everyone), landscape.statistics()._asdict()
    expected = worlds.statistics(everyone, raw)
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert landscape.fitness(found["optimum"]) == found["optimum_fitness"] == raw.max()
    scaled = nkcore.landscape(**problem, normalise=True, exponent=2.5).fitness(everyone)
    assert scaled == pytest.approx(worlds.normalised(raw, exponent=2.5)) and scaled.max() == 1


@pytest.mark.parametrize(
    ("name", "distribution"),
    [
        ("normal", stats.norm),
        ("uniform", stats.uniform(-(3**0.5), 12**0.5)),
        ("exponential", stats.expon(-1)),
    ],
)
@pytest.mark.parametrize("n", [16, 70])
def test_fujis_noise_has_its_distribution_and_is_independent(name, distribution, n):
    landscape = nkcore.landscape("fuji", n=n, slope_to_noise=0.7, noise_distribution=name)
    genotypes = np.zeros((2**16, n), np.uint8)
    genotypes[:, np.linspace(0, n - 1, 16).astype(int)] = worlds.all_genotypes(16)
    noise = landscape.fitness(genotypes) + 0.7 * (genotypes != alleles(landscape.target)).sum(axis=1)
    assert stats.kstest(noise, distribution.cdf).pvalue > 1e-3
    assert 40 < (noise > distribution.isf(1e-3)).sum() < 95
    # Independent noise has as much of each Walsh function as of any other.
    spectrum = noise.reshape([2] * 16)
    for _ in range(16):
        spectrum = np.stack([spectrum[0] + spectrum[1], spectrum[0] - spectrum[1]], axis=-1) / 2**0.5
    assert np.abs(spectrum).max() < 5.5


def test_a_large_fuji_has_the_autocorrelation_that_it_reports():
    landscape, rng = nkcore.landscape("fuji", n=40, slope_to_noise=0.25), np.random.default_rng(0)
    genotypes = rng.integers(2, size=(40_000, 40))
    neighbours = genotypes ^ np.eye(40, dtype=int)[rng.integers(40, size=len(genotypes))]
    found = np.corrcoef(landscape.fitness(genotypes), landscape.fitness(neighbours))[0, 1]
    assert landscape.statistics().autocorrelation == pytest.approx(found, abs=0.015)
    assert landscape.optimum_fitness is None


@pytest.mark.parametrize(
    ("problem", "method"),
    [
        ({"kind": "needle", "n": 5}, {}),
        ({"kind": "needle", "n": 4, "change_every": 2, "environments": 2}, MIXED[2]),
        ({"kind": "trap", "n": 8, "change_every": 2, "environments": 3, "change_amount": 0.2}, MIXED[1]),
        ({"kind": "trap", "n": 36, "trap_size": 3}, MIXED[0]),
        ({"kind": "trap", "n": 40, "trap_layout": "scattered"}, MIXED[2] | {"temperature": 1}),
        ({"kind": "fuji", "n": 7, "noise_distribution": "exponential", "change_every": 3}, MIXED[0]),
        ({"kind": "fuji", "n": 40, "slope_to_noise": 0.3}, MIXED[3]),
    ],
    ids=str,
)
def test_the_hybrid_model_agrees_with_the_plain_one(problem, method):
    arguments = {"problem": problem, "change_every": problem.get("change_every")}
    assert_agreement(arguments, method, 250, lambda runs, rng: worlds.random_world(runs, rng, **problem))


@pytest.mark.parametrize(
    "problem", [{"kind": "trap", "n": 70, "trap_size": 5}, {"kind": "fuji", "n": 70}], ids=str
)
@pytest.mark.parametrize("examined", [1, 3, "steepest"])
def test_a_long_walk_keeps_its_fitness_right(problem, examined):
    method = {"schedule": "60:0", "genes_examined": examined, "accept_worse": 0.3, "population_size": 11}
    runs = nkcore.simulate(problem, **method, replicates=1).runs
    assert nkcore.landscape(**problem).fitness(runs["best_solution"][0]) == runs["best_ever"][0]


def test_a_start_at_the_decoy_stays_there_and_one_beside_the_target_reaches_it():
    def end(start):
        method = {"schedule": "5:0", "population_size": 1, "start": start}
        runs = nkcore.simulate("trap", n=8, target_alleles="ones", **method, replicates=2).runs
        return runs["best_final"].tolist(), runs["found_optimum"].tolist()

    assert end("00000000") == ([6, 6], [False, False])
    assert end("01111101") == ([8, 8], [True, True])


@pytest.mark.parametrize(("kind", "method"), [("needle", "ga"), ("trap", "lem"), ("fuji", "ga")])
def test_optimisers_find_the_optimum_of_a_small_one(kind, method):
    runs = nkcore.simulate(kind, method, n=4, budget=300, replicates=2).runs
    optima = [nkcore.landscape(kind, n=4, replicate=one).statistics().optimum for one in range(2)]
    assert runs["found_optimum"].all() and list(runs["best_solution"]) == optima


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ({"kind": "trap", "n": 10}, "trap_size: must divide n = 10"),
        ({"kind": "needle", "n": 10, "needle_fitness": 1}, "needle_fitness: must be greater than 1"),
        ({"kind": "needle", "n": 4097}, "n: must be less than or equal to 4096"),
        ({"kind": "needle", "n": 10, "exponent": 8}, "exponent: needs normalise: true"),
        ({"kind": "fuji", "n": 25, "normalise": True}, "normalise: needs the exact optimum"),
    ],
)
def test_refusals(problem, message):
    with pytest.raises(SettingError, match=message):
        nkcore.landscape(**problem)
