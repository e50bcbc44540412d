"""A flipped bit in a stored file is found, and never read as other numbers."""

import os

import duckdb
import pytest

from nkcore.errors import InputError
from nkcore.launch.job import complete
from nkcore.records import read_record, write_record
from tests.workflow.folder import Folder, rules_of

pytestmark = pytest.mark.slow


def flip(file, bit=None):
    """As a disk would, leaving the size and the date."""
    content, before = bytearray(file.read_bytes()), file.stat()
    byte, place = divmod(4 * len(content) if bit is None else bit, 8)
    content[byte] ^= 1 << place
    file.write_bytes(content)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("drawn"))
    folder.compute(draw=True)
    return folder


@pytest.mark.parametrize(
    ("pattern", "redone"),
    [
        *((f"store/{rule}/*/*.*", rule) for rule in ("bank", "simulate", "database", "figures")),
        ("results.duckdb", "database"),
        ("report.html", "figures"),
    ],
)
def test_a_flip_in_any_file_is_found_by_a_run_with_nothing_else_to_do(drawn, pattern, redone):
    files = [file for file in drawn.results.glob(pattern) if not file.name.startswith(".")]
    assert files and not drawn.plan().pending
    for file in files:
        flip(file)
        pending = list(drawn.plan().pending.values())
        flip(file)
        assert pending and pending[0].rule == redone, file


def test_no_flip_in_a_record_gives_other_values(tmp_path):
    file = tmp_path / "record.json"
    write_record(file, {"é": [12, 1e-7]})
    written = read_record(file)
    for bit in range(8 * file.stat().st_size):
        flip(file, bit)
        assert read_record(file) in (None, written), file.read_bytes()
        flip(file, bit)


def test_a_large_store_is_checked_only_before_it_is_read(computed, monkeypatch):
    monkeypatch.setattr("nkcore.jobs.damage.QUICK_BYTES", 0)
    rows = computed.runs()
    flip(min(computed.results.glob("store/simulate/*/runs.parquet")))
    assert rules_of(computed.plan()) == {"figures"}
    assert computed.edit(title="Anew").compute().runs_left == 48
    assert computed.runs() == rows


def test_a_flip_after_planning_is_not_loaded(computed):
    plan = computed.edit(title="Anew").order()
    flip(min(computed.results.glob("store/simulate/*/runs.parquet")))
    with pytest.raises(InputError, match="damaged"):
        complete(computed.store, plan.database.name)


def test_a_damaged_order_is_not_carried_out(folder):
    name = next(iter(folder.order().pending))
    flip(folder.store.folder(name) / "job.json")
    with pytest.raises(InputError, match=r"job\.json: is missing or damaged"):
        complete(folder.store, name)


def test_a_flip_in_our_rows_beside_a_users_table_is_mended(computed):
    with duckdb.connect(computed.database) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 7")
        [(block,)] = connection.sql("SELECT max(block_id) FROM pragma_storage_info('run_results')").fetchall()
    rows = computed.runs()
    flip(computed.database, 8 * (3 * 4096 + block * 262_144 + 100))
    assert rules_of(computed.compute()) == {"database", "figures"}
    assert computed.runs() == rows and computed.sql("FROM notes") == [(7,)]
