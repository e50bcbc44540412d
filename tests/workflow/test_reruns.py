"""What is computed again, and that nothing stale is left."""

import itertools
import shutil
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest

import nkcore
from nkcore import digests
from nkcore.errors import InputError
from nkcore.jobs.folders import RULES
from nkcore.launch.job import complete
from nkcore.planning import libraries
from nkcore.records import read_record, write_record
from tests.workflow.folder import Folder, rules_of, sweep

pytestmark = pytest.mark.slow

GA = {"problem": {"kind": "nk", "n": 8, "k": 2}, "method": {"kind": "ga", "budget": 60}}


def write_table(folder, peak):
    rows = [f"{''.join(bits)},{bits.count('1')}" for bits in itertools.product("01", repeat=4)]
    rows[0] = f"0000,{peak}"
    (folder.path / "table.csv").write_text("\n".join(["genotype,fitness", *rows]))


def test_more_replicates_compute_only_the_new_ones(computed):
    before, kept = computed.runs(), computed.finished()
    assert computed.edit(replicates=20).compute().runs_left == 4 * 8
    assert kept.items() <= computed.finished().items()
    assert set(before) < set(computed.runs())
    assert computed.runs() == computed.afresh()


def test_fewer_replicates_and_back(computed):
    before = computed.runs()
    computed.edit(replicates=5).compute()
    assert computed.runs() == computed.afresh()
    assert computed.edit(replicates=12).compute().runs_left == 0
    assert computed.runs() == before


@pytest.mark.parametrize(
    ("sweeps", "new"),
    [([sweep(k=(1, 2, 4))], 2), ([GA, sweep()], 1), ([sweep(k=(4, 1))], 0), ([sweep(k=(4,))], 0)],
    ids=["value", "sweep", "order", "removal"],
)
def test_an_edited_grid_computes_only_new_conditions(computed, sweeps, new):
    assert computed.edit(sweeps=sweeps).compute().runs_left == new * 12
    assert computed.runs() == computed.afresh()


@pytest.mark.parametrize("change", [{"sweeps": [sweep(mutation_rate=0.3)]}, {"seed": 4}])
def test_a_change_and_its_undoing(computed, change):
    first, original = computed.runs(), dict(computed.study)
    assert computed.edit(**change).compute().runs_left == 48
    assert first != computed.runs() == computed.afresh()
    assert rules_of(computed.edit(**original).compute()) == {"database", "figures"}
    assert computed.runs() == first


def test_an_edited_cell_reruns_only_its_landscape(folder):
    folder.edit(sweeps=[sweep(), sweep() | {"problem": {"kind": "file", "path": "table.csv"}}])
    for peak, computes, optimum in ((1, 72, "1111"), (9, 24, "0000"), (1, 0, "1111")):
        write_table(folder, peak)
        assert folder.compute().runs_left == computes
        assert folder.sql("SELECT DISTINCT optimum FROM landscapes WHERE problem = 'file'") == [(optimum,)]
        assert folder.runs() == folder.afresh()


