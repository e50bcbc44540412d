"""A journal of `minimize` is refused after an edit to the functions, and only then."""

import itertools
import shutil
import sys
import time
import types
from pathlib import Path

import pytest

from nkcore import InputError, Nominal, Real, minimize

SPACE = {"x": Real(-2, 3), "s": Nominal(["a", "b"])}
SCRIPT = '''
import functools, os, tempfile, time, uuid
from dataclasses import dataclass
from pathlib import Path
import numpy as np
import helpers

BEGAN, RUN, LOG = time.time(), uuid.uuid4().hex, Path(__file__).parent / "log"
WORK = os.path.join(tempfile.gettempdir(), "tmp" + os.urandom(4).hex())
SCALE, TABLE, UNUSED = 2, np.array([1.0, 2.0]), 0
calls, history, cache, options = 0, [], {}, {"seen": 0, "power": 2}
rng = np.random.default_rng()

@dataclass
class Model:
    offset: float
    runs: int = 0

    def value(self, x):
        self.runs += 1
        return x + self.offset

@functools.cache
def centre():
    return 1.5

def make(model, weight):
    def objective(design, floor=0.25):
        """A bowl."""
        global calls
        calls += 1
        options["seen"] += 1
        history.append((time.time() - BEGAN, RUN, LOG, WORK, rng.random()))
        x = model.value(design["x"]) - centre()  # shifted
        cache[x] = SCALE * x ** options["power"] + TABLE[0]
        return floor + weight * cache[x] + helpers.penalty(design["s"] in {"a", "c"})
    return objective

objective = functools.partial(make(Model(0.5), 3), floor=0.75)
'''
HELPERS = "COST = 10\ndef penalty(wrong):\n    return COST * wrong\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(old="", new="", saved=True):
        assert old in SCRIPT + HELPERS
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        for name, text in (("helpers", HELPERS), ("script", SCRIPT)):
            module, text = types.ModuleType(name), text.replace(old, new)
            module.__file__ = str(folder / f"{name}.py")
            if saved:
                Path(module.__file__).write_text(text)
            monkeypatch.setitem(sys.modules, name, module)
            exec(compile(text, module.__file__, "exec"), vars(module))
        return module

    return load


@pytest.fixture
def run(tmp_path):
    def run(objective, budget=12, **options):
        options |= {"seed": 1, "method": "ga", "population_size": 6, "journal": tmp_path / "journal"}
        return minimize(objective, SPACE, budget=budget, **options)

    return run


@pytest.mark.parametrize("saved", [True, False], ids=["file", "prompt"])
@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("floor + weight", "floor - weight", "objective > function"),
        ("UNUSED = 2,", "UNUSED = 3,", "SCALE"),
        ("[1.0, 2.0]", "[1.5, 2.0]", "TABLE"),
        ('"power": 2', '"power": 4', "power"),
        ("Model(0.5)", "Model(0.6)", "offset"),
        ("x + self.offset", "x - self.offset", "value"),
        ("return 1.5", "return 1.25", "centre"),
        ("), 3)", "), 4)", "weight"),
        ("floor=0.75", "floor=0.5", "floor"),
        ("COST = 10", "COST = 20", "COST"),
    ],
)
def test_an_edit_is_refused_and_named(load, run, tmp_path, old, new, part, saved):
    run(load(saved=saved).objective)
    before = (tmp_path / "journal").read_bytes()
    with pytest.raises(InputError, match=f"change to .*{part}.*keep_evaluations"):
        run(load(old, new, saved).objective)
    assert (tmp_path / "journal").read_bytes() == before


@pytest.mark.parametrize("saved", [True, False], ids=["file", "prompt"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("# shifted", "# moved\n"),
        ("A bowl.", "A dish."),
        ("def make", "\n\ndef make"),
        ("]), 0", "]), 1"),
    ],
)
def test_a_plain_resume_is_not_refused(load, run, old, new, saved):
    first = load(saved=saved)
    run(first.objective)
    run(first.objective, 15)  # as in a notebook, with the counters where they stand
    second = load(old, new, saved)
    run(second.objective, 20)
    assert (first.calls, second.calls) == (15, 2 + 5)  # two test the new start time and names


@pytest.fixture
def program(tmp_path):
    """Runs some text anew, as a new process would. Gives the result, and how often `f` was called."""

    def program(text, budget=12, **options):
        names = {"__name__": "__main__", "feasible": None}
        exec("import os, string, time, types, numpy as np\ncalls = []\n" + text, names)
        exec("def objective(d): calls.append(d); return f(d['x'])", names)
        options |= {"feasible": names["feasible"], "method": "ga", "journal": tmp_path / "journal"}
        return minimize(names["objective"], {"x": Real(0, 5)}, budget=budget, **options), len(names["calls"])

    return program


