"""What a dry run estimates, beside what the run then takes: `python benchmarks/dry_runs.py [CASE...]`.

Clusters' limits follow from the estimates, so each should be within a factor of three. Run it twice, as
the first time compiles the kernels.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from timing import command

from nkcore.jobs.folders import RULES, Store
from nkcore.planning.plan import Plan
from nkcore.study.schema import read_study


def _study(replicates: int, problem: dict[str, Any], method: dict[str, Any]) -> dict[str, Any]:
    sweep = {"problem": {"kind": "nk"} | problem, "method": {"kind": "hybrid"} | method}
    return {"replicates": replicates, "sweeps": [sweep]}


_SCHEDULES = ["0:100", "4:20", "9:10", "100:0"]
_SPARSE, _DENSE = {"kind": "file", "path": "sparse.csv"}, {"kind": "file", "path": "dense.csv"}
CASES = {
    "usual": _study(5000, {"n": 15, "k": [2, 6, 14]}, {"schedule": _SCHEDULES}),
    "long runs": _study(2, {"n": 12, "k": "1..8"}, {"schedule": ["4:200000", "0:1000000"]}),
    "many conditions": _study(
        1, {"n": 10, "k": "0..9"}, {"population_size": "2..501", "genes_examined": "1..10"}
    ),
    "many problems": _study(1, {"n": "25..124", "k": "0..19"}, {}),
    "measures and traces": _study(
        5000, {"n": 15, "k": 6}, {"schedule": _SCHEDULES, "measures": True, "traces": True}
    ),
    "wide": _study(100, {"n": 1000, "k": [4, 30]}, {"schedule": _SCHEDULES}),
    "large table": _study(300, {"n": 20, "k": 8}, {"schedule": _SCHEDULES}),
    "changing": _study(1000, {"n": 15, "k": 6, "change_every": 2}, {"schedule": _SCHEDULES}),
    "drifting": _study(3000, {"n": 15, "k": 6, "q": 2}, {"schedule": _SCHEDULES, "accept_worse": 0.1}),
    "large population": _study(50, {"n": 15, "k": 6}, {"schedule": _SCHEDULES, "population_size": 20000}),
    "hybrid, sparse table": _study(200, _SPARSE, {"schedule": _SCHEDULES}),
    "ga, sparse table": _study(3, _SPARSE, {"kind": "ga"}),
    "ga, dense table": _study(300, _DENSE, {"kind": "ga"}),
    "lem, NK": _study(20, {"n": 40, "k": 4}, {"kind": "lem"}),
    "optimisers": _study(20, {"kind": "rastrigin", "n": [4, 100]}, {"kind": ["ga", "duolem", "lem"]}),
    "short optimisers": _study(3000, {"kind": "sphere", "n": 4}, {"kind": "ga", "budget": 40}),
}


def _write_tables(folder: Path) -> None:
    rng = np.random.default_rng(0)
    sparse = np.zeros((50_000, 240), int)
    np.put_along_axis(sparse, rng.integers(240, size=(50_000, 3)), rng.integers(1, 4, (50_000, 3)), axis=1)
    dense = np.indices([4] * 8).reshape(8, -1).T
    for name, rows in (("sparse", np.unique(sparse, axis=0)), ("dense", dense)):
        genotypes = np.array(list("ACGT"))[rows].copy().view(f"U{rows.shape[1]}").ravel()
        lines = (f"{genotype},{rng.random()}\n" for genotype in genotypes)
        (folder / f"{name}.csv").write_text("genotype,fitness\n" + "".join(lines))


def _measure(folder: Path, study: dict[str, Any]) -> list[str]:
    """Estimated / measured: each rule's CPU seconds, the tightest job's memory, and the disk."""
    (folder / "study.yaml").write_text(json.dumps(study))
    store = Store(folder / "results" / "study")
    plan = Plan(read_study(folder / "study.yaml"), store)
    command(folder, "-m", "nkcore", "run", "--cores", "1")
    receipts = {name: store.require(name) for name in plan.pending}
    cells = []
    for rule in RULES:
        own = [job for job in plan.pending.values() if job.rule == rule]
        taken = sum(receipts[job.name]["cpu_seconds"] for job in own)
        cells.append(f"{sum(job.seconds for job in own):.1f} / {taken:.1f}" if own else "")
    job = max(plan.pending.values(), key=lambda job: receipts[job.name]["peak_megabytes"] / job.megabytes)
    disk = sum(file.stat().st_size for file in store.results.rglob("*") if file.is_file())
    memory = f"{job.megabytes} / {receipts[job.name]['peak_megabytes']} ({job.rule})"
    return [*cells, memory, f"{plan.bytes_left / 1e6:.0f} / {disk / 1e6:.0f}"]


def main(names: list[str]) -> None:
    print("Case", *(f"{rule}, s" for rule in RULES), "Memory, MB", "Disk, MB", sep=" | ")
    for name in names or CASES:
        with tempfile.TemporaryDirectory() as folder:
            if CASES[name]["sweeps"][0]["problem"]["kind"] == "file":
                _write_tables(Path(folder))
            print(name, *_measure(Path(folder), CASES[name]), sep=" | ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
