"""Evaluations to the optimum on the PBO suite, for `lem` and P3. Prints a table of docs/lem-discrete.md.

python benchmarks/bit_strings.py [--sizes N ...] [--in-flight COUNT] [--design NAME] [--peer FILE]
"""

import argparse
import contextlib
import json
import runpy
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import ioh
import numpy as np
from speed_ups import speed_up

from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.loop import Proposal, Search
from nkcore.lem.space import Nominal, Space

BUDGET = 100  # evaluations for each bit
TRAP = 24
FAMILIES = {
    "OneMax and linear (1, 3 to 5)": [1, 3, 4, 5],
    "OneMax with plateaus, epistasis or ruggedness (6 to 10)": [6, 7, 8, 9, 10],
    "LeadingOnes and its variants (2, 11 to 17)": [2, *range(11, 18)],
    "Ising models (19 to 21)": [19, 20, 21],
    "LABS, independent set, N-Queens, traps, NK (18, 22 to 25)": [18, 22, 23, 24, 25],
    "All": list(range(1, 26)),
}
# The simpler designs that lem was compared with, each made by taking parts out.
DESIGNS: dict[str, contextlib.AbstractContextManager] = {
    "lem": contextlib.nullcontext(),
    "broods": mock.patch("nkcore.lem.improved.breeding.suits", lambda coding: False),
    "climb": mock.patch("nkcore.lem.improved.linkage.Linkage._pass_turn", lambda self: self._context.nothing),
}

Method = Callable[[Callable[[np.ndarray], float], int, int], None]
Records = list[tuple[int, float]]  # the evaluation and value of each new best


class Finished(Exception):
    """The target is reached, or the budget is spent."""


def lem(objective: Callable[[np.ndarray], float], n: int, seed: int, in_flight: int = 1) -> None:
    """The oldest design is told whenever `in_flight` are out."""
    search = Search(Space({f"x{i}": Nominal([0, 1]) for i in range(n)}), LemSettings(budget=10**6), seed)
    waiting: deque[Proposal] = deque()
    while True:
        waiting.extend(search.ask(in_flight - len(waiting)))
        proposal = waiting.popleft()
        search.tell(proposal, objective(proposal.row.astype(int)))


def problem(number: int, n: int) -> ioh.ProblemType:
    """Traps come in blocks of five."""
    return ioh.get_problem(number, 1, 5 * round(n / 5) if number == TRAP else n, ioh.ProblemClass.PBO)


def run(method: Method, number: int, n: int, seed: int, target: float) -> Records:
    function, rng = problem(number, n), np.random.default_rng([number, n, seed])
    bits = function.meta_data.n_variables
    order, flips = rng.permutation(bits), rng.integers(2, size=bits)
    records: Records = []

    def objective(string: np.ndarray) -> float:
        value, count = function((string[order] ^ flips).tolist()), function.state.evaluations
        if not records or value > records[-1][1]:
            records.append((count, value))
        if value >= target or count == BUDGET * n:
            raise Finished
        return -value

    with contextlib.suppress(Finished):
        method(objective, bits, seed)
    return records


def evaluations(methods: dict[str, Method], number: int, n: int, seeds: range, cache: Path) -> np.ndarray:
    """By method and run. Where the optimum is unknown, the target is the first method's best of all runs."""
    target, counts = problem(number, n).optimum.y - 1e-9, []
    for name, method in methods.items():
        file = cache / f"{name}-{number}-{n}-{seeds.start}-{seeds.stop}.json"
        if not file.exists():
            file.write_text(json.dumps([run(method, number, n, seed, target) for seed in seeds]))
        runs = json.loads(file.read_text())
        if target == np.inf:
            target = max(records[-1][1] for records in runs) - 1e-9
        counts.append([next((at for at, value in own if value >= target), BUDGET * n) for own in runs])
    return np.array(counts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[49, 100], help="squares, for the lattices")
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--in-flight", type=int, default=1, help="designs asked for and not yet told")
    parser.add_argument("--design", choices=list(DESIGNS), default="lem")
    parser.add_argument("--peer", type=Path, default=Path(__file__).with_name("pyramid.py"), help="has a p3")
    parser.add_argument("--cache", type=Path, default=Path("results/bit-strings"), help="delete it to rerun")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    methods = {
        options.peer.stem: runpy.run_path(str(options.peer))["p3"],
        f"{options.design}{options.in_flight}": partial(lem, in_flight=options.in_flight),
    }
    cases = [(number, n) for n in options.sizes for number in FAMILIES["All"]]
    seeds = range(1, options.runs + 1)
    with DESIGNS[options.design]:
        peer, own = np.stack([evaluations(methods, *case, seeds, options.cache) for case in cases], axis=1)
    numbers, sizes = np.array(cases).T
    solved = np.median([own, peer], axis=2) < BUDGET * sizes
    groups = {name: np.isin(numbers, family) for name, family in FAMILIES.items()}
    groups |= {f"All at {n} bits": sizes == n for n in options.sizes}
    groups["Those that both solve"] = solved.all(axis=0)
    print("| Problems | Speed-up | Solved: `lem`, P3, of |\n|---|---:|---:|")
    for name, chosen in groups.items():
        counts = ", ".join(map(str, [*solved[:, chosen].sum(axis=1), chosen.sum()]))
        print(f"| {name} | {speed_up(peer[chosen], own[chosen])} | {counts} |")
    print("\n| Problem | Bits | `lem` | P3 |\n|---:|---:|---:|---:|")
    for (number, n), ours, theirs in zip(cases, own, peer, strict=True):
        print(f"| {number} | {n} | {np.median(ours):,.0f} | {np.median(theirs):,.0f} |")


if __name__ == "__main__":
    main()
