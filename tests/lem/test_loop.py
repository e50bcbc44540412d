"""Pickles, journals, warm starts, free-running workers, noise and the other uses of the one loop."""

import itertools
import json
import pickle
import random
import types

import numpy as np
import pytest

from nkcore import Evaluation, InputError, Integer, Nominal, Optimizer, Real, maximize, minimize
from nkcore.lem.methods import METHODS

pytestmark = [
    pytest.mark.filterwarnings("error::nkcore.journal.file.DivergenceWarning"),
    pytest.mark.filterwarnings("ignore::nkcore.FailureWarning"),
]
SPACE = {"x": Real(0.01, 3, log=True), "i": Integer(1, 90, log=True), "s": Nominal(["a", "b"])}
two_methods = pytest.mark.parametrize("method", ["duolem", "lem"])


def beam(d):
    return Evaluation(d["x"] + abs(d["i"] - 4) + (d["s"] == "a"), [0.5 - d["x"]])


def is_short(design):
    return design["i"] < 70


class Counted:
    """A generator is no part of a fingerprint."""

    def __init__(self, errors=()):
        self.calls, self.errors = 0, (error for error in errors)

    def __call__(self, design):
        self.calls += 1
        if error := next(self.errors, None):
            raise error
        return beam(design)


def drive(optimizer, steps):
    """Asks for a few, and tells a few of those in flight, in no order."""
    for rng in map(random.Random, steps):
        optimizer.ask(rng.randint(1, 5))
        told = rng.sample(optimizer.pending, min(len(optimizer.pending), rng.randint(1, 4)))
        told += [{"x": rng.uniform(1, 2), "i": 7, "s": "a"}] * (rng.random() < 0.2)
        optimizer.tell(told, map(beam, told))
    return optimizer


@pytest.mark.parametrize("method", list(METHODS))
def test_a_pickled_optimizer_goes_on_as_the_original(method):
    original = drive(Optimizer(SPACE, method=method, feasible=is_short), range(20))
    copy = pickle.loads(pickle.dumps(original))
    original.result()
    first, second = (drive(one, range(20, 30)).result() for one in (original, copy))
    assert (first.designs, str(first.rules)) == (second.designs, str(second.rules))


@two_methods
def test_an_optimizer_resumes_from_its_journal(tmp_path, method):
    old = drive(Optimizer(SPACE, method=method, journal=tmp_path / "j"), range(25))
    new = Optimizer(SPACE, method=method, journal=tmp_path / "j")
    assert (new.result().outcomes, new.best) == (old.result().outcomes, old.best)
    assert old.pending and new.ask() == old.pending
    designs = new.ask(20)
    assert designs == old.ask(20)
    pickle.loads(pickle.dumps(new)).tell(designs[0], 1)
    with pytest.raises(InputError, match="journal has changed"):
        old.tell(designs[0], 1)


@two_methods
def test_minimize_and_optimizer_go_on_from_each_others_journals(tmp_path, method):
    options = {"method": method, "journal": tmp_path / "j", "starts": [{"x": 0.3, "i": 3, "s": "a"}]}
    minimize(Counted(), SPACE, budget=40, **options)
    optimizer = Optimizer(SPACE, budget=60, **options)
    while designs := optimizer.ask(1):
        optimizer.tell(designs[0], beam(designs[0]))
    result = minimize(counted := Counted(), SPACE, budget=80, **options)
    whole = minimize(beam, SPACE, budget=80, **options | {"journal": None})
    assert (counted.calls, result.designs, result.outcomes) == (20, whole.designs, whole.outcomes)


@two_methods
def test_a_warm_start_learns_from_old_designs_at_no_cost(tmp_path, method):
    old = minimize(beam, SPACE, budget=70, method=method)
    options = {"budget": 15, "seed": 1, "method": method, "journal": tmp_path / "j"}
    warm = minimize(counted := Counted(), SPACE, evaluated=old, **options)
    assert (counted.calls, warm.evaluations, warm.designs[:70]) == (15, 15, old.designs)
    assert warm.value <= old.value and np.median(warm.values[70:]) < np.median(old.values[:15])
    pairs = [(design, beam(design)) for design in old.designs]
    assert Optimizer(SPACE, evaluated=pairs, **options).result().designs == warm.designs
    with pytest.raises(InputError, match="another list in `evaluated`"):
        minimize(counted, SPACE, **options)
    assert Optimizer(SPACE, evaluated=old, feasible=lambda d: d["s"] == "a").best["s"] == "a"


