"""The processor time that `lem` itself takes for an evaluation: python benchmarks/lem_cost.py"""

import time

import numpy as np

from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.improved.strategy import ImprovedLem
from nkcore.problems.functions import FUNCTIONS, function_problem


def milliseconds(name: str, n: int, budget: int) -> float:
    problem = function_problem(name, n, seed=1)
    strategy = ImprovedLem(problem.space, LemSettings(), np.random.default_rng(1))
    count, began = 0, time.process_time()
    while count < budget:
        rows = strategy.ask()
        paused = time.process_time()
        costs = problem.evaluate(rows)
        began += time.process_time() - paused
        strategy.tell(rows, costs)
        count += len(rows)
    return 1000 * (time.process_time() - began) / count


def main() -> None:
    milliseconds("mixed", 6, 200)  # loads the kernels
    print("Milliseconds an evaluation, over the first 3,000\n")
    print("| Variables |", " | ".join(FUNCTIONS), "|\n|---" + "|---:" * len(FUNCTIONS) + "|")
    for n in (4, 10, 30, 100, 180, 1000):
        print(f"| {n} |", " | ".join(f"{milliseconds(name, n, 3000):.3f}" for name in FUNCTIONS), "|")


if __name__ == "__main__":
    main()
