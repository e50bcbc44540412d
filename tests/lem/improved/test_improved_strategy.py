"""`lem` as a whole: the protocol, awkward objectives, and what each of its parts is for."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from nkcore.lem.aq import AQ
from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.improved.strategy import ImprovedLem
from nkcore.lem.rules import Hypothesis, Rule
from nkcore.lem.search import search
from nkcore.lem.settings import GaSettings
from nkcore.lem.space import REAL, Integer, Nominal, Real, Space
from nkcore.problems.functions import function_problem

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def space_of(*variables):
    return Space({f"x{i}": variable for i, variable in enumerate(variables)})


def start(space, seed=1, **values):
    return ImprovedLem(space, LemSettings(**values), np.random.default_rng(seed))


def drive(strategy, cost, count):
    """The first `count` rows that it asks for, and their costs."""
    rows, costs = [], []
    while len(rows) < count:
        batch = strategy.ask()
        assert len(batch) > 0
        values = np.asarray(cost(batch), dtype=float)
        strategy.tell(batch, values)
        rows.extend(batch)
        costs.extend(values)
    return np.array(rows[:count]), np.array(costs[:count])


def assert_valid(space, rows):
    assert ((rows >= space.low) & (rows <= space.high)).all()
    assert (rows[:, space.kinds != REAL] % 1 == 0).all()


def bowl(rows):
    return ((rows - 0.7) ** 2).sum(axis=1)


def evaluations(problem, method, seed=1):
    result = search(problem.space, problem.evaluate, method, seed)
    return result.evaluations if result.stopped == "target" else np.inf


SPACES = {
    "real": space_of(*[Real(-2, 3)] * 4),
    "mixed": space_of(Real(-2, 3), Real(0, 1), Integer(-5, 40), Nominal(range(5)), Integer(3, 3)),
    "nominal": space_of(*[Nominal(range(4))] * 6, Integer(0, 9)),
}
AWKWARD = {
    "constant": lambda rows: np.zeros(len(rows)),
    "ties": lambda rows: rows[:, 0] > 0.5,
    "all fail": lambda rows: np.full(len(rows), np.inf),
    "most fail": lambda rows: np.where(rows[:, 1] > 0.2, np.inf, bowl(rows)),
    "huge": lambda rows: 1.7e308 * np.cos(bowl(rows)),
    "tiny": lambda rows: 1e-310 * bowl(rows),
    "penalty": lambda rows: np.where(rows[:, 0] > 1, 1e300, 1e-20 * bowl(rows)),
}


@pytest.mark.parametrize("objective", AWKWARD)
@pytest.mark.parametrize("space", SPACES)
def test_awkward_objectives_get_valid_new_designs(space, objective):
    strategy = start(SPACES[space])
    rows, _ = drive(strategy, AWKWARD[objective], 400)
    assert_valid(SPACES[space], rows)
    assert len(np.unique(rows, axis=0)) == 400
    assert bool(strategy.rules()) == (objective not in ("constant", "all fail"))


variables = st.sampled_from(
    [
        Real(0, 1),
        Real(2, 2),
        Real(-1e150, 1e150),
        Real(1, 1 + 1e-15),
        Real(0, 1e-300),
        Integer(0, 1),
        Integer(-(10**15), 10**15),
        Integer(-3, 9),
        Nominal(["a"]),
        Nominal(["a", "b"]),
        Nominal(range(20)),
    ]
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(variables, min_size=1, max_size=5), st.integers(0, 1000), st.booleans())
def test_any_order_of_asks_and_tells_gives_valid_designs(chosen, seed, use_model):
    space, rng = space_of(*chosen), np.random.default_rng(seed)
    strategy = start(space, seed, use_model=use_model)
    for _ in range(40):
        asked = [strategy.ask() for _ in range(rng.choice([0, 1, 1, 1, 3]))]
        assert all(len(batch) for batch in asked)
        rows = np.concatenate([*asked, space.sample(rng, rng.integers(0 if asked else 1, 2))])
        assert_valid(space, rows)
        rows = rows[: rng.integers(1, 2 * len(rows))]
        strategy.tell(rows, bowl((rows - space.low) / (space.high - space.low + 1e-305)))
    assert all(rule.support > 0 for rule in strategy.rules())


@pytest.mark.parametrize("variable", [Nominal(["a", "b", "c"]), Integer(-1, 1)])
def test_a_small_space_is_used_up_before_any_design_repeats(variable):
    rows, _ = drive(start(space_of(*[variable] * 5)), bowl, 300)
    assert len(np.unique(rows[:243], axis=0)) == 243


@pytest.mark.parametrize("space", SPACES)
def test_the_seed_alone_decides_the_run(space):
    plain, _ = drive(start(SPACES[space]), bowl, 200)
    curious = start(SPACES[space])
    asked_for_rules, _ = drive(curious, lambda rows: (curious.rules(), bowl(rows))[1], 200)
    other, _ = drive(start(SPACES[space], seed=2), bowl, 200)
    assert np.array_equal(plain, asked_for_rules)
    assert not np.array_equal(plain, other)


def test_the_number_of_blas_threads_changes_nothing():
    problem, runs = function_problem("rosenbrock", 100), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            runs.append(drive(start(problem.space), problem.evaluate, 500)[0])
    assert np.array_equal(*runs)


@pytest.mark.parametrize("space", SPACES)
def test_rules_steer_the_proposals(space):
    """A learner that always blames the same half of a variable pushes proposals out of that half."""
    space = SPACES[space]
    middle = (space.low[0] + space.high[0]) / 2

    class Biased:
        def learn(self, space, high, low, rng):
            return [Rule(space, np.r_[middle, space.low[1:]], space.high, support=1)]

    def share_above(seed, **values):
        # With a model, a real space begins with a descent, which has no use for rules.
        strategy = ImprovedLem(
            space,
            LemSettings(use_model=space is not SPACES["real"], **values),
            np.random.default_rng(seed),
            learner=Biased(),
        )
        return (drive(strategy, lambda rows: bowl(rows[:, 1:]), 70)[0][30:, 0] >= middle).mean()

    with_rules, without = (
        np.mean([share_above(seed, use_rules=use) for seed in range(12)]) for use in (True, False)
    )
    assert with_rules > without + 0.15


def test_the_final_rules_cover_the_best_design_and_not_the_worst():
    strategy = start(SPACES["mixed"])
    rows, costs = drive(strategy, bowl, 600)
    rules = Hypothesis(strategy.rules())
    assert rules.covers(rows[[costs.argmin(), costs[:80].argmax()]]).tolist() == [True, False]


def test_the_no_rules_control_learns_none(monkeypatch):
    monkeypatch.setattr(AQ, "learn", None)
    strategy = start(SPACES["mixed"], use_rules=False)
    drive(strategy, bowl, 100)
    assert not strategy.rules()


def test_the_search_begins_near_a_starting_design():
    strategy, known = start(space_of(*[Real(0, 1)] * 20)), np.full((1, 20), 0.9)
    strategy.tell(known, np.zeros(1))
    assert strategy.ask().mean() > 0.8


@pytest.mark.parametrize("name", ["sphere", "step", "griewank", "rosenbrock", "rastrigin", "mixed"])
def test_it_needs_under_half_the_evaluations_of_the_ga(name):
    problem = function_problem(name, 10, seed=7)
    own = evaluations(problem, LemSettings(target=problem.threshold))
    assert own < 2000
    assert evaluations(problem, GaSettings(target=problem.threshold, budget=2 * own)) == np.inf


def test_the_model_solves_a_narrow_rotated_valley_several_times_sooner():
    rotation = np.linalg.qr(np.random.default_rng(3).normal(size=(8, 8)))[0]

    def valley(rows):
        return ((rows - 0.7) @ rotation) ** 2 @ np.logspace(0, 6, 8)

    space = space_of(*[Real(-5, 5)] * 8)
    assert drive(start(space), valley, 500)[1].min() < 1e-8
    assert drive(start(space, use_model=False), valley, 1500)[1].min() > 1e-8


def test_sweeps_solve_a_rugged_sum_that_defeats_the_rest():
    problem = function_problem("rastrigin", 10, seed=2)
    assert evaluations(problem, LemSettings(target=1e-4, budget=1500)) < np.inf
    assert evaluations(problem, LemSettings(target=1e-4, budget=1500, use_sweeps=False)) == np.inf


def test_it_finds_an_optimum_in_a_corner():
    assert drive(start(space_of(*[Real(-1, 2)] * 10)), lambda rows: rows.sum(axis=1), 100)[1].min() == -10


def test_it_finds_the_best_of_twenty_alleles_at_each_site():
    effects = np.random.default_rng(0).random((4, 20))
    _, costs = drive(
        start(space_of(*[Nominal(range(20))] * 4)),
        lambda rows: effects[range(4), rows.astype(int)].sum(1),
        400,
    )
    assert costs.min() == pytest.approx(effects.min(axis=1).sum())


def test_a_thousand_variables_fit_in_little_memory():
    problem = function_problem("sphere", 1000)
    tracemalloc.start()
    _, costs = drive(start(problem.space), problem.evaluate, 1000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert costs.min() < 0.5 * costs[:100].min()
