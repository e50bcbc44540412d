"""A user's folder with one study in it, run by the real command or, to save time, in this process."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from nkcore.digests import PACKAGE
from nkcore.jobs.folders import BANK, FIGURES, SIMULATE, Store
from nkcore.launch.job import complete
from nkcore.planning.packing import JobSize
from nkcore.planning.plan import Plan
from nkcore.store.results import Database
from nkcore.study.schema import read_study

NKCORE = (sys.executable, str(PACKAGE))


def sweep(k=(1, 4), **method):
    hybrid = {"kind": "hybrid", "schedule": ["0:20", "4:4"], "population_size": 10} | method
    return {"problem": {"kind": "nk", "n": 8, "k": list(k)}, "method": hybrid}


class Folder:
    def __init__(self, path, name="study", **study):
        self.path, self.name = Path(path), name
        self.path.mkdir(parents=True, exist_ok=True)
        self.file, self.results = self.path / f"{name}.yaml", self.path / "results" / name
        self.store, self.database = Store(self.results), self.results / "results.duckdb"
        self.study = {"seed": 3, "replicates": 12, "sweeps": [sweep()], "figures": []}
        self.edit(**study)

    def edit(self, **keys):
        self.study |= keys
        self.file.write_text(json.dumps(self.study, ensure_ascii=False), "utf-8")  # JSON is YAML
        return self

    def copy_to(self, path):
        """With its results, which is quicker than computing them again."""
        shutil.copytree(self.path, path, symlinks=True, dirs_exist_ok=True)
        copy = Folder(path, self.name, **self.study)
        copy.order()
        return copy

    def command(self, *flags):
        return [*NKCORE, "run", self.file.name, *flags]

    def call(self, *words, status=0):
        """Run a program here, and return all that it printed."""
        done = subprocess.run(
            words,
            cwd=self.path,
            env=os.environ | {"PWD": str(self.path)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def run(self, *flags, status=0):
        return self.call(*self.command("--cores", "1", *flags), status=status)

    def plan(self, replicates=None, repeat=(), will_run=True, **size):
        return Plan(read_study(self.file, replicates), self.store, JobSize(**size), repeat, will_run)

    def order(self, **options):
        plan = self.plan(**options)
        plan.order()
        return plan

    def compute(self, draw=False, **options):
        """Do what the workflow would, and return the plan that it followed."""
        plan = self.order(**options)
        for job in plan.pending.values():
            if draw or job.rule != FIGURES:
                complete(self.store, job.name, job.threads)
        return plan

    def sql(self, query):
        with Database(self.database, threads=1) as database:
            return database.connection.execute(query).fetchall()

    def runs(self):
        return self.sql("SELECT * FROM runs ORDER BY condition, replicate")

    def afresh(self):
        """The rows of the same study when it is computed from nothing."""
        other = Folder(self.path, f"afresh-{len(list(self.path.glob('afresh-*')))}", **self.study)
        other.compute()
        return other.runs()

    def finished(self):
        """When each finished bank or simulate job wrote its receipt."""
        names = [name for rule in (BANK, SIMULATE) for name in self.store.names(rule)]
        return {
            name: (self.store.folder(name) / "done.json").stat().st_mtime_ns
            for name in names
            if self.store.receipt(name)
        }


def rules_of(plan):
    return {job.rule for job in plan.pending.values()}
