import pytest

from nkcore.errors import InputError
from nkcore.launch import starter
from nkcore.launch.job import complete
from tests.workflow.folder import Folder, sweep


def write_ring(folder, step):
    (folder.path / "nets" / "rings").mkdir(parents=True, exist_ok=True)
    rows = "".join(f"{node},{(node + step) % 10}\n" for node in range(10))
    (folder.path / "nets/rings/Ten.csv").write_text(f"learner,contact\n{rows}")


@pytest.fixture
def folder(tmp_path):
    social = sweep(k=[1], schedule="4:0", imitation="best", network=["ring", "nets/rings/Ten.csv"])
    write_ring(folder := Folder(tmp_path / "own", sweeps=[social]), 1)
    return folder


def test_an_edit_of_the_edges_reruns_only_their_condition(folder):
    assert folder.compute().runs_left == 24
    write_ring(folder, 3)
    assert folder.plan().runs_left == 12


def test_a_job_notices_edges_that_changed_after_planning(folder):
    plan = folder.order()
    write_ring(folder, 3)
    with pytest.raises(InputError, match=r"Ten\.csv: changed after this run was planned"):
        for name in plan.pending:
            complete(folder.store, name)


def test_init_copies_the_edges(folder, tmp_path):
    starter.write_starter(tmp_path / "copy.yaml", str(folder.file))
    assert (tmp_path / "nets/rings/Ten.csv").read_text() == (folder.path / "nets/rings/Ten.csv").read_text()
