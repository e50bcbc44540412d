"""The cluster profiles' parts, against stand-ins for the schedulers.

tests/faults/test_schedulers.py runs whole studies on the stand-ins, and tests/cluster has a real SLURM.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from snakemake.cli import parse_args
from snakemake.profiles import ProfileConfigFileParser
from snakemake.resources import Resources
from snakemake.utils import format as snakemake_format

from nkcore.errors import InputError
from nkcore.launch.cluster import schedulers, slurm_watch, submissions
from nkcore.launch.cluster.profile import restore_profile
from nkcore.launch.cluster.start import start_cluster
from nkcore.launch.cluster.submissions import Submission
from nkcore.study.bundled import ROOT
from tests.reference.scheduler import ANSWERS, StandIn

ASKS = {
    "pbs": ["-A", "-q", "select=1:ncpus=2:mem=2000mb", "walltime=5400"],
    "sge": ["-A", "-q", "mem_free=1000M", "h_rt=5400"],
    "lsf": ["-P", "-q", "span[hosts=1] rusage[mem=2000MB]", "90"],
    "slurm": ["-A", "-p", "2000", "90"],
}
IDS = {"pbs": ["17.head"], "sge": ["17"], "lsf": ["17"], "slurm": ["-M", "north", "17"]}
STATUSES = {
    **dict.fromkeys(["waiting", "down", "out of touch"], "running"),
    **dict.fromkeys(["killed", "forgotten", "archived", "stuck"], "failed"),
    "succeeded": "success",
}


@pytest.fixture
def stand_in(tmp_path, monkeypatch, scheduler):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return StandIn(tmp_path / "bin", scheduler)


def submit(stand_in, script="true"):
    Path("a job.sh").write_text(f"#!/bin/sh\n#PBS -m n\n{script} && exit 0 || exit 1\n")
    return submissions.submit(stand_in.scheduler, [stand_in.submit], Path("a job.sh"))


@pytest.mark.parametrize("scheduler", ASKS)
def test_the_generic_profiles_commands_as_snakemake_calls_them(stand_in, scheduler):
    text = (ROOT / "profiles" / "generic" / "config.yaml").read_text()
    Path("config.yaml").write_text(text.replace("scheduler: pbs", f"scheduler: {scheduler}"))
    with open("config.yaml") as file:
        profile = ProfileConfigFileParser().parse(file)
    submissions.write_commands()
    Path("a job.sh").write_text("#!/bin/sh\n#PBS -m n\ntrue")
    stand_in.hold()
    stand_in.answer("waiting")

    resources = SimpleNamespace(account="""o'brien's "lab" $(x)""", queue="all.q", mem_mb=2000, runtime=90)
    line = snakemake_format(profile["cluster-generic-submit-cmd"], resources=resources, threads=2)
    [job] = subprocess.check_output(f'{line} "a job.sh"', shell=True, text=True).splitlines()
    [asked], (account, queue, *sizes) = stand_in.calls(stand_in.submit), ASKS[scheduler]
    assert [asked[asked.index(flag) + 1] for flag in (account, queue)] == [resources.account, "all.q"]
    assert set(sizes) <= set(asked)
    assert Path("bin/17.sh").read_text().startswith("#!/bin/sh\n#PBS -m n\n")

    status = subprocess.check_output(
        f"{profile['cluster-generic-status-cmd']} '{job}'", shell=True, text=True
    )
    assert status == "running\n"
    assert set(IDS[scheduler]) <= set(*stand_in.calls(stand_in.status))
    subprocess.check_call([profile["cluster-generic-cancel-cmd"], job])
    assert stand_in.calls(stand_in.cancel) == [IDS[scheduler]]


@pytest.mark.parametrize(("scheduler", "case"), [(name, case) for name in ANSWERS for case in ANSWERS[name]])
def test_only_a_clear_answer_ends_a_job_that_has_not_reported(stand_in, scheduler, case):
    stand_in.hold()
    job = submit(stand_in)
    stand_in.answer(case)
    assert Submission(job).status() == STATUSES[case]
    assert stand_in.calls(stand_in.cancel) == ([IDS[scheduler]] if case == "stuck" else [])


@pytest.mark.parametrize("scheduler", ANSWERS)
@pytest.mark.parametrize("case", ["forgotten", "down"])
def test_a_jobs_own_exit_status_needs_no_scheduler(stand_in, case, capsys):
    stand_in.answer(case)
    assert Submission(submit(stand_in)).status() == "success"
    assert Submission(submit(stand_in, "echo no licence >&2; false")).status() == "failed"
    assert "no licence" in capsys.readouterr().err


@pytest.mark.parametrize("scheduler", ANSWERS)
def test_a_refused_job_is_not_submitted(stand_in, capfd):
    stand_in.refuse()
    with pytest.raises(InputError, match=f"{stand_in.submit} refused the job"):
        submit(stand_in)
    assert "No such queue" in capfd.readouterr().err
    stand_in.write(stand_in.submit, "echo Request aborted by filter 12")
    with pytest.raises(InputError, match=r"(?s)printed no job id.*aborted by filter"):
        submit(stand_in)
    assert submissions.cancel_leftovers() == []


@pytest.mark.parametrize("scheduler", ANSWERS)
def test_a_scheduler_that_stays_down_is_mentioned_once_and_ends_the_run(stand_in, capsys, monkeypatch):
    stand_in.hold()
    first, second = Submission(submit(stand_in)), Submission(submit(stand_in))
    stand_in.answer("down")
    assert [job.status() for job in (first, second, first)] == ["running"] * 3
    assert capsys.readouterr().err.count("no clear answer") == 1

    later = time.time() + 31 * 60
    monkeypatch.setattr(schedulers, "time", SimpleNamespace(time=lambda: later))
    with pytest.raises(InputError, match="no clear answer for 30 minutes"):
        first.status()
    stand_in.answer("waiting")
    assert second.status() == "running"
    stand_in.answer("down")
    assert second.status() == "running"  # a new silence, with the whole 30 minutes to go


@pytest.mark.parametrize("scheduler", ["lsf"])
def test_commands_that_hang_are_given_up(stand_in, monkeypatch):
    stand_in.hold()
    job = submit(stand_in)
    for module in (schedulers, submissions):
        monkeypatch.setattr(module, "ANSWER_SECONDS", 0.1)
    for name in ("bsub", "bjobs"):
        stand_in.write(name, "exec sleep 60")
    assert Submission(job).status() == "running"
    with pytest.raises(InputError, match="bsub gave no answer"):
        submit(stand_in)


@pytest.mark.parametrize("scheduler", ["pbs"])
def test_jobs_left_by_a_killed_run_are_cancelled(stand_in):
    submit(stand_in)  # this one finishes
    stand_in.hold()
    left = submit(stand_in)
    stand_in.answer("down")
    with pytest.raises(InputError, match="of an earlier run"):
        submissions.cancel_leftovers()
    stand_in.answer("waiting")
    assert submissions.cancel_leftovers() == [left]
    assert submissions.cancel_leftovers() == []
    assert stand_in.calls("qdel") == [[left]]


@pytest.mark.parametrize("scheduler", ["slurm"])
def test_the_watch_on_the_slurm_plugin(stand_in, capsys, monkeypatch):
    watch, here = slurm_watch.SlurmWatch("nkcore"), Path.cwd()
    queue = [
        f"1|nkcore_a|RUNNING None|{here}",
        f"2|nkcore_a|PENDING PartitionTimeLimit|{here}",
        f"3|nkcore_b|PENDING PartitionTimeLimit|{here}/other",
        f"4|bash|RUNNING None|{here}",
    ]
    stand_in.say(0, "\n".join(queue))
    watch.look()
    assert stand_in.calls("scancel") == [["2"]]
    assert watch.cancel_leftovers() == ["1", "2"]

    stand_in.answer("down")
    with pytest.raises(InputError, match="cannot reach SLURM"):
        watch.cancel_leftovers()
    watch.look()
    watch.look()
    assert capsys.readouterr().err.count("Unable to contact") == 1
    later = time.time() + 31 * 60
    monkeypatch.setattr(schedulers, "time", SimpleNamespace(time=lambda: later))
    with pytest.raises(InputError, match="no clear answer for 30 minutes"):
        watch.look()
    stand_in.say(0, queue[-1])
    with pytest.raises(InputError, match="no job of this run for 30 minutes"):
        watch.look()


@pytest.fixture
def restored(tmp_path, monkeypatch):
    """Snakemake's settings and config for a profile and flags, after `restore_profile`."""

    def restore(profile, *flags):
        (tmp_path / "config.yaml").write_text(profile)
        monkeypatch.setattr(sys, "argv", ["snakemake", "--profile", str(tmp_path), *flags])
        parsed = _, args = parse_args(sys.argv[1:])
        config = dict(word.split("=") for word in args.config or ())
        workflow = SimpleNamespace(
            overwrite_workdir=None,
            config_settings=SimpleNamespace(config=config.copy()),
            resource_settings=SimpleNamespace(
                default_resources=args.default_resources, overwrite_resources=args.set_resources
            ),
        )
        restore_profile(workflow, config, lambda _: parsed)
        return workflow.resource_settings, config

    return restore


