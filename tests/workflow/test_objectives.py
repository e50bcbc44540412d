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

pytestmark = pytest.mark.slow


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


@pytest.mark.parametrize("kind", ["python", "command"])
def test_no_infeasible_value_passes_for_a_result(own, kind):
    """The first sweep is feasible from a = 0.5, and the second nowhere."""
    (own.path / "f.py").write_text(
        "import nkcore\ndef objective(d):\n    return nkcore.Evaluation(d['a'], [0.5 - d['a'], -1])"
    )
    (own.path / "f.sh").write_text(
        """awk '{printf "{\\"value\\": %s, \\"constraints\\": [%s, -1]}", $2 + 0, 0.5 - $2}'"""
    )
    spaces = [{"real": [0, 1], "step": 0.125}, {"real": [0.001, 0.25], "log": True}]
    sweeps = [small(kind, budget=8, space={"a": one}, starts=[{"a": 0.25}])[0] for one in spaces]
    own.edit(sweeps=sweeps).compute()
    query = "SELECT best_ever >= 0.5, found_feasible, least_violation FROM {} ORDER BY condition"
    assert (
        own.sql(query.format("runs"))
        == own.sql(query.format("summary"))
        == [(True, True, 0), (None, False, 0.25)]
    )
    assert own.sql(
        "SELECT DISTINCT condition, least(best, mean) >= 0.5 FROM curves WHERE least(best, mean) < 9"
    ) == [(1, True)]
    assert "is not feasible" in notices(own)
    assert all('"constraints": [0.25, -1.0]' in text for text in journals(own).values())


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
