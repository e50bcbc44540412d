"""The real workflow, through the commands that users type. tests/faults/test_snakemake.py has more."""

import pytest

from nkcore.errors import InputError
from nkcore.launch.run import snakemake_command
from nkcore.launch.starter import write_profile
from nkcore.study.bundled import ROOT
from tests.workflow.awkward import AWKWARD, TITLE, moved, run_in
from tests.workflow.folder import NKCORE


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return run_in(tmp_path_factory.mktemp("run"))


@pytest.fixture
def copy(finished, tmp_path):
    return moved(finished, tmp_path)


def test_a_run_gives_the_database_figures_and_report(finished, copy):
    assert len(finished.store.names("simulate")) > 1
    assert finished.runs() == copy.afresh()
    assert {path.name for path in (finished.results / "figures").iterdir()} == {
        f"main.{suffix}" for suffix in ("svg", "png", "pdf", "vl.json")
    }
    report = (finished.results / "report.html").read_text("utf-8")
    assert "&lt;script&gt;alert(" in report and TITLE not in report


def test_progress_is_visible_and_short(finished):
    assert f"{AWKWARD}: simulating" in finished.output and "(100%) done" in finished.output
    assert f"Report: results/{AWKWARD}/report.html" in finished.output
    assert "Reason:" not in finished.output


def test_a_changed_figure_file_is_drawn_again(copy):
    figure = copy.results / "figures" / "main.svg"
    figure.write_bytes(figure.read_bytes().swapcase())
    assert [job.rule for job in copy.plan().pending.values()] == ["figures"]


def test_sql_and_prune_take_the_awkward_name(finished):
    assert finished.call(*NKCORE, "sql", AWKWARD, "SELECT count(*) AS n FROM runs", "--csv") == "n\n48\n"
    assert "0 unused jobs" in finished.call(*NKCORE, "prune")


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