def evaluated(resources, key):
    given = {"wildcards": None, "input": [], "attempt": 1, "threads": 1, "rulename": "", "async_run": None}
    return resources[key].evaluate(**given).value


def test_names_are_as_typed_here_and_on_the_node(restored):
    names = {
        "queue": "all.q",
        "slurm_partition": "all",
        "account": "2024-17",
        "slurm_account": "012345",
        "project": """o'brien's "lab\"""",
        "qos": "no",
        "constraint": "1.10",
    }
    lines = "".join(f"  {key}: {name}\n" for key, name in names.items())
    profile = (
        f"""default-resources:\n{lines}  partition: "'short' if attempt == 1 else 'long'"\n  nodes: 1+1"""
    )
    resources = restored(profile)[0].default_resources
    for place in (resources, Resources.parse(resources.args, allow_expressions=True)):
        assert {key: evaluated(place, key) for key in names} == names
        assert (evaluated(place, "partition"), evaluated(place, "nodes")) == ("short", 2)


def test_flags_override_a_profile_key_by_key(restored):
    profile = """
        default-resources: [account=1]
        set-resources: {simulate: {queue: 010}}
        config: {job_seconds: 600, replicates: 5}"""
    settings, config = restored(profile, "--default-resources", "account=007", "--config", "replicates=9")
    assert evaluated(settings.default_resources, "account") == "007"
    assert evaluated(settings.overwrite_resources["simulate"], "queue") == "010"
    assert config == {"job_seconds": "600", "replicates": "9"}


@pytest.mark.parametrize(
    ("executor", "folder", "names", "message"),
    [
        ("cluster-generic", "a $b", {}, r"from a path with '\$'"),
        ("cluster-generic", "a", {"account": ""}, "`account` is empty"),
        ("slurm", "a", {"slurm_account": "my lab"}, "would cut 'my lab'"),
    ],
)
def test_what_snakemake_would_garble_is_refused(tmp_path, monkeypatch, executor, folder, names, message):
    (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / folder)
    workflow = SimpleNamespace(
        executor_plugin=SimpleNamespace(name=executor),
        executor_settings=SimpleNamespace(submit_cmd="qsub -A {resources.account:q}"),
        resource_settings=SimpleNamespace(default_resources=Resources.from_mapping(names)),
    )
    with pytest.raises(InputError, match=message):
        start_cluster(workflow)