@pytest.fixture
def in_flight(monkeypatch):
    """Workers whose evaluations end in an order that follows from the tickets. Gives the numbers busy."""
    busy = []

    def workers(call, how, *_):
        running = {}

        def advance(waiting):
            while waiting and len(running) < how.workers:
                running.update([waiting.popleft()])
            busy.append(len(running))
            ticket = min(running, key=lambda one: one + random.Random(one).lognormvariate(1, 1))
            return ticket, call(running.pop(ticket))

        return types.SimpleNamespace(advance=advance, evaluate=None, close=lambda: None)

    monkeypatch.setattr("nkcore.optimize.minimize.Workers", workers)
    return busy


@two_methods
def test_asynchronous_workers_never_wait_and_resume_from_a_journal(tmp_path, in_flight, method):
    options = {"budget": 80, "method": method, "workers": 8, "asynchronous": True}
    whole = minimize(beam, SPACE, **options)
    assert in_flight == [8] * 73 + [7, 6, 5, 4, 3, 2, 1]
    options["journal"] = tmp_path / "j"
    with pytest.raises(KeyboardInterrupt):
        minimize(Counted([None] * 45 + [KeyboardInterrupt]), SPACE, **options)
    for workers, calls in ((8, 35), (3, 0)):
        resumed = minimize(counted := Counted(), SPACE, **options | {"workers": workers})
        assert (counted.calls, resumed.designs) == (calls, whole.designs)


def test_an_asynchronous_run_repeats_what_an_outage_spoilt(tmp_path, in_flight):
    options = {"budget": 90, "workers": 4, "asynchronous": True, "journal": tmp_path / "j"}
    with pytest.raises(InputError, match="server down"):
        minimize(Counted([None] * 20 + [OSError("server down")] * 99), SPACE, **options)
    for calls in (70, 0):
        assert not minimize(counted := Counted(), SPACE, **options).failures and counted.calls == calls


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_journal_of_a_method_that_proposed_otherwise_costs_no_evaluation(tmp_path, asynchronous):
    journal = tmp_path / "j"
    old = minimize(Counted(), SPACE, budget=50, method="ga", journal=journal)
    journal.write_text(journal.read_text().replace('"ga"', '"lem"', 1))
    with pytest.warns(UserWarning, match="proposes other designs"):
        new = minimize(counted := Counted(), SPACE, budget=60, journal=journal, asynchronous=asynchronous)
    assert (counted.calls, new.designs[:50], new.outcomes[:50]) == (10, old.designs, old.outcomes)
    assert json.loads(journal.read_text().splitlines()[1])["constraints"] == old.constraints[0].tolist()


def test_with_noise_the_value_is_honest_and_its_error_is_right():
    scores = []
    for seed in range(25):
        noise = np.random.default_rng(seed).normal
        result = maximize(
            lambda x, noise=noise: noise() - x @ x,
            [(-2, 2)] * 3,
            budget=160,
            method="ga",
            seed=seed,
            noisy=True,
        )
        assert result.evaluations == 160 and result.curve[-1] == result.value < result.values.max()
        assert result.value == pytest.approx(result.values[-result.repeats :].mean())
        scores.append((result.value + result.x @ result.x) / result.standard_error)
    assert abs(np.mean(scores)) < 0.6 and 0.6 < np.std(scores) < 1.5


def test_a_noisy_run_replays_and_can_be_lengthened(tmp_path):
    for budget, calls in ((40, 40), (40, 0), (80, 40), (80, 0)):
        result = minimize(counted := Counted(), SPACE, budget=budget, noisy=True, journal=tmp_path / "j")
        assert (counted.calls, result.value) == (calls, pytest.approx(beam(result.best).value))


