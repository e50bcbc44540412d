import json
import sys
from contextlib import closing

import pytest

from nkcore import Infeasible, InputError, maximize
from nkcore.lem.methods import method_settings
from nkcore.objectives.run import Command, optimize_objective
from nkcore.objectives.settings import CommandSettings, PythonSettings
from nkcore.objectives.uses import Uses
from nkcore.objectives.watch import Watch

SPACE = {"rate": {"real": [0, 1]}, "layers": {"integer": [1, 8]}, "shape": {"nominal": ["a", "b"]}}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def watch_of(problem, folder):
    return Watch(problem, Uses(folder / "journal.uses", folder, folder / "results", problem.is_output))


def run(problem, folder, budget=40):
    with closing(watch_of(problem, folder)) as watch:
        return optimize_objective(watch, method_settings("ga", {"budget": budget}), 3, folder / "journal")


def test_a_function_runs_in_the_study_folder_with_the_numbers_of_the_python_call(tmp_path):
    model = "import helper\ndef score(d):\n    return helper.SCALE * d['rate'] + int(open('offset').read())"
    write(tmp_path, {"code/model.py": model, "code/helper.py": "SCALE = 2", "offset": "5"})
    starts = [{"rate": 0.5, "layers": 2, "shape": "b"}]
    problem = PythonSettings.parse(
        {"path": "code/model.py", "function": "score", "space": SPACE, "goal": "maximize", "starts": starts}
    )
    direct = maximize(
        lambda d: 2 * d["rate"] + 5, problem.build_space(), budget=40, seed=3, method="ga", starts=starts
    )
    assert run(problem, tmp_path).values.tolist() == direct.values.tolist()
    assert len((tmp_path / "journal").read_text().splitlines()) == 41
    assert problem.n == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [("def objectiv(d): ...", "Did you mean objectiv"), ("def (", r"(?s)model.py.*line 1.*SyntaxError")],
)
def test_a_file_that_cannot_be_loaded_is_explained(tmp_path, text, cause):
    write(tmp_path, {"model.py": text})
    with pytest.raises(InputError, match=cause):
        run(PythonSettings.parse({"path": "model.py", "space": SPACE}), tmp_path)


def test_a_command_gets_values_as_data(tmp_path):
    words = ["$(touch made)", "a b; 'c'", "é\n"]
    write(tmp_path, {"my sim.py": "import json, sys\nprint('log')\nprint(len(json.load(sys.stdin)['w']))"})
    problem = CommandSettings.parse(
        {
            "command": [sys.executable, "-S", "my sim.py"],
            "space": {"w": {"nominal": words}},
            "starts": [{"w": w} for w in words],
        }
    )
    assert run(problem, tmp_path, 3).values.tolist() == [len(word) for word in words]
    assert not (tmp_path / "made").exists()


def test_a_commands_failures():
    assert Command(["sh", "-c", "echo 1; echo no mesh >&2; exit 2"])({}) == (
        "error",
        "sh exited with status 2\nno mesh",
    )
    assert Command(["true"])({}) == ("invalid", "true printed nothing")
    assert "'done' as its last line" in Command(["echo", "done"])({}).message
    with pytest.raises(Infeasible):
        Command(["echo", "infeasible"])({})


def test_files_are_all_that_decide_the_numbers(tmp_path):
    needed = {
        "sim.py": "import json, a\ndef objective():\n    from pack import b",
        "a.py": "import sim",
        "pack/__init__.py": "",
        "pack/b.py": "from .c import x",
        "pack/c.py": "",
        "mesh.txt": "",
        "data/table.csv": "",
    }
    write(tmp_path, needed | {"unused.py": "", "pack/unused.py": ""})
    problems = (
        CommandSettings.parse({"command": "env sim.py --mesh=mesh.txt 3", "space": SPACE, "inputs": "data"}),
        PythonSettings.parse({"path": "sim.py", "space": SPACE, "inputs": ["mesh.txt", "data"]}),
    )
    for problem in problems:
        assert sorted(problem.files(tmp_path)) == sorted(tmp_path / name for name in needed)


def files_of(folder, command, **values):
    problem = CommandSettings.parse({"command": command, "space": SPACE, **values})
    return [str(file.relative_to(folder)) for file in problem.files(folder)]


def test_a_module_imports_from_the_working_folder(tmp_path):
    needed = {"sim/run.py": "from sim import model", "sim/model.py": "import common", "common.py": ""}
    write(tmp_path, needed | {"unused.py": ""})
    assert sorted(files_of(tmp_path, "env -m sim.run")) == sorted(needed)
    assert files_of(tmp_path, "env sim/run.py") == ["sim/run.py"]


@pytest.mark.parametrize(("program", "imported"), [("/usr/bin/env python3", ["model.py"]), ("/bin/sh", [])])
def test_a_python_script_is_known_by_its_first_line(tmp_path, program, imported):
    write(tmp_path, {"simulate": f"#!{program}\nimport model", "model.py": ""})
    (tmp_path / "simulate").chmod(0o755)
    assert files_of(tmp_path, "./simulate") == ["simulate", *imported]


def test_inputs_take_in_linked_folders_but_not_cycles(tmp_path):
    write(tmp_path, {"data/a": "", "store/b": "", "unused": ""})
    for link, target in {
        "data/more": "store",
        "store/back": "data",
        "data/up": ".",
        "data/o": "data/o",
    }.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert files_of(tmp_path, "true", inputs="data") == ["data/a", "data/more/b"]


