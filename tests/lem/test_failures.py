"""Outages, honest failures, time limits and Ctrl-C."""

import contextlib
import functools
import itertools
import random
import types

import pytest

from nkcore import FailureWarning, InputError, Real, minimize
from nkcore.evaluation.call import Timed
from nkcore.evaluation.failures import timed_out

SPACE = {"x": Real(0, 1), "y": Real(0, 1)}
pytestmark = pytest.mark.filterwarnings("error::nkcore.journal.file.DivergenceWarning")


def bowl(design):
    return (design["x"] - 0.3) ** 2 + design["y"]


class Licensed:
    """Works for so many calls. An iterator is no part of a fingerprint, as a real server is none."""

    def __init__(self, licences, interrupt_at=None):
        self.calls = 0
        self.fates = (
            KeyboardInterrupt()
            if call == interrupt_at
            else OSError("licence server down")
            if call > licences
            else None
            for call in itertools.count(1)
        )

    def __call__(self, design):
        self.calls += 1
        if fate := next(self.fates):
            raise fate
        return bowl(design)


@pytest.mark.parametrize("method", ["ga", "lem"])
@pytest.mark.parametrize(("licences", "calls"), [(10, 41), (95, 101)])
def test_an_outage_stops_the_run_and_the_next_ends_as_if_there_had_been_none(
    tmp_path, method, licences, calls
):
    options = {"budget": 100, "method": method, "journal": tmp_path / "journal"}
    with pytest.raises(InputError, match="licence server down") as caught:
        minimize(down := Licensed(licences), SPACE, **options)
    unbroken = minimize(bowl, SPACE, budget=100, method=method)
    assert (down.calls, caught.value.result.value) == (calls, unbroken.curve[licences - 1])
    resumed = minimize(up := Licensed(100), SPACE, **options)
    assert (up.calls, resumed.designs) == (100 - licences, unbroken.designs)


@pytest.mark.filterwarnings("ignore::nkcore.FailureWarning")
@pytest.mark.parametrize(("budget", "calls", "stops"), [(200, 100, True), (60, 60, True), (20, 20, False)])
def test_a_cache_that_answers_for_the_best_design_does_not_hide_an_outage(tmp_path, budget, calls, stops):
    def run(server):
        simulate = functools.cache(lambda x, y: server({"x": x, "y": y}))
        starts = [{"x": step / 200, "y": 0.5} for step in range(200)]
        options = {"budget": budget, "method": "ga", "starts": starts, "journal": tmp_path / "journal"}
        return minimize(lambda d: simulate(**d), SPACE, **options)

    with pytest.raises(InputError, match="licence server down") if stops else contextlib.nullcontext():
        run(down := Licensed(10))
    assert down.calls == calls
    assert not run(up := Licensed(200)).failures and up.calls == budget - 10


@pytest.mark.filterwarnings("ignore::nkcore.FailureWarning")
def test_an_objective_that_mostly_fails_is_not_taken_for_an_outage():
    for seed in range(10):
        works = iter([True, *random.Random(seed).choices([True, False], [1, 9], k=300)])
        result = minimize(lambda d, works=works: bowl(d) / next(works), SPACE, budget=200, method="ga")
        assert result.stopped == "budget"


def test_an_outage_that_the_user_interrupts_is_tried_again_too(tmp_path):
    options = {"budget": 30, "method": "ga", "journal": tmp_path / "journal"}
    with pytest.raises(KeyboardInterrupt):
        minimize(Licensed(10, interrupt_at=20), SPACE, **options)
    assert not minimize(Licensed(100), SPACE, **options).failures


def test_without_a_journal_a_late_outage_leaves_the_result_and_a_warning():
    with pytest.warns(FailureWarning, match="5 of 100 evaluations failed.*licence server down"):
        assert minimize(Licensed(95), SPACE, budget=100, method="ga").stopped == "budget"


def test_a_long_row_of_honest_failures_does_not_stop_the_run_and_is_not_repeated(tmp_path):
    calls = []

    def objective(design):
        calls.append(design)
        return bowl(design) + 0 / (design["x"] < 0.5)

    starts = [{"x": 0.1, "y": 0.5}] * 5 + [{"x": 0.5 + step / 100, "y": 0} for step in range(40)]
    for _ in range(2):
        with pytest.warns(FailureWarning, match="ZeroDivisionError"):
            result = minimize(
                objective, SPACE, budget=150, method="ga", starts=starts, journal=tmp_path / "j"
            )
        assert (result.stopped, len(calls)) == ("budget", 150 + 1)


@pytest.mark.parametrize("call", [1, 17, 45])
def test_ctrl_c_interrupts_and_carries_the_run_so_far(call):
    with pytest.raises(KeyboardInterrupt) as caught:
        minimize(Licensed(100, interrupt_at=call), SPACE, budget=100, method="duolem")
    so_far, whole = caught.value.result, minimize(bowl, SPACE, budget=100, method="duolem")
    assert (so_far.stopped, so_far.designs) == ("interrupt", whole.designs[: call - 1])
    if call > 1:
        assert so_far.value == bowl(so_far.best) == whole.curve[call - 2]
        assert repr(so_far.best) in caught.value.__notes__[0]


@pytest.fixture
def paid(monkeypatch):
    """Workers on whose clock an evaluation takes `x` seconds. Gives the designs that they evaluate."""
    rows = []

    def workers(evaluation, how, *_):
        def advance(waiting):
            index, row = waiting.popleft()
            rows.append((index, *row))
            late = how.timeout and row[0] > how.timeout
            return index, Timed(timed_out(how.timeout), how.timeout) if late else Timed(
                evaluation(row).outcome, row[0]
            )

        return types.SimpleNamespace(advance=advance, evaluate=None, close=lambda: None)

    monkeypatch.setattr("nkcore.optimize.minimize.Workers", workers)
    return rows


@pytest.mark.filterwarnings("ignore::nkcore.FailureWarning")
@pytest.mark.parametrize("order", list(itertools.permutations([None, 0.7, 0.25])))
def test_a_result_is_that_of_its_own_time_limit_whatever_the_journal_has_seen(tmp_path, paid, order):
    def run(timeout, budget, journal=None):
        options = {"method": "ga", "population_size": 10, "workers": 2, "timeout": timeout}
        result = minimize(bowl, SPACE, budget=budget, journal=journal, **options)
        return result.designs, result.failures, result.value

    alone = {(timeout, budget): run(timeout, budget) for timeout in order for budget in (40, 70)}
    paid.clear()
    for (timeout, budget), expected in alone.items():
        assert run(timeout, budget, tmp_path / "journal") == expected
    finished = [row for row in paid if row[1] <= 0.25]
    assert len(finished) == len(set(finished))
    paid.clear()
    assert all(run(*key, tmp_path / "journal") == expected for key, expected in alone.items())
    assert not paid
