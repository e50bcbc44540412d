"""Emptying a copy of a database of all that is ours, so that it can be filled again around users' objects."""

import re
from datetime import datetime
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from nkcore.jobs.builds import Entry, entries, literal, quoted
from nkcore.store import models
from nkcore.store.macros import MACROS
from nkcore.store.views import VIEWS

# Tables and views share their names, and macros theirs. DuckDB ignores letter case.
_RELATIONS = {*models.Base.metadata.tables, *VIEWS}
_TAKEN = {"TABLE": _RELATIONS, "VIEW": _RELATIONS, "MACRO": set(MACROS), "MACRO TABLE": set(MACROS)}

# Formats 1 and 2 signed nothing. Their objects are known by name and comment.
_UNSIGNED = {
    (
        "compare",
        "For each outcome, the first condition less the second, paired by replicate, with a 95% interval.",
    ),
    ("conditions", "One row for each combination of settings that the study names."),
    ("costs", "One row for each condition with an optimiser: its CPU time."),
    ("curve_points", "Means over replicates at each step."),
    ("curves", "One row for each condition and step: means over replicates."),
    ("landscape_facts", "What is known of each landscape."),
    ("landscapes", "One row for each landscape; for a changing one, as it starts."),
    ("learned_rules", "The rules at the end of each run."),
    ("provenance", "What made this database. `conditions` has the resolved settings."),
    ("rules", "One row for each rule that an optimiser's run ends with."),
    ("run_results", "The outcomes of each computed run."),
    ("runs", "One row for each condition and replicate."),
    ("summaries", "Means over replicates, stored so that `summary` is quick at any size."),
    ("summary", "One row for each condition."),
    ("t95", "How many standard errors make half of a 95% interval, at so many degrees of freedom."),
    ("timings", "What the optimisers cost. Unlike all other results, this varies by machine."),
    ("trace_points", "Every event of the runs with `traces`."),
    ("trace_points", "The series of runs with `traces`, in stretches."),
    ("traces", "One row for each step of each run that has `traces: true`."),
}
_HERE = "database_name = current_database() AND schema_name = 'main'"


class _ForeignKey(NamedTuple):
    table: str
    parent: str  # in lower case
    text: str
    columns: list[str]
    parent_columns: list[str]


def is_ours(entry: Entry) -> bool:
    return entry.is_as_signed or (entry.schema == "main" and (entry.name, entry.comment) in _UNSIGNED)


def is_taken(entry: Entry) -> bool:
    """Whether this release makes something of that name."""
    return entry.schema == "main" and entry.name.lower() in _TAKEN.get(entry.kind, ())


def stamp() -> str:
    return f"{datetime.now():%Y%m%d_%H%M%S}"


def leave_only_users(connection: DuckDBPyConnection, scratch: Path) -> list[str]:
    """Return a sentence on each change that had to be made to an object of the user's."""
    found = entries(connection)
    ours, users = [one for one in found if is_ours(one)], [one for one in found if not is_ours(one)]
    for table in (one for one in users if one.kind == "TABLE"):  # damage shows only when a block is read
        connection.execute(f"SELECT max(hash(COLUMNS(*))) FROM {quoted(table.schema)}.{quoted(table.name)}")
    suffix = stamp()
    while any(one.name.endswith(suffix) for one in users):
        suffix += "_"
    renamed = {one: f"{one.name}_{suffix}" for one in users if is_taken(one)}
    for entry, name in renamed.items():
        if entry.kind == "VIEW":
            connection.execute(f"ALTER VIEW {quoted(entry.name)} RENAME TO {quoted(name)}")
        elif entry.kind != "TABLE":
            _rename_macro(connection, entry, name, scratch)
    tables = {one.name.lower(): one for one in users if (one.kind, one.schema) == ("TABLE", "main")}
    changes = _free_tables(connection, tables, renamed)
    for entry in ours:
        connection.execute(f"DROP {entry.kind} {entry.name}")
    return changes + [_on_renaming(entry, name, users) for entry, name in renamed.items()]


def _on_renaming(entry: Entry, name: str, users: list[Entry]) -> str:
    word = re.compile(rf"\b{entry.name}\b", re.IGNORECASE)
    others = (one for one in users if one.kind != "TABLE" and one != entry)
    callers = [one.name for one in others if word.search(one.sql or "")]
    check = f"Check {', '.join(callers)}, in which {entry.name} will mean nkcore's. " if callers else ""
    return f"{check}Your {entry.name} has the name of one of nkcore's, and is now {name}."


