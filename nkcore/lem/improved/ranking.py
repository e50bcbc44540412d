"""One number for a design with constraints, for the phases that only compare designs."""

import numpy as np

INFEASIBLE = 1e100  # until a design is feasible, the others rank above this by their violation alone
SAMPLE = 80  # the first designs, which set the scales


class Ranking:
    """A feasible design keeps its cost. Any other ranks behind the best feasible one, by its violation."""

    def __init__(self) -> None:
        self._sample, self._scales, self._best = np.empty((0, 0)), np.empty(0), np.inf

    def __call__(self, outputs: np.ndarray) -> np.ndarray:
        """`outputs` holds each design's cost and then its constraints."""
        if outputs.shape[1] == 1:
            return outputs[:, 0]
        usable = (outputs[:, 0] < np.inf) & ~np.isnan(outputs).any(axis=1)
        known, ranks = outputs[usable].clip(-INFEASIBLE, INFEASIBLE), np.full(len(outputs), np.inf)
        if not len(known):
            return ranks
        if len(self._sample) < SAMPLE:
            self._sample = np.concatenate([self._sample.reshape(-1, known.shape[1]), known])
            centres = np.append(self._sample[:, 0].min(), np.zeros(known.shape[1] - 1))
            sizes = np.abs(self._sample - centres)
            self._scales = np.array([np.median(size[size > 0]) if size.any() else 1 for size in sizes.T])
        costs, feasible = known[:, 0], (known[:, 1:] <= 0).all(axis=1)
        violations = np.log1p(known[:, 1:].clip(0) / (self._scales[1:] + 1 / INFEASIBLE)).sum(axis=1)
        self._best = min(self._best, costs[feasible].min(initial=np.inf))
        if self._best == np.inf:
            ranks[usable] = INFEASIBLE * (1 + violations)
        else:
            penalised = np.maximum(costs, self._best) + self._scales[0] * violations
            ranks[usable] = np.where(feasible, costs, np.nextafter(penalised, np.inf))
        return ranks
