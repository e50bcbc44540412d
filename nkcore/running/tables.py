"""Outcomes as Arrow tables: the format of the Parquet files that are a study's record.

Arrays are made from buffers, since `pa.array` imports pandas, which takes longer than many a job.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from nkcore.outcomes import RUN_OUTCOMES, SERIES, STRETCH, Outcome

Schema = Mapping[str, pa.DataType]

_REAL, _WHOLE, _SMALL, _FLAG, _TEXT = pa.float64(), pa.int64(), pa.int32(), pa.bool_(), pa.string()
_SERIES = pa.list_(pa.field("element", _REAL))
_DTYPES = {_REAL: np.float64, _WHOLE: np.int64, _SMALL: np.int32}
_UNITS = {"evaluations": _WHOLE, "share": _FLAG}  # the others are real
# A piece is one computation over a range of replicates; a job numbers its pieces from 0.
_OF_RUN = {"piece": _SMALL, "replicate": _SMALL}

_OF_ROWS = {
    "rules": _OF_RUN | {"position": _SMALL, "rule": _TEXT, "support": _WHOLE},
    "landscapes": _OF_RUN
    | dict.fromkeys(("landscape_seed", "lowest_key", "highest_key", "variants", "local_optima"), _WHOLE)
    | dict.fromkeys(
        ("optimum_fitness", "climb_share", "autocorrelation", "fitness_distance_correlation"), _REAL
    )
    | {"optimum": _TEXT, "sampled": _FLAG},
}


def job_schemas(record_names: Iterable[str]) -> dict[str, Schema]:
    """The pieces of a job share its files, so each has the columns of all the job's records."""
    records = sorted(set(record_names))
    series = [*SERIES, *records]
    return {
        "runs": _OF_RUN
        | {name: _UNITS.get(outcome.unit, _REAL) for name, outcome in RUN_OUTCOMES.items()}
        | {"best_solution": _TEXT}
        | {prefix + name: _REAL for name in records for prefix in ("", "average_")},
        "curves": {"piece": _SMALL, "step": _SMALL, "evaluations": _REAL}
        | {name + suffix: _REAL for name in series for suffix in ("", "_spread")},
        "traces": _OF_RUN | {"stretch": _SMALL} | dict.fromkeys(series, _SERIES),
    }


def _bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _text_buffers(values: np.ndarray) -> list[pa.Buffer]:
    """From bytes, which NumPy pads with zeros, or from objects."""
    if values.dtype.kind != "S":
        values = np.array([text.encode() if isinstance(text, str) else text for text in values.tolist()], "S")
    lengths, octets = np.char.str_len(values), np.ascontiguousarray(values).view(np.uint8)
    if (lengths < values.itemsize).any():
        octets = octets[(np.arange(values.itemsize) < lengths[:, None]).ravel()]
    return [pa.py_buffer(np.r_[0, np.cumsum(lengths)]), pa.py_buffer(octets)]


def _column(values: np.ndarray | pa.Array | None, kind: pa.DataType, length: int) -> pa.Array:
    """NaN, and None among objects, stand for null."""
    if values is None:
        return pa.nulls(length, kind)
    if isinstance(values, pa.Array):
        return values
    valid = None
    known = (values == values) & (values != None) if values.dtype == object else values == values  # noqa: E711
    if values.dtype.kind in "fO" and not known.all():
        values, valid = np.where(known, values, b"" if kind == _TEXT else 0), _bits(known)
    if kind == _TEXT:
        return pa.Array.from_buffers(pa.large_string(), length, [valid, *_text_buffers(values)]).cast(kind)
    if kind == _FLAG:
        return pa.Array.from_buffers(kind, length, [valid, _bits(values.astype(bool))])
    return pa.Array.from_buffers(
        kind, length, [valid, pa.py_buffer(np.ascontiguousarray(values, _DTYPES[kind]))]
    )


def _table(schema: Schema, piece: int, columns: Mapping[str, np.ndarray]) -> pa.Table:
    length = len(next(iter(columns.values())))
    columns = {**columns, "piece": np.full(length, piece, np.int32)}
    arrays = [_column(columns.get(key), kind, length) for key, kind in schema.items()]
    return pa.Table.from_arrays(arrays, list(schema))


def row_table(name: str, piece: int, rows: Iterable[Mapping[str, Any]]) -> pa.Table:
    listed, schema = list(rows), _OF_ROWS[name]
    return _table(schema, piece, {key: np.array([row.get(key) for row in listed], object) for key in schema})


def _stretches(replicates: np.ndarray, traces: Mapping[str, np.ndarray]) -> dict[str, Any]:
    steps = traces["best"].shape[1]
    runs, stretches = np.indices((len(replicates), -(-steps // STRETCH))).reshape(2, -1)
    bounds = _column(
        np.r_[runs * steps + stretches * STRETCH, len(replicates) * steps], _SMALL, len(runs) + 1
    )
    return {"replicate": replicates[runs], "stretch": stretches} | {
        name: pa.ListArray.from_arrays(bounds, _column(values.ravel(), _REAL, values.size), _SERIES)
        for name, values in traces.items()
    }


def outcome_tables(piece: int, outcome: Outcome, schemas: Mapping[str, Schema]) -> dict[str, pa.Table]:
    """`schemas` are the job's, from `job_schemas`."""
    replicates = np.arange(outcome.replicates.start, outcome.replicates.stop, dtype=np.int32)
    steps = {
        "step": outcome.first_step + np.arange(len(outcome.evaluations), dtype=np.int32),
        "evaluations": outcome.evaluations,
    }
    spreads = {f"{name}_spread": values for name, values in outcome.spreads.items()}
    columns = {"runs": {"replicate": replicates} | outcome.runs, "curves": steps | outcome.means | spreads}
    if outcome.traces:
        columns["traces"] = _stretches(replicates, outcome.traces)
    tables = {name: _table(schemas[name], piece, own) for name, own in columns.items()}
    if outcome.rules:
        tables["rules"] = row_table("rules", piece, outcome.rules)
    return tables
