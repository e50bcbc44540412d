"""The real workflow, started again: over finished or damaged results, and beside another run."""

import sys

import pytest
from filelock import FileLock

from nkcore.study.bundled import ROOT
from tests.workflow.awkward import AWKWARD, moved, run_in


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return run_in(tmp_path_factory.mktemp("run"))


@pytest.fixture
def copy(finished, tmp_path):
    return moved(finished, tmp_path)


def times(folder):
    return {path: path.stat().st_mtime_ns for path in folder.results.rglob("*") if path.is_file()}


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
