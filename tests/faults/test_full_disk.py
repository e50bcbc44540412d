"""A disk that really fills: a small tmpfs in a private mount namespace. This needs root."""

import shutil

import duckdb
import pytest

from tests.workflow.folder import Folder

# Copy the folder to the small disk, run there with so many kilobytes free, and copy back what is left.
_ON_A_SMALL_DISK = """
mount -t tmpfs -o size=100m tmpfs ../small && cp -a . ../small && cd ../small || exit 9
mount -o remount,size=$(($(df -k --output=used . | tail -1) + $0))k "$PWD" || exit 9
"$@"
status=$?
cp -a . ../after
exit $status
"""


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    """A finished study with a user's table, which now asks for more replicates."""
    folder = Folder(tmp_path_factory.mktemp("before"), figures=None)
    folder.compute(draw=True)
    with duckdb.connect(folder.database) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 7")
    folder.expected = folder.edit(replicates=15_000).afresh()
    return folder


@pytest.mark.parametrize("kilobytes", [0, 20, 300, 2000, 4000, 6000])
def test_a_full_disk_is_named_and_loses_nothing(before, tmp_path, kilobytes):
    folder = Folder(shutil.copytree(before.path, tmp_path / "before"), **before.study)
    (tmp_path / "small").mkdir()
    on_a_small_disk = ("unshare", "--mount", "sh", "-c", _ON_A_SMALL_DISK, str(kilobytes))
    output = folder.call(*on_a_small_disk, *folder.command("--cores", "1"), status=1)
    assert "is full" in output or "No space left" in output, output

    after = Folder(tmp_path / "after", **before.study)
    assert after.sql("FROM notes") == [(7,)]
    kept = before.finished() | after.finished()
    after.run()
    assert kept.items() <= after.finished().items()
    assert after.sql("FROM notes") == [(7,)]
    assert after.runs() == before.expected
    assert not list(after.results.glob("results_before_*"))
