"""Worlds that change for ever, or go round a cycle."""

import numpy as np
import pytest

import nkcore
from nkcore.landscapes import change_settings
from nkcore.settings import SettingError
from tests.hybrid.test_against_reference import assert_agreement
from tests.reference import worlds


def weights(n, rng):
    return rng.random(n)


def weighted(genes, data):
    return (genes * data).sum()


DRAWN = {"n": 5, "fitness": weighted, "draw": weights}
PROBLEMS = [
    {"n": 6, "k": 2, "change_amount": 0.4},
    {"n": 24, "k": 2},
    {"kind": "needle", "n": 6, "needle_fitness": 3},
    {"kind": "trap", "n": 40, "trap_layout": "scattered"},
    {"kind": "fuji", "n": 6, "normalise": True},
    DRAWN,
    DRAWN | {"normalise": True},
    DRAWN | {"exhaustive": True, "alleles": 3},
]


def states(landscape, epochs):
    """What can be seen of each environment in turn."""
    genotypes = landscape.examples(500, np.random.default_rng(0))
    for epoch in range(epochs):
        if epoch:
            landscape.change(epoch)
        facts = landscape.statistics()
        if facts.optimum:
            assert landscape.fitness(facts.optimum) == facts.optimum_fitness == landscape.optimum_fitness
        yield landscape.fitness(genotypes).tolist(), facts


@pytest.mark.parametrize("problem", PROBLEMS, ids=range(len(PROBLEMS)))
@pytest.mark.parametrize("is_too_large_to_keep", [False, True])
def test_a_cycle_repeats_the_first_environments_of_the_endless_world(
    problem, is_too_large_to_keep, monkeypatch
):
    if is_too_large_to_keep:
        monkeypatch.setattr(change_settings, "_MAX_KEPT_BYTES", 0)
    endless = list(states(nkcore.landscape(**problem, change_every=1), 4))
    assert endless[0] != endless[1] != endless[2] != endless[3] != endless[0]
    landscape = nkcore.landscape(**problem, change_every=1, environments=3)
    seed = landscape.seed
    assert list(states(landscape, 8)) == (endless[:3] * 3)[:8]
    landscape.draw(seed + 1)
    assert not any(state in endless for state in states(landscape, 2) if problem.get("kind") != "needle")
    landscape.draw(seed)
    assert list(states(landscape, 5)) == (endless[:3] * 2)[:5]


def test_a_change_flips_its_share_of_the_target_at_random_loci():
    landscape = nkcore.landscape("trap", n=40, change_every=1, change_amount=0.25)
    targets = []
    for epoch in range(1, 1002):
        targets.append(list(landscape.target))
        landscape.change(epoch)
    flips = np.array(targets[1:]) != np.array(targets[:-1])
    assert (flips.sum(axis=1) == 10).all() and np.abs(flips.mean(axis=0) - 0.25).max() < 0.055


@pytest.mark.parametrize("method", [{}, {"genes_examined": 3, "population_size": 40}], ids=str)
def test_the_hybrid_model_on_a_cycle_of_nk_landscapes(method):
    problem = {"n": 6, "k": 2, "change_every": 1, "environments": 2}
    assert_agreement(problem, method, 300, lambda runs, rng: worlds.random_world(runs, rng, **problem))


def test_a_users_changing_world_is_the_same_listed_or_not():
    method = {"schedule": "6:0", "start": "00000", "population_size": 1, "change_every": 2, "environments": 2}
    asked, listed = (
        nkcore.simulate(**DRAWN, **method, exhaustive=exhaustive, replicates=3, traces=True).traces["best"]
        for exhaustive in (False, True)
    )
    assert asked.tolist() == listed.tolist()
    assert asked[0, -1] == nkcore.landscape(**DRAWN).fitness("11111")


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ({"n": 5, "k": 1, "environments": 2}, "environments: needs change_every"),
        ({"kind": "trap", "n": 8, "change_unit": "generations"}, "change_unit: needs change_every"),
        ({"kind": "fuji", "n": 8, "change_amount": 0.5}, "change_amount: needs change_every"),
        (
            {"n": 5, "k": 1, "change_every": 2, "environments": 1},
            "environments: must be greater than or equal",
        ),
        ({"n": 5, "fitness": lambda genes: 1.0, "change_every": 2}, "change_every: needs draw"),
    ],
)
def test_refusals(problem, message):
    with pytest.raises(SettingError, match=message):
        nkcore.landscape(**problem)
