"""How often each kind of 95% interval holds the truth: `python benchmarks/interval_coverage.py`.

A pool of many runs stands for a condition, so its own means are the truth. Samples are drawn from it with
replacement, and each gets its intervals as a study of that size would. The tests run a few of these cases.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import nkcore
from nkcore.api.simulation import Simulation
from nkcore.conditions.scopes import series_limits
from nkcore.outcomes import RUN_OUTCOMES
from nkcore.statistics.intervals import mean_interval, median_rank
from nkcore.statistics.ratios import geometric_ratio
from nkcore.study.bundled import ROOT

Check = tuple[str, str, bool]  # the kind of interval, the case, and whether it held the truth


def pool(size: int, **settings: Any) -> Simulation:
    """A simulation with each run's curves. An optimiser keeps no traces, so its runs are made one by one."""
    if settings.get("method", "hybrid") == "hybrid":
        return nkcore.simulate(replicates=size, traces=True, **settings)
    each = [nkcore.simulate(replicates=1, seed=seed, **settings) for seed in range(size)]
    runs = {name: np.concatenate([one.runs[name] for one in each]) for name in each[0].runs}
    traces = {name: np.array([one.curves[name] for one in each]) for name in ("best", "mean")}
    return resample(replace(each[0], runs=runs, traces=traces), np.arange(size))


def resample(whole: Simulation, chosen: np.ndarray) -> Simulation:
    curves = {}
    for name, traces in whole.traces.items():
        own = traces[chosen]
        curves[name] = own[0] + (own - own[0]).mean(axis=0)
        curves[f"{name}_se"] = (own - own[0]).std(axis=0, ddof=1) / len(own) ** 0.5
    return replace(whole, runs={name: values[chosen] for name, values in whole.runs.items()}, curves=curves)


def truths(whole: Simulation) -> dict[str, float]:
    runs = whole.runs
    means = {name: runs[name].mean() for name in RUN_OUTCOMES}
    if runs["reached_target"].sum() > 0:
        means["evaluations_to_target"] = _spent(whole).sum() / runs["reached_target"].sum()
    return {name: mean for name, mean in means.items() if not np.isnan(mean)}


def _spent(simulation: Simulation) -> np.ndarray:
    return np.fmin(simulation.runs["evaluations_to_target"], simulation.runs["evaluations"])


def _holds(low: Any, truth: Any, high: Any) -> Any:
    slack = 1e-12 * np.abs(truth)
    return (low <= truth + slack) & (truth - slack <= high)


def _kind(outcome: str) -> str:
    if outcome == "evaluations_to_target":
        return "running time"
    return "share" if RUN_OUTCOMES[outcome].unit == "share" else "mean"


def alone(whole: Simulation, size: int, draws: int, rng: np.random.Generator) -> Iterator[Check]:
    true, times = truths(whole), np.nan_to_num(whole.runs["evaluations_to_target"], nan=np.inf, posinf=np.inf)
    steps = np.unique(np.geomspace(1, len(whole.curves["best"]), 6).astype(int)) - 1
    rank, median = median_rank(size), np.median(times)
    medians = {name: np.median(traces[:, steps], axis=0) for name, traces in whole.traces.items()}
    for chosen in rng.integers(len(times), size=(draws, size)):
        sample = resample(whole, chosen)
        yield "peak_best", "", _holds(sample.peak_best_low, whole.peak_best, sample.peak_best_high)
        for outcome, truth in true.items():
            own = sample.estimate(outcome)
            yield _kind(outcome), outcome, _holds(own.low, truth, np.nan_to_num(own.high, nan=np.inf))
        for name in whole.traces:
            if whole.settings["moves"]:
                means, errors = sample.curves[name][steps], sample.curves[f"{name}_se"][steps]
                band = mean_interval(means, errors, size, series_limits(sample.settings, sample._scope, name))
                kind, held = "band of means", _holds(band.low, whole.curves[name][steps], band.high)
            else:
                ordered = np.sort(whole.traces[name][chosen][:, steps], axis=0)
                kind, held = "band of medians", _holds(ordered[rank - 1], medians[name], ordered[-rank])
            yield from (
                (kind, f"{name} at step {step + 1}", own) for step, own in zip(steps, held, strict=True)
            )
        if np.isfinite(median):
            ordered = np.sort(times[chosen])
            yield "median", "", _holds(ordered[rank - 1], median, ordered[-rank])


