"""A real SLURM on this machine. It needs root and SLURM's programs, which .ci/slurm provides."""

import subprocess
import time
from pathlib import Path

import pytest


class Cluster:
    def __init__(self, pid):
        self._enter = ["nsenter", "--target", str(pid), "--net", "--mount", "--pid"]

    def command(self, folder, *words):
        return [*self._enter, f"--wdns={folder}", *words]

    def ask(self, *words):
        return subprocess.run(self.command("/", *words), capture_output=True, text=True, timeout=60).stdout

    def jobs(self):
        """All jobs so far, each as `scontrol` describes it."""
        lines = self.ask("scontrol", "--oneliner", "show", "jobs").splitlines()
        jobs = [dict(word.split("=", 1) for word in line.split() if "=" in word) for line in lines]
        return sorted(filter(None, jobs), key=lambda job: int(job["JobId"]))


@pytest.fixture
def cluster(tmp_path_factory):
    state = tmp_path_factory.mktemp("slurm")
    log = state.with_suffix(".log")
    private = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    with log.open("w") as file:
        node = subprocess.Popen([*private, "sh", Path(__file__).with_name("node.sh"), state], stderr=file)
    try:
        for _ in range(120):
            time.sleep(0.5)
            assert node.poll() is None, log.read_text()
            first = Path(f"/proc/{node.pid}/task/{node.pid}/children").read_text().strip()
            if "slurmctld version" in log.read_text() and "idle" in Cluster(first).ask("sinfo"):
                break
        else:
            pytest.fail(f"SLURM did not start:\n{log.read_text()}")
        yield Cluster(first)
    finally:
        node.kill()
        node.wait()
