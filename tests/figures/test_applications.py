import pytest

import nkcore
from nkcore.figures import applications
from nkcore.problems.filter_design import FilterDesignSettings

pytestmark = pytest.mark.slow

STUDY = """
replicates: 1
sweeps:
  - problem: {kind: filter_design, filter_order: 1..7}
    method: {kind: ga, budget: 5}
  - problem: {kind: filter_design, filter_order: 1}
    method: {kind: ga, budget: 6..11}
  - problem: {kind: filter_design, filter_order: 2}
    method: {kind: lem, use_sweeps: false, budget: 5}
"""
PROBLEMS = [FilterDesignSettings(filter_order=order).model_dump() for order in range(1, 8)]


@pytest.fixture(scope="module")
def folder(run_study):
    return run_study(STUDY)


def test_every_problem_has_its_table_and_what_is_not_drawn_is_said(folder):
    with nkcore.Results(folder) as results:
        found = applications.findings(results, PROBLEMS)
    assert len(found.figures) == 6
    assert ["first 6 problems" in table.note for table in found.tables] == [False] * 6 + [True]
    assert ["first 6 of 7 methods" in figure.caption for figure in found.figures] == [True] + [False] * 5


def test_a_control_is_ranked_and_not_drawn(folder):
    with nkcore.Results(folder) as results:
        found = applications.findings(results, PROBLEMS[1:2])
    assert "lem" in [line[0] for line in found.tables[0].rows]
    assert "lem, error" not in found.figures[0].chart.to_json()


def test_a_method_with_no_feasible_design_comes_last(folder):
    with nkcore.Results(folder) as results:
        results.conditions[0]["best_ever"] = None
        [table] = applications.findings(results, PROBLEMS[:1]).tables
    *values, last = [line[1] for line in table.rows]
    assert last is None and values == sorted(values)
