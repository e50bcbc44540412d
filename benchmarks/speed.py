"""Time each feature through each interface, and print the tables of docs/performance.md.

    python benchmarks/speed.py [--yardstick baseline.py] [SECTION ...]

The yardstick is a straightforward numba program for Todd et al.'s experiment, with the functions
`simulate` and `whole_paper_cpu_seconds`. Without one, plain.py stands in. Run this on a quiet machine.
"""

import argparse
import compileall
import itertools
import re
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import plain
from timing import command, job_seconds, load_yardstick, seconds_each, table, workflow

import nkcore
from nkcore.conditions.condition import Condition, Subject
from nkcore.landscapes.bank import Bank
from nkcore.running.engine import run_methods
from nkcore.study.bundled import ROOT, find_study
from nkcore.study.schema import read_study

Row = tuple[object, ...]
YARDSTICK_SECONDS = 240  # the size of each study in `features`
MEASURED = {"small.csv": [2, 4, 3, 5, 2, 4, 3], "large.csv": [4] * 10}

# Each case changes N=15, K=5 and a population of 50. All run the paper's grid of 28 conditions.
CASES: list[tuple[dict[str, Any], dict[str, Any]]] = [
    *(({"n": n}, {}) for n in (9, 15, 20, 100, 1024)),
    *(({"n": n, "k": k}, {}) for n, k in ((15, 14), (18, 3), (20, 12))),
    *(({"n": n}, {"population_size": 17, "genes_examined": [1]}) for n in (9, 20)),
    *(({}, {"population_size": size}) for size in (17, 300, 10_000)),
    ({}, {"events": 10_000}),
    ({}, {"genes_examined": [3, 7]}),
    *(({"n": n, "neighbourhood": "random"}, {}) for n in (15, 100)),
    ({"n": 100}, {"genes_examined": [3, 20]}),
    *(({"kind": "file", "path": path}, {}) for path in MEASURED),
    *((change, {}) for change in ({"q": 3}, {"p": 0.7}, {"exponent": 2.5}, {"change_every": 25})),
    *(({}, {"selection": scheme}) for scheme in ("tournament", "truncation", "proportional")),
    *(({}, change) for change in ({"parents": 3}, {"crossover": "two_point"}, {"elite_share": 0.4})),
    *(({}, change) for change in ({"accept_worse": 0.1}, {"temperature": 0.02}, {"learning_cost": 0.01})),
    ({}, {"inheritance": "lamarckian", "lamarckian_probability": [0.3, 0.6]}),
    *(({}, {switch: True}) for switch in ("measures", "traces")),
]


def paper_kernels(replicates: int) -> None:
    """The paper's banks and runs, with no process to start and no file to write."""
    conditions, bank = read_study(find_study("todd2020")).conditions, Bank(1, range(replicates))
    for subject in {one.subject.key: one.subject for one in conditions}.values():
        run_methods(subject, [], Bank(1, range(replicates), facts={}))
        methods = dict.fromkeys(one.computed for one in conditions if one.subject.key == subject.key)
        run_methods(subject, list(methods), bank)


