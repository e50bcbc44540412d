"""Rebuilding the database around what users do with it."""

import re
import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

from nkcore.store import users_objects
from nkcore.store.macros import MACROS
from tests.workflow.folder import rules_of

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


def renamed(printed):
    return dict(re.findall(r"Your (\w+) has the name of one of nkcore's, and is now (\w+)\.", printed))


def test_anything_with_one_of_our_names_is_renamed_and_nothing_else_is_touched(computed, capsys):
    execute(
        computed.database,
        f"""{MINE}
        CREATE OR REPLACE MACRO T95(x, y := 3) AS x + y, (a, b, c) AS 0; COMMENT ON MACRO T95 IS 'it''s mine';
        CREATE OR REPLACE MACRO compare(x) AS TABLE SELECT x;
        DROP VIEW rules; CREATE TABLE Rules (id INTEGER PRIMARY KEY, tag TEXT);
        COMMENT ON TABLE Rules IS 'so'; INSERT INTO Rules VALUES (7, 'a'); CREATE INDEX by_tag ON Rules (tag);
        CREATE TABLE child (id INTEGER REFERENCES Rules (id)); INSERT INTO child VALUES (7);
        CREATE VIEW tags AS SELECT tag FROM Rules;
        CREATE OR REPLACE VIEW costs AS SELECT 5; COMMENT ON VIEW costs IS 'also mine';
        DROP TABLE provenance; CREATE TABLE PROVENANCE AS SELECT 6;
        ALTER VIEW traces RENAME TO my_traces;
        CREATE MACRO runs(x) AS -x; CREATE SEQUENCE summary; CREATE MACRO own.t95(x) AS 1;
        """,
    )
    assert rules_of(computed.compute()) == {"database", "figures"}
    printed = capsys.readouterr().err
    now = renamed(printed)
    assert now.keys() == {"T95", "compare", "Rules", "costs", "PROVENANCE"} and "Check tags" in printed
    assert computed.sql(f"SELECT {now['T95']}(1), {now['T95']}(1, y := 1), {now['T95']}(1, 1, 1)") == [
        (4, 2, 0)
    ]
    tables = f"{now['compare']}(4), {now['costs']}, {now['PROVENANCE']}, {now['Rules']}, child, own.runs"
    assert computed.sql(f"FROM {tables}") == [(4, 5, 6, 7, "a", 7, 7)]
    assert computed.sql("SELECT runs(1), own.t95(9), round(t95(1), 1), count(*) FROM my_traces") == [
        (-1, 1, 12.7, 0)
    ]
    assert computed.sql(f"SELECT comment FROM duckdb_tables() WHERE table_name = '{now['Rules']}'") == [
        ("so",)
    ]
    assert computed.sql("SELECT table_name FROM duckdb_indexes()") == [(now["Rules"],)]
    assert not kept_aside(computed)
    computed.edit(replicates=13).compute()
    assert not renamed(capsys.readouterr().err)


def test_a_table_of_ours_with_a_users_column_is_kept(computed, capsys):
    execute(computed.database, "ALTER TABLE conditions ADD COLUMN label TEXT DEFAULT 'mine'")
    assert rules_of(computed.plan()) == {"figures"}
    computed.edit(replicates=13).compute()
    kept = renamed(capsys.readouterr().err)["conditions"]
    assert computed.sql(f"SELECT DISTINCT label FROM {kept}") == [("mine",)] and len(computed.runs()) == 52


def test_a_macro_survives_the_release_that_takes_its_name(computed, capsys, monkeypatch):
    execute(computed.database, "CREATE MACRO later(x) AS 2 * x; COMMENT ON MACRO later IS 'Mine.'")
    monkeypatch.setitem(MACROS, "later", (lambda _: "(x) AS 0", "Ours."))
    monkeypatch.setitem(users_objects._TAKEN, "MACRO", set(MACROS))
    computed.edit(replicates=13).compute()
    assert computed.sql(f"SELECT later(1), {renamed(capsys.readouterr().err)['later']}(1)") == [(0, 2)]


def test_a_table_with_a_foreign_key_to_ours_loses_only_that(computed, capsys):
    execute(
        computed.database,
        """CREATE SEQUENCE ids;
        CREATE TABLE "my notes" (
            id INTEGER PRIMARY KEY DEFAULT nextval('ids'),
            condition INTEGER REFERENCES Conditions (condition),
            twice AS (2 * condition)
        );
        CREATE TABLE replies (note INTEGER REFERENCES "my notes" (id));
        INSERT INTO "my notes" (condition) VALUES (3); INSERT INTO replies VALUES (1)""",
    )
    computed.edit(replicates=13).compute()
    assert "my notes keeps its rows, but not its foreign key to conditions" in capsys.readouterr().err
    execute(computed.database, 'INSERT INTO "my notes" (condition) VALUES (4)')
    assert computed.sql('FROM "my notes", replies ORDER BY id') == [(1, 3, 6, 1), (2, 4, 8, 1)]
    with pytest.raises(duckdb.ConstraintException):
        execute(computed.database, "INSERT INTO replies VALUES (9)")
    assert len(computed.runs()) == 52 and not kept_aside(computed)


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


def test_no_old_report_or_figure_is_left_beside_a_new_database(computed):
    figures = computed.results / "figures"
    figures.mkdir()
    for path in (figures / "ours.svg", figures / "users.svg", computed.results / "report.html"):
        path.touch()
    computed.store.keep_only_figures(["ours.svg"])
    computed.edit(replicates=13).compute()
    assert [path.name for path in figures.iterdir()] == ["users.svg"]
    assert not (computed.results / "report.html").exists()


@pytest.mark.parametrize("share", [0.001, 0.5, 0.8])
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