def paired(wholes: list[Simulation], size: int, draws: int, rng: np.random.Generator) -> Iterator[Check]:
    first, second = map(truths, wholes)
    spent = np.array([_spent(whole) for whole in wholes])
    missed = np.array([whole.runs["reached_target"] == 0 for whole in wholes])
    ratio = np.exp(np.log(spent[0] / spent[1]).mean())
    for chosen in rng.integers(spent.shape[1], size=(draws, size)):
        samples = [resample(whole, chosen) for whole in wholes]
        for outcome in first.keys() & second.keys():
            if outcome != "evaluations_to_target" or not missed[:, chosen].all(axis=1).any():
                own, truth = nkcore.compare(*samples, outcome), first[outcome] - second[outcome]
                yield f"paired {_kind(outcome)}", outcome, _holds(own.low, truth, own.high)
        own = geometric_ratio(spent[:, chosen], missed[:, chosen])
        if wholes[0].settings["method"] != "hybrid" and own.reading != "unknown":
            yield "speed-up", "", _holds(own.low, ratio, own.high)


def coverage(checks: Iterator[Check], draws: int) -> dict[tuple[str, str], float]:
    """The share of draws that gave no wrong interval. A draw that gives no interval misleads nobody."""
    misses: dict[tuple[str, str], int] = defaultdict(int)
    for kind, case, held in checks:
        misses[kind, case] += not held
    return {key: 1 - count / draws for key, count in misses.items()}


def _families() -> Iterator[tuple[int, dict[str, Any], list[dict[str, Any]]]]:
    """The size of a pool, a problem, and methods. Each is paired with the one before it."""
    hybrids = [
        {"schedule": "0:110"},
        {"schedule": "0:100"},
        {"schedule": "4:20"},
        {"schedule": "4:20", "inheritance": "lamarckian"},
        {"schedule": "100:0"},
        {"schedule": "4:20", "population_size": 4},
    ]
    for k in (2, 6, 14):
        yield 5000, {"n": 15, "k": k}, hybrids
    yield 5000, {"n": 15, "k": 10}, [{"schedule": "0:1000", "elite_share": 0, "population_size": 10}]
    yield 2000, {"n": 15, "k": 6, "change_every": 20}, hybrids[1:3]
    yield 2000, {"n": 40, "k": 4, "normalise": False}, hybrids[1:3]
    yield 3000, {"n": 15, "k": 6, "measures": True}, hybrids[1:5]
    for size in (4, 50):
        table = {"path": ROOT / "config/studies/data/made-up-landscape.csv", "population_size": size}
        yield 5000, table, hybrids[1:5]
    optimizers = [
        {"method": "ga", "budget": 600},
        {"method": "duolem", "budget": 600},
        {"method": "lem", "budget": 120},
    ]
    for function in ("sphere", "step", "rastrigin", "rosenbrock"):
        yield 500, {"problem": function, "n": 4}, optimizers
    yield 500, {"problem": "sphere", "n": 4, "stop_when_solved": True}, optimizers


def main(draws: int = 1000) -> None:
    found: dict[tuple[str, int], list[tuple[float, str]]] = defaultdict(list)
    rng = np.random.default_rng(1)
    for runs, problem, methods in _families():
        pools = [pool(runs, **problem, **method) for method in methods]
        for at, size in np.ndindex(len(pools), 2):
            size = (10, 100)[size]
            shares = coverage(alone(pools[at], size, draws, rng), draws)
            shares |= coverage(paired(pools[at - 1 : at + 1], size, draws, rng), draws) if at else {}
            for (kind, case), share in shares.items():
                found[kind, size].append((share, f"{case} {problem | methods[at]}"))
    print("| Interval | Replicates | Cases | Median | Least | Where |\n| --- | --- | --- | --- | --- | --- |")
    for (kind, size), own in sorted(found.items()):
        median, (least, where) = np.median([share for share, _ in own]), min(own)
        print(f"| {kind} | {size} | {len(own)} | {median:.1%} | {least:.1%} | {where} |")


if __name__ == "__main__":
    main()
