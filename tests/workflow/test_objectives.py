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


def small(kind="python", names="ab", method="ga", budget=4, **problem):
    program = {"path": "f.py"} if kind == "python" else {"command": "sh f.sh"}
    space = {name: {"real": [0, 1]} for name in names}
    return [
        {
            "problem": {"kind": kind, "space": space, **program, **problem},
            "method": {"kind": method, "budget": budget},
        }
    ]


@pytest.fixture
def own(tmp_path):
    (tmp_path / "f.py").write_text(
        "import time\n"
        "def objective(design):\n"
        "    open('calls.txt', 'a').write('call ')\n"
        "    time.sleep(1.5 * (design['a'] == 0))\n"
        "    return design['a']\n"
    )
    (tmp_path / "f.sh").write_text("echo 1\n")
    return Folder(tmp_path, replicates=1)


def test_journals_keep_their_names(own):
    """Another name would orphan users' evaluations. Leave a new setting out of it while at its default."""
    own.edit(sweeps=small(method=["ga", "unilem", "duolem", "lem"]) + small("command", "ba")).compute()
    assert sorted(path.stem for path in journals(own)) == [
        "duolem-a853f1560afe0f4b",
        "ga-0ab785998f949880",
        "ga-d6ad53551c791677",
        "lem-59197f59a2b11d4d",
        "unilem-72c626dc7c77e1dd",
    ]


def test_each_order_of_a_space_has_its_own_result_and_journal(own):
    own.edit(sweeps=small(names="ba")).compute()
    first = best(own)
    own.edit(sweeps=small(names="ab")).compute()
    assert best(own) != first and len(journals(own)) == 2
    own.edit(sweeps=small(names="ab", budget=6) + small(names="ba", budget=6)).compute()
    assert len(calls(own)) == 12 and len(journals(own)) == 2


@pytest.mark.filterwarnings("ignore::nkcore.lem.journal.DivergenceWarning")
def test_a_higher_timeout_repeats_only_what_timed_out(own):
    starts = [{"a": 0, "b": 0}]
    own.edit(sweeps=small(starts=starts, timeout=1)).compute()
    assert own.sql("SELECT failures FROM runs") == [(1,)]
    own.edit(sweeps=small(starts=starts, timeout=60)).compute()
    assert own.sql("SELECT failures, best_ever FROM runs") == [(0, 0)]
    assert len(calls(own)) == 5
