"""The settings and records of users' parts, in the database and in figures."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import nkcore
from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.own_columns import built_in_names
from nkcore.conditions.scopes import record_limits
from nkcore.figures.tables import standard_tables
from nkcore.settings import OwnColumn
from nkcore.statistics.estimates import moments
from nkcore.statistics.intervals import mean_interval
from nkcore.store.views import VIEWS
from nkcore.study.schema import read_study

pytestmark = pytest.mark.slow

# The names are words of SQL, or ones that our own queries use.
MODEL = """
def tilt(genes, group=1.0, span=True):
    return genes.sum() * group - 9.0

def jump(genes, fitness, landscape, rng, β=2, count="a"):
    for _ in range(rng.integers(1, β + 1)):
        genes[rng.integers(0, len(genes))] = 1
        fitness = landscape.fitness(genes)
    return fitness

def order(genotypes, phenotypes, fitness):
    return phenotypes.mean() - 5.0

def value(genotypes, phenotypes, fitness):
    return fitness.std()
"""
STUDY = """
replicates: 8
sweeps:
  problem: {kind: custom, n: 12, fitness: model.py:tilt, group: [1.0, 2.5]}
  method:
    - &hybrid {kind: hybrid, schedule: 2:3, population_size: 4, traces: true, record: model.py:order}
    - {<<: *hybrid, learning: model.py:jump, β: [2, 5], count: "it's <b>",
       record: [model.py:order, model.py:value]}
    - {<<: *hybrid, learning: model.py:jump, β: 5, budget: 150, record: null}
    - {kind: ga, budget: 60}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    (folder / "model.py").write_text(MODEL, "utf-8")
    (folder / "own.yaml").write_text(STUDY, "utf-8")
    return folder / "own.yaml"


@pytest.fixture(scope="module")
def folder(run_study, study):
    return run_study(study, job_seconds=0.004)


@pytest.fixture(scope="module")
def results(folder):
    with nkcore.Results(folder) as results:
        yield results


WITH_SETTINGS = VIEWS.keys() - {"claims", "claim_tests"}


def column(results, query):
    return np.array(results.sql(query).fetchall(), float).squeeze()


def test_settings_are_typed_columns_of_every_view(results):
    of_problem, of_method = {"group": "DOUBLE", "span": "BOOLEAN"}, {"β": "BIGINT", "count": "VARCHAR"}
    for view in WITH_SETTINGS:
        found = {row["column_name"]: row["column_type"] for row in results.rows(f"DESCRIBE {view}")}
        assert (of_problem | (of_method if view != "landscapes" else {})).items() <= found.items()
    assert [row["β"] for row in results.conditions] == [None, None, 2, 5, 2, 5, 5, 5, None, None]
    assert results.condition({"group": 2.5, "β": 2, "count": "it's <b>"}) == 5
    assert results.sql('SELECT "group" FROM landscapes ORDER BY ALL').fetchall() == [(1,), (2.5,)]
    assert not results.rows("FROM duckdb_columns() WHERE NOT internal AND comment IS NULL")


@pytest.mark.parametrize(
    ("values", "widened"),
    [
        ([1, None, 2.5], [1.0, None, 2.5]),
        ([True, 1], ["true", "1"]),
        (["auto", 0.5], ["auto", "0.5"]),
        ([1, 2**63], ["1", str(2**63)]),
    ],
)
def test_mixed_values_get_one_type(values, widened):
    rows = StudyColumns({"x": OwnColumn("method", "")}).widened([{"x": value} for value in values])
    assert repr([row["x"] for row in rows]) == repr(widened)


def test_no_part_can_take_the_name_of_a_built_in_column(results):
    own = ("group", "span", "β", "count", "order", "value")
    names = {name for view in WITH_SETTINGS for name in results.sql(f"FROM {view}").columns}
    stems = {name for name in names if not name.endswith(("_se", "_low", "_high", *own))}
    assert stems <= built_in_names()


def test_a_record_is_in_every_view(results):
    where = "WHERE condition = 3"
    traces = column(results, f'SELECT "order" FROM traces {where} ORDER BY replicate, step').reshape(8, 9)
    curves = column(results, f'SELECT "order", order_se FROM curves {where} ORDER BY step')
    np.testing.assert_allclose(curves.T, [traces.mean(axis=0), stats.sem(traces)], atol=1e-9)
    runs = column(results, f'SELECT "order", average_order FROM runs {where} ORDER BY replicate')
    np.testing.assert_allclose(runs.T, [traces[:, -1], traces.mean(axis=1)])
    lives = column(results, f'SELECT "order", innate_order FROM generations {where} ORDER BY generation')
    np.testing.assert_allclose(lives[:, 0], curves[1::3, 0])
    np.testing.assert_allclose(lives[1:, 1], curves[2:-1:3, 0])
    row, limits = results.conditions[2], record_limits(np.sort(runs[:, 0]), curves[:, 0])
    for name, values in zip(("order", "average_order"), runs.T, strict=True):
        stored = [row[name + end] for end in ("", "_se", "_low", "_high")]
        assert stored == pytest.approx(mean_interval(*moments(values), 8, limits)[:4])
    assert [row["condition"] for row in results.conditions if row["value"] is not None] == [3, 4, 5, 6]


