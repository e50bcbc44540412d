"""Time users' own parts against the same model in plain numba, for the table in docs/performance.md.

    python benchmarks/own_parts.py [--seconds 240] [CASE ...]

Each study has as many replicates as take the plain program so many CPU seconds. Run this on a quiet machine.
"""

import argparse
import itertools
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import example_parts as parts
import numpy as np
import plain_parts
from numba import njit
from timing import engine, seconds_each, table, workflow

from nkcore.study.schema import read_study

LIFETIMES = {"0:100": 0, "1:50": 1, "4:20": 4, "9:10": 9, "19:5": 19, "49:2": 49, "100:0": 100}
RNG = np.random.default_rng(1)


class Case(NamedTuple):
    problem: dict[str, Any]
    method: dict[str, Any]
    plain: Callable[[], Callable[[], object]]  # makes the function that runs one replicate


def _own(**roles: str) -> dict[str, str]:
    return {role: f"example_parts.py:{name}" for role, name in roles.items()}


def _replicate(
    run: Any, n: int, draw: Callable[[], Any], grid: tuple[list[str], list[int]]
) -> Callable[[], object]:
    def replicate() -> object:
        landscape = draw()
        return [
            run(n, landscape, LIFETIMES[schedule], effort) for schedule, effort in itertools.product(*grid)
        ]

    return replicate


def all_four(n: int, drawn: bool, learning: str, effort: dict[str, list[int]]) -> Case:
    fitness, draw = (parts.spin_glass, lambda: parts.couplings(n, RNG)) if drawn else (parts.trap, lambda: 4)

    def plain() -> Callable[[], object]:
        run = plain_parts.on_rows(fitness, draw(), getattr(parts, learning), parts.boltzmann, parts.ones)
        return _replicate(run, n, draw, (["4:20"], *effort.values()))  # type: ignore[arg-type]

    problem = _own(fitness="spin_glass", draw="couplings") if drawn else _own(fitness="trap")
    method = _own(learning=learning, selection="boltzmann", record="ones") | effort
    return Case({"kind": "custom", "n": n} | problem, method, plain)


def _climbing(schedules: list[str], examined: list[int]) -> dict[str, Any]:
    return {"schedule": schedules, "genes_examined": examined}


def selection(*grid: Any) -> Case:
    def plain() -> Callable[[], object]:
        return _replicate(
            plain_parts.on_table(parts.boltzmann), 15, lambda: plain_parts.nk_table(15, 6), grid
        )

    return Case({"kind": "nk", "n": 15, "k": 6}, _own(selection="boltzmann") | _climbing(*grid), plain)


def small_trap(*grid: Any) -> Case:
    def plain() -> Callable[[], object]:
        trap, sites = njit(parts.trap), np.arange(16)
        values = np.array([trap(genotype >> sites & 1) for genotype in range(1 << 16)])
        return _replicate(plain_parts.on_table(), 16, lambda: values, grid)

    return Case({"kind": "custom", "n": 16} | _own(fitness="trap"), _climbing(*grid), plain)


def spin_glass(n: int, *grid: Any) -> Case:
    def plain() -> Callable[[], object]:
        run = plain_parts.on_rows(parts.spin_glass, parts.couplings(n, RNG))
        return _replicate(run, n, lambda: parts.couplings(n, RNG), grid)

    return Case(
        {"kind": "custom", "n": n} | _own(fitness="spin_glass", draw="couplings"), _climbing(*grid), plain
    )


CASES = {
    "all four: trap of 40 sites, jump": all_four(40, False, "jump", {"distance": [1, 3]}),
    "all four: drawn spin glass of 60 sites, first gain": all_four(60, True, "first_gain", {"tries": [5]}),
    "selection: the paper's schedules": selection(list(LIFETIMES), [1, 15]),
    "selection: pure evolution": selection(["0:100"], [1]),
    "landscape: trap of 16 sites, the paper's schedules": small_trap(list(LIFETIMES), [1, 16]),
    "landscape: trap of 16 sites, 4:20 stochastic": small_trap(["4:20"], [1]),
    "landscape: drawn spin glass of 16 sites, the paper's schedules": spin_glass(
        16, list(LIFETIMES), [1, 16]
    ),
    "landscape: drawn spin glass of 16 sites, 4:20 stochastic": spin_glass(16, ["4:20"], [1]),
    "landscape: drawn spin glass of 40 sites, 4:20 steepest": spin_glass(40, ["4:20"], [40]),
}


def measure(folder: Path, names: list[str], seconds: float) -> Iterator[tuple[object, ...]]:
    for number, name in enumerate(names):
        case = CASES[name]
        replicate = case.plain()
        plain = seconds_each(lambda count, run=replicate: [run() for _ in range(count)], 2)  # type: ignore[misc]
        study = {"sweeps": [{"problem": case.problem, "method": {"kind": "hybrid"} | case.method}]}
        (folder / "engine.yaml").write_text(json.dumps(study))
        conditions = read_study(folder / "engine.yaml").conditions
        work = partial(engine, conditions)
        row = name, plain / seconds_each(work, 1)
        if not seconds:
            yield row
            continue
        workflow(folder, f"compile{number}", study | {"replicates": 2})
        replicates = round(seconds / plain)
        spent = workflow(folder, f"case{number}", study | {"replicates": replicates}).cpu
        yield *row, replicates, spent, replicates * plain / spent


def compiling(folder: Path) -> Iterator[tuple[object, ...]]:
    """A study of all four parts with 10 replicates: how much longer it takes than with all compiled."""
    case, cache = next(iter(CASES.values())), str(folder / "cache")
    study = {
        "replicates": 10,
        "sweeps": [{"problem": case.problem, "method": {"kind": "hybrid"} | case.method}],
    }
    fresh = workflow(folder, "fresh", study, NKCORE_CACHE_DIR=cache).wall
    rerun = workflow(folder, "rerun", study | {"seed": 1}, NKCORE_CACHE_DIR=cache).wall
    shutil.rmtree(Path(cache, "kernels", "callbacks"))
    edited = workflow(folder, "edited", study | {"seed": 2}, NKCORE_CACHE_DIR=cache).wall
    yield "Nothing compiled, as after installing", fresh, fresh - rerun
    yield "All four parts are new", edited, edited - rerun
    yield "All compiled", rerun, 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=240, help="with 0, only the engine is timed")
    parser.add_argument("cases", nargs="*", help="words of their names, or `compiling`")
    options = parser.parse_args()
    names = [name for name in CASES if any(word in name for word in options.cases or [""])]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copy(parts.__file__, folder)
        headings = [
            "The user's",
            "Python: times faster",
            "Replicates",
            "Workflow: CPU seconds",
            "Times faster",
        ]
        table("Users' parts", headings, measure(folder, names, options.seconds))
        if "compiling" in options.cases or not options.cases:
            table("Compiling", ["Cache", "Wall seconds", "Of which compiling"], compiling(folder))


if __name__ == "__main__":
    main()
