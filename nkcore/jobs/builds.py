"""Whether a database file is the one that a job built, and still sound. Users may add to it.

The comment of each table, view and macro of ours ends in a signature, which names it and its build.
"""

import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

DATABASE_FILE = "results.duckdb"
_HEADER_BYTES = 3 * 4096  # DuckDB rewrites these whenever it saves a change
_OBJECTS = """
SELECT kind, schema_name, name, comment, sql, column_count FROM (
    SELECT 'TABLE' AS kind, table_name AS name, * FROM duckdb_tables()
    UNION ALL BY NAME SELECT 'VIEW' AS kind, view_name AS name, * EXCLUDE column_count FROM duckdb_views()
    UNION ALL BY NAME SELECT 'TYPE' AS kind, type_name AS name, * FROM duckdb_types()
    UNION ALL BY NAME SELECT 'SEQUENCE' AS kind, sequence_name AS name, * FROM duckdb_sequences()
    UNION ALL BY NAME SELECT 'SCHEMA' AS kind, schema_name AS name, * FROM duckdb_schemas()
    UNION ALL BY NAME SELECT if(function_type = 'macro', 'MACRO', 'MACRO TABLE') AS kind, database_name,
        schema_name, function_name AS name, any_value(comment) AS comment, string_agg(macro_definition) AS sql
        FROM duckdb_functions() WHERE NOT internal GROUP BY ALL
) WHERE database_name = current_database() AND internal IS NOT true ORDER BY ALL
"""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


class Entry(NamedTuple):
    """An object in a database."""

    kind: str  # as SQL has it after DROP
    schema: str
    name: str
    comment: str | None
    sql: str | None
    columns: int | None  # of a table

    def signed(self, build: str) -> str:
        columns = f", {self.columns} columns" if self.columns else ""
        return f"{self.comment or ''} (nkcore's {self.name}, build {build}{columns})"

    @property
    def build(self) -> str | None:
        """None unless it is ours, under the name that we gave it."""
        found = re.search(rf"\(nkcore's {re.escape(self.name)}, build (\w+)[^(]*\)$", self.comment or "")
        return found[1] if found and self.schema == "main" else None

    @property
    def is_as_signed(self) -> bool:
        """A table of ours to which users added a column holds their data too."""
        return self.build is not None and str(self.comment).endswith(
            self._replace(comment="").signed(self.build)
        )


def entries(connection: "DuckDBPyConnection") -> list[Entry]:
    return [Entry(*row) for row in connection.execute(_OBJECTS).fetchall()]


def log_of(database: Path) -> Path:
    return database.with_name(database.name + ".wal")


def copy_database(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)
    if log_of(source).exists():
        shutil.copyfile(log_of(source), log_of(target))


def header_checksum(path: Path) -> int:
    with path.open("rb") as file:
        return zlib.crc32(file.read(_HEADER_BYTES))


def holds_build(path: Path, receipt: dict[str, Any], read_rows: bool = False) -> bool:
    """Whether all that the receipt's job made is in the file. DuckDB checks each block that it reads."""
    found = path.stat()
    if not read_rows and [found.st_size, found.st_mtime_ns] == receipt["as_built"]:
        return True
    import duckdb  # most plans do without it

    try:
        with _reading(path, {} if read_rows else {"threads": 1}) as connection:
            ours = [entry for entry in entries(connection) if entry.build == receipt["build"]]
            if read_rows:
                for table in (entry.name for entry in ours if entry.kind == "TABLE"):
                    connection.execute(f"SELECT max(hash(whole_row)) FROM {table} AS whole_row").fetchall()
            return len(ours) == receipt["objects"]
    except (duckdb.Error, OSError):
        return False


@contextmanager
def _reading(path: Path, config: dict[str, Any]) -> Iterator["DuckDBPyConnection"]:
    import duckdb

    attach = "ATTACH {} AS results (READ_ONLY); USE results"
    with (
        tempfile.TemporaryDirectory(prefix="nkcore-") as scratch,
        duckdb.connect(config=config) as connection,
    ):
        try:
            connection.execute(attach.format(literal(path)))
        except duckdb.Error:  # a notebook may have it open for writing
            copy_database(path, Path(scratch, DATABASE_FILE))
            connection.execute(attach.format(literal(Path(scratch, DATABASE_FILE))))
        yield connection
