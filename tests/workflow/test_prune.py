import shutil

import pytest
from filelock import FileLock

from nkcore.errors import InputError
from nkcore.launch.prune import prune
from tests.workflow.folder import sweep


@pytest.fixture(scope="module")
def changed_once(computed_once, tmp_path_factory):
    """A study whose first simulations are no longer used."""
    folder = computed_once.copy_to(tmp_path_factory.mktemp("changed"))
    folder.edit(sweeps=[sweep(mutation_rate=0.3)]).compute()
    return folder


@pytest.fixture
def changed(changed_once, computed_once, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = changed_once.copy_to(tmp_path)
    folder.old = {name for name in computed_once.finished() if name.startswith("simulate")}
    return folder


def test_prune_lists_and_then_removes(changed, capsys):
    before, rows = changed.finished(), changed.runs()
    journal = changed.results / "journals" / "old.journal"
    journal.parent.mkdir()
    journal.touch()
    prune([], remove=False)
    assert all(name in capsys.readouterr().out for name in changed.old)
    assert changed.finished() == before
    prune([], remove=True)
    assert changed.finished().keys() == before.keys() - changed.old
    assert list(changed.plan().pending) == [changed.plan().report.name]
    assert journal.exists() and changed.runs() == rows


def test_prune_keeps_what_the_last_run_used_and_what_the_file_now_needs(changed):
    changed.compute(replicates=20)
    before = changed.finished()
    changed.edit(sweeps=[sweep()])
    prune(["study.yaml"], remove=True)
    assert changed.finished() == before


def test_prune_leaves_a_study_whose_file_has_gone(changed, capsys):
    before = changed.finished()
    changed.file.unlink()
    prune([], remove=True)
    assert "left alone" in capsys.readouterr().out
    assert changed.finished() == before


def test_prune_is_refused_during_a_run(changed):
    with FileLock(changed.path / "results" / ".lock"), pytest.raises(InputError, match="a run is using"):
        prune([], remove=True)


def test_prune_leaves_a_study_whose_last_run_is_unknown(changed, capsys):
    before = changed.finished()
    shutil.rmtree(changed.store.folder("database"))
    prune([], remove=True)
    assert "record of its last run has gone" in capsys.readouterr().out
    assert changed.finished() == before
