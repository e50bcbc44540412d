"""Results of every format open. format-1.tar.xz is a folder that commit 5503a29 ran, with a user's table."""

import json
import tarfile
from pathlib import Path

import pytest

import nkcore
from nkcore.errors import InputError
from nkcore.store.views import VIEWS
from nkcore.study.jobs import FORMAT
from tests.workflow.folder import Folder


@pytest.fixture
def stored(tmp_path):
    folder = Folder(tmp_path)
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return folder


def sizes(folder):
    return {view: folder.sql(f"SELECT count(*) FROM {view}")[0][0] for view in (*VIEWS, "notes")}


def test_format_1_opens_as_it_is(stored):
    assert sizes(stored).items() >= {"runs": 6, "traces": 24, "landscapes": 2, "notes": 1}.items()
    with nkcore.Results(stored.results) as results:
        assert results.provenance["format"] == "1"
        assert results.compare({"schedule": "2:2"}, {"schedule": "0:6"}).pairs == 2
        assert results.chart("curve", where={"method": "hybrid"}).to_dict()["datasets"]["points"]


def test_a_run_over_format_1_keeps_tables_and_pays_for_no_evaluation_again(stored):
    before, paid = sizes(stored), "SELECT best_solution FROM runs WHERE method = 'ga' ORDER BY replicate"
    designs = stored.sql(paid)
    stored.compute()
    assert sizes(stored) == before and stored.sql(paid) == designs
    assert stored.sql("SELECT value FROM provenance WHERE key = 'format'") == [(str(FORMAT),)]
    assert not (stored.path / "called").exists()


def test_results_of_a_later_format_are_refused_and_kept(computed):
    receipt = min(computed.results.glob("store/simulate/*/done.json"))
    receipt.write_text(json.dumps(json.loads(receipt.read_text()) | {"format": FORMAT + 1}))
    with pytest.raises(InputError, match=f"format {FORMAT + 1}, from a later nkcore"):
        computed.plan()
    assert receipt.exists()
