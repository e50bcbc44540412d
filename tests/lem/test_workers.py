import fcntl
import os
import random
import subprocess
import threading
import time

import numpy as np
import pytest

from nkcore import Infeasible, InputError, Integer, Real, minimize

pytestmark = pytest.mark.filterwarnings("ignore::nkcore.FailureWarning")


def test_any_number_of_workers_gives_the_same_result():
    def objective(design):
        time.sleep(0.004 * design["x"])  # so that evaluations end out of order
        if design["x"] > 0.9:
            raise Infeasible
        return (design["x"] - 0.3) ** 2 + design["y"]

    space = {"x": Real(0, 1), "y": Real(0, 1)}
    one, three = (minimize(objective, space, budget=500, target=1e-3, method="ga", workers=w) for w in (1, 3))
    assert one.stopped == "target" and one.failures
    assert (one.designs, one.best, one.failures) == (three.designs, three.best, three.failures)


def test_workers_run_at_the_same_time(tmp_path):
    def meet(design):
        (tmp_path / str(os.getpid())).touch()
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.01)
        return 0

    assert not minimize(meet, {"x": Real(0, 1)}, budget=2, method="ga", workers=2, timeout=60).failures


def test_a_time_out_ends_the_evaluation_and_its_programs_and_a_crash_is_survived(tmp_path):
    lock = tmp_path / "lock"

    def objective(design):
        if design["i"] == 0:
            with lock.open("w") as held:
                fcntl.flock(held, fcntl.LOCK_EX)
                subprocess.run(["sleep", "600"], pass_fds=[held.fileno()])
        if design["i"] == 1:
            os._exit(7)
        return design["i"]

    starts = [{"i": i} for i in range(3)]
    result = minimize(objective, {"i": Integer(0, 2)}, budget=3, method="ga", timeout=1.5, starts=starts)
    assert result.failures == {
        0: ("timeout", "timed out after 1.5 s"),
        1: ("error", "its process exited with status 7"),
    }
    assert result.value == 2
    with lock.open() as free:
        fcntl.flock(free, fcntl.LOCK_EX | fcntl.LOCK_NB)  # raises while `sleep` lives


def test_an_objective_that_cannot_travel_is_explained():
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        minimize(lambda d: lock.locked(), {"x": Real(0, 1)}, budget=2, workers=2)


def test_no_two_evaluations_share_a_stream_and_seeded_ones_repeat():
    def run(workers, crash_at=None):
        rng, old, gauss = np.random.default_rng(1), np.random.RandomState(1), random.Random(1).gauss
        seeds = np.random.SeedSequence(1)
        draws = [rng.normal, old.normal, gauss, lambda *_: rng.spawn(1)[0].normal()]
        draws.append(lambda *_: np.random.default_rng(seeds.spawn(2)[1]).normal())

        def objective(design):
            return os._exit(1) if design["i"] == crash_at else draws[design["i"] % 5](0, 1)

        starts = [{"i": i} for i in range(30)]
        space = {"i": Integer(0, 29)}
        return minimize(objective, space, budget=30, method="ga", starts=starts, workers=workers, timeout=60)

    several, replaced = run(3).values, run(1, crash_at=10).values
    assert len(set(several)) == 30
    assert np.delete(several, 10).tolist() == np.delete(replaced, 10).tolist()
