"""Users' objectives through the workflow, with the study file of docs/objectives.md."""

import re
import sys

import pytest
from ruamel.yaml import YAML

from nkcore.launch.job import complete
from nkcore.launch.locations import ROOT
from tests.workflow.folder import Folder, sweep

PANEL = """
import os

def mass(design):
    with open("calls.txt", "a") as calls:
        print(os.getpid(), file=calls)
    return OFFSET + design["width"] + 0.4 * design["ribs"]

if __name__ == "__main__":
    import json, sys
    print(mass(json.load(sys.stdin)))
"""


def documented(path, kind, budget=12):
    page = (ROOT / "docs" / "objectives.md").read_text("utf-8")
    study, command = map(YAML(typ="safe", pure=True).load, re.findall(r"```yaml\n(.*?)```", page, re.S)[:2])
    [own] = study["sweeps"]
    if kind == "command":
        del own["problem"]["path"], own["problem"]["function"]
        own["problem"] |= command | {
            "command": command["command"].replace("python3", f"'{sys.executable}' -S")
        }
    own["method"]["budget"] = budget
    folder = Folder(path, **study)
    folder.script = path / ("simulate.py" if kind == "command" else "panel.py")
    folder.script.write_text(PANEL.replace("OFFSET", "0"))
    for name in ("loads.csv", "panel.msh"):
        (path / name).write_text("1")
    return folder


def calls(folder):
    return (folder.path / "calls.txt").read_text().split()


def best(folder):
    return folder.sql("SELECT best_ever FROM runs")[0][0]


def journals(folder):
    return {path: path.read_text() for path in folder.results.glob("journals/*.journal")}


@pytest.mark.parametrize("kind", ["python", "command"])
def test_edits_rerun_and_budgets_continue(tmp_path, kind):
    folder = documented(tmp_path, kind)
    folder.compute()
    first, kept = best(folder), journals(folder)
    assert len(calls(folder)) == 12 and len(kept) == 1

    folder.script.write_text(PANEL.replace("OFFSET", "100"))
    folder.compute()
    assert len(calls(folder)) == 24 and best(folder) > 100
    assert kept.items() < journals(folder).items()

    folder = documented(tmp_path, kind, budget=20)
    folder.compute()
    assert len(calls(folder)) == 24 + 8
    assert best(folder) <= first and folder.sql("SELECT evaluations FROM runs") == [(20,)]

    (tmp_path / "loads.csv").write_text("2")
    assert folder.plan().runs_left == 1


def test_an_objective_has_jobs_of_its_own_and_only_the_cores_given(tmp_path):
    folder = documented(tmp_path, "python")
    plan = folder.edit(replicates=2, sweeps=[sweep(), *folder.study["sweeps"]]).order()
    own = [job for job in plan.pending.values() if job.threads == 2]
    assert [job.label for job in own] == ["simulating 1 runs"] * 2
    assert own[0].minutes >= 12 * 600 / 2 / 60
    complete(folder.store, own[0].name, threads=1)
    assert len(set(calls(folder))) == 1


def test_a_forced_run_of_the_real_workflow_evaluates_nothing_twice(tmp_path):
    folder = documented(tmp_path, "python")
    folder.edit(figures=None).run()
    rows, kept, receipts = folder.runs(), journals(folder), folder.finished()
    folder.run("--forceall")
    assert not receipts.items() & folder.finished().items()
    assert (folder.runs(), journals(folder), len(calls(folder))) == (rows, kept, 12)
