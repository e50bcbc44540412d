"""Whose results a folder holds, and whether they are behind that study."""

import json
import shutil
from pathlib import Path

import pytest

import nkcore
from nkcore.errors import InputError
from nkcore.jobs.folders import Latest, Store
from nkcore.jobs.owner import Owner
from nkcore.launch.prune import prune
from nkcore.launch.query import print_query
from nkcore.store.files import StaleResultsWarning, database_of
from nkcore.study.bundled import bundled_studies
from tests.workflow.folder import Folder, sweep

pytestmark = pytest.mark.filterwarnings("error::nkcore.store.files.StaleResultsWarning")


def study_in(project, place, **study):
    """A study that is in a folder of its own, and is run from the project's."""
    folder = Folder(project / place, **study)
    folder.path, folder.results = project, project / "results" / "study"
    folder.store, folder.database = Store(folder.results), folder.results / "results.duckdb"
    return folder


@pytest.fixture
def two(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    a, b = study_in(tmp_path, "a"), study_in(tmp_path, "b", seed=4)
    a.compute()
    return a, b


def test_a_study_of_the_same_name_neither_replaces_reads_nor_prunes_the_results(two, capsys):
    a, b = two
    jobs = a.finished()
    refusal = b.call(*b.command()[:-1], "b/study.yaml", status=1).splitlines()[-1]
    assert f"holds the results of {a.file}" in refusal and "--config replace=true" in refusal
    for name in ("b/study.yaml", "b/study", "absent/study.yaml", "absent/results/study"):
        with pytest.raises(InputError, match="has no results here"):
            nkcore.Results(name)
    for name in ("a/study.yaml", "a/study", "study", "results/study"):
        assert database_of(Path(name)).samefile(a.database)
    prune(["b/study.yaml"], remove=True)
    assert "left alone" in capsys.readouterr().out and a.finished() == jobs


def test_the_jobs_of_a_replaced_study_are_kept_while_it_is_there(two):
    a, b = two
    jobs = a.finished()
    b.compute()
    with pytest.raises(InputError, match="has no results here"):
        nkcore.Results("a/study.yaml")
    prune([], remove=True)
    assert a.plan().runs_left == 0
    a.file.unlink()
    prune([], remove=True)
    assert not jobs.keys() & b.finished().keys()


def recorded(file, results, format):
    store = Store(results)
    store.remember(Latest(str(file), "database/0", "figures/0", Owner.of(file, results), {}))
    if format == 2:
        old = {"study_file": str(file), "database": "database/0", "report": "figures/0"}
        store.folder("latest.json").write_text(json.dumps(old))
    return store


@pytest.mark.parametrize("format", [2, 3])
@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_folder_keeps_its_study_when_moved_or_copied(tmp_path, carry, format):
    old, new = tmp_path / "old", tmp_path / "new"
    a, *_ = (study_in(old, place) for place in ("a", "b", "."))
    assert recorded(a.file, a.results, format).other_owner(old / "study.yaml")
    carry(old, new)
    store = Store(new / "results" / "study")
    (new / "a" / "study.yaml").write_text("edited")
    assert store.other_owner(new / "a" / "study.yaml") is None
    for other in (new / "b" / "study.yaml", new / "study.yaml"):
        assert store.other_owner(other) == str(new / "a" / "study.yaml")


def test_a_study_file_may_move_alone(tmp_path):
    a, b = study_in(tmp_path, "a"), study_in(tmp_path, "b", seed=4)
    store = recorded(a.file, a.results, 3)
    moved = a.file.rename(tmp_path / "study.yaml")
    assert store.other_owner(moved) is None and "has gone" in store.other_owner(b.file)


@pytest.mark.parametrize("format", [2, 3])
def test_a_bundled_study_is_known_in_another_installation(tmp_path, monkeypatch, format):
    store = recorded(bundled_studies()["todd2020"], tmp_path / "results" / "todd2020", format)
    (tmp_path / "other/config/studies").mkdir(parents=True)
    for folder in (tmp_path, tmp_path / "other/config/studies"):
        shutil.copy(bundled_studies()["todd2020"], folder)
    monkeypatch.setattr("nkcore.study.bundled.ROOT", tmp_path / "other")
    assert store.other_owner(bundled_studies()["todd2020"]) is None
    assert store.other_owner(tmp_path / "todd2020.yaml")


def test_a_query_says_when_the_database_is_behind(folder, capsys):
    table = folder.path / "table.csv"
    table.write_text("genotype,fitness\n00,1\n01,2\n10,3\n11,4\n")
    folder.edit(sweeps=[sweep() | {"problem": {"kind": "file", "path": "table.csv"}}]).compute()
    assert len(folder.runs()) == 24

    table.write_text(table.read_text().replace("4", "0"))
    with pytest.warns(StaleResultsWarning, match=r"table\.csv has changed"):
        folder.runs()
    folder.edit(seed=4)
    with pytest.warns(StaleResultsWarning, match=r"study\.yaml has changed"):
        folder.runs()
    folder.order()  # and then it is killed
    print_query(folder.results, "SELECT count(*) AS n FROM runs", as_csv=True)
    printed = capsys.readouterr()
    assert printed.out == "n\n24\n" and "the last run has not built its database" in printed.err
    folder.compute()
    assert len(folder.runs()) == 24
