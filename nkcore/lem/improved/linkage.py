"""The main phase on long strings, where a climb, broods and a survey take turns.

No one of them suits all landscapes. The climb crosses plateaus, a brood copes with many interactions, and the
survey solves a landscape that has few, however deceptive they are.
"""

from collections.abc import Callable
from enum import Enum, auto

import numpy as np

from nkcore.lem.improved.climb import Climb
from nkcore.lem.improved.coding import Coding
from nkcore.lem.improved.genes import Genes
from nkcore.lem.improved.memory import Archive, union
from nkcore.lem.improved.phase import Context, Phase
from nkcore.lem.improved.survey import Survey

FEWEST_VARIABLES = 20  # broods alone do as well on fewer
MOST_GENES = 10_000
ATTEMPTS = 200  # at a design that was never seen
FIRST_PATIENCE = 8  # trials of the first climb, for each harmless change
PATIENCE = 0.3  # trials of a later climb, for each change; three times as many on a plateau


class Turn(Enum):
    CLIMB = auto()
    BROOD = auto()
    SURVEY = auto()


def suits(coding: Coding) -> bool:
    """Whether there are many variables, and the order of their values means nothing."""
    unordered = (coding.cell == 0.5).all()
    return bool(unordered and len(coding.free) >= FEWEST_VARIABLES and coding.levels.sum() <= MOST_GENES)


class Linkage:
    """The climb always holds the best design, and has every second turn. The phase never ends."""

    def __init__(self, context: Context, new_brood: Callable[[Context, int], Phase]) -> None:
        self._context, self._new_brood, self._genes = context, new_brood, Genes(context.coding)
        self._climb: Climb | None = None
        self._brood: Phase | None = None
        self._survey = Survey(self._genes, context.rng)
        self._recent = Archive(len(context.coding.space), 120)
        self._spent, self._broods = dict.fromkeys(Turn, 0), 0
        # To try each change once is the quickest start on bits, and too slow a one on more values.
        self._turn = Turn.CLIMB if self._genes.levels.max() == 2 else Turn.BROOD

    def propose(self) -> np.ndarray:
        context = self._context
        sources = {Turn.CLIMB: self._climbing, Turn.BROOD: self._breeding, Turn.SURVEY: self._surveying}
        for _ in range(ATTEMPTS):
            turn = self._turn
            if len(rows := context.unseen(sources[turn]())):
                self._spent[turn] += len(rows)
                return rows
        return context.unseen(context.coding.space.sample(context.rng, 4))

    def learn(self, rows: np.ndarray, costs: np.ndarray) -> None:
        designs = self._genes.designs(rows)
        climb = self._climb = self._climb or Climb(
            self._genes, designs[0], float(costs[0]), self._context.rng
        )
        told = zip(designs, costs.tolist(), strict=True)
        claimed = np.array([climb.learn(*pair) | self._survey.learn(*pair) for pair in told])
        self._recent.add(rows, costs)
        # The climb's late trials would pull a fresh brood back to the old peak.
        heard = ~claimed | (self._broods == 1)
        if self._brood and heard.any():
            self._brood.learn(rows[heard], costs[heard])

    def _pass_turn(self) -> np.ndarray:
        """Broods and the survey get equal shares, for as long as the survey lasts."""
        surveying = self._context.use_model and not self._survey.over
        if self._turn != Turn.CLIMB:
            self._turn = Turn.CLIMB
        elif surveying and self._spent[Turn.SURVEY] < self._spent[Turn.BROOD]:
            self._turn = Turn.SURVEY
        else:
            self._turn = Turn.BROOD
        return self._context.nothing

    def _climbing(self) -> np.ndarray:
        climb, genes = self._climb, self._genes
        if climb is None:
            return genes.rows(genes.sample(self._context.rng, 1))
        if self._broods:
            patience = PATIENCE * genes.changes * (3 if climb.harmless else 1)
        else:
            patience = min(FIRST_PATIENCE * climb.harmless, genes.changes)
        if climb.stalled_for > patience + 2 * climb.awaited:
            climb.stalled_for = 0
            return self._pass_turn()
        design = climb.propose()
        return self._context.nothing if design is None else genes.rows(design[None])

    def _breeding(self) -> np.ndarray:
        """The first brood goes on from what is known, and the others start afresh."""
        if self._brood is None:
            self._brood = self._new_brood(self._context, self._broods)
            if not self._broods and self._recent.count:
                self._brood.learn(*union(self._context.landmarks.best, self._recent))
            self._broods += 1
        if len(rows := self._brood.propose()):
            return rows
        self._brood = None
        return self._pass_turn()

    def _surveying(self) -> np.ndarray:
        designs, last = self._survey.propose()
        if last:
            self._pass_turn()
        return self._genes.rows(designs)