def _rename_macro(connection: DuckDBPyConnection, macro: Entry, name: str, scratch: Path) -> None:
    """DuckDB cannot rename a macro, and only an export shows the defaults of its parameters."""
    [(database,)] = connection.execute("SELECT current_database()").fetchall()
    connection.execute(
        f"ATTACH ':memory:' AS nkcore_empty; COPY FROM DATABASE {quoted(database)} TO nkcore_empty (SCHEMA);"
        f"EXPORT DATABASE nkcore_empty TO {literal(scratch)}; DETACH nkcore_empty"
    )
    pattern = rf'^CREATE MACRO "?{macro.name}"? ?(\(.*?);+$'
    for definition in re.findall(pattern, (scratch / "schema.sql").read_text("utf-8"), re.M | re.S):
        if (") AS TABLE " in definition) == (macro.kind == "MACRO TABLE"):
            connection.execute(f"CREATE MACRO {quoted(name)} {definition}")
    # This fails, and so the old file is kept, unless the macro was made.
    connection.execute(_commenting(f"{macro.kind} {quoted(name)}", macro.comment))
    connection.execute(f"DROP {macro.kind} {quoted(macro.name)}")


def _free_tables(
    connection: DuckDBPyConnection, tables: dict[str, Entry], renamed: dict[Entry, str]
) -> list[str]:
    """Make anew the user's tables that need another name or refer to ours, and those that refer to them.

    DuckDB can neither drop a foreign key, nor rename a table that has an index or is referred to.
    """
    query = f"""
        SELECT table_name, lower(referenced_table), constraint_text, constraint_column_names,
            referenced_column_names
        FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY' AND {_HERE}"""
    found = map(_ForeignKey._make, connection.execute(query).fetchall())
    keys: dict[str, list[_ForeignKey]] = {name: [] for name in tables}
    for key in found:
        keys.get(key.table.lower(), []).append(key)
    parents = {name: {key.parent for key in own} - {name} for name, own in keys.items()}
    names: dict[str, str] = {}  # of the tables to make anew, with parents first
    for name in TopologicalSorter(parents).static_order():
        table = tables.get(name)
        if table and (table in renamed or any(one not in tables or one in names for one in parents[name])):
            names[name] = renamed.get(table, table.name)
    present = {name: table.name for name, table in tables.items()} | names
    scripts = [_remaking(connection, tables[name], names[name], keys[name], present) for name in names]
    for name in reversed(names):
        table_name = quoted(tables[name].name)
        connection.execute(f"CREATE TEMP TABLE {_held(tables[name])} AS FROM {table_name}")
        connection.execute(f"DROP TABLE {table_name}")
    for script in scripts:
        connection.execute(script)
    return [
        f"Your {key.table} keeps its rows, but not its foreign key to {key.parent}, which is built anew."
        for own in keys.values()
        for key in own
        if key.parent not in tables
    ]


def _held(table: Entry) -> str:
    return quoted(f"rows of {table.name}")


def _remaking(
    connection: DuckDBPyConnection, table: Entry, name: str, keys: list[_ForeignKey], present: dict[str, str]
) -> str:
    """The SQL that makes a table again from its held rows. `present` has the names of users' tables."""

    def listed(names: list[str]) -> str:
        return ", ".join(map(quoted, names))

    def about_table(columns: str, source: str) -> list[tuple[str, ...]]:
        query = f"SELECT {columns} FROM {source}() WHERE {_HERE} AND table_name = ?"
        return connection.execute(query, [table.name]).fetchall()

    body = re.sub(r'^CREATE TABLE ("(?:[^"]|"")+"|[^(]+)', "", str(table.sql))
    for key in keys:
        kept = key.parent in present and (
            f", FOREIGN KEY ({listed(key.columns)}) "
            f"REFERENCES {quoted(present[key.parent])} ({listed(key.parent_columns)})"
        )
        body = body.replace(f", {key.text}", kept or "")
    columns = about_table("column_name, data_type, comment", "duckdb_columns")
    stored = [
        column
        for column, kind, _ in columns
        if not any(
            f"{lead}{form} {kind} GENERATED" in body for lead in "( " for form in (column, quoted(column))
        )
    ]
    indexes = [
        re.sub(rf' ON "?{re.escape(table.name)}"?(?=[ (])', lambda _: f" ON {quoted(name)}", sql, count=1)
        for (sql,) in about_table("sql", "duckdb_indexes")
    ]
    return ";".join(
        [
            f"CREATE TABLE {quoted(name)}{body}",
            _commenting(f"TABLE {quoted(name)}", table.comment),
            *(_commenting(f"COLUMN {quoted(name)}.{quoted(own)}", said) for own, _, said in columns if said),
            f"INSERT INTO {quoted(name)} BY NAME SELECT {listed(stored)} FROM {_held(table)}",
            *indexes,
        ]
    )


def _commenting(what: str, comment: str | None) -> str:
    return f"COMMENT ON {what} IS {'NULL' if comment is None else literal(comment)}"
