import numpy as np
import pytest
from scipy import stats

import nkcore
from nkcore.conditions.selecting import schedule_of

# With a budget: 6 founders, then 12 evaluations in a learning event and 6 in a reproduction.
STUDY = """
seed: 3
replicates: 9
sweeps:
  problem: {kind: nk, n: 8, k: 3}
  method:
    - &hybrid {kind: hybrid, population_size: 6, genes_examined: 2, measures: true, traces: true,
               schedule: [2:4, 0:5, 7:0]}
    - {<<: *hybrid, schedule: 2:4, budget: [20, 59, 60, 61, 66]}
    - {<<: *hybrid, schedule: [0:1, 1:0], budget: 40}
    - {kind: ga, budget: 60}
"""
GENERATIONS = [4, 5, 1, 0, 1, 2, 2, 2, 6, 1, 0]


@pytest.fixture(scope="module")
def results(run_study):
    with nkcore.Results(run_study(STUDY, job_seconds=0.0002)) as results:
        yield results


def test_there_is_a_row_for_each_whole_lifetime(results):
    found = results.sql("SELECT condition, generation FROM generations ORDER BY ALL").fetchall()
    assert found == [(at, one + 1) for at, count in enumerate(GENERATIONS, 1) for one in range(count)]
    assert results.sql("SELECT min(step) FROM curves UNION SELECT min(step) FROM traces").fetchall() == [(1,)]


def test_generations_are_the_traces_at_birth_and_in_adulthood(results):
    # Every schedule starts from the same population, whose mean fitness a learner's first event also shows.
    founders = results.sql("SELECT innate FROM traces WHERE condition = 1 AND step = 1").fetchnumpy()[
        "innate"
    ]
    traces = results.rows("FROM traces WHERE method = 'hybrid'")
    for row in results.rows("FROM generations"):
        own = [point for point in traces if point["condition"] == row["condition"]]
        lifetime, reproductions = schedule_of(row)
        born = (row["generation"] - 1) * (lifetime + 1)
        adult = born + lifetime if reproductions else max(point["step"] for point in own)
        wanted = {name: (name, adult) for name in ("best", "mean", "diversity", "learned_distance")}
        for name, (series, step) in (
            wanted | {"innate": ("mean", born), "innate_best": ("best", born)}
        ).items():
            values = [point[series] for point in own if point["step"] == step]
            if not step and series != "mean":
                continue
            values = values or founders
            expected = np.mean(values), stats.sem(values)
            assert (row[name], row[f"{name}_se"]) == pytest.approx(expected, abs=1e-9)
        assert row["evaluations"] == next((one["evaluations"] for one in own if one["step"] == adult), 6)


def test_the_first_populations_best_is_that_of_its_replays(results):
    runs = nkcore.simulate(n=8, k=3, population_size=6, schedule="0:1", seed=3, replicates=9)
    expected = np.mean([runs.replay(replicate).fitness[0].max() for replicate in range(9)])
    found = results.sql("SELECT innate_best FROM generations WHERE generation = 1").fetchall()
    assert [best for (best,) in found] == pytest.approx([expected] * 9)


@pytest.mark.parametrize("y", ["best", "innate", "innate_best", "learned_distance"])
def test_a_figure_by_generation_has_the_views_points_with_their_bands(results, y):
    chart = results.chart("curve", x="generation", y=y, where={"method": "hybrid"})
    rows = results.rows("FROM generations ORDER BY condition, generation")
    for point, row in zip(chart.datasets["points"], rows, strict=True):
        assert (point["x"], point["value"]) == pytest.approx((row["generation"], row[y]))
        half, top = stats.t.ppf(0.975, 8) * row[f"{y}_se"] - 1e-8, 8 if y == "learned_distance" else 1
        assert 0 <= point["low"] <= max(0, row[y] - half) and min(top, row[y] + half) <= point["high"] <= top
    assert "No line: the budget ends within the first lifetime" in " ".join(chart.title.subtitle)


def test_a_figure_with_no_generation_is_empty_and_says_why(results):
    chart = results.chart("curve", x="generation", where={"budget": 20})
    assert not chart.to_dict()["datasets"]["points"] and "No line" in " ".join(chart.title.subtitle)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"x": "generation"}, "shows an optimiser"),
        ({"x": "step", "y": "innate_best"}, "needs x: generation"),
        ({"x": "generation", "y": "exploring", "where": {"method": "hybrid"}}, "unknown column"),
    ],
)
def test_what_has_no_generations_is_refused(results, settings, cause):
    with pytest.raises(nkcore.InputError, match=cause):
        results.chart("curve", **settings)