def test_a_run_stops_when_a_small_space_is_used_up():
    space = {"a": Integer(0, 2), "b": Integer(0, 2)}
    result = minimize(lambda d: d["a"] - d["b"], space, budget=100)
    assert (result.evaluations, result.stopped, result.value) == (9, "exhausted", -2)
    assert minimize(lambda d: 0, space, budget=100, feasible=lambda d: d["a"] == 2).evaluations == 3
    result = minimize(lambda d: d["n"], {"n": Integer(1, 12, log=True)}, budget=100, method="ga")
    assert (sorted(result.values), result.stopped) == (list(range(1, 13)), "exhausted")


def test_a_method_that_proposes_nothing_feasible_does_not_end_the_run(monkeypatch):
    monkeypatch.setattr("nkcore.lem.paper.Ga.ask", lambda _: np.ones((100, 5)))
    result = minimize(
        sum, [(0, 1)] * 5, budget=30, method="ga", feasible=lambda x: 0.1 < min(x) < max(x) < 0.35
    )
    assert result.stopped == "budget" and result.rows.max() < 0.35 and result.value < result.values[0]


def test_a_callback_sees_every_evaluation_and_can_stop_the_run():
    seen = []
    result = minimize(beam, SPACE, budget=50, callback=lambda p: seen.append(p) or p.evaluations == 17)
    assert (result.stopped, [one.last for one in seen]) == ("callback", result.designs)
    assert (seen[-1].x, seen[-1].fun, result.nfev) == (result.best, result.value, 17)
    assert minimize(beam, SPACE, budget=50, callback=lambda _: next(iter([]))).evaluations == 1


def test_a_time_limit_stops_new_evaluations_and_no_replay(tmp_path, monkeypatch):
    clock = types.SimpleNamespace(monotonic=itertools.count().__next__)
    monkeypatch.setattr("nkcore.optimize.progress.time", clock)
    first = minimize(beam, SPACE, time_limit=9.5, journal=tmp_path / "j")
    assert (first.stopped, first.evaluations) == ("time_limit", 10)
    assert minimize(beam, SPACE, time_limit=0.5, journal=tmp_path / "j").evaluations == 11


def test_the_table_has_every_evaluation():
    optimizer = Optimizer({"value": Integer(0, 9)})
    optimizer.tell([{"value": n} for n in range(3)], [None, Evaluation(1, [2]), Evaluation(3, [0])])
    table = optimizer.result().table()
    del table["message"]
    np.testing.assert_equal(
        {name: list(column) for name, column in table.items()},
        {
            "evaluation": [1, 2, 3],
            "value": [np.nan, 1, 3],
            "feasible": [False, False, True],
            "best": [np.nan, np.nan, 3],
            "constraint_1": [np.nan, 2, 0],
            "failure": ["invalid", None, None],
            "value_": [0, 1, 2],
        },
    )


def test_an_optimizer_takes_arrays():
    optimizer = Optimizer([(0, 1), (0, 1)], starts=[[0.5, 0.25]])
    designs = optimizer.ask(3)
    optimizer.tell(designs[0], -1)
    optimizer.tell(np.array(designs[1:]), np.zeros(2))
    assert (optimizer.best.tolist(), optimizer.pending) == ([0.5, 0.25], [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"budget": None}, "budget: is missing"),
        ({"time_limit": "1h"}, "time_limit: must be a number"),
        ({"callback": 3}, "callback: must be a function"),
        ({"evaluated": [{"x": 1, "i": 1, "s": "a"}]}, "evaluated: must be a result, or pairs"),
        ({"evaluated": [({"x": 9, "i": 1, "s": "a"}, 1)]}, "evaluated: design 1: x: 9"),
        ({"noisy": True, "budget": 5}, "noisy: needs a budget"),
        ({"noisy": True, "target": 0}, "one lucky value"),
    ],
)
def test_mistakes_are_explained(arguments, cause):
    with pytest.raises(InputError, match=cause):
        minimize(beam, SPACE, **{"budget": 10, **arguments})
