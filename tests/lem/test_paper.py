import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from nkcore import InputError, Integer, Nominal, Real
from nkcore.lem.illustration import FITNESS, fitness, illustration
from nkcore.lem.learning import choose_groups
from nkcore.lem.methods import method_settings
from nkcore.lem.population import Population, chances, draw, merge
from nkcore.lem.rules import Rule
from nkcore.lem.search import search
from nkcore.lem.space import Space
from nkcore.lem.strategy import build_strategy
from nkcore.lem.variation import offspring
from nkcore.problems.functions import function_problem

SPHERE = function_problem("sphere", 5, seed=3)


def generations(method, count, problem=SPHERE, **values):
    """The strategy, after each of its asks."""
    strategy = build_strategy(problem.space, method_settings(method, values), np.random.default_rng(1))
    for _ in range(count):
        rows = strategy.ask()
        yield strategy
        strategy.tell(rows, problem.evaluate(rows), np.empty((len(rows), 0)))


def children(space, parents, crossover=(0.0, 15.0), mutation=(0.0, 20.0)):
    return offspring(
        parents, (space.low, space.high, space.kinds), crossover, mutation, np.random.default_rng(0)
    )


@pytest.mark.parametrize(
    ("costs", "values", "high", "low"),
    [
        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 100], {}, [0, 1, 2], [7, 8, 100]),
        ([0, 1, 2, 3, 50, 100], {"thresholds": "fitness"}, [0, 1, 2, 3], [100]),
        ([0, 1, 2, 3, 4, 5, 6, 7, 8, 100], {"thresholds": "both"}, [0, 1, 2], [100]),
        ([0, 1, 1, 1, 1, 1, 1], {}, [0], [1, 1]),
        ([0, 0, 0, 0, 0, 0, 1], {}, [0, 0], [1]),
        ([-1e308, 1e308], {"thresholds": "fitness"}, [-1e308], [1e308]),
        ([2, 2, 2], {}, [2], []),
        ([2, 2, np.inf], {"thresholds": "fitness"}, [2, 2], [np.inf]),
        ([-9, -5, -1, np.inf], {"thresholds": "fitness"}, [-9], [-1, np.inf]),
    ],
)
def test_groups(costs, values, high, low):
    pool = Population(np.arange(len(costs))[:, None], np.array(costs, dtype=float), np.zeros(len(costs)))
    groups = choose_groups(pool, method_settings("unilem", values))
    assert [group.costs.tolist() for group in groups] == [high, low]


def test_thresholds_can_change_and_groups_can_reach_into_the_past():
    assert [len(s.groups[0].rows) for s in generations("unilem", 6, threshold_decay=0.6)] == [
        0,
        9,
        5,
        3,
        2,
        1,
    ]
    for history in (1, 4):
        *_, lem = generations("unilem", 5, history=history)
        now = {row.tobytes() for row in lem.past[0].rows} if lem.past else set()
        assert (len(lem.groups[1].rows) > 9) == (history > 1)
        assert history == 1 or any(row.tobytes() not in now for row in lem.groups[1].rows)


def test_selection_has_the_textbook_distributions():
    costs, rng = np.array([-7.0, -5, -4, -3]), np.random.default_rng(0)
    counts = np.bincount(draw(rng, chances(costs, "rank", 9), 100_000)) / 100_000
    assert counts == pytest.approx([(2 * (4 - r) - 1) / 16 for r in range(4)], abs=0.005)
    winners = np.bincount(rng.integers(4, size=(100_000, 3)).min(axis=1)) / 100_000
    assert chances(costs, "tournament", 3) == pytest.approx(winners, abs=0.005)
    assert chances(costs, "proportional", 2) == pytest.approx(np.array([4, 2, 1, 0]) / 7)
    assert chances(np.array([1, 1, np.inf]), "proportional", 2).tolist() == [0.5, 0.5, 0]


def test_merging_drops_copies_and_ranks_earlier_parts_first():
    new, old = (
        Population(np.array(rows), np.ones(2), np.zeros(2)) for rows in ([[1.0], [2.0]], [[3.0], [1.0]])
    )
    assert merge(new, old).rows.ravel().tolist() == [1, 2, 3]


def test_merging_drops_copies_whose_costs_differ_by_noise():
    merged = merge(Population(np.array([[1.0], [2.0], [1.0]]), np.array([0.3, 0.2, 0.1]), np.zeros(3)))
    assert (merged.rows.ravel().tolist(), merged.costs.tolist()) == ([1, 2], [0.1, 0.2])


