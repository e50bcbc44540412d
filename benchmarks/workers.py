"""How busy eight workers are, and how many evaluations they need, when run times vary.

    python benchmarks/workers.py [runs]

`minimize` runs as it is, but on workers with a simulated clock. Run times are log-normal with sigma 1.
The method's own time and the start of processes are left out, as they would be small beside real run times.
Evaluations still in flight when the threshold is reached are not counted.
"""

import sys
from collections import deque
from unittest import mock

import numpy as np

import nkcore
from nkcore.evaluation.call import Timed
from nkcore.problems.functions import function_problem

WORKERS, BUDGET = 8, 4000
PROBLEMS = [("sphere", 10), ("rosenbrock", 4), ("rosenbrock", 10), ("rastrigin", 10), ("mixed", 12)]
MODES = {"batches": {}, "min_batch=8": {"min_batch": WORKERS}, "asynchronous": {"asynchronous": True}}


class SimulatedWorkers:
    def __init__(self, call, how, seed, _) -> None:  # noqa: ANN001
        self.call, self.count, self.rng = call, how.workers, np.random.default_rng(seed)
        self.now = self.busy = 0.0
        self.running: list[tuple[float, int, np.ndarray]] = []
        SimulatedWorkers.latest = self

    def advance(self, waiting: deque) -> tuple[int, Timed]:
        while waiting and len(self.running) < self.count:
            self.running.append((self.now + self.rng.lognormal(0, 1), *waiting.popleft()))
        self.running.sort(key=lambda task: task[0])
        self.busy += len(self.running) * (self.running[0][0] - self.now)
        self.now, ticket, row = self.running.pop(0)
        return ticket, self.call(row)

    def close(self) -> None:
        pass


def run(name: str, n: int, seed: int, options: dict) -> tuple[float, float, float]:
    """The evaluations to the problem's threshold, the time taken and the workers' busy share."""
    problem = function_problem(name, n, shifted=True, seed=seed)
    with mock.patch("nkcore.optimize.minimize.Workers", SimulatedWorkers):
        result = nkcore.minimize(
            lambda design: problem.evaluate(problem.space.encode(design)[None])[0],
            problem.space,
            budget=BUDGET,
            target=problem.threshold,
            seed=seed,
            workers=WORKERS,
            progress=False,
            **options,
        )
    pool = SimulatedWorkers.latest
    return result.evaluations, pool.now, pool.busy / (WORKERS * pool.now)


def main(runs: int = 11) -> None:
    """Ratios are geometric means of medians, with 95% intervals from resampled runs."""
    found = {
        mode: np.array([[run(*problem, seed, options) for seed in range(runs)] for problem in PROBLEMS])
        for mode, options in MODES.items()
    }
    draws = np.random.default_rng(0).integers(runs, size=(1000, runs))
    for mode, own in found.items():
        base = found["batches"]
        evaluations, time = np.exp(np.log(np.median(own, 1) / np.median(base, 1)).mean(0))[:2]
        resampled = np.log(np.median(own[:, draws, 0], 2) / np.median(base[:, draws, 0], 2)).mean(0)
        low, high = np.exp(np.quantile(resampled, [0.025, 0.975]))
        print(
            f"{mode:13} busy {own[..., 2].mean():.0%}, time x{time:.2f},",
            f"evaluations x{evaluations:.2f} ({low:.2f} to {high:.2f})",
            f"of medians {np.median(own[..., 0], 1)}",
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
