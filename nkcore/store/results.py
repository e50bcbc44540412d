"""Reading a study's database."""

import tempfile
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import duckdb

from nkcore.errors import InputError
from nkcore.jobs.builds import DATABASE_FILE, copy_database, literal
from nkcore.store.files import database_of


def fetch_rows(connection: duckdb.DuckDBPyConnection, query: str, *parameters: Any) -> list[dict[str, Any]]:
    cursor = connection.execute(query, parameters)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def among(column: str, values: Iterable[int | str]) -> str:
    """SQL's IN. Jobs pass no parameters, for which DuckDB would import pandas."""
    listed = ", ".join(literal(value) if isinstance(value, str) else str(value) for value in values)
    return f"{column} IN (SELECT unnest([{listed}]))"


class Database:
    """A read-only connection. While something else has the file open for writing, it reads a copy."""

    def __init__(self, path: Path | str, threads: int | None = None) -> None:
        path = database_of(Path(path))
        self.connection = duckdb.connect(
            config={"threads": threads, "memory_limit": "1GB"} if threads else {}
        )
        try:
            self._attach(path)
        except duckdb.Error as error:
            self._copy = tempfile.TemporaryDirectory(prefix="nkcore-")
            try:
                copy_database(path, Path(self._copy.name) / DATABASE_FILE)
                self._attach(Path(self._copy.name) / DATABASE_FILE)
            except OSError as failure:
                raise InputError(f"cannot read {path}, or make a copy of it: {failure.strerror}") from None
            except duckdb.Error:
                cause = str(error).partition("\n")[0]
                raise InputError(
                    f"{path}: is damaged. Move it away, and run the study again to rebuild it. {cause}"
                ) from None

    def _attach(self, path: Path) -> None:
        self.connection.execute(f"ATTACH {literal(path)} AS results (READ_ONLY); USE results")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def sql(self, query: str, *parameters: Any) -> duckdb.DuckDBPyRelation:
        """A DuckDB relation: print it, or call `.fetchall()`, `.df()` or `.arrow()`."""
        return self.connection.sql(query, params=parameters or None)

    def rows(self, query: str, *parameters: Any) -> list[dict[str, Any]]:
        return fetch_rows(self.connection, query, *parameters)

    @cached_property
    def provenance(self) -> dict[str, str]:
        return dict(self.connection.execute("SELECT key, value FROM provenance").fetchall())
