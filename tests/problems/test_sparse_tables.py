"""The optimisers on a table that holds almost none of the possible genotypes."""

import itertools

import numpy as np
import pytest

import nkcore
from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.search import search
from nkcore.problems.landscapes import landscape_problem


@pytest.fixture(scope="module")
def landscape(tmp_path_factory):
    """3,000 triple mutants of 60 sites, with additive fitness."""
    rng = np.random.default_rng(0)
    effects, triples = rng.normal(size=60), rng.permutation(list(itertools.combinations(range(60), 3)))[:3000]
    lines = [
        f"{':'.join(f'A{site + 1}V' for site in sites)},{10 + effects[sites].sum()}" for sites in triples
    ]
    path = tmp_path_factory.mktemp("sparse") / "triples.csv"
    path.write_text("\n".join(["variant,fitness", *lines]))
    return nkcore.landscape(path=path)


def evaluated(landscape, seed, **settings):
    problem, rows = landscape_problem(landscape, seed), []

    def evaluate(batch):
        rows.extend(batch)
        return problem.evaluate(batch)

    search(problem.space, evaluate, LemSettings(**settings), seed, maximize=True, repair=problem.repair)
    return np.array(rows)


def test_no_genotype_is_evaluated_twice(landscape):
    assert len(np.unique(evaluated(landscape, 0, budget=2000), axis=0)) == 2000


def test_the_best_genotype_is_found_far_sooner_than_at_random(landscape):
    """Random rows need 1,500 evaluations on average."""
    best = landscape_problem(landscape, 0).optimum
    assert np.median([len(evaluated(landscape, seed, budget=2000, target=best)) for seed in range(5)]) < 200


def test_a_repair_takes_the_nearest_untried_genotype_until_none_is_left(landscape):
    problem, row = landscape_problem(landscape, 0), np.r_[np.ones(5), np.zeros(55)]
    repaired = problem.repair(np.tile(row, (3001, 1)))
    assert len(np.unique(repaired[:3000], axis=0)) == 3000
    distances = (repaired != row).sum(axis=1)
    assert (np.diff(distances[:3000]) >= 0).all() and distances[-1] == distances[0]
