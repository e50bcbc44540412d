"""Populations kept in order of cost, and the ways of selecting from them."""

import sys
from typing import NamedTuple

import numpy as np

from nkcore.lem.settings import Selection
from nkcore.lem.space import row_keys


class Population(NamedTuple):
    """Distinct rows and their costs, best first. Failed designs cost +inf.

    Feasibility comes first: an infeasible design costs as much as the worst feasible one, plus its violation.
    """

    rows: np.ndarray
    costs: np.ndarray
    violations: np.ndarray  # 0 for a failure

    def take(self, which: np.ndarray | slice) -> "Population":
        return Population(self.rows[which], self.costs[which], self.violations[which])

    def cost_range(self) -> float:
        """From the best cost to the worst that is not a failure."""
        finite = self.costs[np.isfinite(self.costs)]
        return min(float(finite[-1]) - float(finite[0]), sys.float_info.max) if len(finite) else 0.0


def merge(*parts: Population) -> Population:
    """The parts as one population, with each design once, at its best cost. An earlier part wins a tie."""
    rows, costs, violations = (np.concatenate(column) for column in zip(*parts, strict=True))
    if violations.any():
        costs = _penalised(costs, violations)
    order = np.lexsort((violations, costs))
    first: dict[bytes, int] = {}
    for key, index in zip(row_keys(rows[order]), order.tolist(), strict=True):
        first.setdefault(key, index)
    order = np.array(list(first.values()), dtype=np.intp)
    return Population(rows[order], costs[order], violations[order])


def _penalised(costs: np.ndarray, violations: np.ndarray) -> np.ndarray:
    feasible = costs[(violations == 0) & (costs < np.inf)]
    worst = feasible.max() if len(feasible) else 0.0
    with np.errstate(over="ignore"):
        above = np.maximum(worst + violations, np.nextafter(worst, np.inf))
    return np.where(violations > 0, np.minimum(above, sys.float_info.max), costs)


def chances(costs: np.ndarray, selection: Selection, tournament_size: int) -> np.ndarray:
    """The probability that one draw picks each member of a population, from its sorted costs."""
    size = len(costs)
    if selection == "proportional":
        weights = _fitness(costs)
    elif selection == "truncation":
        weights = (np.arange(size) < size / 2).astype(float)
    else:
        # Linear ranking, (2(P - r) - 1) / P², is the distribution of a tournament of two.
        no_better = (np.arange(size, -1, -1) / size) ** (2 if selection == "rank" else tournament_size)
        weights = no_better[:-1] - no_better[1:]
    return weights / weights.sum()


def _fitness(costs: np.ndarray) -> np.ndarray:
    """How much better than the worst each member is, so that negative costs and offsets do no harm."""
    finite = np.isfinite(costs)
    if not finite.any():
        return np.ones(len(costs))
    gain = np.where(finite, costs[finite][-1] / 2 - costs / 2, 0.0)  # halves cannot overflow
    return gain / gain[0] if gain[0] > 0 else finite.astype(float)


def draw(rng: np.random.Generator, weights: np.ndarray, count: int) -> np.ndarray:
    """Indices drawn with replacement, in proportion to the weights."""
    edges = np.cumsum(weights)
    return np.searchsorted(edges[:-1], rng.random(count) * edges[-1], side="right")


def survivors(rng: np.random.Generator, weights: np.ndarray, count: int) -> np.ndarray:
    """Sorted indices drawn without replacement. The best, at index 0, is always among them."""
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        arrival = rng.exponential(size=len(weights)) / weights
    arrival[0] = -1
    return np.sort(np.argsort(arrival, kind="stable")[:count])