class Bench:
    def __init__(self, folder: Path, yardstick: Path | None) -> None:
        self.folder, self.rng = folder, np.random.default_rng(1)
        self.yardstick = cache(partial(load_yardstick, yardstick)) if yardstick else None
        for name, alleles in MEASURED.items():
            genotypes = map("".join, itertools.product(*("ACGTU"[:count] for count in alleles)))
            (folder / name).write_text(
                "genotype,fitness\n" + "".join(f"{one},{self.rng.random():.6f}\n" for one in genotypes)
            )

    def paper(self) -> None:
        command(self.folder, "-m", "nkcore", "run", "todd2020", "--config", "replicates=1")  # compile
        (self.folder / "results").rename(self.folder / "warm-up")
        theirs = self.yardstick().whole_paper_cpu_seconds(30) if self.yardstick else float("nan")
        whole, results = (
            command(self.folder, "-m", "nkcore", "run", "todd2020"),
            self.folder / "results" / "todd2020",
        )
        parts = {rule: job_seconds(results, rule) for rule in ("bank", "simulate", "database", "figures")}
        kernels, jobs = 5000 * seconds_each(paper_kernels, 16), parts["bank"] + parts["simulate"]
        rows: list[Row] = [("Yardstick", theirs, 1.0), ("Kernels: banks and runs", kernels, theirs / kernels)]
        rows += [("The same as jobs, with start-up and Parquet", jobs, theirs / jobs)]
        rows += [(f"Whole workflow ({whole.wall:.0f} s of wall time)", whole.cpu, theirs / whole.cpu)]
        table(
            "The paper",
            ["", "CPU seconds", "Times faster"],
            [*rows, *((f"- {rule}", spent, "") for rule, spent in parts.items())],
        )
        queries = [
            query
            for query in re.findall(r"(?s)```sql\n(.*?)```", (ROOT / "docs/database.md").read_text())
            if "--" not in query
        ]
        with nkcore.Results(results) as opened:
            times = [
                1e3 * seconds_each(lambda count, q=query: [opened.sql(q).fetchall() for _ in range(count)])
                for query in queries
            ]
            chart = partial(opened.chart, x="schedule", where={"k": 6})
            rows = [
                ("The docs' queries: median", float(np.median(times))),
                ("The docs' queries: slowest", max(times)),
            ]
            rows += [("`Results.chart`", 1e3 * seconds_each(lambda count: [chart() for _ in range(count)]))]
        rows += [
            ("`nkcore sql`", 1e3 * command(self.folder, "-m", "nkcore", "sql", "todd2020", queries[0]).cpu)
        ]
        table("Questions to its 3 million runs", ["", "CPU ms"], rows)

    def _theirs(self, problem: dict[str, Any], method: dict[str, Any], events: int) -> tuple[str, float]:
        """An optional setting is left out of the yardstick's work, which favours the yardstick."""
        size, alleles = method.get("population_size", 50), MEASURED.get(problem.get("path", ""))
        moves = sum(alleles) - len(alleles) if alleles else problem["n"]
        examined = [moves if count == "steepest" else count for count in method["genes_examined"]]
        if self.yardstick and not alleles and moves <= 20:
            simulate = self.yardstick(events).simulate
            return "yardstick", seconds_each(
                lambda count: simulate(count, problem["k"], examined, moves, size, 0.5 / moves), 1
            )
        if alleles:
            land = plain.tabulated(alleles, self.rng.random(np.prod(alleles)))
        else:
            land = plain.nk(moves, problem["k"], "neighbourhood" in problem, self.rng)
        return "plain.py", events / 100 * seconds_each(
            lambda count: [plain.run_grid(land, size, examined) for _ in range(count)], 1
        )

    def _feature(self, number: int, of_problem: dict[str, Any], of_method: dict[str, Any]) -> Row:
        problem = of_problem if "path" in of_problem else {"kind": "nk", "n": 15, "k": 5} | of_problem
        grid = {
            "kind": "hybrid",
            "inheritance": ["darwinian", "lamarckian"],
            "genes_examined": [1, "steepest"],
            "mutation_rate": "0.5/n",
        }
        method = grid | of_method
        events = method.pop("events", 100)
        method["schedule"] = [f"{life}:{events // (life + 1)}" for life in plain.LIFETIMES]
        against, theirs = self._theirs(problem, method, events)
        subject = Subject.read(problem, self.folder)
        axes = [value if isinstance(value, list) else [value] for value in method.values()]
        methods = [
            Condition.read(subject, dict(zip(method, values, strict=True))).computed
            for values in itertools.product(*axes)
        ]
        replicates = max(1, round(YARDSTICK_SECONDS / theirs))
        ours = seconds_each(
            lambda count: run_methods(subject, list(dict.fromkeys(methods)), Bank(1, range(count))),
            1 + 8 * ("path" in problem),
        )
        whole = workflow(
            self.folder,
            f"case{number}",
            {"replicates": replicates, "sweeps": {"problem": problem, "method": method}},
        )
        theirs = (theirs + self._theirs(problem, method, events)[1]) / 2  # a machine's pace drifts
        results = self.folder / "results" / f"case{number}"
        column, view = ("best", "traces") if "traces" in method else ("best_ever", "runs")
        query = f"SELECT schedule, avg({column}) FROM {view} GROUP BY ALL"
        with nkcore.Results(results) as opened:
            asking = 1e3 * seconds_each(
                lambda count: [opened.sql(query).fetchall() for _ in range(count)], 0.2
            )
        name = ", ".join(
            f"{key}: {value}"
            for key, value in (of_problem | of_method).items()
            if key not in ("kind", "inheritance")
        )
        total = theirs * replicates
        return (
            name,
            against,
            total,
            theirs / ours,
            whole.cpu,
            total / whole.cpu,
            job_seconds(results, "figures"),
            asking,
        )

    def features(self, only: str = "") -> None:
        headings = [
            "Case",
            "Against",
            "Its CPU seconds",
            "Python: times faster",
            "Workflow: CPU seconds",
            "Times faster",
            "Of which figures and report",
            "SQL, CPU ms",
        ]
        table(
            "Features",
            headings,
            (self._feature(number, *case) for number, case in enumerate(CASES) if re.search(only, str(case))),
        )

    def cliffs(self) -> None:
        def nanoseconds(**settings: Any) -> Iterator[float]:
            for schedule in ("0:2000", "2000:0"):
                simulate = partial(
                    nkcore.simulate,
                    **{"n": 15, "k": 4, "normalise": False, "genes_examined": 1, "schedule": schedule}
                    | settings,
                )
                yield (
                    1e9
                    * seconds_each(lambda count, s=simulate: s(replicates=count))
                    / simulate(replicates=1).runs["evaluations"][0]
                )

        rows = [(f"N = {n}", *nanoseconds(n=n)) for n in (15, 16, 17, 20, 21, 31, 32, 33, 63, 64, 65, 1024)]
        rows += [
            (f"Population {size}", *nanoseconds(population_size=size))
            for size in (17, 50, 63, 64, 65, 255, 256, 257, 640, 641, 10_000)
        ]
        table("Nanoseconds for each evaluation", ["", "Birth", "Learning step"], rows)

    def starting(self) -> None:
        tiny = {
            "replicates": 10,
            "sweeps": {
                "problem": {"kind": "nk", "n": 9, "k": 2},
                "method": {"kind": "hybrid", "schedule": ["0:20", "4:4"]},
            },
        }
        cache = {"NKCORE_CACHE_DIR": str(self.folder / "cache")}
        cold = workflow(self.folder, "cold", tiny, **cache)
        timed = {
            "`import nkcore`": command(self.folder, "-c", "import nkcore"),
            "`nkcore --help`": command(self.folder, "-m", "nkcore", "--help"),
            "A first `nkcore.simulate`, compiled before": command(
                self.folder, "-c", "import nkcore; nkcore.simulate(n=9, k=2)", **cache
            ),
            "A tiny study": workflow(self.folder, "tiny", tiny, **cache),
            "The same with nothing to do": workflow(self.folder, "tiny", tiny, **cache),
            "The same with nothing compiled": cold,
        }
        table("Starting", ["", "Wall seconds"], ((name, spent.wall) for name, spent in timed.items()))

    def optimizers(self) -> None:
        def row(n: int) -> Iterator[object]:
            yield f"{n:,}"
            for method in ("ga", "unilem", "duolem", "lem"):
                yield (
                    1e6
                    / 3000
                    * seconds_each(
                        lambda count, m=method: nkcore.simulate(
                            "rosenbrock", m, n=n, budget=3000, replicates=count
                        )
                    )
                )
            space = {f"x{at}": nkcore.Real(-5, 5) for at in range(n)}
            yield (
                1e6
                / 3000
                * seconds_each(
                    lambda count: [
                        nkcore.minimize(
                            lambda x: sum(abs(v - 1) for v in x.values()), space, budget=3000, seed=s
                        )
                        for s in range(count)
                    ]
                )
            )
            sweep = {"problem": {"kind": "rosenbrock", "n": n}, "method": {"kind": "lem", "budget": 3000}}
            yield workflow(self.folder, f"lem{n}", {"replicates": 4, "sweeps": sweep}).cpu

        headings = [
            "Variables",
            "`ga`",
            "`unilem`",
            "`duolem`",
            "`lem`",
            "`nkcore.minimize`",
            "Workflow, 4 runs of `lem`: CPU seconds",
        ]
        table(
            "Microseconds for each evaluation, over 3,000",
            headings,
            (list(row(n)) for n in (4, 30, 180, 1000)),
        )

    def others(self) -> None:
        import other_gas  # needs DEAP

        values = nkcore.landscape(n=15, k=6).fitness(
            [f"{genotype:015b}"[::-1] for genotype in range(1 << 15)]
        )
        (self.folder / "nk.csv").write_text(
            "genotype,fitness\n" + "".join(f"{at:015b},{value}\n" for at, value in enumerate(values))
        )
        listed, ours = (
            values.tolist(),
            partial(nkcore.simulate, schedule="0:100", mutation_rate=other_gas.RATE),
        )
        runners = {
            "DEAP": lambda count: [other_gas.with_deap(listed) for _ in range(count)],
            "numpy, all runs at once": lambda count: other_gas.with_numpy(values, count, self.rng),
            "nkcore, reading that table from a file": lambda count: ours(
                path=self.folder / "nk.csv", replicates=count
            ).runs["best_final"],
        }
        rows: list[Row] = []
        for name, runner in runners.items():
            each = seconds_each(runner, 4)
            finals = np.array(runner(min(2000, int(6 / each))))
            rows.append(
                (name, 1e6 * each, f"{finals.mean():.3f} ± {2 * finals.std() / len(finals) ** 0.5:.3f}")
            )
        rows.append(
            (
                "nkcore, building a new landscape for each run",
                1e6 * seconds_each(lambda count: ours(n=15, k=6, replicates=count)),
                "",
            )
        )
        table("One run of the GA", ["", "Microseconds", "Final best, ± 2 SE"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "sections", nargs="*", default=["paper", "features", "cliffs", "starting", "optimizers", "others"]
    )
    parser.add_argument("--yardstick", type=Path)
    parser.add_argument("--only", default="", help="a pattern that picks among the features")
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "nkcore", quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.yardstick)
        for section in options.sections:
            bench.features(options.only) if section == "features" else getattr(bench, section)()
