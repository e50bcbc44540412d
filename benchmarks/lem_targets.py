"""Evaluations to a target, for `lem`, its controls and its peers. Prints the tables of docs/lem-default.md.

python benchmarks/lem_targets.py [SUITE ...] [--cache FOLDER] [--controls NAME ...] [--sizes N ...] [--runs N]
"""

import argparse
import contextlib
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import lem_constrained
import lem_peers
import lem_problems
import numpy as np
from lem_problems import Case
from speed_ups import speed_up

import nkcore
from nkcore.lem.methods import method_settings
from nkcore.lem.strategy import build_strategy
from nkcore.problems.functions import FUNCTIONS

TARGETS = ("easy", "loose", "tight")
CONTROLS = {
    "lem": {},
    "no rules": {"use_rules": False},
    "no sweeps": {"use_sweeps": False},
    "no model": {"use_model": False},
    "no model or rules": {"use_model": False, "use_rules": False},
}
PEERS: dict[str, Callable[..., None]] = {
    "CMA-ES": lem_peers.cma_es,
    "CatCMAwM": lem_peers.catcma,
    "lq-CMA-ES": lem_peers.lq_cma_es,
    "COBYQA": lem_peers.cobyqa,
}
SLACK = (
    1e-6  # a peer's design counts as feasible up to this violation, since COBYQA may close in from outside
)


class Suite(NamedTuple):
    build: Callable[[Any, int, int], Case]
    names: Sequence[Any]
    sizes: Sequence[int]
    runs: int  # each on its own instance, whose number is its seed
    budget: int  # for each variable
    peers: Sequence[str]
    first: int = 1  # instance


MIXED = "sphere", "leading", "rotated", "coupled"
SUITES = {
    "constrained": Suite(lem_problems.constrained, list(lem_constrained.PROBLEMS), (0,), 11, 100, ["COBYQA"]),
    "bbob": Suite(lem_problems.bbob, range(1, 25), (3, 10), 11, 100, ["lq-CMA-ES", "COBYQA"]),
    "bbob-long": Suite(lem_problems.bbob, range(1, 25), (5,), 3, 500, ["CMA-ES"]),
    "functions": Suite(lem_problems.function, list(FUNCTIONS), (10,), 3, 500, ["ga"]),
    "mixint": Suite(lem_problems.mixint, range(1, 25), (5,), 3, 500, ["CatCMAwM"]),
    "mixed": Suite(lem_problems.mixed, MIXED, (12,), 3, 500, ["CatCMAwM"]),
    "failing": Suite(lem_problems.failing, (1, 8, 10, 14), (10,), 3, 500, ["CMA-ES"]),
    "nk": Suite(lem_problems.nk, (2, 6, 10), (15,), 101, 2000, ["Todd's GA"], 0),
}


class Finished(Exception):
    """The tightest target is reached, or the budget is spent."""


