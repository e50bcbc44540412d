"""The generic profile's shell lines, against stand-ins for the schedulers.

This checks quoting and parsing only. tests/cluster has the real scheduler.
"""

import os
import subprocess
from types import SimpleNamespace

import pytest
from snakemake.profiles import ProfileConfigFileParser

from nkcore.launch.locations import ROOT

RESOURCES = SimpleNamespace(account="lab", queue="work", mem_mb=2000, runtime=90)
STAND_INS = {
    "pbs": {"qsub": "echo 17.head", "qstat": '[ "$1" = 17.head ]'},
    "sge": {"qsub": "echo 17", "qstat": '[ "$2" = 17 ]'},
    "lsf": {
        "bsub": "grep -q script && echo 'Job <17> is submitted to queue <work24>.'",
        "bjobs": '[ "$4" = 17 ] && echo RUN || echo EXIT',
    },
}
ASKS = {
    "pbs": ["-A lab -q work", "select=1:ncpus=2:mem=2000mb", "walltime=5400"],
    "sge": ["-A lab -q work", "-pe smp 2", "mem_free=1000M", "h_rt=5400"],
    "lsf": ["-P lab -q work", "-n 2", "rusage[mem=2000MB]", "-W 90"],
}


@pytest.mark.parametrize("scheduler", STAND_INS)
def test_submit_and_status(tmp_path, scheduler):
    text = (ROOT / "profiles" / "generic" / "config.yaml").read_text()
    (tmp_path / "config.yaml").write_text(text.replace("scheduler: pbs", f"scheduler: {scheduler}"))
    with (tmp_path / "config.yaml").open() as file:
        profile = ProfileConfigFileParser().parse(file)
    for name, body in STAND_INS[scheduler].items():
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$@" >>asked\n{body}\n')
        (tmp_path / name).chmod(0o755)
    (tmp_path / "a job.sh").write_text("script")

    def shell(line):
        environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        return subprocess.check_output(line, shell=True, cwd=tmp_path, env=environment, text=True).split()

    submit = profile["cluster-generic-submit-cmd"].format(resources=RESOURCES, threads=2)
    [job] = shell(f'{submit} "a job.sh"')
    assert all(words in (tmp_path / "asked").read_text() for words in ASKS[scheduler])
    assert shell(f"{profile['cluster-generic-status-cmd']} '{job}'") == ["running"]
    assert shell(f"{profile['cluster-generic-status-cmd']} '16'") == ["success"]
