"""Outcomes as Arrow tables: the format of the Parquet files that are a study's record."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from nkcore.outcomes import RUN_OUTCOMES, SERIES, STRETCH, Outcome

_REAL, _WHOLE, _SMALL, _FLAG, _TEXT = pa.float64(), pa.int64(), pa.int32(), pa.bool_(), pa.string()
_SERIES = pa.list_(pa.field("element", _REAL))
_UNITS = {"fitness": _REAL, "evaluations": _WHOLE, "share": _FLAG}
_OF_RUN = {"piece": _SMALL, "replicate": _SMALL}

# A piece is one computation over a range of replicates; a job numbers its pieces from 0.
SCHEMAS = {
    "runs": _OF_RUN
    | {name: _UNITS[outcome.unit] for name, outcome in RUN_OUTCOMES.items()}
    | {"best_solution": _TEXT},
    "curves": {"piece": _SMALL, "step": _SMALL, "evaluations": _WHOLE}
    | {name + suffix: _REAL for name in SERIES for suffix in ("", "_spread")},
    "traces": _OF_RUN | {"stretch": _SMALL} | dict.fromkeys(SERIES, _SERIES),
    "rules": _OF_RUN | {"position": _SMALL, "rule": _TEXT, "support": _WHOLE},
    "landscapes": _OF_RUN
    | dict.fromkeys(("landscape_seed", "lowest_key", "highest_key", "variants", "local_optima"), _WHOLE)
    | dict.fromkeys(
        ("optimum_fitness", "climb_share", "autocorrelation", "fitness_distance_correlation"), _REAL
    )
    | {"optimum": _TEXT, "sampled": _FLAG},
}


def _column(values: np.ndarray | pa.Array | None, kind: pa.DataType, length: int) -> pa.Array:
    if values is None:
        return pa.nulls(length, kind)
    if isinstance(values, pa.Array):
        return values
    missing = np.isnan(values) if values.dtype.kind == "f" else None
    return pa.array(values, mask=missing if missing is not None and missing.any() else None).cast(kind)


def _table(name: str, piece: int, columns: Mapping[str, np.ndarray]) -> pa.Table:
    length = len(next(iter(columns.values())))
    columns = {**columns, "piece": np.full(length, piece, np.int32)}
    return pa.table({key: _column(columns.get(key), kind, length) for key, kind in SCHEMAS[name].items()})


def row_table(name: str, piece: int, rows: Iterable[Mapping[str, Any]]) -> pa.Table:
    return pa.Table.from_pylist([{**row, "piece": piece} for row in rows], pa.schema(SCHEMAS[name]))


def _stretches(replicates: np.ndarray, outcome: Outcome) -> dict[str, Any]:
    steps = len(outcome.evaluations)
    runs, stretches = np.indices((len(replicates), -(-steps // STRETCH))).reshape(2, -1)
    bounds = np.r_[runs * steps + stretches * STRETCH, len(replicates) * steps]
    return {"replicate": replicates[runs], "stretch": stretches} | {
        name: pa.ListArray.from_arrays(bounds, _column(values.ravel(), _REAL, values.size), _SERIES)
        for name, values in outcome.traces.items()
    }


def outcome_tables(piece: int, outcome: Outcome) -> dict[str, pa.Table]:
    replicates = np.arange(outcome.replicates.start, outcome.replicates.stop, dtype=np.int32)
    steps = {
        "step": np.arange(1, len(outcome.evaluations) + 1, dtype=np.int32),
        "evaluations": outcome.evaluations,
    }
    spreads = {f"{name}_spread": values for name, values in outcome.spreads.items()}
    tables = {
        "runs": _table("runs", piece, {"replicate": replicates} | outcome.runs),
        "curves": _table("curves", piece, steps | outcome.means | spreads),
    }
    if outcome.traces:
        tables["traces"] = _table("traces", piece, _stretches(replicates, outcome))
    if outcome.rules:
        tables["rules"] = row_table("rules", piece, outcome.rules)
    return tables