def evaluations_to_targets(method: str, case: Case, budget: int, seed: int) -> list[float]:
    """Infinite for a target that was not reached."""
    hits, count = np.full(len(TARGETS), np.inf), 0

    def evaluate(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nonlocal hits, count
        rows = rows[: budget - count]
        errors = case.errors(rows)
        constraints = case.constraints(rows) if case.constraints else np.empty((len(rows), 0))
        feasible = (constraints <= SLACK * (method in PEERS)).all(axis=1, keepdims=True)
        reached = (errors[:, None] <= case.targets) & feasible
        hits = np.minimum(hits, np.where(reached.any(axis=0), count + 1 + reached.argmax(axis=0), np.inf))
        count += len(errors)
        if count == budget or hits[-1] < np.inf:
            raise Finished
        return np.where(np.isnan(errors), 1e30 if method in PEERS else np.inf, errors), constraints

    with contextlib.suppress(Finished):
        if method in PEERS and case.constraints:
            PEERS[method](case.space, lambda rows: np.column_stack(evaluate(rows)), seed, case.start)
        elif method in PEERS:
            PEERS[method](case.space, lambda rows: evaluate(rows)[0], seed)
        else:
            settings = method_settings("lem" if method in CONTROLS else method, CONTROLS.get(method, {}))
            strategy = build_strategy(case.space, settings, np.random.default_rng(seed))
            rows = strategy.ask() if case.start is None else case.start[None]
            while True:
                costs, constraints = evaluate(rows)
                strategy.tell(rows, costs, constraints)
                rows = strategy.ask()
    return hits.tolist()


def todd(suite: Suite, k: int, budget: int) -> list[list[float]]:
    """Pure evolution at the published mutation rate. A hit counts from the middle of its generation."""
    runs = nkcore.simulate(
        k=k,
        schedule=f"0:{budget // 45}",
        mutation_rate="0.5/n",
        replicates=suite.runs,
        seed=lem_problems.NK_SEED,
        traces=True,
        **lem_problems.RAW_NK,
    )
    spent = runs.curves["evaluations"] - np.diff(runs.curves["evaluations"], prepend=0) / 2
    hits = []
    for instance, best in enumerate(runs.traces["best"]):
        optimum = nkcore.landscape(k=k, seed=lem_problems.NK_SEED, replicate=instance, **lem_problems.RAW_NK)
        errors, targets = 1 - best / optimum.optimum_fitness, lem_problems.NK_TARGETS
        hits.append([spent[errors <= target].min(initial=np.inf) for target in targets])
    return hits


def _runs(suite: Suite, method: str, name: Any, n: int) -> list[list[float]]:
    if method == "Todd's GA":
        return todd(suite, name, suite.budget * n)
    cases = {seed: suite.build(name, n, seed) for seed in range(suite.first, suite.first + suite.runs)}
    return [
        evaluations_to_targets(method, case, suite.budget * len(case.space), seed)
        for seed, case in cases.items()
    ]


def counts(suite: Suite, method: str, n: int, cache: Path) -> np.ndarray:
    """Evaluations by problem, run and target. Infinite where a run failed."""
    file = cache / f"{suite.build.__name__}-{n}-{suite.budget}-{suite.runs}-{method}.json"
    if not file.exists():
        file.write_text(json.dumps([_runs(suite, method, name, n) for name in suite.names]))
    return np.array(json.loads(file.read_text()))


def compare(peer: np.ndarray, own: np.ndarray, budgets: np.ndarray) -> list[str]:
    """From evaluations by problem and run: the speed-up, and who solves what. See docs/lem-default.md."""
    theirs, ours = (np.median(runs, axis=1) < np.inf for runs in (peer, own))
    peer, own = np.minimum(peer, budgets[:, None]), np.minimum(own, budgets[:, None])
    ratios, either = np.log(np.median(peer, axis=1) / np.median(own, axis=1)), theirs | ours
    both = f"{np.exp(ratios[theirs & ours].mean()):.2f}" if (theirs & ours).any() else "-"
    tally = [theirs & ours, ours & ~theirs, theirs & ~ours, ~either]
    return [
        speed_up(peer[either], own[either]),
        both,
        f"{np.exp((ratios * either).mean()):.2f}",
        " / ".join(str(marks.sum()) for marks in tally),
    ]


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    parser.add_argument(
        "--cache", type=Path, default=Path("results/lem-benchmark"), help="delete it to rerun"
    )
    parser.add_argument("--controls", nargs="*", choices=list(CONTROLS), default=[], help="as further peers")
    parser.add_argument("--runs", type=int, help="of each problem, in place of the suite's")
    parser.add_argument("--sizes", type=int, nargs="+", help="numbers of variables, in place of the suite's")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    for name in options.suites:
        suite = SUITES[name]
        suite = suite._replace(runs=options.runs or suite.runs, sizes=options.sizes or suite.sizes)
        sizes = [len(suite.build(problem, n, 1).space) for n in suite.sizes for problem in suite.names]
        own, *others = (
            np.concatenate([counts(suite, method, n, options.cache) for n in suite.sizes])
            for method in ("lem", *suite.peers, *options.controls)
        )
        rows = [
            [peer, target, *compare(theirs[..., place], own[..., place], suite.budget * np.array(sizes))]
            for peer, theirs in zip([*suite.peers, *options.controls], others, strict=True)
            for place, target in enumerate(TARGETS)
        ]
        header = [
            "Peer",
            "Target",
            "Speed-up",
            "Both solve",
            "All",
            "Solved by both / `lem` / peer / neither",
        ]
        print(f"## {name}\n\n{_table(header, rows)}", flush=True)


if __name__ == "__main__":
    main()
