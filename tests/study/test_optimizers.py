from pathlib import Path

import pytest

from nkcore.conditions.condition import Subject
from nkcore.landscapes.bank import Bank
from nkcore.lem.methods import method_settings
from nkcore.running import optimizers
from nkcore.running.engine import run_methods

METHODS = [method_settings("ga", {"budget": budget}) for budget in (150, 200)]


def run(problem, methods):
    return run_methods(Subject.read(problem, Path()), methods, Bank(0, range(2)))


def test_a_kind_of_method_warms_up_once_and_methods_share_a_replicates_problem(monkeypatch):
    spaces, search = [], optimizers.search
    run({"kind": "sphere", "n": 2}, METHODS[:1])
    monkeypatch.setattr(
        optimizers, "search", lambda space, *a, **k: spaces.append(space) or search(space, *a, **k)
    )
    run({"kind": "sphere", "n": 2}, METHODS)
    assert (len(spaces), len(set(spaces))) == (4, 2)


@pytest.mark.parametrize("kind", ["file", "nk"])
def test_a_run_does_not_depend_on_the_methods_beside_it(tmp_path, kind):
    (path := tmp_path / "t.csv").write_text(
        "genotype,fitness\n" + "".join(f"{i:08b},{i}\n" for i in range(0, 256, 5))
    )
    problem = {"kind": kind} | ({"path": str(path)} if kind == "file" else {"n": 8, "k": 2})
    together, alone = run(problem, METHODS)[1], run(problem, METHODS[1:])[0]
    assert together.means["mean"].tolist() == alone.means["mean"].tolist()
