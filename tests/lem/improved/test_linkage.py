"""`lem` on long strings: the climb, the model of interactions, and their turns."""

import itertools
import pickle
from collections import deque

import numpy as np
import pytest

import nkcore
from nkcore.lem.improved.annealing import anneal
from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.genes import Genes
from nkcore.lem.improved.interactions import Interactions
from nkcore.lem.space import Integer, Nominal, Space

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def variables(n, levels=2):
    return {f"x{i}": Nominal(range(levels)) for i in range(n)}


def hidden(cost, n, levels=2):
    """The cost of the right values, with the variables shuffled and their values renamed."""
    rng = np.random.default_rng(n)
    order, right = rng.permutation(n), rng.integers(levels, size=n)
    return lambda values: float(cost(np.asarray(values)[order] == right))


def wrong(right):
    return (~right).sum()


def after_the_leading(right):
    return len(right) - np.cumprod(right).sum()


def traps(right):
    counts = right.reshape(-1, 4).sum(axis=1)
    return np.where(counts == 4, 0, counts + 1).sum()


def evaluations(cost, n, levels=2, in_flight=1, budget=1500, **settings):
    optimizer, waiting = nkcore.Optimizer(variables(n, levels), seed=1, **settings), deque()
    objective = hidden(cost, n, levels)
    while optimizer.evaluations < budget:
        waiting.extend(optimizer.ask(in_flight - len(waiting)))
        design = waiting.popleft()
        optimizer.tell(design, objective(list(design.values())))
        if optimizer.value == 0:
            return optimizer.evaluations
    return np.inf


def test_a_sum_of_bits_takes_one_evaluation_a_bit_and_few_more_when_told_late():
    assert evaluations(wrong, 60) <= 61
    assert evaluations(wrong, 60, in_flight=8) <= 110


@pytest.mark.parametrize(("in_flight", "most"), [(1, 550), (8, 900)])
def test_group_tests_beat_single_changes_on_leading_ones(in_flight, most):
    """Random single changes need n² / 2, which is 1,800."""
    assert evaluations(after_the_leading, 60, in_flight=in_flight) < most


def test_plateaus_are_crossed_with_more_than_two_values():
    assert evaluations(after_the_leading, 20, levels=3, use_model=False) < 800


def test_only_the_model_solves_deceptive_blocks():
    assert evaluations(traps, 24, budget=1000) < np.inf
    assert evaluations(traps, 24, budget=1000, use_model=False) == np.inf


@pytest.mark.parametrize("levels", [2, 3])
def test_the_fit_finds_planted_terms_and_annealing_their_best_design(levels):
    genes, rng = Genes(Coding(Space(variables(9, levels)))), np.random.default_rng(0)
    every = np.array(list(itertools.product(range(levels), repeat=9)))
    costs = every @ rng.normal(size=9) + 4 * every[:, [0, 5]].all(axis=1)
    costs -= 9 * (every[:, [1, 4, 7]] == [1, 0, 1]).all(axis=1)
    designs, chosen = genes.designs(every), rng.choice(len(every), 100 * levels)
    terms, weights = Interactions(genes).fit(designs[chosen], costs[chosen])
    predicted = weights @ [np.isin(designs, term).sum(axis=1) == len(term) for term in terms]
    assert np.corrcoef(predicted, costs)[0, 1] > 1 - 1e-9
    linked = {pair for term in terms for pair in itertools.combinations(genes.variable[list(term)], 2)}
    assert linked == {(0, 5), (1, 4), (1, 7), (4, 7)}
    assert np.array_equal(anneal(genes, terms, weights, 500, rng), designs[costs.argmin()])


def test_the_fit_finds_no_interactions_in_noise():
    genes, rng = Genes(Coding(Space(variables(20)))), np.random.default_rng(0)
    terms, _ = Interactions(genes).fit(genes.sample(rng, 400), rng.normal(size=400))
    assert sum(len(term) > 1 for term in terms) <= 1


@pytest.mark.parametrize(
    "cost",
    [
        lambda x: 0.0,
        lambda x: np.nan,
        lambda x: np.nan if x[:3].any() else x.sum(),
        lambda x: 1.7e308 * np.cos(x @ np.arange(len(x))),
        lambda x: 1e-310 * np.cos(x @ np.arange(len(x))),
    ],
    ids=["constant", "all fail", "most fail", "huge", "tiny"],
)
def test_awkward_objectives_and_lost_designs_get_valid_new_designs(cost):
    space = variables(19) | {"bit": Integer(4, 5), "fixed": Integer(3, 3)}
    optimizer, rng, asked = nkcore.Optimizer(space, seed=1), np.random.default_rng(0), []
    while len(asked) < 400:
        designs = optimizer.ask(int(rng.integers(1, 12)))
        asked += [tuple(design.values()) for design in designs]
        told = designs[: 1 if rng.random() < 0.1 else None][::-1]
        optimizer.tell(told, [cost(np.array(list(design.values()))) for design in told])
    assert len(set(asked)) == len(asked)


def test_a_pickled_run_goes_on_as_the_original_does():
    objective = hidden(traps, 20)

    def run(optimizer, count):
        for _ in range(count):
            designs = optimizer.ask(4)
            optimizer.tell(designs, [objective(list(design.values())) for design in designs])
        return optimizer.ask(20)

    original = nkcore.Optimizer(variables(20), seed=1)
    run(original, 30)
    assert run(pickle.loads(pickle.dumps(original)), 50) == run(original, 50)
