"""Whole studies through the cluster profiles, on stand-in schedulers that misbehave."""

import os
import shlex

import pytest

from nkcore.study.bundled import ROOT
from tests.reference.scheduler import ANSWERS, StandIn
from tests.workflow.folder import Folder

# A failure that waited for files would outlast the tests' time limit.
FLAGS = ["--profile", "site", "--latency-wait", "3600", "--seconds-between-status-checks", "1"]
ACCOUNTS = {"pbs": "012345", "sge": "2024-17", "lsf": "o'brien's lab", "slurm": "012345"}


@pytest.fixture
def stand_in(tmp_path, monkeypatch, scheduler):
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return StandIn(tmp_path / "bin", scheduler)


def study_with_profile(tmp_path, profile, edits):
    folder = Folder(tmp_path / "it's mine")
    text = (ROOT / "profiles" / profile / "config.yaml").read_text()
    for old, new in edits.items():
        text = text.replace(old, new)
    (folder.path / "site").mkdir()
    (folder.path / "site" / "config.yaml").write_text(text)
    return folder


@pytest.fixture
def folder(tmp_path, scheduler):
    edits = {
        "scheduler: pbs": f"scheduler: {scheduler}",
        "my_account": ACCOUNTS[scheduler],
        "my_queue": "all.q",
    }
    return study_with_profile(tmp_path, "generic", edits)


@pytest.mark.parametrize("scheduler", ANSWERS)
def test_no_job_is_submitted_twice_while_the_scheduler_is_down(stand_in, folder, scheduler):
    jobs = len(folder.plan(cluster=True).pending)
    stand_in.hold()
    status, text = ANSWERS[scheduler]["down"]
    # The jobs run only once the scheduler has failed to answer.
    run_held = 'for job in "$here"/*.sh; do sh "$job"; rm "$job"; done >/dev/null 2>&1'
    stand_in.write(stand_in.status, f"{run_held}; echo {shlex.quote(text)} >&2; exit {status}")
    assert "no clear answer" in folder.call(*folder.command(*FLAGS))
    submitted = stand_in.calls(stand_in.submit)
    assert len(submitted) == jobs
    assert all({ACCOUNTS[scheduler], "all.q"} <= set(words) for words in submitted)
    assert folder.runs() == folder.afresh()


@pytest.mark.parametrize("scheduler", ["lsf"])
def test_a_refusal_ends_the_run_with_the_schedulers_words(stand_in, folder):
    stand_in.refuse()
    printed = folder.call(*folder.command(*FLAGS), status=1)
    assert "No such queue" in printed
    assert "Submitted job" not in printed and "Traceback" not in printed


@pytest.mark.parametrize(("scheduler", "case"), [("sge", "stuck"), ("pbs", "forgotten")])
def test_a_job_that_never_runs_is_tried_three_times(stand_in, folder, case):
    stand_in.hold()
    stand_in.answer(case)
    printed = folder.call(*folder.command(*FLAGS), status=1)
    assert ANSWERS[stand_in.scheduler][case][1] in printed
    scripts = [words[-1] for words in stand_in.calls("qsub")]
    assert {scripts.count(script) for script in scripts} == {3}


@pytest.mark.parametrize("scheduler", ["slurm"])
def test_the_slurm_plugin_keeps_its_jobs_through_an_outage(stand_in, tmp_path):
    edits = {'slurm_account: ""': "slurm_account: 012345", 'slurm_partition: ""': "slurm_partition: all"}
    folder = study_with_profile(tmp_path, "slurm", edits)
    for name, body in {
        "sacctmgr": "echo 012345",
        "scontrol": "echo MinJobAge = 300 sec",
        "sinfo": "",
    }.items():
        stand_in.write(name, body)
    stand_in.write("sbatch", "echo 17")
    # The plugin's first eight questions get no answer. Then its job has failed.
    down = f"echo {shlex.quote(ANSWERS['slurm']['down'][1])} >&2; exit 1"
    asked = """$(grep -c '^squeue.*--name' "$here/calls")"""
    stand_in.write(
        "squeue", f'case "$*" in *--name*) [ {asked} -gt 8 ] || {{ {down}; }}; echo "17|FAILED"; esac'
    )
    flags = [*FLAGS, "--slurm-init-seconds-before-status-checks", "1", "--retries", "0"]
    assert "SLURM status is: 'FAILED'" in folder.call(*folder.command(*flags), status=1)
    submitted = [words for words in stand_in.calls("sbatch") if "--parsable" in words]
    assert submitted and all({"012345", "all"} <= set(words) for words in submitted)
