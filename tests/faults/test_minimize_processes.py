"""`minimize` in a script of its own, which is killed, or whose objective starts more processes."""

import fcntl
import json
import subprocess
import sys
import time

import pytest

from nkcore import Real, minimize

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

def main(workers):
    space = {"x": nkcore.Real(-1, 2)}
    return nkcore.minimize(objective, space, budget=90, method="duolem", journal="journal", workers=workers)

if __name__ == "__main__":
    main(int(sys.argv[1]))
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


@pytest.mark.parametrize("workers", [1, 2])
def test_after_kill_9_only_evaluations_in_flight_are_repeated(tmp_path, monkeypatch, workers):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stall").touch()
    process = subprocess.Popen([sys.executable, "-c", SCRIPT, str(workers)])
    try:
        wait_for(lambda: len(list(tmp_path.glob("stalled-*"))) == workers)
    finally:
        process.kill()
        process.wait()
    wait_for(lambda: all(map(unlocked, tmp_path.glob("stalled-*"))))  # no worker outlives the run
    (tmp_path / "stall").unlink()
    exec(SCRIPT, script := {"__name__": "resumed"})
    resumed = script["main"](1)
    unbroken = minimize(lambda d: d["x"] ** 2, {"x": Real(-1, 2)}, budget=90, method="duolem")
    assert resumed.designs == unbroken.designs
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
