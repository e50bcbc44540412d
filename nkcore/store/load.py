"""Fill an empty database from a study's Parquet files, in bulk.

Rows reach DuckDB in files, and values as literals: a parameter or an Arrow table makes it import pandas.
Working columns have a space in their names, which no user's column can have.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from sqlalchemy import Connection, MetaData
from sqlalchemy.schema import CreateTable

from nkcore.claims.functions import Functions
from nkcore.claims.plans import ClaimPlan
from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.kinds import condition_key
from nkcore.jobs.builds import literal, quoted
from nkcore.jobs.folders import Job, Piece, Store
from nkcore.outcomes import HEADROOM
from nkcore.records import FORMAT
from nkcore.settings import OwnColumn
from nkcore.statistics.estimates import Scope
from nkcore.store import models
from nkcore.store.claims import judge_claims
from nkcore.store.estimates import Estimates
from nkcore.store.summaries import finite_sql, read_scopes, summarise
from nkcore.store.views import Views, create_views

_FILES_AT_ONCE = 500
_SIZE = '"piece size"'


def _pooled(name: str) -> str:
    """Pieces of a curve are pooled by their means and sums of squares (Chan, Golub and LeVeque 1979)."""
    own, spread, base = (quoted(name + end) for end in ("", "_spread", " base"))
    scale, whole, runs = f"{HEADROOM!r}::DOUBLE", f"count({own}) = count(*)", f"sum({_SIZE})"
    offset = f"({own} * {scale} - {base} * {scale})"
    mean = f"(any_value({base}) * {scale} + sum({_SIZE} * {offset}) / {runs})"
    between = f"(sum({_SIZE} * {offset} ** 2) - sum({_SIZE} * {offset}) ** 2 / {runs}) / {scale} ** 2"
    variance = f"(sum({spread}) + greatest(0, {between})) / {runs} / ({runs} - 1)"
    return (
        f"if({whole}, {finite_sql(mean)}, NULL) AS {own}, "
        f"if({whole} AND isfinite({variance}), sqrt({variance}), NULL) AS {quoted(f'{name}_se')}"
    )


def _curves(series: Sequence[str], replicates: int) -> str:
    """Only the steps that all runs reached. A piece's evaluations add up to a whole number, so their mean
    is the same for any split into pieces."""
    bases = ", ".join(f"min({quoted(name)}) AS {quoted(f'{name} base')}" for name in series)
    return f"""
        SELECT computation, step, round(sum(round(evaluations * {_SIZE})) / {replicates}) AS evaluations,
            {", ".join(map(_pooled, series))}
        FROM curve_pieces JOIN (SELECT computation, step, {bases} FROM curve_pieces GROUP BY ALL)
            USING (computation, step)
        GROUP BY computation, step HAVING sum({_SIZE}) = {replicates} ORDER BY computation, step"""


def _definitions(connection: Connection, tables: MetaData) -> Iterator[str]:
    """What `create_all` does, for one script: it would take a round trip for each comment."""
    for table in tables.sorted_tables:
        yield str(CreateTable(table).compile(connection))
        yield f"COMMENT ON TABLE {table.name} IS {literal(table.comment)}"
        for column in table.c:
            yield f"COMMENT ON COLUMN {table.name}.{quoted(column.name)} IS {literal(column.comment)}"


_COPIED: dict[str, Any] = {
    "runs": models.Run,
    "landscapes": models.Landscape,
    "traces": models.Trace,
    "rules": models.Rule,
}


class _Loader:
    def __init__(self, connection: Connection, store: Store, job: Job, scratch: Path) -> None:
        self.connection, self.work, self.origin, self.scratch = connection, job.work, job.origin, scratch
        self.duckdb: Any = connection.connection.dbapi_connection
        self.receipts = {name: store.require(name) for name in job.needs}
        self.pieces = [Piece(*piece) for piece in job.work["pieces"]]
        self.numbers: dict[str, int] = {}  # of computations and of banks
        for role in ("key", "bank"):
            keys = dict.fromkeys(one[role] for one in job.work["conditions"] if one[role])
            self.numbers |= {key: number for number, key in enumerate(keys, 1)}
        self.columns = StudyColumns({name: OwnColumn(*own) for name, own in job.work["own_columns"].items()})
        self.settings = [one["settings"] for one in job.work["conditions"]]
        self.tables = models.study_tables(self.columns, self.columns.types(self.settings))
        self.files_written = 0

    def insert(self, table: str, query: str) -> None:
        """The columns that the table has. Those that the query lacks are null."""
        wanted, given = (self.duckdb.sql(one).columns for one in (f"FROM {table}", query))
        names = ", ".join(quoted(name) for name in wanted if name in given)
        self.connection.exec_driver_sql(f"INSERT INTO {table} ({names}) SELECT {names} FROM ({query})")

    def given(self, rows: Iterable[Mapping[str, Any]], types: Mapping[str, str]) -> str:
        """These rows, as SQL can read them."""
        self.files_written += 1
        path = self.scratch / f"rows{self.files_written}.json"
        with path.open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in types.items())
        return f"read_json({literal(path)}, format = 'newline_delimited', columns = {{{columns}}})"

    def insert_rows(self, model: Any, rows: Iterable[Mapping[str, Any]]) -> None:
        table = model.__table__.name
        empty = self.duckdb.sql(f"FROM {table}")
        types = dict(zip(empty.columns, map(str, empty.types), strict=True))
        self.insert(table, f"FROM {self.given(rows, types)}")

    def path(self, job: str, table: str) -> str:
        # The working directory is the study's folder, so no character of the user's is read as a pattern.
        return f"store/{job}/{table}.parquet"

    def sources(self, table: str) -> Iterator[str]:
        """Queries for the wanted rows of one table's files, some files at a time."""
        jobs = [name for name, receipt in self.receipts.items() if self.path(name, table) in receipt["files"]]
        for start in range(0, len(jobs), _FILES_AT_ONCE):
            files = {name: at for at, name in enumerate(jobs[start : start + _FILES_AT_ONCE])}
            wanted = (
                {
                    "file": files[p.job],
                    "number": p.number,
                    "id": self.numbers[p.key],
                    "size": p.stop - p.start,
                }
                for p in self.pieces
                if p.job in files
            )
            types = {"file": "UBIGINT", "number": "INTEGER", "id": "INTEGER", "size": "BIGINT"}
            paths = ", ".join(literal(self.path(name, table)) for name in files)
            yield f"""
                SELECT data.*, pieces.id AS computation, pieces.id AS bank, pieces.size AS {_SIZE}
                FROM read_parquet([{paths}], union_by_name = true) data
                JOIN {self.given(wanted, types)} pieces
                    ON pieces.file = data.file_index AND pieces.number = data.piece"""

    def load(self, functions: Functions) -> None:
        self.connection.exec_driver_sql(";\n".join(_definitions(self.connection, self.tables)))
        self.insert_rows(models.Condition, self.conditions())
        own = enumerate(self.columns.own.items(), 1)
        self.insert_rows(
            models.UsersColumn, ({"position": at, "name": name} | one._asdict() for at, (name, one) in own)
        )
        for table, model in _COPIED.items():
            for query in self.sources(table):
                self.insert(model.__table__.name, query)
        self.load_curves()
        scopes = read_scopes(self.duckdb, self.columns.records)
        self.insert_rows(models.Summary, self.summaries(scopes))
        self.insert_rows(models.Timing, self.timings())
        self.insert_rows(
            models.Provenance, ({"key": key, "value": str(value)} for key, value in self.provenance().items())
        )
        create_views(self.connection, Views(self.tables, self.columns))
        if plans := list(map(ClaimPlan._make, self.work["claims"])):
            verdicts, tests = judge_claims(Estimates.being_built(self.duckdb, scopes), plans, functions)
            self.insert_rows(models.Claim, verdicts)
            self.insert_rows(models.ClaimTest, tests)

    def conditions(self) -> Iterator[dict[str, Any]]:
        rows = zip(self.work["conditions"], self.columns.widened(self.settings), strict=True)
        for number, (one, settings) in enumerate(rows, 1):
            yield settings | {
                "condition": number,
                "computation": self.numbers[one["key"]],
                "bank": self.numbers.get(one["bank"]),
                "condition_key": condition_key(one["settings"]),
            }

    def load_curves(self) -> None:
        series = self.columns.series
        moments = ", ".join(f"{quoted(name + end)} DOUBLE" for name in series for end in ("", "_spread"))
        self.connection.exec_driver_sql(
            "CREATE TEMP TABLE curve_pieces "
            f"(computation INTEGER, step INTEGER, {_SIZE} BIGINT, evaluations DOUBLE, {moments})"
        )
        for query in self.sources("curves"):
            self.insert("curve_pieces", query)
        self.insert(models.CurvePoint.__tablename__, _curves(series, self.work["study"]["replicates"]))

    def summaries(self, scopes: list[Scope]) -> Iterator[dict[str, float]]:
        found = summarise(self.duckdb, self.columns.outcomes, scopes)
        for values in zip(*(column.tolist() for column in found.values()), strict=True):
            yield {name: value for name, value in zip(found, values, strict=True) if not math.isnan(value)}

    def timings(self) -> Iterable[dict[str, Any]]:
        seconds = defaultdict(list)
        for piece in self.pieces:
            if each := self.receipts[piece.job]["seconds_per_evaluation"][piece.number]:
                seconds[self.numbers[piece.key]].append(each)
        return ({"computation": key, "seconds_per_evaluation": median(each)} for key, each in seconds.items())

    def provenance(self) -> dict[str, Any]:
        receipts = self.receipts.values()

        def used(name: str) -> str:
            return ", ".join(sorted({receipt[name] for receipt in receipts}))

        computed = {
            "computed by commit": used("commit"),
            "numpy": used("numpy"),
            "numba": used("numba"),
            "engine digests": json.dumps(
                {key: value for receipt in receipts for key, value in receipt["engines"].items()}
            ),
            "last job finished": max(receipt["finished"] for receipt in receipts),
            "jobs": len(receipts),
            "cpu seconds": round(sum(receipt["cpu_seconds"] for receipt in receipts), 1),
        }
        return self.work["study"] | {"format": FORMAT} | self.origin | computed


def load(connection: Connection, store: Store, job: Job, scratch: Path, functions: Functions) -> None:
    """Run this with the study's results folder as the working directory, and `scratch` relative to it."""
    _Loader(connection, store, job, scratch).load(functions)
