"""Rebuilding the database around what users do with it."""

import re

import duckdb
import pytest

from nkcore.store import users_objects
from nkcore.store.macros import MACROS
from tests.workflow.folder import rules_of
from tests.workflow.users_tables import MINE, execute, kept_aside

pytestmark = pytest.mark.slow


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


def test_files_that_load_in_batches_keep_their_pieces(folder, monkeypatch):
    expected = folder.afresh()
    monkeypatch.setattr("nkcore.store.load._FILES_AT_ONCE", 3)
    assert len(folder.compute(seconds=2e-4).database.needs) > 6
    assert folder.runs() == expected
