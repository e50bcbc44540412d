"""Do a `bank` or `simulate` job, and write its Parquet files."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from nkcore.conditions.condition import Subject, input_digests
from nkcore.conditions.kinds import METHODS, PROBLEMS, parse, with_parts
from nkcore.digests import source_digest
from nkcore.errors import InputError
from nkcore.files import replacing
from nkcore.jobs.folders import Job, Piece, Store
from nkcore.jobs.journal_folder import Journals
from nkcore.kind import Kind, Shape
from nkcore.landscapes.bank import Bank
from nkcore.parts.scripts import Scripts
from nkcore.records import FORMAT
from nkcore.running.engine import run_methods
from nkcore.running.observing import observing
from nkcore.running.tables import job_schemas, outcome_tables, row_table

_ROW_GROUPS = {"traces": 8192}  # whose rows are long
_REPEATED = ["piece", "evaluations", "best_solution"]


def compute(store: Store, job: Job) -> None:
    source, planned = job.work["source"]
    if source_digest(*source) != planned:
        raise InputError("nkcore's source changed after this run was planned. Run the same command again")
    folder, pieces, timings = store.folder(job.name), list[tuple[Any, ...]](), []
    writers: dict[str, pq.ParquetWriter] = {}
    latest = store.latest()
    if latest is None:
        raise InputError(
            f"{store.results}: was deleted after this run was planned. Run the same command again"
        )
    journals, scripts = Journals(store), Scripts(Path(latest.study_file).parent)
    with ExitStack() as stack:
        for task in job.work["tasks"]:
            parts = defaultdict(list)
            done = _do(store, job, task, len(pieces), journals, scripts)
            for key, (tables, timing) in zip(task["keys"], done, strict=True):
                pieces.append((key, *task["replicates"]))
                timings.append(timing)
                for name, table in tables.items():
                    parts[name].append(table)
            for name, chunks in parts.items():
                if name not in writers:
                    partial = stack.enter_context(replacing(folder / f"{name}.parquet"))
                    schema = chunks[0].schema.with_metadata({"nkcore_format": str(FORMAT)})
                    writer = pq.ParquetWriter(
                        partial, schema, use_dictionary=_REPEATED, write_statistics=["piece"]
                    )
                    writers[name] = stack.enter_context(writer)
                writers[name].write_table(
                    pa.concat_tables(chunks), row_group_size=_ROW_GROUPS.get(name, 122_880)
                )
    facts = {"pieces": pieces, "seconds_per_evaluation": timings, "engines": {planned: source}}
    store.finish(job.name, [folder / f"{name}.parquet" for name in writers], facts | journals.facts)


def _do(
    store: Store, job: Job, task: dict[str, Any], first: int, journals: Journals, scripts: Scripts
) -> Iterator[tuple[dict[str, pa.Table], float | None]]:
    """The tables of each of a task's pieces, numbered from `first`."""
    problem = task["problem"]
    if "workers" in problem:  # no more than the cores that the job was given; the result is the same
        problem = problem | {"workers": min(problem["workers"], job.threads)}
    folder, replicates = scripts.folder, range(*task["replicates"])
    settings = parse(PROBLEMS, with_parts(PROBLEMS, problem, scripts))
    methods = [parse(METHODS, with_parts(METHODS, method, scripts)) for method in task["methods"]]
    _check_code([settings, *methods], task["code"])
    subject = Subject(settings, folder, Shape(*task["shape"]), task["inputs"])
    facts: dict[int, dict[str, Any]] | None = {} if task["survey"] else None
    bank = Bank(job.work["seed"], replicates, _extremes(store, task["banks"], replicates), facts)
    inputs = list(zip([settings, *methods], [task["inputs"], *task["methods' inputs"]], strict=True))
    _check_inputs(inputs, folder)
    parts = [part for kind in (settings, *methods) for part in kind.parts]
    with observing(parts, folder, journals.facts) if parts else nullcontext():
        outcomes = run_methods(subject, methods, bank, journals)
    _check_inputs(inputs, folder)
    schemas = job_schemas(job.work["records"])
    for number, outcome in enumerate(outcomes, first):
        yield outcome_tables(number, outcome, schemas), outcome.seconds_per_evaluation
    if facts:
        yield {"landscapes": row_table("landscapes", first + len(outcomes), facts.values())}, None


def _check_code(kinds: list[Kind], planned: list[list[str]]) -> None:
    for kind, digests in zip(kinds, planned, strict=True):
        for part in (part for part, digest in zip(kind.parts, digests, strict=True) if part.digest != digest):
            raise InputError(
                f"{part.place}: {part.name} is not as it was when this run was planned. After an edit, run "
                "the same command again. Otherwise it uses a value that differs at each import, such as "
                "random numbers with no seed: seed them, or make them in draw"
            )


def _check_inputs(inputs: list[tuple[Any, list[str]]], folder: Path) -> None:
    """Results are filed under the digests of each kind's files, so these must not change meanwhile."""
    for kind, planned in inputs:
        if (present := input_digests(kind, folder)) != planned:
            files = zip(kind.files(folder), present, strict=True)
            changed = [str(file) for file, one in files if one not in planned]
            hint = ". If the objective writes it, list it in `outputs`" * getattr(kind, "is_costly", False)
            raise InputError(
                f"{', '.join(changed[:5]) or 'an input file'}: changed after this run was planned. "
                f"Run the same command again{hint}"
            )


@lru_cache(maxsize=1)  # a job's tasks mostly follow one another in one bank job
def _known_extremes(store: Store, job: str) -> dict[tuple[int, int], tuple[int, int]]:
    """By piece and replicate."""
    store.require(job)
    with pq.ParquetFile(store.folder(job) / "landscapes.parquet") as file:
        table = file.read(["piece", "replicate", "lowest_key", "highest_key"], use_threads=False)
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return {(piece, replicate): (low, high) for piece, replicate, low, high in rows if low is not None}


def _extremes(store: Store, banks: list[Any], replicates: range) -> list[tuple[int, int] | None] | None:
    known: dict[int, tuple[int, int] | None] = {}
    for piece in map(Piece._make, banks):
        stored = _known_extremes(store, piece.job)
        known |= {
            one: stored.get((piece.number, one)) for one in replicates if piece.start <= one < piece.stop
        }
    return [known.get(replicate) for replicate in replicates] if known else None
