"""Both profiles on a real scheduler, edited as a user would edit them."""

import re
import subprocess
import sys
import time

import pytest

from nkcore.study.bundled import ROOT
from tests.workflow.folder import NKCORE, Folder, sweep

EDITS = {
    "slurm": {'slurm_account: ""': "slurm_account: 012345", 'slurm_partition: ""': "slurm_partition: all"},
    "generic": {"scheduler: pbs": "scheduler: slurm", "my_account": "012345", "my_queue": "all"},
}
# Only so that the test waits less.
HASTE = ["--latency-wait", "3", "--seconds-between-status-checks", "2"]
SLURM_HASTE = ["--slurm-init-seconds-before-status-checks", "2"]


def copy_profile(folder, profile):
    """Return the flags that use the copy."""
    folder.call(*NKCORE, "init", "--profile", profile)
    config = folder.path / "profiles" / profile / "config.yaml"
    for old, new in EDITS[profile].items():
        config.write_text(config.read_text().replace(old, new))
    return ["--profile", profile, *HASTE, *(SLURM_HASTE if profile == "slurm" else ())]


def settled_jobs(cluster):
    """A job that has reported its end may stay in the queue for a moment."""
    while cluster.ask("squeue", "--noheader"):
        time.sleep(0.2)
    return cluster.jobs()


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
    folder = Folder(tmp_path / "my étude's", "a {study}'s", replicates=400, sweeps=sweeps, figures=None)
    flags = copy_profile(folder, profile)
    seconds = sum(job.seconds for job in folder.plan(800).pending.values() if job.rule == "simulate")
    command = folder.command(*flags, "--config", "replicates=800", f"job_seconds={seconds / 1.9}")

    with (log := tmp_path / "log").open("w") as file:
        process = subprocess.Popen(cluster.command(folder.path, *command), stdout=file, stderr=file)
    cancelled = cancel_a_simulation(cluster, folder, process)
    assert process.wait(900) == 0, log.read_text()

    jobs = {job["JobId"]: job for job in settled_jobs(cluster)}
    assert {(job["Account"], job["Partition"]) for job in jobs.values()} == {("012345", "all")}
    first = jobs.pop(cancelled)
    assert first["JobState"] == "CANCELLED"
    assert [job["JobState"] for job in jobs.values()] == ["COMPLETED"] * 5  # bank, 2 x simulate, 2 finals
    [retry] = [job for job in jobs.values() if minutes(job) == 2 * minutes(first)]
    assert (first["MinMemoryNode"], retry["MinMemoryNode"]) == ("1000M", "2000M")
    assert (folder.results / "report.html").is_file()
    assert folder.runs() == folder.edit(replicates=800).afresh()
    assert "Nothing to be done" in folder.call(*cluster.command(folder.path, *command))


def test_a_failing_job_is_reported_at_once_under_the_generic_profile(cluster, tmp_path):
    (tmp_path / "model.py").write_text(
        "import os\n"
        "assert 'SLURM_JOB_ID' not in os.environ, 'no licence on this node'\n"
        "def cost(design): return design['x']\n"
    )
    problem = {"kind": "python", "path": "model.py", "function": "cost", "space": {"x": {"real": [0, 1]}}}
    folder = Folder(
        tmp_path, replicates=1, sweeps=[{"problem": problem, "method": {"kind": "ga", "budget": 60}}]
    )
    # Waiting for the failed job's files would outlast the test's time limit.
    command = folder.command(*copy_profile(folder, "generic"), "--latency-wait", "3600")
    assert "no licence on this node" in folder.call(*cluster.command(tmp_path, *command), status=1)
    assert [job["JobState"] for job in settled_jobs(cluster)] == ["FAILED"] * 3


@pytest.mark.parametrize("profile", EDITS)
def test_refused_jobs_a_killed_runs_jobs_and_jobs_that_cannot_start(cluster, tmp_path, profile):
    folder = Folder(tmp_path)
    command = folder.command(*copy_profile(folder, profile), "--retries", "0")
    first_jobs = sum(not job.needs for job in folder.plan(cluster=True).pending.values())
    cluster.ask("scontrol", "update", "PartitionName=all", "State=INACTIVE")
    assert "Batch job submission failed" in folder.call(*cluster.command(tmp_path, *command), status=1)
    assert cluster.jobs() == []

    cluster.ask("scontrol", "update", "PartitionName=all", "State=DOWN")  # it takes jobs, and starts none
    recorded = ["sh", "-c", 'echo $$ >pid; exec "$@" >log 2>&1', "sh", *command]
    with subprocess.Popen(cluster.command(tmp_path, *recorded)) as process:
        while not cluster.jobs() or (tmp_path / "log").read_text().count("jobid") < first_jobs:
            assert process.poll() is None, (tmp_path / "log").read_text()
            time.sleep(0.2)
        cluster.ask("sh", "-c", f"kill -9 {(tmp_path / 'pid').read_text()}")
    left = [job["JobId"] for job in cluster.jobs()]

    cluster.ask("scontrol", "update", "PartitionName=all", "State=UP", "MaxTime=1")
    printed = folder.call(*cluster.command(tmp_path, *command), status=1)
    assert sorted(re.search(r"an earlier run left in the queue: (.*)", printed)[1].split(", ")) == left
    assert "cannot start, and is cancelled. The scheduler says: PENDING PartitionTimeLimit" in printed
    assert {job["JobState"] for job in cluster.jobs()} == {"CANCELLED"}


def test_snakemake_itself_with_the_profile_unedited(cluster, tmp_path):
    folder = Folder(tmp_path)
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile"]
    flags = ["--profile", ROOT / "profiles" / "slurm", "--config", "studies=study.yaml", *HASTE, *SLURM_HASTE]
    folder.call(*cluster.command(tmp_path, *snakemake, *flags))
    assert [(job["JobState"], job["Partition"]) for job in cluster.jobs()] == [("COMPLETED", "other")] * 4
    assert folder.runs() == folder.afresh()