def test_quoted_shell_operators_are_text():
    problem = CommandSettings.parse({"command": r"""echo '>' --if="a > b" \; "it's|" """, "space": SPACE})
    assert problem.words == ["echo", ">", "--if=a > b", ";", "it's|"]
    assert CommandSettings.parse(problem.model_dump()) == problem


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"space": {}}, "space: is empty"),
        ({"space": {"x": [0, 1]}}, "space: x: must be {real"),
        ({"space": {"x": {"real": [1, 0]}}}, "space: x: .*reversed"),
        ({"starts": [{"rate": 0}]}, "starts: design 1: .*layers"),
        ({"command": ""}, "command: names no program"),
        ({"command": "sh 'a"}, "command: No closing quotation"),
        ({"command": "echo 1 | cat"}, "no shell"),
        ({"command": "echo 1 2>/dev/null >log"}, "no shell"),
        ({"command": "echo 'a'; echo 'b'"}, "no shell"),
        ({"command": "./gone"}, "command: there is no file"),
        ({"command": "./plain"}, "not executable"),
        ({"command": "sh -e gone.sh"}, "command: there is no file"),
        ({"command": "no-such-program"}, "on the PATH"),
        ({"inputs": ["gone"]}, "inputs: there is no file"),
        ({"timeout": 0}, "timeout: must be greater"),
    ],
)
def test_mistakes_are_explained(tmp_path, values, cause):
    (tmp_path / "plain").touch()
    with pytest.raises(InputError, match=cause):
        CommandSettings.parse({"command": "true", "space": SPACE, **values}).files(tmp_path)


@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("sh run.sh", {"run.sh": "python3 sim.py  # not plot.py", "sim.py": "import a", "a.py": ""}),
        ("sh -c 'cd code && Rscript sim.R'", {"code/sim.R": 'source("a b.R")', "code/a b.R": ""}),
        ("sh bin/run.sh", {"bin/run.sh": '"$(dirname "$0")/sim" out.txt', "bin/sim": "#!/bin/sh"}),
        ("sh run.sh", {"run.sh": ". ./vars\nPYTHONPATH=src python -m sim", "vars": "", "src/sim.py": ""}),
        ("sh run.sh", {"run.sh": "cc sim.c -o plot.py; ./plot.py", "sim.c": ""}),
        ("sh run.sh", {"run.sh": "cp sim.py $TMP/sim.py; cp *.py work; cd work; env sim.py", "sim.py": ""}),
        ("env sim.py", {"sim.py": "import os\nopen('plot.py', 'w')\nos.system('env plot.py')"}),
        ("env sim.py", {"sim.py": "import sys\nsys.path.append('src')\nimport a", "src/a.py": ""}),
        ("env sim.py", {"sim.py": "import sys\nsys.path += ['../lib']\nimport a", "../lib/a.py": ""}),
        (
            "env sim.py",
            {
                "sim.py": "import paths, a",
                "paths.py": "import sys\nsys.path.insert(0, str(Path(__file__).parent.parent / 'x' / 'y'))",
                "../x/y/a.py": "",
            },
        ),
        ("env sim.py", {"sim.py": '"See plot.py"\nimport os\nos.system("sh a.sh 3")', "a.sh": ""}),
        ("sh run.sh", {"run.sh": ". venv/bin/activate; /bin/sh venv/bin/tool.py"}),
    ],
)
def test_the_code_that_scripts_call_is_found_without_running_them(tmp_path, command, needed):
    folder = tmp_path / "study"
    others = ["plot.py", "out.txt", "work/sim.py", "venv/pyvenv.cfg", "venv/bin/activate", "venv/bin/tool.py"]
    write(folder, dict.fromkeys(others, "") | needed)
    problem = CommandSettings.parse({"command": command, "space": SPACE})
    uses = Uses(folder / "journal.uses", folder, folder / "results", problem.is_output)
    Watch(problem, uses).close()
    assert {*uses.relative(), *files_of(folder, command)} == set(needed)


OBSERVED = """
import importlib, json, os, subprocess, sys
sys.path.append(os.environ["MODELS"])

def objective(design):
    with open("log.txt", "a+") as log:
        log.write(open("loads.csv").read())
    subprocess.run(["dd", "if=loads.csv", "of=out.txt"], stderr=subprocess.DEVNULL)
    return importlib.import_module("mod" + "el").VALUE + float(open("out.txt").read())

if __name__ == "__main__":
    print(objective(json.load(sys.stdin)))
"""


@pytest.mark.parametrize("kind", ["python", "command"])
def test_what_python_really_reads_is_tracked_but_not_outputs_or_libraries(tmp_path, monkeypatch, kind):
    folder = tmp_path / "study"
    write(folder, {"sim.py": OBSERVED, "../far/model.py": "VALUE = 2", "loads.csv": "1", "out.txt": "0"})
    write(folder, {"log.txt": "", "../site/sitecustomize.py": "import os; os.environ['MODELS'] = '../far'"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    problem = (
        PythonSettings.parse({"path": "sim.py", "space": SPACE})
        if kind == "python"
        else CommandSettings.parse({"command": [sys.executable, "sim.py"], "space": SPACE})
    )
    assert run(problem, folder, 3).values.tolist() == [3, 3, 3]
    used = set(json.loads((folder / "journal.uses").read_text())["uses"])
    assert used == {"../far/model.py", "loads.csv", "../site/sitecustomize.py"}


def test_a_file_can_use_a_pool_and_a_seeded_generator(tmp_path):
    model = """
import multiprocessing, random
random.seed(1)

def double(x):
    return 2 * x

def objective(design):
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return sum(pool.map(double, [1, 2])) + random.random()
"""
    write(tmp_path, {"model.py": model})
    problem = PythonSettings.parse({"path": "model.py", "space": SPACE, "workers": 2, "timeout": 120})
    values = run(problem, tmp_path, 2).values
    assert values.astype(int).tolist() == [6, 6] and values[0] != values[1]