@pytest.mark.parametrize(
    ("text", "old", "new", "part"),
    [
        ("E = {} / 1.7\ndef f(x): return x * E", 2.1e9, 2.4e9, "E"),
        ("E = {}\ndef f(x): return x * E", time.monotonic() * 0.6, time.monotonic() * 0.8, "E"),
        ("g = np.vectorize(lambda x: x - {})\ndef f(x): return g(x)", 1, 3, "g > <lambda>"),
        ("g = __import__('statistics').NormalDist({})\ndef f(x): return g.pdf(x)", 1, 3, "g, and"),
        ("T = string.Template('$x - {}')\ndef f(x): return eval(T.substitute(x=x))", 1, 3, "T, and"),
        ("P = np.array([0., {}])\ndef f(x): P[0] = x; return P[0] - P[1]", 1, 3, "P, and"),
        ("T = {}\ndef f(x): global T; T = float(T); return x - T", 1, 3, "T, and"),
        # Neither the best design nor the worst would show these.
        ("c = dict(n=9, gap={})\ndef f(x): return x + 1e-3 * (abs(x - 2.5) < c['gap'])", 0.5, 1, r"gap\."),
        ("S = '{}'\ndef f(x): return 0 if x < 1 else 99 if x > 4 else x * len(S)", "a", "ab", "S, and"),
        ("S = '{}'\ndef f(x): return 7 + 0 * len(S)", "a", "b", "S, and their values are too alike"),
        ("S = '{}'\nf = abs\ndef feasible(d): return d['x'] > float(S)", 3, 1, "feasible > S, and"),
    ],
    ids=itertools.count(),
)
def test_an_edited_value_is_refused_wherever_it_is_held(program, tmp_path, text, old, new, part):
    program(text.format(old))
    before = (tmp_path / "journal").read_bytes()
    with pytest.raises(InputError, match=f"change to .*{part}"):
        program(text.format(new))
    assert (tmp_path / "journal").read_bytes() == before
    assert program(text.format(old))[1] == 0


@pytest.mark.parametrize(
    "text",
    [
        "TMP = 'scratch_{}.txt'\ndef f(x): return x + 0 * len(TMP)",
        "ENV = dict(os.environ, JOB{}='1')\ndef f(x): return x + 0 * len(ENV)",
        "args = types.SimpleNamespace(budget={}, t=1)\ndef f(x): return x - args.t",
        "c = dict(budget={}, t=1)\ndef f(x): return x - c['t']\ndef feasible(d): return d['x'] > c['t']",
        "BEGAN = {}.5\ndef f(x):\n took = time.time() - BEGAN\n return x",
    ],
)
def test_values_without_effect_cost_two_evaluations_once(program, text):
    first, _ = program(text.format(12))
    longer, calls = program(text.format(20), 20)
    assert (longer.designs[:12], calls) == (first.designs, 2 + 8)
    assert program(text.format(20), 20)[1] == 0


def test_a_noisy_objective_resumes_while_nothing_differs(program):
    text = "rng, TMP = np.random.default_rng(), '{}'\ndef f(x): return rng.random() + 0 * len(TMP)"
    assert [program(text.format("a"))[1] for _ in range(2)] == [12, 0]
    with pytest.raises(InputError, match=r"TMP, and evaluation .* now gives"):
        program(text.format("b"))
    assert program(text.format("b"), keep_evaluations=True)[1] == 0


def test_a_module_that_the_function_imports_for_itself_counts(run, tmp_path, monkeypatch):
    def objective(design):
        import late_model

        return late_model.VALUE

    monkeypatch.syspath_prepend(tmp_path)
    for text in ("VALUE = 1", "# the same\nVALUE = 1"):
        (tmp_path / "late_model.py").write_text(text)
        assert run(objective).value == 1
    (tmp_path / "late_model.py").write_text("VALUE = 2")
    with pytest.raises(InputError, match="import late_model"):
        run(objective)


def test_another_python_is_judged_by_the_source(load, run, monkeypatch):
    run(load().objective)
    monkeypatch.setattr(sys.implementation, "cache_tag", "cpython-399")
    assert run(load().objective).evaluations == 12
    with pytest.raises(InputError, match="change to"):
        run(load("floor + weight", "floor - weight").objective)


def test_a_file_edited_after_its_import_does_not_pass_for_the_running_code(load, run):
    script = load()
    Path(script.__file__).write_text(SCRIPT.replace("floor + weight", "floor - weight"))
    run(script.objective)
    with pytest.raises(InputError, match="change to"):
        run(load("floor + weight", "floor - weight").objective)


@pytest.mark.filterwarnings("ignore::nkcore.journal.file.DivergenceWarning")
def test_kept_evaluations_that_are_no_longer_feasible_cannot_be_best(load, run):
    script = load()
    first = run(script.objective)
    bound = first.best["x"]
    with pytest.raises(InputError, match="change to feasible"):
        run(script.objective, feasible=lambda d: d["x"] != bound)
    for keep in (True, False):
        kept = run(script.objective, feasible=lambda d: d["x"] != bound, keep_evaluations=keep)
        assert kept.best["x"] != bound and script.calls == 12


def test_a_journal_of_format_2_opens_and_is_guarded_from_then_on(load, run, tmp_path):
    shutil.copy(Path(__file__).with_name("format-2.journal"), tmp_path / "journal")
    script = load()
    with pytest.raises(InputError, match="change to feasible"):
        run(script.objective, feasible=lambda d: d["x"] > 1)
    assert (run(script.objective).value, script.calls) == (0.1943856467625594, 0)
    with pytest.raises(InputError, match="change to objective"):
        run(lambda d: 0)
