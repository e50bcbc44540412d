"""The paper's four-variable illustration (its section 3), run by the real `unilem`.

The paper's text gives two fitness values: 7 for <0, 0, 0, 2>, and 9 for the optimum. The other values,
the first population, the thresholds and the seed are ours, chosen so that AQ finds the paper's rules.
"""

from typing import NamedTuple

import numpy as np

from nkcore.lem.paper import Unilem
from nkcore.lem.rules import Hypothesis
from nkcore.lem.settings import UnilemSettings
from nkcore.lem.space import Integer, Space

SPACE = Space({"x": Integer(0, 1), "y": Integer(0, 1), "w": Integer(0, 1), "z": Integer(0, 2)})
# Laid out like the diagram: a line for each (x, y), and a column for each (w, z).
FITNESS = np.array(
    [
        [2, 5, 7, 1, 1, 0],
        [3, 8, 9, 6, 4, 2],
        [1, 6, 3, 0, 1, 0],
        [2, 4, 3, 3, 6, 2],
    ]
).reshape(2, 2, 2, 3)
FIRST_POPULATION = ["0002", "1001", "0110", "1111", "0100", "1112", "0011", "1000", "0012", "1010"]
SETTINGS = UnilemSettings.parse(
    {"population_size": 10, "thresholds": "fitness", "high_fitness": 0.15, "low_fitness": 0.5}
)
SEED = 20


class Step(NamedTuple):
    """One generation. All but the hypothesis are rows."""

    population: np.ndarray
    high: np.ndarray
    low: np.ndarray
    hypothesis: Hypothesis
    births: np.ndarray


def fitness(rows: np.ndarray) -> np.ndarray:
    return FITNESS[tuple(rows.astype(int).T)].astype(float)


def illustration(seed: int = SEED) -> list[Step]:
    """The two generations that the paper describes."""
    lem = Unilem(SPACE, SETTINGS, np.random.default_rng(seed))
    rows = np.array([list(digits) for digits in FIRST_POPULATION], dtype=float)
    steps = []
    for _ in range(2):
        lem.tell(rows, -fitness(rows), np.empty((len(rows), 0)))
        rows = lem.ask()
        high, low = lem.groups
        steps.append(Step(lem.population.rows, high.rows, low.rows, lem.hypothesis, rows))
    return steps