def test_a_file_edited_during_the_run_is_not_filed_under_its_old_digest(folder):
    write_table(folder, 1)
    plan = folder.edit(sweeps=[sweep() | {"problem": {"kind": "file", "path": "table.csv"}}]).order()
    write_table(folder, 9)
    with pytest.raises(InputError, match="changed after this run was planned"):
        complete(folder.store, next(iter(plan.pending)))
    assert not folder.finished()


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Runs: 48 of hybrid and 12 of ga on NK, 24 of hybrid on a table, and 12 of lem on a function."""
    table = sweep() | {"problem": {"kind": "file", "path": "table.csv"}}
    function = {"problem": {"kind": "sphere", "n": 2}, "method": {"kind": "lem", "budget": 5}}
    folder = Folder(tmp_path_factory.mktemp("mixed"), sweeps=[sweep(), GA, table, function])
    write_table(folder, 1)
    folder.compute()
    return folder


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source") / "nkcore"
    return shutil.copytree(digests.PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture
def commented(package):
    """A context in which digests are taken from a copy of the package, with a comment added to one file."""

    @contextmanager
    def commented(name):
        original = (package / name).read_text("utf-8")
        (package / name).write_text(original + "# A comment.\n", "utf-8")
        digests.source_digest.cache_clear()
        with mock.patch.object(digests, "PACKAGE", package):
            yield
        (package / name).write_text(original, "utf-8")
        digests.source_digest.cache_clear()

    return commented


@pytest.mark.parametrize(
    ("file", "runs", "first_rule"),
    [
        ("landscapes/files/reader.py", 24, "bank"),
        ("landscapes/nk/terms.py", 48 + 12, "bank"),
        ("compiled/lanes.py", 48 + 12 + 24, "bank"),
        ("compiled/jit.py", 96, "bank"),
        ("hybrid/events.py", 48 + 24, "simulate"),
        ("lem/search.py", 12 + 12, "simulate"),
        ("lem/paper.py", 12, "simulate"),
        ("lem/improved/drift.py", 12, "simulate"),
        ("problems/functions.py", 12, "simulate"),
        ("store/load.py", 0, "database"),
        ("figures/charts.py", 0, "figures"),
        ("problems/evaporator/tube.py", 0, "figures"),
        ("workers/pool.py", 0, "figures"),
    ],
)
def test_edited_source_reruns_what_it_decides(mixed, commented, file, runs, first_rule):
    with commented(file):
        plan = mixed.plan(will_run=False)
    assert (plan.runs_left, rules_of(plan)) == (runs, set(RULES[RULES.index(first_rule) :]))


def test_a_comment_in_the_table_reader_reruns_no_nk_study(computed, commented):
    before = computed.plan().pending.keys()
    with commented("landscapes/files/reader.py"):
        assert computed.plan().pending.keys() == before == {computed.plan().report.name}


def test_undoing_an_edit_to_the_source_brings_the_earlier_runs_back(computed, commented):
    with commented("hybrid/events.py"):
        assert computed.compute().runs_left == 48
    assert computed.plan().runs_left == 0


def test_figure_settings_and_titles_simulate_nothing(folder):
    figure = {"name": "first", "kind": "profile", "x": "k", "colour": "schedule"}
    folder.edit(figures=[figure]).compute(draw=True)
    assert not folder.plan().pending
    plan = folder.edit(figures=[figure | {"name": "second", "title": "Anew"}]).compute(draw=True)
    assert rules_of(plan) == {"figures"}
    assert [path.name for path in folder.results.glob("figures/*.svg")] == ["second.svg"]
    assert rules_of(folder.edit(figures=[figure]).plan()) == {"figures"}
    assert rules_of(folder.edit(title="Another").plan()) == {"database", "figures"}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("whole"), replicates=7, sweeps=[sweep(), GA])
    folder.compute()
    return folder


@pytest.mark.parametrize("size", [{"seconds": 1e-5}, {"seconds": 1e-3}, {"at_once": 64, "cluster": True}])
def test_any_split_gives_the_same_rows_and_curves(whole, tmp_path, size):
    split = Folder(tmp_path, **whole.study)
    assert len(split.compute(**size).pending) > 4 or size.get("cluster")
    assert split.runs() == whole.runs()
    curves = "SELECT best, best_se, mean, mean_se FROM curves ORDER BY condition, step"
    np.testing.assert_allclose(split.sql(curves), whole.sql(curves), atol=1e-9)


@pytest.mark.parametrize("method", [{"kind": "hybrid", "schedule": "4:4"}, GA["method"]])
def test_rows_equal_those_of_simulate(folder, method):
    folder.edit(sweeps=[GA | {"method": method}]).compute(seconds=1e-3)
    direct = nkcore.simulate(GA["problem"], method, replicates=12, seed=3).runs
    for column in ("best_ever", "best_final", "mean_final", "evaluations", "best_solution"):
        assert folder.sql(f"SELECT list({column} ORDER BY replicate) FROM runs") == [(list(direct[column]),)]


def test_a_late_job_of_a_killed_run_cannot_replace_newer_results(computed):
    first, late = computed.runs(), computed.edit(seed=4).order()
    computed.edit(seed=3).compute()
    *simulations, database, _ = late.pending
    for name in simulations:
        complete(computed.store, name)
    with pytest.raises(InputError, match="a later run"):
        complete(computed.store, database)
    assert computed.runs() == first


def test_large_tables_are_surveyed_by_the_jobs_that_run_on_them(folder):
    problem = {"kind": "nk", "n": 17, "k": 2}
    folder.edit(replicates=3, sweeps=[sweep() | {"problem": problem}, GA | {"problem": problem}])
    assert "bank" not in rules_of(folder.compute(seconds=5e-4))
    assert folder.edit(replicates=5).compute().runs_left == 2 * 3
    facts = [nkcore.landscape(**problem, seed=3, replicate=at).statistics() for at in range(5)]
    columns = ", ".join(facts[0]._fields)
    assert folder.sql(f"SELECT {columns} FROM landscapes ORDER BY replicate") == facts
    folder.edit(sweeps=[sweep(elite_share=0.3) | {"problem": problem}]).compute()
    assert folder.sql("SELECT count(*) FROM landscapes") == [(5,)] and folder.runs() == folder.afresh()


def test_another_numpy_reruns_the_optimisers_but_a_patch_of_it_does_not(folder, monkeypatch, request):
    folder.edit(replicates=2, sweeps=[sweep(), GA]).compute()
    request.addfinalizer(libraries._versions.cache_clear)
    major, minor = np.__version__.split(".")[:2]
    for version, runs in ((f"{major}.{minor}.99", 0), (f"{major}.99.0", 2)):
        monkeypatch.setattr("importlib.metadata.version", lambda _, version=version: version)
        libraries._versions.cache_clear()
        assert folder.plan().runs_left == runs


def test_a_forced_run_computes_the_present_study(folder):
    """The first jobs held both problems, and so still hold runs that the study uses."""
    folder.edit(sweeps=[sweep(), sweep() | {"problem": {"kind": "file", "path": "table.csv"}}])
    for peak in (1, 9):
        write_table(folder, peak)
        folder.compute()
    rows, receipts = folder.runs(), folder.finished()
    assert folder.plan(repeat=RULES).runs_left == 72 and folder.finished() == receipts
    plan = folder.compute(repeat=RULES)
    assert folder.runs() == rows and not receipts.items() & folder.finished().items()
    assert list(folder.plan().pending) == [plan.report.name]


def test_provenance_names_the_libraries_that_computed(computed):
    receipt = min(computed.results.glob("store/simulate/*/done.json"))
    write_record(receipt, read_record(receipt) | {"numpy": "0.1"})
    computed.edit(title="Anew").compute()
    assert computed.sql("SELECT value FROM provenance WHERE key = 'numpy'") == [(f"0.1, {np.__version__}",)]


def test_a_finished_job_can_be_repeated_after_a_move(tmp_path):
    old = Folder(tmp_path / "old", sweeps=[sweep() | {"problem": {"kind": "file", "path": "table.csv"}}])
    write_table(old, 9)
    old.compute()
    new = Folder(old.path.rename(tmp_path / "new"), **old.study)
    new.order()
    for name in new.finished():
        new.store.reopen(name)
        complete(new.store, name)
    assert new.finished() and not new.plan().runs_left
