"""Users' objectives through the workflow, with the study file of docs/objectives.md."""

import os
import shutil

import pytest

from nkcore.launch.job import complete
from tests.workflow.folder import sweep
from tests.workflow.objectives import (
    best,
    calls,
    documented,
    journals,
    notices,
    shell,
    small,
    with_scripts,
)


def test_an_objective_has_jobs_of_its_own_and_only_the_cores_given(tmp_path):
    folder = documented(tmp_path, "python")
    plan = folder.edit(replicates=2, sweeps=[sweep(), *folder.study["sweeps"]]).order()
    own = [job for job in plan.pending.values() if job.threads == 2]
    assert [job.label for job in own] == ["simulating 1 runs"] * 2
    assert own[0].minutes >= 12 * 600 / 2 / 60
    complete(folder.store, own[0].name, threads=1)
    assert len(set(calls(folder))) == 1


@pytest.fixture
def own(tmp_path):
    return with_scripts(tmp_path)


def test_journals_keep_their_names(own):
    """Another name would orphan users' evaluations. Leave a new setting out of it while at its default."""
    own.edit(sweeps=small(method=["ga", "unilem", "duolem", "lem"]) + small("command", "ba")).compute()
    assert sorted(path.stem for path in journals(own)) == [
        "duolem-a853f1560afe0f4b",
        "ga-0ab785998f949880",
        "ga-d6ad53551c791677",
        "lem-59197f59a2b11d4d",
        "unilem-72c626dc7c77e1dd",
    ]


def test_a_released_journal_is_replayed_and_its_code_is_tracked_from_then_on(own):
    shell(own, "echo 5").compute()
    [journal] = journals(own)
    journal.with_suffix(".uses").unlink()
    shutil.rmtree(own.results / "store")
    os.utime(journal, (0, 0))
    own.compute()
    assert len(calls(own)) == 8 and "older than" in notices(own)
    shell(own, "echo 7").compute()
    assert best(own) == 7
