"""Results of every format open.

Each format-N.tar.xz is a folder that was run, and then given a user's table: format 1 by commit 5503a29, and
format 2 by 1722b70. The folder's own path is replaced by /project.
"""

import json
import tarfile
from pathlib import Path

import duckdb
import pytest

import nkcore
from nkcore.errors import InputError
from nkcore.jobs.builds import entries
from nkcore.records import FORMAT
from tests.workflow.folder import Folder

ROWS = {
    1: {"runs": 6, "traces": 24, "landscapes": 2, "rules": 0, "costs": 1, "notes": 1},
    2: {"runs": 12, "traces": 48, "landscapes": 3, "rules": 2, "costs": 2, "notes": 1},
}


@pytest.fixture(params=ROWS)
def stored(tmp_path, request):
    folder = Folder(tmp_path)
    folder.format = request.param
    with tarfile.open(Path(__file__).with_name(f"format-{folder.format}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return folder


def sizes(
    folder,
    views=("runs", "traces WHERE method = 'hybrid'", "landscapes", "curves", "summary", "costs", "notes"),
):
    return {view: folder.sql(f"SELECT count(*) FROM {view}")[0][0] for view in views}


def test_an_earlier_format_opens_as_it_is(stored):
    assert sizes(stored, ROWS[stored.format]) == ROWS[stored.format]
    with nkcore.Results(stored.results) as results:
        assert results.provenance["format"] == str(stored.format)
        assert results.compare({"schedule": "2:2"}, {"schedule": "0:6"}, problem="nk").pairs == 2
        assert results.chart("curve", where={"problem": "nk"}).to_dict()["datasets"]["points"]
        assert results.chart("curve", where={"problem": "python"}).to_dict()["datasets"]["points"]
        for point in results.chart(where={"problem": "nk", "method": "hybrid"}).to_dict()["datasets"][
            "points"
        ]:
            assert 0 <= point["low"] <= point["value"] <= point["high"] <= 1
        with pytest.raises(InputError, match="earlier format"):
            results.chart(y="mean_adult")


def test_a_run_over_an_earlier_format_keeps_tables_and_pays_for_no_evaluation_again(stored):
    before, paid = sizes(stored), "SELECT best_solution FROM runs WHERE method = 'ga' ORDER BY replicate"
    designs = stored.sql(paid)
    assert stored.store.other_owner(stored.file) is None
    stored.compute()
    assert sizes(stored) == before and stored.sql(paid) == designs
    assert stored.sql("SELECT value FROM provenance WHERE key = 'format'") == [(str(FORMAT),)]
    assert not (stored.path / "called").exists()
    with duckdb.connect(stored.database, read_only=True) as connection:
        assert [entry.name for entry in entries(connection) if not entry.build] == ["notes"]


def test_results_of_a_later_format_are_refused_and_kept(computed):
    receipt = min(computed.results.glob("store/simulate/*/done.json"))
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"format": FORMAT + 1}))
    with pytest.raises(InputError, match=f"format {FORMAT + 1}, from a later nkcore"):
        computed.plan()
    assert receipt.exists()
