"""All the settings of the hybrid model, checked against each other and against a landscape."""

from typing import Any, ClassVar, Self

from nkcore.hybrid.automatic import filled_in
from nkcore.hybrid.costs import run_cost
from nkcore.hybrid.counts import FEW, MAX_EVENTS, Counts
from nkcore.hybrid.starts import check_room, checked_starts
from nkcore.hybrid.trait_settings import TraitSettings, trait_series
from nkcore.kind import Cost, Shape
from nkcore.networks.settings import NO_IMITATION, SocialSettings
from nkcore.outcomes import SERIES
from nkcore.parts.part import Part
from nkcore.settings import SettingError

MAX_GENES = 2**26  # population_size times n


class HybridSettings(TraitSettings, SocialSettings, Counts):
    """Lifetime learning and evolution, as in Todd et al. Further arguments of your parts are keys too."""

    runner = "nkcore.hybrid.simulation:run_hybrids"
    source = ("compiled", "hybrid", "networks")
    whole_lists = ("record", "start")
    acts_with: ClassVar = Counts.acts_with | SocialSettings.acts_with | TraitSettings.acts_with

    @property
    def takes_turns(self) -> bool:
        """Whether a learning event needs an account of each learner."""
        return self.counts_vary or self.selection_on == "lifetime"

    @property
    def adjusts_fitness(self) -> bool:
        """Whether selection sees another fitness than the adults', apart from `learning_cost`."""
        return bool(self.selection_on == "lifetime" or self.plasticity_cost or self.lesson_cost)

    @property
    def is_weighted(self) -> bool:
        return self.selection == "proportional" or isinstance(self.selection, Part)

    @property
    def is_ranked(self) -> bool:
        """Weights need no order, unless there is an elite. Without one, places stand for ranks."""
        return bool(self.elite) or not self.is_weighted

    @property
    def reseats(self) -> bool:
        """Whether newborns must be shuffled, or the elite would always get the first nodes of a network."""
        return bool(
            self.imitation != "none" and self.network != "complete" and self.elite and self.reproductions
        )

    def own_series(self, problem: Any) -> dict[str, str]:
        return trait_series(self, problem)

    def fitted(self, problem: Any, shape: Shape) -> Self:
        if not problem.is_landscape:
            raise SettingError("kind", f"hybrid runs on landscapes, not on {problem.kind}")
        n = shape.variable_sites
        if self.accept_worse and self.temperature:
            raise SettingError(
                "temperature", "and accept_worse both say when to take a worse step; set only one"
            )
        if self.population_size * n > MAX_GENES:
            raise SettingError("population_size", f"must be at most {MAX_GENES // n:,} at n = {n}")
        start = self.start and checked_starts(self.start, problem.alphabet, shape.n, self.population_size)
        if self.distinct_start:
            check_room(self.start, problem.alphabet, shape, self.population_size)
        whole = self.model_copy(
            update=filled_in(self, shape) | self.network_settings(self.population_size) | {"start": start}
        )
        if whole.budget and whole.learning == "none" and not whole.reproductions:
            raise SettingError("budget", "cannot be spent with learning: none and no reproduction")
        if whole.events > MAX_EVENTS:
            key = "schedule" if self.budget is None else "budget"
            raise SettingError(key, f"makes {whole.events:,} events; the limit is {MAX_EVENTS:,}")
        return whole

    def computation(self) -> Self:
        unused: dict[str, Any] = {"inheritance": "darwinian"}
        if not self.lifetime:
            idle = "learning", "accept_worse", "temperature", "guesses"
            unused |= self._defaults(*idle) | NO_IMITATION | {"genes_examined": 1}
        if not self.reproductions:
            keys = "selection", "crossover", "mutation"
            unused |= self._defaults(*(key for key in keys if isinstance(getattr(self, key), Part)))
            unused |= {"mutation_rate": self.mutation_rate or 0.0}
        if not self.lifetime or not self.reproductions:
            unused |= self._defaults("lamarckian_probability", "learning_cost", "selection_on")
        elif self.learning == self.imitation == "none":
            unused |= self._defaults("lamarckian_probability")
        elif self.lamarckian_probability:
            unused["inheritance"] = "lamarckian"
        return self.model_copy(update=unused)

    @classmethod
    def _defaults(cls, *keys: str) -> dict[str, Any]:
        return {key: cls.model_fields[key].default for key in keys}

    @property
    def curve_size(self) -> tuple[int, int]:
        records = len(self.own_series(None)) + len(self.record or ())
        return self.events, (len(SERIES) if self.measures else 2) + records

    def calls(self, shape: Shape) -> dict[str, float]:
        likely = self.events / (FEW if self.counts_vary and self.budget else 1)
        lessons = likely * self.learning_events / self.events
        births = (likely - lessons) * (self.population_size - self.elite)
        learners = lessons * self.population_size
        walked = shape.moves * shape.n // 4 if self.walks else 1
        counts = {"learning": learners, "selection": likely - lessons, "record": likely}
        evaluations = self.budget or births + learners * int(self.genes_examined or self.guesses or walked)
        return counts | {"crossover": births, "mutation": births, "fitness": evaluations}

    def cost(self, problem: Any, shape: Shape) -> Cost:
        return run_cost(self, problem, shape)
