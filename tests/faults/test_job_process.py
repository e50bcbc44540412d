"""The process of a job: ordinary for users' parts, and quick to start for built-in studies."""

import sys

from nkcore.jobs.folders import BANK, RECEIPT, SIMULATE
from tests.workflow.folder import NKCORE, Folder, sweep

MODEL = """
import atexit, gc, sys
import pandas, scipy.linalg

log = open("log.txt", "a")  # never closed or flushed
log.write(f"{gc.isenabled()} {gc.get_threshold()} {gc.get_freeze_count()}\\n")
atexit.register(print, "handler ran")

def height(genes):
    return scipy.linalg.norm(pandas.Series(genes).to_numpy())
"""


def outputs_of_jobs(folder, *flags):
    jobs = [job for job in folder.order().pending.values() if job.rule in (BANK, SIMULATE)]
    receipts = [folder.store.folder(job.name) / RECEIPT for job in jobs]
    return [folder.call(sys.executable, *flags, NKCORE[1], "job", receipt) for receipt in receipts]


def test_a_part_finds_python_as_any_script_does(tmp_path):
    folder = Folder(tmp_path, replicates=1)
    folder.edit(sweeps=[sweep() | {"problem": {"kind": "custom", "n": 4, "fitness": "model.py:height"}}])
    (tmp_path / "model.py").write_text(MODEL)
    folder.call(sys.executable, "model.py")
    as_script = (tmp_path / "log.txt").read_text()
    outputs = outputs_of_jobs(folder)
    assert outputs and all("handler ran" in output for output in outputs)
    assert (tmp_path / "log.txt").read_text().count(as_script) >= 1 + len(outputs)


def test_built_in_hybrid_jobs_import_nothing_heavy(tmp_path):
    (tmp_path / "table.csv").write_text("genotype,fitness\n00,1\n01,2\n10,3\n11,4\n")
    problems = [{"kind": "nk", "n": [8, 30], "k": 2}, {"kind": "file", "path": "table.csv"}]
    sweeps = [sweep() | {"problem": problem} for problem in problems]
    outputs_of_jobs(Folder(tmp_path, "compiling", replicates=2, sweeps=sweeps))  # which does import SciPy
    outputs = outputs_of_jobs(Folder(tmp_path, replicates=2, sweeps=sweeps), "-X", "importtime")
    imported = {line.rpartition("|")[2].strip() for output in outputs for line in output.splitlines()}
    assert "numba" in imported
    assert imported & {"pandas", "scipy.linalg", "scipy.special", "duckdb", "altair", "tqdm"} == set()
