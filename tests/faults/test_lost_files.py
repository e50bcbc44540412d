"""Stored files that are cut short or deleted."""

import pytest

from tests.workflow.folder import Folder, rules_of


@pytest.fixture(scope="module")
def in_many_jobs(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("many"))
    folder.compute(seconds=3e-4)
    return folder


@pytest.mark.parametrize("damage", ["truncate", "delete"])
@pytest.mark.parametrize(
    ("pattern", "redone"),
    [
        ("store/simulate/*/runs.parquet", "simulate"),
        ("store/simulate/*/curves.parquet", "simulate"),
        ("store/simulate/*/done.json", "simulate"),
        ("store/bank/*/landscapes.parquet", "bank"),
        ("results.duckdb", "database"),
    ],
)
def test_a_damaged_file_is_made_again(in_many_jobs, tmp_path, pattern, redone, damage):
    folder = in_many_jobs.copy_to(tmp_path)
    before, file = folder.runs(), min(folder.results.glob(pattern))
    file.unlink() if damage == "delete" else file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    plan = folder.compute()
    assert rules_of(plan) == {redone, "database", "figures"}
    assert plan.runs_left < 48
    assert folder.runs() == before
