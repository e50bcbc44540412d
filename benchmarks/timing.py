"""What the benchmarks share: CPU time of calls and of commands, and Markdown tables."""

import importlib.util
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from nkcore.landscapes.bank import Bank
from nkcore.running.engine import run_methods


class Spent(NamedTuple):
    cpu: float
    wall: float


def seconds_each(work: Callable[[int], object], aim: float = 0.5) -> float:
    """CPU seconds for each unit of `work(units)`, over enough units to take about `aim` seconds."""
    work(1)
    units = 1
    while True:
        began = time.process_time()
        work(units)
        spent = time.process_time() - began
        if spent > aim / 2:
            return spent / units
        units = int(units * min(20, max(2, aim / spent)))


def engine(conditions: list[Any], replicates: int) -> None:
    """Run conditions on one problem in this process."""
    methods = {repr(one.computed): one.computed for one in conditions}
    run_methods(conditions[0].subject, list(methods.values()), Bank(1, range(replicates)))


def command(folder: Path, *words: str, **environment: str) -> Spent:
    """Run `python words...`, and count the CPU time of every process that it starts."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        [sys.executable, *words], cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(done.stderr)
    return Spent(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall)


def workflow(folder: Path, name: str, study: dict[str, Any], **environment: str) -> Spent:
    (folder / f"{name}.yaml").write_text(json.dumps(study))
    return command(folder, "-m", "nkcore", "run", f"{name}.yaml", **environment)


def job_seconds(results: Path, rule: str) -> float:
    return sum(
        json.loads(path.read_text())["cpu_seconds"] for path in results.glob(f"store/{rule}/*/done.json")
    )


def load_yardstick(path: Path, events: int = 100) -> ModuleType:
    spec: Any = importlib.util.spec_from_file_location("yardstick", path)
    module: Any = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module  # where numba looks for it, if it caches
    spec.loader.exec_module(module)
    module.EVENTS = events
    return module


def table(title: str, headings: list[str], rows: Iterable[Iterable[object]]) -> None:
    def text(cell: object) -> str:
        return (
            str(cell)
            if not isinstance(cell, float)
            else f"{cell:,.0f}"
            if cell >= 100
            else f"{cell:.2g}"
            if cell < 1
            else f"{cell:.1f}"
        )

    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(text, row))} |", flush=True)
