import os
import threading
import time

import pytest

from nkcore import Infeasible, InputError, Real, minimize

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


def test_an_objective_that_cannot_travel_is_explained():
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be sent to a worker"):
        minimize(lambda d: lock.locked(), {"x": Real(0, 1)}, budget=2, workers=2)
