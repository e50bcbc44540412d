"""What a study hands to an optimiser."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nkcore.lem.space import Space

COMMON_SOURCE = ("lem/space.py", "lem/variables.py", "problems/problem.py")


@dataclass(frozen=True)
class Problem:
    """One instance of a problem. Designs are rows of floats, as `Space.encode` makes them."""

    space: Space
    evaluate: Callable[[np.ndarray], np.ndarray]  # rows to values; NaN marks a failure
    describe: Callable[[np.ndarray], str]  # a row as the text of `best_solution`
    optimum: float | None = None  # the best possible value, where it is known
    threshold: float | None = None  # the value that counts as solved when a study sets no target
    repair: Callable[[np.ndarray], np.ndarray] | None = None  # rows to the valid rows that replace them
    # Rows to an array [row, constraint]. A design is feasible where each is at most 0.
    constraints: Callable[[np.ndarray], np.ndarray] | None = None
