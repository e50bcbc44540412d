"""Fill an empty database from a study's Parquet files, in bulk."""

import json
from collections import defaultdict
from collections.abc import Iterable
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import Connection, column, insert, text

from nkcore.conditions.kinds import condition_key
from nkcore.jobs.folders import Job, Piece, Store
from nkcore.outcomes import HEADROOM, RUN_OUTCOMES, SERIES
from nkcore.records import FORMAT
from nkcore.store import models
from nkcore.store.summaries import finite_sql, summarise
from nkcore.store.views import create_views

_FILES_AT_ONCE = 500


def _pooled(name: str) -> str:
    """Pieces of a curve are pooled by their means and sums of squares (Chan, Golub and LeVeque 1979)."""
    scale, whole = f"{HEADROOM!r}::DOUBLE", f"count({name}) = count(*)"
    offset = f"({name} * {scale} - {name}_base * {scale})"
    mean = f"(any_value({name}_base) * {scale} + sum(size * {offset}) / sum(size))"
    between = f"(sum(size * {offset} ** 2) - sum(size * {offset}) ** 2 / sum(size)) / {scale} ** 2"
    variance = f"(sum({name}_spread) + greatest(0, {between})) / sum(size) / (sum(size) - 1)"
    return (
        f"if({whole}, {finite_sql(mean)}, NULL) AS {name}, "
        f"if({whole} AND isfinite({variance}), sqrt({variance}), NULL) AS {name}_se"
    )


_CURVES = """
SELECT computation, step, any_value(evaluations) AS evaluations, {pooled}
FROM curve_pieces JOIN (SELECT computation, step, {bases} FROM curve_pieces GROUP BY ALL)
    USING (computation, step)
GROUP BY computation, step ORDER BY ALL
""".format(
    bases=", ".join(f"min({name}) AS {name}_base" for name in SERIES),
    pooled=", ".join(map(_pooled, SERIES)),
)

_PIECES = """
SELECT data.*, id AS computation, id AS bank, size
FROM read_parquet(:files, union_by_name = true) data
JOIN pieces ON pieces.file = data.file_index AND pieces.number = data.piece
"""
_COPIED = {"runs": models.Run, "landscapes": models.Landscape, "traces": models.Trace, "rules": models.Rule}


class _Loader:
    def __init__(self, connection: Connection, store: Store, job: Job) -> None:
        self.connection, self.store, self.work = connection, store, job.work
        self.origin = job.origin
        self.duckdb: Any = connection.connection.dbapi_connection
        self.receipts = {name: store.require(name) for name in job.needs}
        self.pieces = [Piece(*piece) for piece in job.work["pieces"]]
        self.numbers: dict[str, int] = {}  # of computations and of banks
        for role in ("key", "bank"):
            keys = dict.fromkeys(one[role] for one in job.work["conditions"] if one[role])
            self.numbers |= {key: number for number, key in enumerate(keys, 1)}

    def insert(self, model: Any, query: str, **parameters: Any) -> None:
        names = [own.name for own in model.__table__.c]
        source = text(query).bindparams(**parameters).columns(*map(column, names)).subquery()
        self.connection.execute(insert(model).from_select(names, source.select()))

    def register(self, name: str, rows: list[dict[str, Any]]) -> None:
        self.duckdb.register(name, pa.Table.from_pylist(rows))

    def insert_rows(self, model: Any, rows: Iterable[dict[str, Any]]) -> None:
        names = model.__table__.c.keys()
        if rows := [{name: row.get(name) for name in names} for row in rows]:
            self.register("given_rows", rows)
            self.insert(model, "SELECT * FROM given_rows")

    def path(self, job: str, table: str) -> str:
        # The working directory is the study's folder, so no character of the user's is read as a pattern.
        return f"store/{job}/{table}.parquet"

    def sources(self, table: str) -> Iterable[list[str]]:
        """One table's files, some at a time. Meanwhile `_PIECES` gives the wanted rows of those."""
        jobs = [name for name, receipt in self.receipts.items() if self.path(name, table) in receipt["files"]]
        for start in range(0, len(jobs), _FILES_AT_ONCE):
            files = {name: at for at, name in enumerate(jobs[start : start + _FILES_AT_ONCE])}
            wanted = [
                {
                    "file": files[p.job],
                    "number": p.number,
                    "id": self.numbers[p.key],
                    "size": p.stop - p.start,
                }
                for p in self.pieces
                if p.job in files
            ]
            self.register("pieces", wanted)
            yield [self.path(name, table) for name in files]

    def load(self) -> None:
        self.insert_rows(
            models.Condition,
            (
                {
                    "condition": number,
                    "computation": self.numbers[one["key"]],
                    "bank": self.numbers.get(one["bank"]),
                    "condition_key": condition_key(one["settings"]),
                }
                | one["settings"]
                for number, one in enumerate(self.work["conditions"], 1)
            ),
        )
        for table, model in _COPIED.items():
            for files in self.sources(table):
                self.insert(model, _PIECES, files=files)
        for batch, files in enumerate(self.sources("curves")):
            into = "INSERT INTO curve_pieces" if batch else "CREATE TEMP TABLE curve_pieces AS"
            self.connection.execute(text(f"{into} {_PIECES}"), {"files": files})
        self.insert(models.CurvePoint, _CURVES)
        summaries = summarise(self.duckdb, RUN_OUTCOMES)
        columns = {name: pa.array(values, mask=np.isnan(values)) for name, values in summaries.items()}
        self.duckdb.register("given_columns", pa.table(columns))
        self.insert(models.Summary, "SELECT * FROM given_columns")
        self.insert_rows(models.Timing, self.timings())
        self.insert_rows(
            models.Provenance, ({"key": key, "value": str(value)} for key, value in self.provenance().items())
        )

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


def load(connection: Connection, store: Store, job: Job) -> None:
    """Run this with the study's results folder as the working directory."""
    models.Base.metadata.create_all(connection, checkfirst=False)
    _Loader(connection, store, job).load()
    create_views(connection)
