"""The process of a job: ordinary for users' parts, and quick to start for built-in studies."""

import sys

from nkcore.jobs.folders import BANK, RECEIPT, SIMULATE
from tests.workflow.folder import NKCORE, Folder, sweep

MODEL = """
import gc, sys
import pandas, scipy.linalg

if "job" in sys.argv:
    log = open("log.txt", "a")  # never closed or flushed
    print(gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), file=log)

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
    folder.call(sys.executable, "model.py", "job")
    as_script = (tmp_path / "log.txt").read_text()
    jobs = len(outputs_of_jobs(folder))
    assert jobs and as_script and (tmp_path / "log.txt").read_text() == as_script * (1 + jobs)


def test_hybrid_jobs_on_nk_landscapes_import_nothing_heavy(tmp_path):
    sweeps = [sweep() | {"problem": {"kind": "nk", "n": [8, 30], "k": 2}}]
    outputs_of_jobs(Folder(tmp_path, "compiling", replicates=2, sweeps=sweeps))  # which does import SciPy
    outputs = outputs_of_jobs(Folder(tmp_path, replicates=2, sweeps=sweeps), "-X", "importtime")
    imported = {line.rpartition("|")[2].strip() for output in outputs for line in output.splitlines()}
    assert "numba" in imported
    assert imported & {"pandas", "scipy.linalg", "scipy.special", "duckdb", "altair", "tqdm"} == set()