def test_a_records_interval_is_students_unless_runs_pile_up():
    def interval(values, curve):
        return mean_interval(*moments(np.array(values)), len(values), record_limits(values, curve))[2:4]

    apart = [0.1, 0.2, 0.4, 0.5, 0.9]
    assert interval(apart, [0.4]) == pytest.approx(
        stats.t.interval(0.95, 4, np.mean(apart), stats.sem(apart))
    )
    assert interval([1.0] * 100, [0.5, 1.0])[0] < 0.99
    assert (
        interval([0.0] * 98 + [1.0] * 2, [0.0, 0.02])[1]
        > stats.binomtest(2, 100).proportion_ci(method="wilson").high - 0.001
    )


def test_records_are_compared_in_pairs(results):
    in_sql = {outcome: numbers for outcome, *numbers in results.sql("FROM compare(4, 3)").fetchall()}
    for outcome in ("order", "average_order", "value", "innate_final", "learned_distance", "evaluations"):
        assert results.compare(4, 3, outcome) == pytest.approx(in_sql[outcome], abs=1e-6)
    assert "value" not in {outcome for outcome, *_ in results.sql("FROM compare(1, 3)").fetchall()}
    chart = results.chart(x="group", y="order", where={"β": 5, "budget": None}, versus={"β": 2})
    assert chart.datasets["points"][0]["value"] == pytest.approx(in_sql["order"][0])


def test_uneven_runs_end_with_the_shortest_however_they_are_split(results, study, monkeypatch):
    monkeypatch.chdir(study.parent)
    problem = {"kind": "custom", "n": 12, "fitness": "model.py:tilt"}
    method = {"schedule": "2:3", "population_size": 4, "learning": "model.py:jump", "β": 5, "budget": 150}
    whole = nkcore.simulate(problem, replicates=8, traces=True, **method)
    curves = column(results, "SELECT step, evaluations, best FROM curves WHERE condition = 7 ORDER BY step")
    np.testing.assert_allclose(curves.T, [whole.curves[name] for name in ("step", "evaluations", "best")])
    traces = column(results, "SELECT best FROM traces WHERE condition = 7 ORDER BY replicate, step")
    assert traces.tolist() == whole.traces["best"].ravel().tolist()
    row = results.conditions[6]
    assert int(results.provenance["jobs"]) > 3
    assert row["peak_best_low"] <= row["peak_best"] and not results.scope(7).curves_are_whole
    row = results.conditions[3]
    assert row["evaluations_low"] < row["evaluations"] < row["evaluations_high"] < 4 + 24 * 5 + 12


def test_figures_and_tables_take_own_columns(results, study):
    plans = {plan.name: plan for plan in read_study(study).figures}
    assert plans["custom-hybrid-value"].positions == [2, 3, 4, 5]
    assert "custom-hybrid-generations" in plans
    for plan in plans.values():
        assert {point["condition"] - 1 for point in results.draw(plan).datasets["points"]} == {
            *plan.positions
        }
    chart = results.chart(x="β", y="average_value", colour="group", where={"β": [2, 5], "budget": None})
    assert chart.title.text == ["Value, averaged over time"]
    assert [(point["x"], point["line"]) for point in chart.datasets["points"]][1:3] == [(5, "1"), (2, "2.5")]
    with pytest.raises(nkcore.InputError, match="only conditions that record value"):
        results.chart("curve", y="value")
    conditions, landscapes, *_, settings, _ = standard_tables(results)
    assert {"group", "β", "order", "average_value"} <= set(conditions.headings)
    assert "group" in landscapes.headings and ("count", "it's <b>, a") in settings.rows


def test_loading_and_reading_import_no_pandas(folder):
    code = """
import sys, pathlib
from nkcore.figures.results import Results
from nkcore.figures.tables import standard_tables
from nkcore.jobs.folders import Store
from nkcore.running.tables import row_table
from nkcore.store.claims import functions_of
from nkcore.store.database import _fill
store = Store(pathlib.Path(sys.argv[1]))
_fill(store.results / "again.duckdb", store, store.job(store.latest().database), functions_of(store))
with Results(store.results / "again.duckdb") as results:
    results.chart("curve", where={"method": "ga"}), results.compare(1, 2), list(standard_tables(results))
row_table("rules", 0, [{"rule": "x", "support": 1}])
print("pandas" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code, folder], capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr
