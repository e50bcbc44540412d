"""Heritable learning, imitation, guesses and walks: against the plain model, and against exact results."""

import math

import numpy as np
import pytest

import nkcore
from nkcore.errors import InputError
from tests.hybrid.test_against_reference import (
    BASE,
    LIMIT,
    assert_agreement,
    assert_agreement_on_file,
    z_scores,
)
from tests.reference.worlds import NKWorld

SMALL = {"n": 7, "k": 3, "exponent": 3}
GUESSING = {"learning": "guess", "guesses": 3, "plastic_share": 0.5}
METHODS = [
    {"plastic_share": 0.5, "genes_examined": 2, "plasticity_cost": 0.031},
    {"plastic_share": 0.7, "inheritance": "lamarckian", "plasticity_mutation_rate": 0.4, "parents": 3},
    {"plastic_share": 0.3, "genes_examined": 1, "accept_worse": 0.4, "undecided_at_birth": True},
    GUESSING | {"selection_on": "lifetime", "selection": "proportional", "crossover": "one_point"},
    {"learning": "guess", "learning_cost": 0.043},
    {"initial_lessons": 1, "lesson_mutation_rate": 0.6, "lesson_cost": 0.021, "schedule": "3:4"},
    {"selection_on": "lifetime", "genes_examined": 1, "schedule": "4:2"},
    {"selfing": False, "population_size": 3, "schedule": "0:4", "mutation_rate": 0},
    {"selfing": False, "population_size": 3, "schedule": "0:4", "selection": "proportional"},
    {"crossover": "one_point", "cut_at_ends": True, "schedule": "0:4", "mutation_rate": 0},
    {"crossover": "two_point", "cut_at_ends": True, "schedule": "0:4", "mutation_rate": 0},
    {"distinct_start": True, "population_size": 40, "schedule": "0:1"},
    {"imitation": "best", "sample": 2, "genes_examined": 1, "schedule": "12:0"},
    {"imitation": "best", "sample": 1, "learning": "none"},
    {"imitation": "best", "genes_examined": 2, "inheritance": "lamarckian"},
    {"imitation": "conformity", "sample": 5, "schedule": "6:1"},
    {"imitation": "best", "sample": 3, "plastic_share": 0.6, "initial_lessons": 1},
    {"learning": "greedy_walk"},
    {"learning": "random_walk", "plastic_share": 0.7},
    {"learning": "weighted_walk", "schedule": "3:0", "imitation": "best", "sample": 1},
]
# Between them these use every routine, for the other compiled forms.
MIXED = [
    GUESSING | {"selection_on": "lifetime", "crossover": "two_point", "initial_lessons": 1, "selfing": False},
    {
        "imitation": "conformity",
        "sample": 6,
        "plastic_share": 0.6,
        "genes_examined": 2,
        "mutation_rate": 0.01,
    },
    {
        "imitation": "best",
        "sample": 2,
        "learning": "weighted_walk",
        "schedule": "2:0",
        "distinct_start": True,
    },
]


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_each_rule_on_a_table(method):
    assert_agreement(SMALL, method, 800)


@pytest.mark.parametrize("method", MIXED, ids=str)
def test_each_rule_on_a_wide_landscape(method):
    assert_agreement({"n": 34, "k": 2, "normalise": False}, method | {"population_size": 8}, 100)


@pytest.mark.parametrize("method", MIXED, ids=str)
def test_each_rule_on_a_measured_landscape(tmp_path, method):
    assert_agreement_on_file(tmp_path, "direct, 2 bits", method, 400)


def test_a_large_population_draws_weighted_parents_by_acceptance():
    method = {"population_size": 170, "selection": "proportional", "selfing": False, "elite_share": 0}
    assert_agreement({"n": 5, "k": 1, "exponent": 1}, method | {"schedule": "0:4"}, 150)


@pytest.mark.parametrize("schedule", ["2:4", "0:5"])
def test_a_world_that_changes_with_the_generations(schedule):
    assert_agreement(SMALL | {"change_every": 2, "change_unit": "generations"}, {"schedule": schedule}, 500)


@pytest.mark.parametrize(
    "method",
    [
        {"imitation": "best", "schedule": "2:3", "elite_share": 0.4},
        {"imitation": "conformity", "schedule": "7:0"},
        {"imitation": "best", "sample": 2, "schedule": "5:0"},
    ],
    ids=str,
)
def test_a_network_whose_nodes_differ_in_their_contacts(tmp_path, method):
    sees = np.tril(np.ones((12, 12), bool), -1)  # each looks at all before it, and the first two at the last
    sees[:2, -2:] = True
    (path := tmp_path / "edges.csv").write_text("a,b\n" + "".join(f"{a},{b}\n" for a, b in np.argwhere(sees)))
    method = BASE | method | {"sees": sees, "genes_examined": 1}
    scores = z_scores(SMALL, method, 800, lambda *both: NKWorld(*both, **SMALL), own={"network": path})
    assert max(scores.values()) < LIMIT, scores


def test_a_greedy_walk_on_a_random_landscape_averages_e_less_one_steps():
    walks = nkcore.simulate(n=200, k=199, learning="greedy_walk", schedule="1:0", replicates=100)
    length = walks.estimate("walk_length")
    assert length.se < 0.02
    assert abs(length.mean - (math.e - 1)) < 4 * length.se


@pytest.mark.parametrize("learning", ["greedy_walk", "random_walk", "weighted_walk"])
def test_a_walk_on_a_smooth_landscape_mends_each_wrong_locus_once(learning):
    walks = nkcore.simulate(n=12, k=0, learning=learning, schedule="1:0", replicates=20)
    assert walks.runs["mean_final"] == pytest.approx(1)
    assert (walks.runs["walk_length"] == walks.runs["learned_distance"]).all()
    assert walks.runs["evaluations"] == pytest.approx(50 + 50 * 12 * (walks.runs["walk_length"] + 1))


@pytest.mark.parametrize(("n", "guesses"), [(3, 5), (10, 700), (30, 10**9)])
def test_the_needle_is_found_as_often_as_by_guessing_one_by_one(n, guesses):
    settings = {"learning": "guess", "guesses": guesses, "plastic_share": 1, "schedule": "1:0"}
    found = nkcore.simulate("needle", n=n, needle_fitness=2, **settings, replicates=400).estimate(
        "mean_final"
    )
    assert abs(found.mean - 1 - (1 - (1 - 0.5**n) ** (guesses + 1))) < 4 * found.se  # birth is a guess too


def test_the_needle_pays_early_finders_as_guessing_one_by_one_does():
    def needle(genes):
        return 1.0 + 5 * genes.all()

    method = GUESSING | {"guesses": 12, "selection_on": "lifetime", "selection": "proportional", "n": 6}
    method |= {"schedule": "1:8", "mutation_rate": 0, "replicates": 3000}
    quick = nkcore.simulate("needle", **method)
    plain = nkcore.simulate(fitness=needle, **method)
    for name in ("plasticity", "mean"):
        error = np.hypot(quick.curves[f"{name}_se"], plain.curves[f"{name}_se"])
        assert (np.abs(quick.curves[name] - plain.curves[name]) < 4 * error).all()


def test_shares_of_alleles_are_those_of_the_replayed_population():
    settings = {"plastic_share": 0.4, "target_alleles": "ones", "schedule": "1:5", "traces": True}
    run = nkcore.simulate("trap", n=40, **settings, replicates=1)
    replay = run.replay()
    ones, plastic = replay.genotypes[1:] == 1, replay.plastic[1:]
    for name, loci in {
        "correct": ones & ~plastic,
        "incorrect": ~ones & ~plastic,
        "undecided": plastic,
    }.items():
        assert run.traces[name][0] == pytest.approx(loci.mean(axis=(1, 2)))
    assert not ((replay.genotypes != replay.phenotypes) & ~replay.plastic).any()


@pytest.mark.parametrize(
    "method",
    [
        METHODS[0],
        {"initial_lessons": 0, "lesson_mutation_rate": 0, "schedule": "40:1"},
        METHODS[14],
        METHODS[17],
        GUESSING,
    ],
    ids=str,
)
def test_a_budget_ends_a_run_of_uneven_turns_without_changing_it(method):
    settings = SMALL | method | {"traces": True, "replicates": 30, "measures": True}
    short, long = (nkcore.simulate(**settings, budget=budget) for budget in (3000, 5000))
    assert (short.runs["evaluations"] == 3000).all()
    whole = short.traces["mean"].shape[1] - 1
    assert whole > 0
    assert (short.traces["mean"][:, :whole] == long.traces["mean"][:, :whole]).all()


def test_a_turn_that_the_budget_cuts_short_changes_nothing():
    settings = {"n": 10, "k": 0, "learning": "greedy_walk", "schedule": "1:0", "start": "0" * 10}
    run = nkcore.simulate(**settings, population_size=4, budget=4 + 9, replicates=20)
    assert not run.runs["walk_length"].any()
    assert (run.runs["mean_final"] == run.runs["innate_final"]).all()


def test_a_users_rule_has_a_turn_only_where_imitation_and_lessons_leave_one():
    def stay(genes, fitness, landscape, rng):
        return landscape.fitness(genes)

    settings = {"n": 8, "k": 2, "learning": stay, "population_size": 10, "schedule": "3:0", "replicates": 5}
    assert (nkcore.simulate(**settings, initial_lessons=2).runs["evaluations"] == 10 + 2 * 10).all()
    copying = nkcore.simulate(**settings, imitation="best", distinct_start=True)
    assert (copying.runs["evaluations"] == 10 + 1 + 2 * 10).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"guesses": 5}, "guesses: has no effect on learning: climb; it needs learning: guess"),
        ({"learning": "guess", "genes_examined": 2}, "genes_examined: has no effect on learning: guess"),
        ({"plasticity_cost": 0.1}, "plasticity_cost: has no effect without plastic_share"),
        ({"initial_lessons": 5}, "initial_lessons: must be at most 4"),
        ({"cut_at_ends": True}, "cut_at_ends: has no effect on crossover: uniform"),
        ({"selfing": False, "parents": 3}, "selfing: can be false only with 2 parents"),
        ({"distinct_start": True, "population_size": 129}, "needs 129 different genotypes, and this .* 128"),
        ({"learning": "none", "schedule": "5:0", "budget": 99}, "budget: cannot be spent"),
        (GUESSING | {"undecided_at_birth": True, "inheritance": "lamarckian"}, "would discard all"),
    ],
    ids=str,
)
def test_settings_that_contradict_each_other_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        nkcore.simulate(**SMALL, **settings)


def test_the_best_ever_counts_newborns_with_whom_a_budget_ends_as_the_world_changes():
    world = {"n": 20, "change_every": 1, "change_unit": "generations"}
    runs = nkcore.simulate("trap", **world, schedule="1:5", learning="guess", budget=145).runs
    assert (runs["best_ever"] >= runs["best_final"]).all()


def test_inheritance_makes_no_difference_without_learning():
    first, second = (
        nkcore.simulate(**SMALL, learning="None", inheritance=one) for one in ("darwinian", "lamarckian")
    )
    assert first.computation == second.computation


@pytest.mark.parametrize("inheritance", ["darwinian", "lamarckian"])
def test_the_mean_of_the_last_adults_is_never_that_of_newborns(inheritance):
    run = nkcore.simulate(**SMALL, inheritance=inheritance, traces=True, replicates=5)
    assert (run.runs["mean_adult"] == run.traces["mean"][:, -2]).all()
