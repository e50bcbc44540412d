"""Users' parts through the real workflow: the tutorial, and the debugger."""

import re
import shlex
import sys

from nkcore.study.bundled import ROOT
from tests.workflow.folder import NKCORE, Folder, sweep

PAGE = (ROOT / "docs" / "own-model.md").read_text()


def test_the_tutorial_runs_as_written_and_gives_the_same_rows_on_one_core(tmp_path):
    folder = Folder(tmp_path / "tutorial")
    folder.file.unlink()
    for line in "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", PAGE)).splitlines():
        printed = folder.call(*NKCORE, *shlex.split(line)[1:])
    assert "found_optimum" in printed and (folder.results / "figures" / "jumps.png").exists()
    for language, file in (("py", "model.py"), ("yml", "study.yaml")):
        for excerpt in re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE):
            assert excerpt in (folder.path / file).read_text()
    assert folder.sql("SELECT min(found_optimum) FROM summary WHERE distance = block - 1") == [(1,)]
    runs = folder.runs()
    folder.run("--forceall", "--config", "job_seconds=1")
    assert folder.runs() == runs


def test_without_numbas_compiler_a_debugger_stops_in_a_part(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    monkeypatch.setenv("NKCORE_CACHE_DIR", str(tmp_path / "cache"))
    script = """
import sys, nkcore
def flat(fitness, rng):
    return fitness + 1
lines = []
sys.settrace(lambda frame, *_: lines.append(frame.f_lineno) if frame.f_code is flat.__code__ else None)
nkcore.simulate(n=5, k=1, schedule="0:3", selection=flat, replicates=2)
print(len(lines))
"""
    assert Folder(tmp_path).call(sys.executable, "-c", script).split() == ["6"]


def test_a_run_ends_with_the_mistake_that_a_job_met_and_the_next_run_forgets_it(tmp_path):
    model = """
import sys
def height(genes):
    if "job" in sys.argv and open("state.txt").read() == "broken":
        raise ValueError("too high")
    return genes.sum()
"""
    problem = {"kind": "custom", "n": [4, 5], "fitness": "model.py:height"}
    folder = Folder(tmp_path, replicates=1, sweeps=[sweep() | {"problem": problem}])
    (tmp_path / "model.py").write_text(model)
    (tmp_path / "state.txt").write_text("broken")
    last = folder.run(status=1).splitlines()[-1]
    assert last.startswith("nkcore: model.py, line 5: height raised ValueError: too high")
    (tmp_path / "state.txt").write_text("mended")
    assert not any(map(folder.store.mistake, folder.order().pending))
