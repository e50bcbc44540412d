"""Rebuilding the database while another process holds it open, or has crashed with it."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.workflow.folder import rules_of
from tests.workflow.users_tables import MINE, execute, kept_aside

_NOTEBOOK = """
import sys, duckdb
connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
for line in sys.stdin:
    print(connection.execute(line).fetchall(), flush=True)
connection.close()
"""


@contextmanager
def notebook(path, read_only):
    """Another process that holds the database open. It yields a function that runs a query there."""
    words = [sys.executable, "-c", _NOTEBOOK, str(path), str(read_only)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(query):
            print(query, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        ask.crash = lambda: (process.kill(), process.wait())
        assert ask("SELECT count(*) FROM runs") == "[(48,)]"
        yield ask


@pytest.mark.parametrize("quick_bytes", [0, 1e9], ids=["large", "small"])
def test_an_older_database_that_is_copied_back_is_rebuilt(computed, monkeypatch, quick_bytes):
    monkeypatch.setattr("nkcore.jobs.damage.QUICK_BYTES", quick_bytes)
    execute(computed.database, MINE)
    older = computed.database.read_bytes()
    computed.edit(seed=4).compute()
    rows = computed.runs()
    with notebook(computed.database, read_only=False) as ask:
        ask("CREATE TABLE more AS SELECT 1; CHECKPOINT")
        assert "database" not in rules_of(computed.plan(will_run=False))
    computed.database.write_bytes(older)
    assert "database" in rules_of(computed.plan(will_run=False))
    with pytest.warns(UserWarning, match="not as the last run built it"):
        assert computed.runs() != rows
    assert computed.compute().runs_left == 0
    assert computed.runs() == rows and computed.sql("FROM tally") == [(48,)]


def test_a_reading_notebook_breaks_nothing(computed):
    execute(computed.database, MINE)
    with notebook(computed.database, read_only=True) as ask:
        computed.edit(replicates=13).compute(draw=True)
        assert computed.sql("FROM tally") == [(52,)]
        assert ask("FROM tally") == "[(48,)]"
    assert not kept_aside(computed)


@pytest.mark.parametrize("wrote_before", [False, True])
@pytest.mark.parametrize("crashes", [False, True])
def test_a_writing_notebook_breaks_nothing_and_loses_nothing(computed, wrote_before, crashes):
    with notebook(computed.database, read_only=False) as ask:
        if wrote_before:
            ask("CREATE TABLE early AS SELECT 1")
        computed.edit(replicates=13).compute()
        assert ask("CREATE TABLE late AS SELECT 2") == "[(1,)]"
        assert len(computed.runs()) == 52
        if crashes:
            ask.crash()
    assert execute(computed.database, "SELECT count(*) FROM runs") == [(52,)]
    computed.edit(replicates=14).compute()
    assert not wrote_before or computed.sql("FROM early") == [(1,)]
    tables = "SELECT table_name FROM duckdb_tables()"
    assert any(("late",) in execute(path, tables) for path in computed.results.glob("*.duckdb"))


def test_the_log_of_a_crashed_notebook_is_carried_over(computed):
    with notebook(computed.database, read_only=False) as ask:
        ask("CREATE TABLE early AS SELECT 1")
        ask.crash()
    computed.edit(replicates=13).compute()
    assert computed.sql("FROM early") == [(1,)]
    assert len(computed.runs()) == 52
