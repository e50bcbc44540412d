import json

import duckdb
import numpy as np
import pytest
from scipy import stats
from sqlalchemy import create_engine, func, select
from sqlalchemy.orm import Session

import nkcore
from nkcore.conditions.kinds import all_setting_columns
from nkcore.outcomes import RUN_OUTCOMES
from nkcore.store import models

STUDY = """
seed: 5
replicates: 21
sweeps:
  - problem: {kind: nk, n: 10, k: 3}
    method:
      - {kind: hybrid, schedule: [0:12, 2:4], inheritance: [darwinian, lamarckian],
         population_size: 9, measures: true, traces: true}
      - {kind: duolem, budget: 150}
  - problem: {kind: sphere, n: 3}
    method: {kind: ga, budget: [120, 400]}
"""
HYBRID = {"n": 10, "k": 3, "population_size": 9, "measures": True, "traces": True}


@pytest.fixture(scope="module")
def folder(run_study):
    return run_study(STUDY, job_seconds=0.0005)


@pytest.fixture
def results(folder):
    with nkcore.Results(folder) as results:
        yield results


def simulate(**settings):
    return nkcore.simulate(seed=5, replicates=21, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        HYBRID | {"schedule": "2:4", "inheritance": "lamarckian"},
        {"method": "duolem", "n": 10, "k": 3, "budget": 150},
        {"problem": "sphere", "method": "ga", "n": 3, "budget": 400},
    ],
)
def test_views_hold_what_python_computes_in_one_piece(results, settings):
    expected, number = simulate(**settings), results.condition(settings)
    for view, order, columns in (
        ("runs", "replicate", expected.runs),
        ("curves", "step", expected.curves),
        ("traces", "replicate, step", expected.traces),
    ):
        rows = results.rows(f"SELECT * FROM {view} WHERE condition = ? ORDER BY {order}", number)
        for name, values in columns.items():
            found = [row[name] for row in rows]
            if name == "best_solution":
                assert found == list(values)
            else:
                np.testing.assert_allclose(
                    np.array(found, float),
                    values.ravel(),
                    rtol=1e-9 * (view == "curves"),
                    atol=1e-9 * (view == "curves"),
                )
    summary = results.conditions[number - 1]
    assert summary["peak_best"] == pytest.approx(expected.peak_best)
    ends = summary["peak_best_low"], summary["peak_best_high"]
    assert ends == pytest.approx((expected.peak_best_low, expected.peak_best_high))
    for name in RUN_OUTCOMES:
        stored = np.array([summary[name + end] for end in ("", "_se", "_low", "_high")], float)
        np.testing.assert_allclose(
            stored, np.nan_to_num(expected.estimate(name)[:4], nan=np.nan, posinf=np.nan), atol=1e-9
        )
    assert summary["best_ever_se"] == pytest.approx(stats.sem(expected.runs["best_ever"]))
    assert results.sql(
        "SELECT rule FROM rules WHERE condition = ? ORDER BY replicate, position", number
    ).fetchall() == [(rule["rule"],) for rule in expected.rules]


def test_the_median_counts_failures_as_slowest(results):
    medians = []
    for row in results.conditions:
        times = [
            time or np.inf
            for (time,) in results.sql(
                "SELECT evaluations_to_target FROM runs WHERE condition = ?", row["condition"]
            ).fetchall()
        ]
        medians.append(np.median(times))
        assert (row["median_evaluations_to_target"] or np.inf) == medians[-1]
        ends = [row[f"median_evaluations_to_target_{end}"] or np.inf for end in ("low", "high")]
        assert ends == [sorted(times)[5], sorted(times)[-6]]  # of 21 runs
    assert np.isinf(medians).any() and np.isfinite(medians).any()


def test_conditions_that_are_the_same_run_all_have_rows(results):
    query = (
        "SELECT count(*), count(DISTINCT (replicate, best_solution, mean_final)) FROM runs WHERE schedule "
        "= '0:12'"
    )
    assert results.sql(query).fetchone() == (42, 21)


def test_failed_runs_count_towards_the_evaluations_to_target(results):
    query = """SELECT sum(coalesce(evaluations_to_target, evaluations))
        / nullif(count(evaluations_to_target), 0)
        FROM runs GROUP BY condition ORDER BY condition"""
    assert [(row["evaluations_to_target"],) for row in results.conditions] == [
        pytest.approx(row) for row in results.sql(query).fetchall()
    ]
    assert any(0 < row["reached_target"] < 0.5 for row in results.conditions)
    for row in results.conditions:
        assert 0 <= row["found_optimum_low"] <= row["found_optimum"] <= row["found_optimum_high"] <= 1
        assert row["evaluations_to_target_low"] > 0


@pytest.mark.parametrize(
    "pair",
    [
        (
            HYBRID | {"schedule": "2:4", "inheritance": "darwinian"},
            HYBRID | {"schedule": "0:12", "inheritance": "darwinian"},
        ),
        [HYBRID | {"schedule": "0:12", "inheritance": one} for one in ("darwinian", "lamarckian")],
        [{"problem": "sphere", "method": "ga", "n": 3, "budget": budget} for budget in (120, 400)],
    ],
)
def test_comparisons_agree_in_sql_and_in_python(results, pair):
    simulations, numbers = [simulate(**one) for one in pair], [results.condition(one) for one in pair]
    in_sql = results.sql("FROM compare(?, ?)", *numbers).fetchall()
    assert len(in_sql) >= 8
    for outcome, *expected in in_sql:
        assert nkcore.compare(*simulations, outcome) == pytest.approx(expected, abs=1e-6)
        assert results.compare(*pair, outcome) == pytest.approx(expected, abs=1e-6)


