"""Evaluations to a target, for `lem`, its controls and its peers. Prints the tables of docs/lem-default.md.

python benchmarks/lem_targets.py [SUITE ...] [--cache FOLDER] [--only METHOD ...] [--effort FACTOR]
"""

import argparse
import contextlib
import itertools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import lem_peers
import lem_problems
import numpy as np
from lem_problems import Case

import nkcore
from nkcore.lem.methods import method_settings
from nkcore.lem.search import search
from nkcore.problems.functions import FUNCTIONS

TARGETS = ("easy", "loose", "tight")
CONTROLS = {
    "lem": {},
    "no rules": {"use_rules": False},
    "no sweeps": {"use_sweeps": False},
    "no model": {"use_model": False},
    "no model or rules": {"use_model": False, "use_rules": False},
}
PEERS = {"CMA-ES": lem_peers.cma_es, "CatCMAwM": lem_peers.catcma}


class Suite(NamedTuple):
    build: Callable[[Any, int, int], Case]
    names: Sequence[Any]
    sizes: Sequence[int]
    instances: range  # each has one run, with the instance's number as its seed
    budget: int  # for each variable
    peer: str

    @property
    def problems(self) -> list[tuple[Any, int]]:
        return list(itertools.product(self.names, self.sizes))


SUITES = {
    "functions": Suite(lem_problems.function, list(FUNCTIONS), (10, 30, 100), range(1, 6), 500, "ga"),
    "nk": Suite(lem_problems.nk, (2, 6, 10), (15,), range(101), 2000, "Todd's GA"),
    "bbob": Suite(lem_problems.bbob, range(1, 25), (5, 10, 20), range(1, 6), 500, "CMA-ES"),
    "mixint": Suite(lem_problems.mixint, range(1, 25), (10,), range(1, 6), 500, "CatCMAwM"),
    "mixed": Suite(
        lem_problems.mixed,
        ("sphere", "leading", "rotated", "coupled"),
        (12, 30),
        range(1, 6),
        500,
        "CatCMAwM",
    ),
    "failing": Suite(lem_problems.failing, (1, 8, 10, 14), (10,), range(1, 12), 500, "CMA-ES"),
}


class Finished(Exception):
    """The tightest target is reached, or the budget is spent."""


def evaluations_to_targets(method: str, case: Case, budget: int, seed: int) -> list[float]:
    """Infinite for a target that was not reached."""
    hits, count = np.full(len(TARGETS), np.inf), 0

    def evaluate(rows: np.ndarray) -> np.ndarray:
        nonlocal hits, count
        errors = case.errors(rows[: budget - count])
        reached = errors[:, None] <= case.targets
        hits = np.minimum(hits, np.where(reached.any(axis=0), count + 1 + reached.argmax(axis=0), np.inf))
        count += len(errors)
        if count == budget or hits[-1] < np.inf:
            raise Finished
        return np.nan_to_num(errors, nan=1e30) if method in PEERS else errors

    with contextlib.suppress(Finished):
        if method in PEERS:
            PEERS[method](case.space, evaluate, seed)
        else:
            values = {"budget": budget} | CONTROLS.get(method, {})
            search(
                case.space, evaluate, method_settings("lem" if method in CONTROLS else method, values), seed
            )
    return hits.tolist()


def todd(suite: Suite, k: int, budget: int) -> list[list[float]]:
    """Pure evolution at the published mutation rate. A hit counts from the middle of its generation."""
    runs = nkcore.simulate(
        k=k,
        schedule=f"0:{budget // 45}",
        mutation_rate="0.5/n",
        replicates=len(suite.instances),
        seed=lem_problems.NK_SEED,
        traces=True,
        **lem_problems.RAW_NK,
    )
    spent = runs.curves["evaluations"] - np.diff(runs.curves["evaluations"], prepend=0) / 2
    hits = []
    for instance, best in zip(suite.instances, runs.traces["best"], strict=True):
        optimum = nkcore.landscape(k=k, seed=lem_problems.NK_SEED, replicate=instance, **lem_problems.RAW_NK)
        errors, targets = 1 - best / optimum.optimum_fitness, lem_problems.NK_TARGETS
        hits.append([spent[errors <= target].min(initial=np.inf) for target in targets])
    return hits


def _runs(suite: Suite, method: str, name: Any, n: int) -> list[list[float]]:
    budget = suite.budget * n
    if method == "Todd's GA":
        return todd(suite, name, budget)
    return [evaluations_to_targets(method, suite.build(name, n, i), budget, i) for i in suite.instances]


def medians(suite: Suite, method: str, cache: Path) -> np.ndarray:
    """By problem and target. Infinite where the median run failed."""
    by_size = []
    for n in suite.sizes:
        file = cache / f"{suite.build.__name__}-{n}-{suite.budget}-{method}.json"
        if not file.exists():
            file.write_text(json.dumps([_runs(suite, method, name, n) for name in suite.names]))
        by_size.append(np.median(json.loads(file.read_text()), axis=1))
    return np.stack(by_size, axis=1).reshape(-1, len(TARGETS))


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _speed_ups(suite: Suite, results: dict[str, np.ndarray]) -> str:
    """A failed median counts as the budget. The second figure leaves out the problems where either failed."""
    budgets, peer = np.array([[suite.budget * n] for _, n in suite.problems]), results[suite.peer]
    rows = []
    for method, own in results.items():
        logs, both = np.log(np.minimum(peer, budgets) / np.minimum(own, budgets)), np.isfinite(own + peer)
        figures = zip(np.exp(logs.mean(0)), np.exp((logs * both).sum(0) / both.sum(0)), strict=True)
        solved = " / ".join(map(str, np.isfinite(own).sum(axis=0)))
        rows.append([method, *(f"{every:.2f} ({shared:.2f})" for every, shared in figures), solved])
    return _table(["Method", *map(str.capitalize, TARGETS), f"Solved, of {len(peer)}"], rows)


def _by_problem(suite: Suite, results: dict[str, np.ndarray]) -> str:
    texts = [
        np.array([f"{count:,.0f}".replace("inf", "-") for count in results[method].flat])
        for method in ("lem", suite.peer)
    ]
    cells = np.array([" / ".join(pair) for pair in zip(*texts, strict=True)])
    cells = cells.reshape(len(suite.names), len(suite.sizes), len(TARGETS))[:, :, 1:]
    header = ["Problem", *(f"{n}, {target}" for n in suite.sizes for target in TARGETS[1:])]
    return _table(header, [[name, *row.flat] for name, row in zip(suite.names, cells, strict=True)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    parser.add_argument(
        "--cache", type=Path, default=Path("results/lem-benchmark"), help="delete it to rerun"
    )
    parser.add_argument("--only", nargs="*", choices=list(CONTROLS), default=list(CONTROLS))
    parser.add_argument("--effort", type=int, default=1, help="a factor on every budget")
    parser.add_argument("--sizes", type=int, nargs="+", help="numbers of variables, in place of the suite's")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    for name in options.suites:
        suite = SUITES[name]
        suite = suite._replace(budget=suite.budget * options.effort, sizes=options.sizes or suite.sizes)
        methods = dict.fromkeys(["lem", *options.only, suite.peer])
        results = {method: medians(suite, method, options.cache) for method in methods}
        print(f"## {name}\n\nSpeed-up over {suite.peer}:\n\n{_speed_ups(suite, results)}")
        print(f"Median evaluations, lem / {suite.peer}:\n\n{_by_problem(suite, results)}", flush=True)


if __name__ == "__main__":
    main()
