import re

import pytest

import nkcore

STUDY = """
seed: 1
replicates: 1
sweeps:
  problem: {kind: speed_reducer}
  method: {kind: ga, budget: 5}
"""


def test_a_figure_says_why_an_infeasible_condition_has_no_value(run_study):
    with nkcore.Results(run_study(STUDY)) as results:
        for chart in results.chart("curve"), results.chart("profile", x="method", y="best_ever"):
            assert "too few runs found a feasible design" in " ".join(chart.title.subtitle)


def test_the_axis_of_a_single_value_is_not_rounded(run_study, tmp_path):
    with nkcore.Results(run_study(STUDY.replace("speed_reducer", "sphere, n: 2"))) as results:
        results.chart("profile", x="method", y="best_ever").save(tmp_path / "one.svg")
        (best,) = results.sql("SELECT best_ever FROM runs").fetchone()
    (label,) = re.findall(r">([\d.]+)</text>", (tmp_path / "one.svg").read_text())
    assert float(label) == pytest.approx(best)
