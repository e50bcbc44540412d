"""Built-in rules as users' parts, and on users' landscapes, against the plain model."""

import numpy as np
import pytest

from tests.hybrid.test_against_reference import BASE, LIMIT, METHODS, MIXED, z_scores
from tests.parts import rules
from tests.reference.worlds import NKWorld, World

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("error::nkcore.SlowPartWarning")]

DRAWN = {"n": 9, "fitness": rules.nk, "draw": rules.nk_terms}
OWN = {
    "learning": rules.climb,
    "selection": rules.ranking,
    "crossover": rules.uniform,
    "mutation": rules.per_site,
}


class ChainWorld(World):
    def __init__(self, runs, n, alleles=2, base=0.0):
        self.runs, self.sizes, self.base = runs, [alleles] * n, base

    def look_up(self, runs, genotypes):
        sites = np.arange(len(self.sizes))
        terms = 3 * genotypes + 5 * np.roll(genotypes, 1, axis=1) * (sites + 1) + sites
        return self.base + 0.02 * (terms % 7).sum(axis=1)

    def starts(self, size, rng):
        return rng.integers(self.sizes[0], size=(self.runs, size, len(self.sizes)), dtype=np.int16)


def assert_agreement(problem, method, runs, make_world, own=()):
    scores = z_scores(problem, BASE | method, runs, make_world, own={role: OWN[role] for role in own})
    assert max(scores.values()) < LIMIT, scores


def raw_nk(runs, rng):
    return NKWorld(runs, rng, 9, 2, normalise=False)


@pytest.mark.parametrize(
    "method", [{}, {"lamarckian_probability": 0.5, "learning_cost": 0.03}, {"elite_share": 0.4}], ids=str
)
def test_every_part_as_the_users(method):
    assert_agreement(DRAWN, method | {"genes_examined": 3}, 1000, raw_nk, OWN)


@pytest.mark.parametrize("role", OWN)
def test_each_part_among_built_in_rules_in_a_changing_world(role):
    problem = {"n": 9, "k": 2, "change_every": 4}
    assert_agreement(problem, {"genes_examined": 3}, 400, lambda runs, rng: NKWorld(runs, rng, 9, 2), [role])


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_each_setting_on_a_drawn_landscape(method):
    assert_agreement(DRAWN, method, 300, raw_nk)


@pytest.mark.parametrize("method", MIXED, ids=str)
@pytest.mark.parametrize(
    "problem",
    [{"n": 9}, {"n": 9, "alleles": 3}, {"n": 9, "alleles": 5, "base": -1.0}, {"n": 40, "base": -2.5}],
    ids=str,
)
def test_each_form_of_a_fixed_landscape(problem, method):
    def world(runs, _):
        return ChainWorld(runs, **problem)

    assert_agreement(problem | {"fitness": rules.chain}, method, 300, world)