def test_sql_subtracts_no_fitness_on_another_scale(results):
    outcomes = {outcome for outcome, *_ in results.sql("FROM compare(5, 6)").fetchall()}
    assert "evaluations" in outcomes and "best_ever" not in outcomes


def test_a_comparison_needs_single_conditions(results):
    with pytest.raises(nkcore.InputError, match="also give inheritance"):
        results.compare({"schedule": "2:4"}, {"schedule": "0:12"})


@pytest.mark.parametrize(("pair", "which"), [("99, 1", "first"), ("1, (SELECT 1 WHERE false)", "second")])
def test_comparing_with_no_condition_is_an_error(results, pair, which):
    with pytest.raises(duckdb.Error, match=f"the {which} condition is not in the study"):
        results.sql(f"FROM compare({pair})").fetchall()


def test_traces_of_unequal_length_with_and_without_measures(run_study):
    methods = [
        {"schedule": "2:4", "traces": True},
        {"schedule": "0:257", "traces": True, "measures": True},
        {},
    ]
    sweep = {
        "problem": {"kind": "nk", "n": 6, "k": 1},
        "method": [{"kind": "hybrid"} | one for one in methods],
    }
    with nkcore.Results(run_study(json.dumps({"replicates": 3, "sweeps": sweep}))) as results:
        counts = "SELECT condition, count(*), count(innate), max(step) FROM traces GROUP BY ALL ORDER BY ALL"
        assert results.sql(counts).fetchall() == [(1, 36, 0, 12), (2, 771, 771, 257)]
        means = "SELECT condition, step, evaluations, avg(best) AS best FROM traces GROUP BY ALL"
        gaps = (
            f"SELECT abs(t.best - c.best) FROM ({means}) t JOIN curves c USING (condition, step, evaluations)"
        )
        np.testing.assert_allclose(results.sql(gaps).fetchall(), np.zeros((269, 1)), atol=1e-12)


def test_t95(results):
    for freedom in (1, 2, 5, 30, 31, 100, 4999, 10**7):
        assert results.sql("SELECT t95(?)", freedom).fetchone()[0] == pytest.approx(
            stats.t.ppf(0.975, freedom)
        )


def test_a_conditions_key_survives_edits_to_the_study(run_study):
    def keys(study):
        with nkcore.Results(run_study(study)) as results:
            return dict(results.sql("SELECT (k, schedule)::TEXT, condition_key FROM runs").fetchall())

    sweep = "sweeps: {{problem: {{kind: nk, n: 6, k: {}}}, method: {{kind: hybrid, schedule: [0:2, 1:1]{}}}}}"
    before = keys("replicates: 1\n" + sweep.format([2, 4], ""))
    after = keys("replicates: 2\nseed: 4\n" + sweep.format([1, 2, 3, 4], ", population_size: 50"))
    assert before.items() < after.items() and len(set(after.values())) == 8
    assert before["(2, '0:2')"] == "c1e50383c2bc5101"  # users' tables hold these, so they must not change


def test_every_column_has_a_comment_and_every_view_its_typed_settings(results):
    assert (
        results.sql(
            "SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal AND comment IS NULL"
        ).fetchall()
        == []
    )
    types = {int: "BIGINT", float: "DOUBLE", str: "VARCHAR", bool: "BOOLEAN"}
    for view in ("runs", "curves", "summary", "rules", "traces"):
        found = {row["column_name"]: row["column_type"] for row in results.rows(f"DESCRIBE {view}")}
        assert {
            name: types[column.type] for name, column in all_setting_columns().items()
        }.items() <= found.items()
    assert results.sql(
        "SELECT count(*), min(variants), min(optimum_fitness), min(k) FROM landscapes"
    ).fetchone() == (21, 1024, 1, 3)
    assert {"commit", "numba", "seed", "format"} <= results.provenance.keys()


def test_the_models_read_the_database(folder):
    engine = create_engine(
        "duckdb://", connect_args={"database": str(folder / "results.duckdb"), "read_only": True}
    )
    with Session(engine) as session:
        assert session.scalar(select(func.count()).select_from(models.Run)) == 6 * 21
        assert session.get(models.Condition, 3).schedule == "2:4"
    engine.dispose()


def test_the_largest_penalty_leaves_means_finite_and_figures_legible(run_study, tmp_path):
    code = "import sys\ndef objective(d):\n    return sys.float_info.max if d['x'] > 0.3 else d['x']\n"
    (tmp_path / "steep.py").write_text(code)
    problem = f"{{kind: python, path: '{tmp_path / 'steep.py'}', space: {{x: {{real: [0, 1]}}}}}}"
    study = f"replicates: 3\nsweeps: {{problem: {problem}, method: {{kind: ga, budget: [30, 40]}}}}"
    with nkcore.Results(run_study(study, figures=True)) as results:
        assert all(row["best_ever"] < 0.3 and row["best_ever_se"] >= 0 for row in results.conditions)
        assert (
            results.sql("SELECT difference FROM compare(1, 2) WHERE outcome = 'best_ever'").fetchone()[0] >= 0
        )
        curves = np.array(results.sql("SELECT best, mean FROM curves").fetchall())
        assert np.isfinite(curves).all() and curves.max() > 1e307
        points = results.chart("curve", y="mean").to_dict()["datasets"]["points"]
    assert max(point["drawn"] for point in points) < 1
    assert {point.get("bound") for point in points if point["value"] > 1} == {"above"}
