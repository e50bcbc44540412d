"""Random designs in growing rounds. Each ends with the best design of the interactions fitted so far."""

import numpy as np

from nkcore.lem.improved.annealing import anneal
from nkcore.lem.improved.genes import Genes
from nkcore.lem.improved.interactions import Interactions

FIRST, LAST = 2.5, 30  # the designs of all rounds so far, for each change that a design can undergo
GROWTH = 1.3
MOST_DESIGNS = 2500  # the time of a fit grows with the cube
BATCH = 16
SWEEPS = 10  # of annealing, for each design


class Survey:
    def __init__(self, genes: Genes, rng: np.random.Generator) -> None:
        self._genes, self._rng, self._interactions = genes, rng, Interactions(genes)
        self._awaited: set[bytes] = set()
        self._designs: list[np.ndarray] = []
        self._costs: list[float] = []
        self._asked, self._goal = 0, int(FIRST * genes.changes)

    @property
    def over(self) -> bool:
        return self._goal > min(LAST * self._genes.changes, MOST_DESIGNS)

    def propose(self) -> tuple[np.ndarray, bool]:
        """Designs, and whether they end a round."""
        genes, rng = self._genes, self._rng
        if self._asked < self._goal:
            designs = genes.sample(rng, min(self._goal - self._asked, BATCH))
            self._asked += len(designs)
            self._awaited.update(design.tobytes() for design in designs)
            return designs, False
        self._goal = int(GROWTH * self._goal)
        if len(self._costs) < 1.5 * genes.changes or len(set(self._costs)) == 1:
            return genes.sample(rng, 0), True
        terms, weights = self._interactions.fit(np.array(self._designs), np.array(self._costs))
        return anneal(genes, terms, weights, SWEEPS * len(self._costs), rng)[None], True

    def learn(self, design: np.ndarray, cost: float) -> bool:
        """Tell whether the design is one of its own. Only those count, since they alone are unbiased."""
        if design.tobytes() not in self._awaited:
            return False
        self._awaited.remove(design.tobytes())
        if cost < np.inf:
            self._designs.append(design)
            self._costs.append(cost)
        return True
