"""Both profiles on a real scheduler, edited as a user would edit them."""

import subprocess
import sys
import time

import pytest

from nkcore.launch.locations import ROOT
from tests.workflow.folder import NKCORE, Folder, sweep

EDITS = {
    "slurm": {'slurm_account: ""': "slurm_account: lab", 'slurm_partition: ""': "slurm_partition: work"},
    "generic": {"scheduler: pbs": "scheduler: slurm", "my_account": "lab", "my_queue": "work"},
}
# Only so that the test waits less.
HASTE = ["--latency-wait", "3", "--seconds-between-status-checks", "2"]
SLURM_HASTE = ["--slurm-init-seconds-before-status-checks", "2"]


def cancel_a_simulation(cluster, folder, process):
    """Cancel the first simulate job that is seen at work, and return its id."""
    while process.poll() is None:
        if any(folder.results.glob("store/simulate/*/.lock")):
            for job in cluster.jobs():
                if job["JobState"] == "RUNNING" and "simulate" in job["JobName"] + job.get("Comment", ""):
                    cluster.ask("scancel", job["JobId"])
                    return job["JobId"]
        time.sleep(0.1)


def minutes(job):
    hours, rest, _ = job["TimeLimit"].split(":")
    return 60 * int(hours) + int(rest)


@pytest.mark.parametrize("profile", EDITS)
def test_a_cancelled_job_is_retried_and_the_rows_are_those_of_a_local_run(cluster, tmp_path, profile):
    sweeps = [sweep(schedule=["0:2000", "4:400"], population_size=200)]
    folder = Folder(tmp_path / "my études", "a {study}'s", replicates=400, sweeps=sweeps, figures=None)
    folder.call(*NKCORE, "init", "--profile", profile)
    config = folder.path / "profiles" / profile / "config.yaml"
    for old, new in EDITS[profile].items():
        config.write_text(config.read_text().replace(old, new))
    seconds = sum(job.seconds for job in folder.plan(800).pending.values() if job.rule == "simulate")
    flags = ["--profile", profile, "--config", "replicates=800", f"job_seconds={seconds / 1.9}", *HASTE]
    command = folder.command(*flags, *(SLURM_HASTE if profile == "slurm" else ()))

    with (log := tmp_path / "log").open("w") as file:
        process = subprocess.Popen(cluster.command(folder.path, *command), stdout=file, stderr=file)
    cancelled = cancel_a_simulation(cluster, folder, process)
    assert process.wait(900) == 0, log.read_text()

    jobs = {job["JobId"]: job for job in cluster.jobs()}
    assert {(job["Account"], job["Partition"]) for job in jobs.values()} == {("lab", "work")}
    first = jobs.pop(cancelled)
    assert first["JobState"] == "CANCELLED"
    assert [job["JobState"] for job in jobs.values()] == ["COMPLETED"] * 5  # bank, 2 x simulate, 2 finals
    [retry] = [job for job in jobs.values() if minutes(job) == 2 * minutes(first)]
    assert (first["MinMemoryNode"], retry["MinMemoryNode"]) == ("1000M", "2000M")
    assert (folder.results / "report.html").is_file()
    assert folder.runs() == folder.edit(replicates=800).afresh()
    assert "Nothing to be done" in folder.call(*cluster.command(folder.path, *command))


def test_snakemake_itself_with_the_profile_unedited(cluster, tmp_path):
    folder = Folder(tmp_path)
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
    flags = ["--profile", ROOT / "profiles" / "slurm", "--config", "studies=study.yaml", *HASTE, *SLURM_HASTE]
    folder.call(*cluster.command(tmp_path, *snakemake, *flags))
    assert [(job["JobState"], job["Partition"]) for job in cluster.jobs()] == [("COMPLETED", "other")] * 4
    assert folder.runs() == folder.afresh()