@pytest.mark.parametrize("rate", [0.0, 0.25, 1.0])
def test_mutation_changes_each_kind_of_variable_at_its_rate(rate):
    space = Space({"r": Real(0, 1), "i": Integer(0, 50), "b": Integer(0, 1), "n": Nominal(range(3))})
    parents = np.tile([space.low, space.high], (4000, 1))
    mutants = children(space, parents, mutation=(rate, 20.0))
    changed = mutants != parents
    assert changed.mean(axis=0) == pytest.approx(rate, abs=0.015 * (0 < rate < 1))
    assert changed.sum(axis=1).var() == pytest.approx(4 * rate * (1 - rate), rel=0.06)
    assert ((mutants >= space.low) & (mutants <= space.high)).all()


def test_sbx_keeps_the_parents_mean_and_has_its_spread():
    pairs = children(Space({"x": Real(-1e3, 1e3)}), np.tile([[1.0], [3.0]], (20_000, 1)), (1.0, 2.0)).reshape(
        -1, 2
    )
    assert pairs.mean(axis=1) == pytest.approx(2)
    spread = np.ptp(pairs, axis=1) / 2
    blended = spread[spread != 1]
    assert [(blended < b).mean() for b in (0.5, 1, 2)] == pytest.approx([1 / 16, 1 / 2, 15 / 16], abs=0.015)


@pytest.mark.parametrize("selection", ["tournament", "rank", "proportional", "truncation"])
@pytest.mark.parametrize("method", ["ga", "unilem"])
def test_the_best_survives_every_selection(method, selection):
    extra = {"survival": selection, "mutation_rate": 0.5} if method == "ga" else {}
    bests = [s.population.costs[0] for s in generations(method, 25, selection=selection, **extra) if s.told]
    assert bests == sorted(bests, reverse=True)
    assert bests[-1] < bests[0]


def test_duolem_changes_mode_only_when_progress_is_small():
    stalled = [s.learning for s in generations("duolem", 9, mode_generations=2, mode_gain=1000)]
    assert stalled[1:] == [True, True, False, False, True, True, False, False]
    lem = build_strategy(SPHERE.space, method_settings("duolem", {}), np.random.default_rng(0))
    for generation in range(12):
        rows = lem.ask()
        lem.tell(rows, np.linspace(0, 1, len(rows)) - generation, np.empty((len(rows), 0)))
        assert lem.learning


@pytest.mark.parametrize(
    ("method", "name", "n"),
    [("ga", "mixed", 30), ("ga", "sphere", 30), ("duolem", "mixed", 30), ("unilem", "sphere", 4)],
)
def test_methods_solve_what_random_search_cannot(method, name, n):
    problem = function_problem(name, n, seed=1)
    settings = method_settings(method, {"budget": 3000, "target": problem.threshold})
    assert search(problem.space, problem.evaluate, settings, 1).stopped == "target"


class TreeLearner:
    calls = 0

    def learn(self, space, high, low, rng):
        self.calls += 1
        labels = [1] * len(high) + [0] * len(low)
        tree = DecisionTreeClassifier(random_state=0).fit(np.concatenate([high, low]), labels).tree_
        branches = [(0, space.low, space.high)]
        for node, least, most in branches:
            if tree.children_left[node] >= 0:
                split = np.arange(len(space)) == tree.feature[node]
                branches.append(
                    (tree.children_left[node], least, np.where(split, tree.threshold[node], most))
                )
                branches.append(
                    (tree.children_right[node], np.where(split, tree.threshold[node], least), most)
                )
            elif tree.value[node, 0, 1] > 0.5:
                yield Rule(space, least, most, support=int(tree.n_node_samples[node]))


def test_a_decision_tree_can_stand_in_for_aq():
    learner, settings = TreeLearner(), method_settings("unilem", {"budget": 900})
    result = search(SPHERE.space, SPHERE.evaluate, settings, 1, learner=learner)
    assert learner.calls == 30
    assert result.value < 10 * SPHERE.threshold
    assert result.rules.covers(result.best_row[None])[0]
    with pytest.raises(InputError, match="learner: must have a method learn"):
        search(SPHERE.space, SPHERE.evaluate, settings, 1, learner=DecisionTreeClassifier())


def test_the_illustration_finds_the_papers_rules_and_then_the_optimum():
    first, second = illustration()
    assert [" & ".join(rule.conditions) for rule in (*first.hypothesis, *second.hypothesis)] == [
        "[w = 0] & [z = 1 v 2]",
        "[y = 1] & [w = 1] & [z = 0 v 1]",
        "[x = 0] & [y = 1] & [w = 0] & [z = 1 v 2]",
    ]
    assert FITNESS[0, 0, 0, 2] == 7
    assert fitness(first.births).max() < fitness(second.births).max() == FITNESS.max() == 9
