"""`minimize` when it is killed, and when its workers crash, overrun or start processes of their own."""

import fcntl
import json
import os
import random
import subprocess
import sys
import time

import numpy as np
import pytest

from nkcore import Integer, Real, minimize

pytestmark = pytest.mark.filterwarnings("ignore::nkcore.FailureWarning")

SCRIPT = """
import fcntl, os, sys, time, nkcore

def objective(design):
    with open("calls", "a") as calls:
        print(design["x"], file=calls)
    if os.path.exists("stall") and len(open("calls").readlines()) > 40:
        with open(f"stalled-{os.getpid()}", "w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            time.sleep(600)
    return design["x"] ** 2

def main(workers, asynchronous):
    options = {"journal": "journal", "workers": workers, "asynchronous": asynchronous}
    return nkcore.minimize(objective, {"x": nkcore.Real(-1, 2)}, budget=90, method="duolem", **options)

if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "True")
"""


def unlocked(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(("workers", "asynchronous"), [(1, False), (2, False), (3, True)])
@pytest.mark.filterwarnings("error::nkcore.journal.file.DivergenceWarning")
def test_after_kill_9_only_evaluations_in_flight_are_repeated(tmp_path, monkeypatch, workers, asynchronous):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stall").touch()
    process = subprocess.Popen([sys.executable, "-c", SCRIPT, str(workers), str(asynchronous)])
    try:
        wait_for(lambda: len(list(tmp_path.glob("stalled-*"))) == workers)
    finally:
        process.kill()
        process.wait()
    wait_for(lambda: all(map(unlocked, tmp_path.glob("stalled-*"))))  # no worker outlives the run
    (tmp_path / "stall").unlink()
    exec(SCRIPT, script := {"__name__": "resumed"})
    resumed = script["main"](1, asynchronous)
    unbroken = minimize(lambda d: d["x"] ** 2, {"x": Real(-1, 2)}, budget=90, method="duolem")
    assert asynchronous or resumed.designs == unbroken.designs
    assert len((tmp_path / "calls").read_text().split()) == 90 + workers
    entries = (tmp_path / "journal").read_text().splitlines()[1:]
    assert sorted(json.loads(entry)["evaluation"] for entry in entries) == list(range(1, 91))


POOLS = """
import multiprocessing, sys, nkcore
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

@dataclass
class Load:
    size: float

def prepare(scale):
    global SCALE
    SCALE = scale

def main(load):
    return Load(SCALE * load.size)

def objective(design):
    context = multiprocessing.get_context(design["start"])
    if design["start"] == "spawn":
        with ProcessPoolExecutor(1, context, prepare, [3]) as pool:
            return pool.submit(main, Load(2)).result().size
    with context.Pool(1, prepare, [3]) as pool:
        return pool.map(main, [Load(2)])[0].size

starts = [{"start": name} for name in ("fork", "forkserver", "spawn")]
space = {"start": nkcore.Nominal([design["start"] for design in starts])}
print(nkcore.minimize(objective, space, budget=3, method="ga", starts=starts, timeout=120).values)
"""


def test_an_objective_in_a_script_can_start_processes_in_any_way():
    done = subprocess.run([sys.executable, "-c", POOLS], capture_output=True, text=True)
    assert done.stdout == "[6. 6. 6.]\n", done.stderr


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
