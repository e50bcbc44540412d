import json
import math

import numpy as np
import pytest

from nkcore import InputError
from nkcore.lem.methods import method_settings
from nkcore.lem.search import search
from nkcore.problems.functions import FUNCTIONS, function_problem

TEXTBOOK = {
    "sphere": lambda x: sum(v * v for v in x),
    "step": lambda x: sum(math.floor(v + 0.5) ** 2 for v in x),
    "griewank": lambda x: (
        1 + sum(v * v for v in x) / 4000 - math.prod(math.cos(v / math.sqrt(i)) for i, v in enumerate(x, 1))
    ),
    "rosenbrock": lambda x: sum(
        100 * (x[i + 1] - x[i] ** 2) ** 2 + (1 - x[i]) ** 2 for i in range(len(x) - 1)
    ),
    "rastrigin": lambda x: 10 * len(x) + sum(v * v - 10 * math.cos(2 * math.pi * v) for v in x),
    "mixed": lambda x: sum((v * v, v * v / 4, 10 * (v != 0))[i % 3] for i, v in enumerate(x)),
}


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("n", [2, 7, 1001])
def test_values_match_the_textbook_in_any_batch(name, n):
    problem = function_problem(name, n, shifted=False)
    rows = problem.space.sample(np.random.default_rng(0), 5)
    values = problem.evaluate(rows)
    assert values == pytest.approx([TEXTBOOK[name](row) for row in rows.tolist()])
    assert values.tolist() == [problem.evaluate(row[None])[0] for row in rows]
    assert problem.evaluate(np.full((1, n), float(name == "rosenbrock")))[0] == problem.optimum == 0
    assert json.loads(problem.describe(rows[0])) == problem.space.decode(rows[0])


def test_a_shifted_optimum_is_reachable_and_depends_on_the_seed():
    found = []
    for seed in (1, 1, 2):
        problem = function_problem("mixed", 3, seed=seed)
        result = search(problem.space, problem.evaluate, method_settings("ga", {"budget": 2000}), seed)
        assert result.value < 1e-3 < result.values[0]
        found.append(result.best)
    assert found[0] == found[1]
    assert abs(found[0]["x1"] - found[2]["x1"]) > 0.1


def test_the_threshold_is_a_hundredth_of_a_random_starts_error():
    problems = [function_problem("sphere", 20, seed=seed) for seed in range(40)]
    starts = [p.evaluate(p.space.sample(np.random.default_rng(0), 100)).min() for p in problems]
    assert np.mean([p.threshold for p in problems]) == pytest.approx(np.mean(starts) / 100, rel=0.1)


@pytest.mark.parametrize(
    ("name", "n", "cause"), [("spere", 3, "Did you mean sphere"), ("rosenbrock", 1, "from 2")]
)
def test_mistakes_are_explained(name, n, cause):
    with pytest.raises(InputError, match=cause):
        function_problem(name, n)
