"""Time the two classic experiments against plain numba, for the table in docs/performance.md.

    python benchmarks/classics.py [--yardstick FILE] [--seconds 240]

A yardstick has the last two functions of plain_classics.py. Each study has as many replicates as take it so
many CPU seconds. Run this on a quiet machine.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import plain_classics
from timing import engine, load_yardstick, seconds_each, table, workflow

from nkcore.study.bundled import bundled_studies
from nkcore.study.document import Document
from nkcore.study.schema import read_study

NETWORKS = 10


def hinton_nowlan(_: Path) -> dict[str, Any]:
    return Document(bundled_studies()["hinton1987"]).value["sweeps"][0]


def barkoczi_galesic(folder: Path) -> dict[str, Any]:
    """Learning alone needs no network, so ten copies of it would be computed once. They differ by a
    setting that it does not use, which makes the work the yardstick's."""
    for seed in range(NETWORKS):
        edges = nx.random_regular_graph(19, 100, seed).to_directed().edges
        (folder / f"{seed}.csv").write_text("learner,contact\n" + "".join(f"{a},{b}\n" for a, b in edges))
    agents = {"kind": "hybrid", "schedule": "199:0", "population_size": 100}
    agents |= {"distinct_start": True, "measures": True}
    social, flips = agents | {"network": [f"{seed}.csv" for seed in range(NETWORKS)]}, {"genes_examined": 1}
    return {
        "problem": {"kind": "nk", "n": 15, "k": 7, "neighbourhood": "random", "normalise_by": "highest"},
        "method": [
            social | flips | {"imitation": ["best", "conformity"], "sample": [3, 9]},
            social | {"imitation": "best", "sample": 1, "learning": "none"},
            agents | flips | {"elite_share": [copy / NETWORKS for copy in range(NETWORKS)]},
        ],
    }


def measure(folder: Path, yardstick: Any, seconds: float) -> Iterator[tuple[object, ...]]:
    for name, sweep, plain_seconds in (
        ("Hinton and Nowlan", hinton_nowlan, yardstick.hinton_nowlan_cpu_seconds),
        ("Barkoczi and Galesic", barkoczi_galesic, yardstick.social_cpu_seconds),
    ):
        study, plain = {"sweeps": [sweep(folder)]}, plain_seconds() / 1000
        (folder / "engine.yaml").write_text(json.dumps(study))
        each = seconds_each(partial(engine, read_study(folder / "engine.yaml").conditions), 4)
        row = name, 1000 * plain, 1000 * each, plain / each
        if seconds:
            replicates = round(seconds / plain)
            spent = workflow(folder, sweep.__name__, study | {"replicates": replicates}).cpu
            row += replicates, spent, replicates * plain / spent  # type: ignore[assignment]
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--yardstick", type=Path)
    parser.add_argument("--seconds", type=float, default=240, help="with 0, only the engine is timed")
    options = parser.parse_args()
    yardstick = load_yardstick(options.yardstick) if options.yardstick else plain_classics
    headings = ["1,000 replicates of", "Yardstick: CPU seconds", "Engine", "Times faster"]
    headings += ["Replicates", "Workflow: CPU seconds", "Times faster"]
    with tempfile.TemporaryDirectory() as folder:
        table("The classic experiments", headings, measure(Path(folder), yardstick, options.seconds))


if __name__ == "__main__":
    main()
