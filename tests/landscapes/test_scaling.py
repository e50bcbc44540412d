"""Normalising by the highest fitness alone, and a user's landscape with every genotype evaluated."""

import numpy as np
import pytest

import nkcore
from nkcore.conditions.scales import check_comparable
from nkcore.settings import SettingError
from tests.reference import tables, worlds

BY_HIGHEST = {"normalise": True, "normalise_by": "highest", "exponent": 8}


def levels(n, rng, fewest=0):
    return rng.integers(fewest, 20, 2**n) / 10


def listed(genes, data):
    return data[(genes << np.arange(len(genes))).sum()]


DRAWN = {"fitness": listed, "draw": levels}


@pytest.mark.parametrize(
    "problem",
    [{"k": 2}, {"k": 1, "q": 2}, {"kind": "needle"}, {"kind": "trap", "trap_size": 3}, DRAWN],
    ids=range(5),
)
def test_fitness_is_the_share_of_the_highest(problem):
    everyone = worlds.all_genotypes(6)
    raw = nkcore.landscape(n=6, **problem, normalise=False).fitness(everyone)
    found = nkcore.landscape(n=6, **problem, **BY_HIGHEST).fitness(everyone)
    assert found == pytest.approx((raw / raw.max()) ** 8, rel=1e-12) and found.max() == 1


def test_an_nk_landscape_too_large_to_list():
    raw, scaled = (nkcore.landscape(n=50, k=2, **scale) for scale in ({"normalise": False}, BY_HIGHEST))
    genotypes, highest = raw.examples(20, np.random.default_rng(0)), raw.fitness(scaled.statistics().optimum)
    assert scaled.fitness(genotypes) == pytest.approx((raw.fitness(genotypes) / highest) ** 8)


def test_a_file(tmp_path):
    rows, values = worlds.all_genotypes(2), np.array([1.0, 2, 4, 3])
    landscape = nkcore.landscape(path=tables.write(tmp_path / "table.csv", rows, values), **BY_HIGHEST)
    assert landscape.fitness(rows).tolist() == ((values / 4) ** 8).tolist()
    with pytest.raises(SettingError, match=r"normalise_by: .* never negative, but .* in .*minus.csv has -1"):
        nkcore.landscape(path=tables.write(tmp_path / "minus.csv", rows, values - 2), **BY_HIGHEST)


@pytest.mark.parametrize("n", [1, 3, 9])
def test_the_statistics_of_a_users_landscape_with_ties(n):
    everyone = worlds.all_genotypes(n)
    raw = nkcore.landscape(n=n, **DRAWN).fitness(everyone)
    found = nkcore.landscape(n=n, **DRAWN, **BY_HIGHEST).statistics()._asdict()
    expected = worlds.statistics(everyone, raw) | {"optimum_fitness": 1}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["optimum"] == worlds.spell(everyone)[raw.argmax()]


def test_it_is_a_scale_of_its_own():
    by_range = {"problem": "nk"} | BY_HIGHEST | {"normalise_by": "range"}
    with pytest.raises(SettingError, match="different scales with normalise_by = range"):
        check_comparable(by_range, by_range | BY_HIGHEST, "best_ever")


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ({"n": 6, **DRAWN, "fewest": -20, **BY_HIGHEST}, r"never negative, but listed \(.*test_scaling.py"),
        ({"kind": "fuji", "n": 6, **BY_HIGHEST}, "never negative"),
        ({"n": 6, **DRAWN, "normalise_by": "highest"}, "needs normalise: true"),
        ({"n": 40, "k": 4, "neighbourhood": "random", "normalise_by": "highest"}, "needs the exact optimum"),
    ],
)
def test_refusals(problem, message):
    with pytest.raises(SettingError, match=f"normalise_by: .*{message}"):
        nkcore.landscape(**problem)
