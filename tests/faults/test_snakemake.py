"""The real workflow, through the commands that users type."""

import shutil
import sys

import pytest
from filelock import FileLock

from nkcore.study.bundled import ROOT
from tests.workflow.folder import NKCORE, Folder

AWKWARD = """a b'c"d{e}é[1]*$HOME;%s"""
TITLE = "<script>alert('{x}')</script> é"
FIGURE = {"name": "main", "kind": "profile", "x": "k", "colour": "schedule"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """One real run, on two cores and in several jobs, with the worst names that a user might choose."""
    folder = Folder(tmp_path_factory.mktemp("run") / AWKWARD, AWKWARD, title=TITLE, figures=[FIGURE])
    (folder.path / "random.py").write_text("raise SystemExit('not the standard module')")
    folder.output = folder.run("--cores", "2", "--config", "job_seconds=0.0005")
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    """That folder after a move, and so without its .snakemake."""
    shutil.copytree(finished.path / "results", tmp_path / "results", symlinks=True)
    return Folder(tmp_path, AWKWARD, **finished.study)


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.results.rglob("*") if path.is_file()}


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


def test_a_second_run_does_nothing_even_without_dot_snakemake(copy):
    before = times(copy)
    output = copy.run()
    assert "Nothing to be done" in output and output.endswith(f"Report: results/{AWKWARD}/report.html\n")
    assert times(copy) == before


def test_damage_is_repaired_and_nothing_else_is_computed(finished, copy):
    damaged = min(copy.results.glob("store/simulate/*/runs.parquet"))
    damaged.write_bytes(damaged.read_bytes()[:100])
    (copy.results / "figures" / "main.png").unlink()
    kept = copy.finished()
    copy.run()
    assert kept.items() < copy.finished().items()
    assert copy.runs() == finished.runs() and not copy.plan().pending


def test_snakemake_report(finished):
    finished.run("--report", "snakemake.html")
    assert "main.svg" in (finished.path / "snakemake.html").read_text("utf-8")


def test_a_second_run_at_once_is_refused_but_a_dry_run_is_not(folder):
    with FileLock(folder.path / "results" / ".lock"):
        assert "nkcore: another run is using" in folder.run(status=1)
        last = folder.run("-n", "--config", "replicates=1000000").splitlines()[-1]
    assert "4,000,000 runs" in last and "of CPU time" in last and "MB of disk" in last
    assert not folder.results.exists()


def test_snakemake_itself_runs_a_bundled_study_by_name(folder):
    snakemake = (sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile")
    output = folder.call(*snakemake, "todd2020", "-n", "--config", "replicates=2")
    assert "602 conditions x 2 replicates" in output and "michalski2000" not in output
