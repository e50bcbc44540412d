"""Rebuilding the database around what users do with it."""

import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

MINE = """
CREATE TYPE verdict AS ENUM ('good', 'bad');
CREATE TABLE "my ""notes"" é" AS SELECT 'keep me' AS note, 'good'::verdict AS verdict;
CREATE VIEW tally AS SELECT count(*) AS runs FROM runs;
CREATE MACRO twice(x) AS 2 * x;
CREATE MACRO some_runs(m) AS TABLE SELECT * FROM runs LIMIT m;
CREATE SCHEMA own; CREATE TABLE own.runs AS SELECT 7 AS seven;
"""
_NOTEBOOK = """
import sys, duckdb
connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
for line in sys.stdin:
    print(connection.execute(line).fetchall(), flush=True)
connection.close()
"""


def execute(path, query):
    with duckdb.connect(path) as connection:
        return connection.execute(query).fetchall()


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


def kept_aside(folder):
    return sorted(folder.results.glob("results_before_*.duckdb"))


def test_tables_views_and_macros_outlive_rebuilds(computed):
    execute(computed.database, MINE)
    assert computed.database.name not in computed.plan().pending
    for replicates in (13, 14):
        computed.edit(replicates=replicates).compute()
        assert computed.sql('FROM "my ""notes"" é"') == [("keep me", "good")]
        assert computed.sql("SELECT twice(runs), seven FROM tally, own.runs") == [(8 * replicates, 7)]
        assert len(computed.sql("FROM some_runs(3)")) == 3
    assert not kept_aside(computed)


def test_a_type_alone_is_kept(computed):
    execute(computed.database, "CREATE TYPE verdict AS ENUM ('good', 'bad')")
    computed.edit(replicates=13).compute()
    assert computed.sql("SELECT 'good'::verdict") == [("good",)]


def test_a_table_with_one_of_our_names_is_renamed(computed, capsys):
    execute(computed.database, "DROP VIEW curves; CREATE TABLE curves AS SELECT 7 AS seven")
    computed.edit(replicates=13).compute()
    name = capsys.readouterr().err.split()[-1].rstrip(".")
    assert computed.sql(f"FROM {name}") == [(7,)]
    assert len(computed.sql("FROM curves")) == 80


def test_what_cannot_be_carried_over_is_kept_aside(computed, capsys):
    execute(computed.database, "CREATE TABLE notes (condition INTEGER REFERENCES conditions (condition))")
    execute(computed.database, "INSERT INTO notes VALUES (1)")
    computed.edit(replicates=13).compute()
    [old] = kept_aside(computed)
    assert old.name in capsys.readouterr().err
    assert execute(old, "FROM notes") == [(1,)]
    assert len(computed.runs()) == 52


@pytest.mark.parametrize("share", [0.001, 0.5, 0.95])
def test_a_truncated_file_with_users_tables_is_kept_aside(computed, share):
    execute(computed.database, "CREATE TABLE notes AS SELECT random() FROM range(200000)")
    content = computed.database.read_bytes()
    computed.database.write_bytes(content[: int(share * len(content))])
    computed.edit(replicates=13).compute()
    assert len(computed.runs()) == 52
    assert len(kept_aside(computed)) == 1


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


def test_files_that_load_in_batches_keep_their_pieces(folder, monkeypatch):
    expected = folder.afresh()
    monkeypatch.setattr("nkcore.store.load._FILES_AT_ONCE", 3)
    assert len(folder.compute(seconds=2e-4).database.needs) > 6
    assert folder.runs() == expected
