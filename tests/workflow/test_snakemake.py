"""How `nkcore run` starts Snakemake. tests/faults/test_snakemake.py has whole runs."""

import pytest

from nkcore.errors import InputError
from nkcore.launch.run import snakemake_command
from nkcore.launch.starter import write_profile
from nkcore.study.bundled import ROOT


def test_a_mistake_is_one_line_and_starts_nothing(folder):
    output = folder.edit(replicates=-1).run(status=1)
    assert "study.yaml" in output.splitlines()[-1] and "replicates" in output.splitlines()[-1]
    assert "Traceback" not in output and not (folder.path / "results").exists()


def test_a_users_copy_of_a_profile_comes_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert snakemake_command(["--profile", "slurm"])[-1] == str(ROOT / "profiles" / "slurm")
    write_profile("slurm")
    assert snakemake_command(["--profile=slurm"])[-2:] == ["--profile", "profiles/slurm"]
    assert "--cores" not in snakemake_command(["--profile", "slurm"])
    with pytest.raises(InputError, match="exists already"):
        write_profile("slurm")


def test_a_study_after_a_flag_is_not_ignored():
    with pytest.raises(InputError, match="before any flag"):
        snakemake_command(["-n", "my.yaml"])
    assert snakemake_command(["--configfile", "my.yaml"])[-1] == "my.yaml"
