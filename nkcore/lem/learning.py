"""The two ends of the machine learning mode: choosing the groups, and instantiating a hypothesis."""

import numpy as np

from nkcore.lem.population import Population, draw
from nkcore.lem.rules import Hypothesis, Rule
from nkcore.lem.settings import LearningSettings
from nkcore.lem.space import REAL, uniform


def choose_groups(
    pool: Population, settings: LearningSettings, scale: float = 1.0
) -> tuple[Population, Population]:
    """The H-group and the L-group, with every threshold multiplied by `scale`.

    Every member of H is strictly better than every member of L, so L is empty if all are equal.
    """
    costs, size = pool.costs, len(pool.costs)
    succeeded = int(np.isfinite(costs).sum())
    high, low = succeeded, size  # the groups are the first `high` and the last `low` members
    if settings.thresholds != "fitness":
        high = min(high, max(1, round(scale * settings.high_population * size)))
        low = max(1, round(scale * settings.low_population * size))
    if settings.thresholds != "population" and succeeded:
        reach = scale * pool.cost_range()
        high = min(high, int((costs <= costs[0] + settings.high_fitness * reach).sum()))
        low = min(low, int((costs >= costs[succeeded - 1] - settings.low_fitness * reach).sum()))
    better_than_low = int((costs < costs[size - low]).sum())
    if better_than_low:
        high = min(high, better_than_low)
    else:
        low = int((costs > costs[0]).sum())
    return pool.take(slice(high)), pool.take(slice(size - low, size))


def instantiate(
    hypothesis: Hypothesis, training: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """New rows, each made to satisfy one rule. Rules get births in proportion to their support.

    A variable that the rule does not mention takes a value that it has in a random row of `training`.
    """
    n = training.shape[1]
    rows = training[rng.integers(len(training), size=(count, n)), np.arange(n)]
    supports = np.array([rule.support for rule in hypothesis], dtype=float)
    parents = draw(rng, supports if supports.any() else supports + 1, count)
    for index, rule in enumerate(hypothesis):
        births = np.flatnonzero(parents == index)
        rows[births[:, None], rule.columns] = _mentioned_values(rule, len(births), rng)
    return rows


def _mentioned_values(rule: Rule, count: int, rng: np.random.Generator) -> np.ndarray:
    columns = rule.columns
    values = uniform(rng, rule.low[columns], rule.high[columns], rule.space.kinds[columns] != REAL, count)
    for column, allowed in rule.values.items():
        values[:, np.searchsorted(columns, column)] = allowed[rng.integers(len(allowed), size=count)]
    return values
