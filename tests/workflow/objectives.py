"""Small studies of users' objectives, and what they leave behind."""

import contextlib
import re
import sys

from ruamel.yaml import YAML

from nkcore.launch.afresh import start_afresh
from nkcore.study.bundled import ROOT
from tests.workflow.folder import Folder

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


def notices(folder):
    receipts = map(folder.store.receipt, folder.finished())
    return " ".join(notice for receipt in receipts for notice in receipt["notices"])


def start_afresh_in(folder):
    with contextlib.chdir(folder.path):
        start_afresh([folder.file], [])


def small(kind="python", names="ab", method="ga", budget=4, **problem):
    program = {"path": "f.py"} if kind == "python" else {"command": "sh f.sh"}
    space = {name: {"real": [0, 1]} for name in names}
    return [
        {
            "problem": {"kind": kind, "space": space, **program, **problem},
            "method": {"kind": method, "budget": budget},
        }
    ]


def shell(folder, simulator, budget=8, **problem):
    """A study whose command is `sh f.sh`, which calls `sim.sh`."""
    (folder.path / "f.sh").write_text("echo call >> calls.txt\nsh sim.sh\n")
    (folder.path / "sim.sh").write_text(simulator)
    return folder.edit(sweeps=small("command", budget=budget, **problem))


def with_scripts(path):
    """A folder with the programs that `small` names."""
    (path / "f.py").write_text(
        "import time\n"
        "def objective(design):\n"
        "    open('calls.txt', 'a').write('call ')\n"
        "    time.sleep(1.5 * (design['a'] == 0))\n"
        "    return design['a']\n"
    )
    (path / "f.sh").write_text("echo 1\n")
    return Folder(path, replicates=1)
