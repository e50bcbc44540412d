"""The constrained design problems, against their published best designs."""

import numpy as np
import pytest

from nkcore.lem.improved.settings import LemSettings
from nkcore.lem.search import search
from nkcore.problems.engineering import STATEMENTS, EngineeringSettings

PUBLISHED = {
    "pressure_vessel": ([13, 7, 42.0984455958549, 176.6365958424394], 2),
    "welded_beam": ([0.205729639786, 3.470488665628, 9.036623910358, 0.205729639786], 4),
    "spring": ([0.0516890609095, 0.3567177356313, 11.288965995979], 2),
    "speed_reducer": ([3.5, 0.7, 17, 7.3, 7.715319911478, 3.350214666096, 5.28665446498], 4),
}


@pytest.mark.parametrize("kind", PUBLISHED)
def test_the_published_design_has_the_published_cost_and_active_constraints(kind):
    problem, (design, active) = EngineeringSettings(kind=kind).build(0), PUBLISHED[kind]
    rows = np.array([design], dtype=float)
    assert problem.evaluate(rows)[0] == pytest.approx(STATEMENTS[kind].best_known, rel=1e-6)
    assert problem.constraints(rows).max() < 1e-6
    assert (problem.constraints(rows) > -1e-6).sum() == active


@pytest.mark.parametrize("kind", PUBLISHED)
def test_lem_solves_it_and_does_not_beat_the_best_known_cost(kind):
    problem = EngineeringSettings(kind=kind).build(0)
    settings = LemSettings(budget=1000, target=problem.threshold)
    result = search(problem.space, problem.evaluate, settings, 1, constraints=problem.constraints)
    assert STATEMENTS[kind].best_known * (1 - 1e-6) < result.value <= problem.threshold
