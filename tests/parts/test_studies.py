"""Users' parts in a study: grids, reruns, jobs and replay."""

import json
import re
import sys

import pytest

import nkcore
from nkcore.conditions.own_columns import built_in_names
from nkcore.launch.ending import ending
from nkcore.study.schema import read_study
from tests.workflow.folder import Folder

pytestmark = pytest.mark.slow

MODEL = """
import numpy as np
from helper import worth

def score(genes, power=1.0):
    return worth(genes[0]) + genes[1] * power

def share(fitness, rng, beta=1.0):
    return fitness * beta + 1

def looked_up(genes):
    return np.loadtxt("table.txt")[genes.sum()]
"""
CUSTOM = {"kind": "custom", "n": 5, "fitness": "model.py:score", "power": [1, 2.5]}
METHOD = {"kind": "hybrid", "schedule": "1:3", "population_size": 6}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "helper.py").write_text("def worth(allele):\n    return 1 * allele\n")
    method = METHOD | {"selection": ["rank", "model.py:share"], "beta": [0, 3]}
    return Folder(
        tmp_path,
        replicates=5,
        sweeps=[{"problem": [CUSTOM, {"kind": "nk", "n": 5, "k": 1}], "method": method}],
    )


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_settings_make_grids_and_columns_and_edits_rerun_only_what_uses_them(folder):
    assert folder.compute().runs_left == 9 * 5
    rows = folder.sql("SELECT fitness, power, selection, beta FROM summary ORDER BY condition")
    assert rows[:3] == [
        ("model.py:score", 1, *method)
        for method in [("rank", None), ("model.py:share", 0), ("model.py:share", 3)]
    ]
    assert folder.sql(
        "SELECT power, optimum_fitness FROM landscapes WHERE problem = 'custom' ORDER BY 1"
    ) == [(1, 2), (2.5, 3.5)]
    assert len(folder.sql("SELECT DISTINCT condition_key FROM summary")) == 9
    edit(folder.path / "model.py", "def score", "# A comment.\n\n\ndef score")
    edit(folder.path / "model.py", "table.txt", "other.txt")
    assert not folder.plan().runs_left
    edit(folder.path / "helper.py", "1 *", "7 *")
    assert folder.compute().runs_left == 6 * 5
    assert folder.sql("SELECT max(optimum_fitness) FROM landscapes") == [(9.5,)]
    edit(folder.path / "model.py", "beta + 1", "beta + 2")
    assert folder.compute(seconds=1e-3).runs_left == 6 * 5
    assert folder.runs() == folder.afresh()
    assert "helper" not in sys.modules and str(folder.path) not in sys.path


def test_a_slow_part_is_named_once_and_the_file_that_it_reads_counts(folder):
    table = folder.path / "table.txt"
    folder.edit(
        sweeps=[{"problem": {"kind": "custom", "n": 5, "fitness": "model.py:looked_up"}, "method": METHOD}]
    )
    for peak in (3, 8):
        table.write_text(f"0\n1\n{peak}\n1\n0\n0\n")
        plan = folder.compute(seconds=1e-5)
        assert len(plan.pending) > 4 and folder.sql("SELECT peak_best FROM summary") == [(peak,)]
    [notice] = ending(plan)
    assert "model.py, line 12: numba cannot compile `return np.loadtxt(" in notice
    assert not folder.plan().runs_left


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def share(", "def share((", r"model.py, line \d+: cannot be imported: SyntaxError"),
        ("import worth", "import wroth", "model.py, line 3: cannot be imported: ImportError"),
        (
            "beta=1.0",
            "beta=1.0, k=2",
            r"study.yaml, line 1: sweeps\[0\].method.selection: .*model.py, line 8: ",
        ),
        ("genes[1]", "genes[5]", r"model.py, line 6: score\(power=1.0\) raised IndexError"),
    ],
)
def test_mistakes_stop_the_plan(folder, old, new, message):
    edit(folder.path / "model.py", old, new)
    with pytest.raises(nkcore.InputError, match=message):
        folder.compute()


def test_a_value_that_differs_at_each_import_is_refused(folder):
    edit(
        folder.path / "helper.py",
        "def worth(allele):\n    return 1",
        "import time\nT = time.time()\ndef worth(allele):\n    return T",
    )
    with pytest.raises(nkcore.InputError, match="score is not as it was when this run was planned"):
        folder.compute()


def test_a_replay_has_the_numbers_of_the_study(folder):
    folder.compute()
    for condition, replicate in ((3, 4), (9, 0)):
        run = nkcore.replay(folder.file, condition=condition, replicate=replicate).run
        where = f"condition = {condition} AND replicate = {replicate}"
        [row] = folder.sql(f"SELECT {', '.join(run)} FROM runs WHERE {where}")
        assert row == tuple(None if value != value else value for value in run.values())
    edit(folder.path / "helper.py", "1 *", "2 *")
    with pytest.warns(UserWarning, match="helper.py has changed"):
        nkcore.replay(folder.file, condition=9)


def test_no_part_can_take_the_name_of_a_column(folder):
    folder.edit(sweeps=[{"problem": {"kind": "nk", "n": 5, "k": 1}, "method": METHOD}]).compute()
    views = "SELECT column_name FROM duckdb_columns WHERE table_name IN (SELECT view_name FROM duckdb_views)"
    views += " AND table_name NOT LIKE 'claim%'"  # which have no settings
    names = {re.sub("_(se|low|high)$", "", name) for (name,) in folder.sql(views)}
    assert len(names) > 100 and names <= built_in_names()


def test_a_start_keeps_its_zeros(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "sweeps:\n  problem: {kind: nk, n: 4, k: 1}\n"
        "  method: [{kind: hybrid, start: 0010}, {kind: hybrid, start: [[0000, 1111], [0, 1, 1, 0]]}]"
    )
    starts = [condition.row["start"] for condition in read_study(tmp_path / "s.yaml").conditions]
    assert starts == ["0010", json.dumps(["0000", "1111"]), "0110"]


@pytest.mark.parametrize(
    ("value", "file", "text"),
    [
        ('getattr(helper, "wor" + "th")(1)', "helper.py", "def worth(allele):\n    return 5\n"),
        ('1 + 4 * os.path.exists("later.txt")', "later.txt", ""),
        ('1 + 4 * len(glob.glob("data/*"))', "data/new", ""),
        ('pyarrow.csv.read_csv(f"{sheet}.csv")[0][0].as_py()', "t.csv", "x\n5\n"),
    ],
    ids=["by name", "a file appears", "a folder grows", "read in C"],
)
def test_no_change_that_a_part_can_see_leaves_stale_numbers(folder, value, file, text):
    (folder.path / "data").mkdir()
    (folder.path / "t.csv").write_text("x\n1\n")
    (folder.path / "parts").mkdir()
    code = f"import glob, os, pyarrow.csv, helper\ndef level(genes, sheet='t'):\n    return {value}\n"
    (folder.path / "parts" / "level.py").write_text(code)
    problem = {"kind": "custom", "n": 2, "fitness": "parts/level.py:level"}
    folder.edit(sweeps=[{"problem": problem, "method": METHOD}]).compute()
    assert folder.sql("SELECT peak_best FROM summary") == [(1,)] and not folder.plan().runs_left
    (folder.path / file).write_text(text)
    folder.compute()
    assert folder.sql("SELECT peak_best FROM summary") == [(5,)]
