"""After kill -9 or Ctrl-C, the same command resumes, keeps finished jobs and gives the same rows."""

import os
import random
import signal
import subprocess
import time
from contextlib import suppress

import duckdb
import pytest

from tests.workflow.folder import Folder, sweep

FLAGS = ("--cores", "2", "--config", "job_seconds=0.15")
STUDY = {
    "replicates": 300,
    "sweeps": [sweep(schedule=["0:400", "4:80"], population_size=100)],
    "figures": [{"kind": "profile", "x": "k", "colour": "schedule"}],
}
WAYS = [(number, group) for number in (signal.SIGKILL, signal.SIGINT) for group in (True, False)]
MOMENTS = 20


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("unbroken"), **STUDY)
    folder.expected = folder.afresh()  # which also compiles
    began = time.monotonic()
    folder.call(*folder.command(*FLAGS))
    folder.seconds = time.monotonic() - began
    return folder


def start(folder):
    # A shell that runs tests in the background leaves SIGINT ignored, which no terminal does.
    return subprocess.Popen(
        folder.command(*FLAGS),
        cwd=folder.path,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for_group(process):
    """Jobs outlive a main process that was killed alone."""
    with suppress(ProcessLookupError):
        for _ in range(600):
            os.killpg(process.pid, 0)
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("moment", range(MOMENTS))
def test_resuming(unbroken, tmp_path, moment):
    """There is one moment in each twentieth of a run. Beforehand, the user has a table in the database."""
    folder, (number, group) = Folder(tmp_path, **STUDY), WAYS[moment % len(WAYS)]
    folder.compute(replicates=2)
    with duckdb.connect(folder.database) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 7")

    process = start(folder)
    time.sleep((moment + random.Random(moment).random()) / MOMENTS * unbroken.seconds)
    with suppress(ProcessLookupError):
        (os.killpg if group else os.kill)(process.pid, number)
    process.wait(120)
    kept = folder.finished()
    folder.call(*folder.command(*FLAGS))
    wait_for_group(process)

    assert kept.items() <= folder.finished().items()
    assert folder.runs() == unbroken.expected
    assert folder.sql("FROM notes") == [(7,)]
    assert (folder.results / "report.html").stat().st_size > 100_000
    assert not folder.plan().pending


def test_a_second_run_is_refused_and_does_the_first_no_harm(unbroken, tmp_path):
    folder = Folder(tmp_path, **STUDY)
    process = start(folder)
    while process.poll() is None and not folder.store.latest():
        time.sleep(0.05)
    process.send_signal(signal.SIGSTOP)
    try:
        assert "another run is using" in folder.run(status=1)
    finally:
        process.send_signal(signal.SIGCONT)
    assert process.wait(300) == 0
    assert folder.runs() == unbroken.expected
