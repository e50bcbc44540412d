"""Measure the workflow at a large size: time, memory and disk, queries on `summary`, and planning.

    python benchmarks/scale.py FOLDER --replicates 50000    # 30 million runs, in FOLDER/results
    python benchmarks/scale.py FOLDER --plan 10000          # a dry run of about so many jobs

A folder that already holds the results is only measured. The figures come from the jobs' own receipts.
"""

import argparse
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from nkcore.digests import PACKAGE
from nkcore.jobs.folders import BANK, RULES, SIMULATE, Store
from nkcore.planning.plan import Plan
from nkcore.store.results import Database
from nkcore.study.bundled import ROOT, find_study
from nkcore.study.schema import read_study

STUDY = "todd2020"
QUERY = """SELECT k, arg_max(schedule, peak_best) FROM summary
WHERE inheritance = 'darwinian' AND genes_examined = 15 GROUP BY k ORDER BY k"""


def run(folder: Path, *flags: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, str(PACKAGE), "run", STUDY, *flags]
    began, before = time.perf_counter(), os.times()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    print(next(line for line in done.stderr.splitlines() if line.startswith(STUDY)))
    print(f"The command took {cpu:.1f} s of CPU and {time.perf_counter() - began:.1f} s on the clock.")


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def report_jobs(store: Store) -> None:
    print(f"{'rule':10}{'jobs':>6}{'CPU s':>10}{'peak MB':>10}{'disk MB':>10}")
    for rule in RULES:
        receipts = [receipt for name in store.names(rule) if (receipt := store.receipt(name))]
        seconds = sum(receipt["cpu_seconds"] for receipt in receipts)
        peak = max(receipt["peak_megabytes"] for receipt in receipts)
        disk = sum(sum(receipt["files"].values()) for receipt in receipts) / 1e6
        print(f"{rule:10}{len(receipts):6}{seconds:10.1f}{peak:10}{disk:10.1f}")
    print(f"All results: {megabytes(store.results):,.0f} MB")


def report_queries(store: Store) -> None:
    """Time the docs' queries that read `summary` and not `runs`, each on a new connection."""
    pages = (page.read_text("utf-8") for page in sorted(ROOT.glob("docs/*.md")))
    documented = [query for page in pages for query in re.findall(r"```sql\n(.*?)```", page, re.S)]
    wanted = [q for q in documented if "FROM summary" in q and not re.search(r"\b(runs|compare|CREATE)\b", q)]
    seconds = []
    for query in (QUERY, *wanted):
        began = time.perf_counter()
        with Database(store.results, threads=1) as database:
            database.connection.execute(query).fetchall()
        seconds.append(time.perf_counter() - began)
    print(f"The slowest of {len(seconds)} queries on summary took {max(seconds):.3f} s, with connecting.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--replicates", type=int, default=50_000)
    parser.add_argument("--cores", default="1")
    parser.add_argument("--plan", type=int, metavar="JOBS")
    options = parser.parse_args()
    store, size = Store(options.folder / "results" / STUDY), f"replicates={options.replicates}"
    if options.plan:
        jobs = Plan(read_study(find_study(STUDY), options.replicates), store).pending.values()
        seconds = sum(job.seconds for job in jobs if job.rule in (BANK, SIMULATE))
        run(options.folder, "--dry-run", "--config", size, f"job_seconds={seconds / options.plan}")
        return
    if not (store.results / "report.html").exists():
        run(options.folder, "--cores", options.cores, "--config", size)
    report_jobs(store)
    report_queries(store)


if __name__ == "__main__":
    main()
