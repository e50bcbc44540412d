"""The numbers of events and evaluations that follow from the hybrid model's settings."""

import math
from collections.abc import Mapping
from typing import Any

from nkcore.hybrid.life_cycle import LifeCycleSettings

MAX_EVENTS = 1_000_000
WALKS = ("greedy_walk", "random_walk", "weighted_walk")
FEW = 10  # with a budget, uneven turns must make one evaluation in so many


def inherits_learning(settings: Mapping[str, Any]) -> bool:
    return settings.get("plastic_share") is not None or settings.get("initial_lessons") is not None


def has_uneven_turns(settings: Mapping[str, Any]) -> bool:
    """Whether learners can differ in the evaluations that they make in an event."""
    imitates = settings.get("imitation") not in (None, "none")
    return inherits_learning(settings) or imitates or settings.get("learning") not in (None, "climb")


class Counts(LifeCycleSettings):
    @property
    def lifetime(self) -> int:
        """Learning events before each reproduction, or before the end."""
        return int(self.schedule.split(":")[0])

    @property
    def reproductions(self) -> int:
        return int(self.schedule.split(":")[1])

    @property
    def elite(self) -> int:
        # 0.29 * 100 falls just short of 29.
        return min(self.population_size - 1, math.floor(self.elite_share * self.population_size + 1e-9))

    @property
    def forgets(self) -> bool:
        """Whether a reproduction can discard learning."""
        return bool(self.lifetime and self.reproductions and self.lamarckian_probability < 1)

    @property
    def walks(self) -> bool:
        return self.learning in WALKS

    @property
    def counts_vary(self) -> bool:
        """Whether runs can differ in the evaluations that an event takes."""
        return bool(self.lifetime) and has_uneven_turns(vars(self))

    @property
    def event_costs(self) -> tuple[int, int]:
        """Evaluations in a learning event and in a reproduction. Uneven turns are taken to make few."""
        size = self.population_size
        learning = -(-size // FEW) if self.counts_vary else size * int(self.genes_examined or 1)
        return learning, size - self.elite

    @property
    def events(self) -> int:
        """Of a run. With a budget and uneven turns, the most that a run may take."""
        if self.budget is None:
            return (self.lifetime + 1) * self.reproductions or self.lifetime
        events = self._events_within(self.budget)
        return min(events, MAX_EVENTS) if self.counts_vary else events

    def _events_within(self, budget: int) -> int:
        (learning, births), left = self.event_costs, max(1, budget - self.population_size)
        if not self.reproductions:
            return -(-left // learning)
        if self.learning == "none" or inherits_learning(vars(self)):  # births may have to spend it all
            return -(-left // births) * (self.lifetime + 1)
        cycles, left = divmod(left, self.lifetime * learning + births)
        return cycles * (self.lifetime + 1) + min(-(-left // learning), self.lifetime + 1)

    @property
    def learning_events(self) -> int:
        return self.events - (self.events // (self.lifetime + 1) if self.reproductions else 0)

    @property
    def last_lesson(self) -> int:
        """The event that ends the last whole lifetime, or else the run."""
        events, lifetime = self.events, self.lifetime
        is_one_life = events < lifetime or not self.reproductions
        return events if is_one_life else events - (events - lifetime) % (lifetime + 1)

    def epoch_events(self, problem: Any) -> int | None:
        """The events after which the problem changes, if it does."""
        if not problem.counts_generations:
            return problem.epoch
        return problem.epoch * (self.lifetime + 1) if self.reproductions else None
