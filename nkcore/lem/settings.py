"""The settings that all optimisers share, and those of the paper's three methods."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from nkcore.kind import JIT_SOURCE, Cost, MethodSettings, Shape
from nkcore.settings import Rate, SettingError, resolve_rate

MAX_BUDGET = 100_000_000
MAX_TRAINING = 20_000
SEARCH_SOURCE = (
    *JIT_SOURCE,
    *(f"lem/{name}.py" for name in ("aq", "rules", "settings", "space", "star", "strategy", "variables")),
    *(f"lem/{name}.py" for name in ("loop", "noise", "outcome", "result", "search", "tally")),
    "problems/landscapes.py",
    "problems/problem.py",
    "running/optimizers.py",
)

Selection = Literal["tournament", "rank", "proportional", "truncation"]
Trimming = Literal["none", "midway", "tight", "full"]


class OptimizerSettings(MethodSettings):
    """What all methods take. Each method has a subclass, with its own `kind`."""

    runner = "nkcore.running.optimizers:run_optimizers"
    strategy: ClassVar[str]  # its `Strategy`, which goes by name, as it imports numba
    libraries = ("numpy",)  # whose streams may change at any X.Y release

    kind: str = Field(description="The method.")
    budget: int = Field(2000, ge=1, le=MAX_BUDGET, description="The number of evaluations to spend at most.")
    target: float | None = Field(None, description="Stop at the first value that is this good or better.")
    patience: int | None = Field(
        None, ge=1, le=MAX_BUDGET, description="Stop after this many evaluations in a row with no new best."
    )
    min_batch: int = Field(
        1,
        ge=1,
        le=10_000,
        description="The fewest designs to propose at a time; raise it to keep workers busy.",
    )

    def resolved(self, n: int) -> Self:
        """A copy in which every setting that depends on `n`, the number of variables, is a number."""
        if "mutation_rate" not in type(self).model_fields:
            return self
        rate = resolve_rate("mutation_rate", self.__dict__["mutation_rate"], n)
        return self.model_copy(update={"mutation_rate": rate})

    def fitted(self, problem: Any, shape: Shape) -> Self:
        if problem.epoch:
            raise SettingError(
                "kind", f"{self.kind} has no events to count, so it cannot run with change_every"
            )
        return self.resolved(shape.variable_sites)

    @property
    def curve_size(self) -> tuple[int, int]:
        return min(100, self.budget), 2

    def calls(self, shape: Shape) -> dict[str, float]:
        return {"fitness": self.budget}

    def cost(self, problem: Any, shape: Shape) -> Cost:
        n = shape.variable_sites
        evaluations, own = self._effort(n, getattr(problem, "stop_when_solved", False))
        seconds = 1e-3 + evaluations * (own + problem.evaluation_seconds(shape))
        return Cost(seconds, 12_000 + 200 * n, 500 + 30 * n + 6 * self.curve_size[0])

    def _effort(self, n: int, stops_when_solved: bool) -> tuple[int, float]:
        """About how many evaluations a run takes, and the method's own seconds for each."""
        return self.budget, 1e-5 + 3e-8 * n


class PopulationSettings(OptimizerSettings):
    source = (*SEARCH_SOURCE, "lem/paper.py", "lem/learning.py", "lem/population.py", "lem/variation.py")

    population_size: int = Field(
        30, ge=2, le=10_000, description="The number of individuals, and of births in a generation."
    )
    tournament_size: int = Field(
        4, ge=1, le=10_000, description="The number of individuals that compete in a tournament."
    )


class DarwinianSettings(PopulationSettings):
    selection: Selection = Field("tournament", description="How parents are chosen.")
    survival: Selection = Field(
        "truncation", description="How the next population is chosen from the old one and its offspring."
    )
    mutation_rate: Rate = Field("1/n", description="The probability that mutation changes a variable.")
    crossover_rate: float = Field(
        0.9,
        ge=0,
        le=1,
        description="The probability that a child mixes two parents, and is not a copy of one.",
    )
    crossover_eta: float = Field(
        15.0,
        ge=0,
        le=1000,
        description="The index of SBX crossover; higher keeps children nearer to parents.",
    )
    mutation_eta: float = Field(
        20.0, ge=0, le=1000, description="The index of polynomial mutation; higher makes smaller steps."
    )


class LearningSettings(PopulationSettings):
    thresholds: Literal["population", "fitness", "both"] = Field(
        "population", description="Which thresholds a member of the H-group or the L-group must pass."
    )
    high_population: float = Field(
        0.3, gt=0, lt=1, description="The best share of the individuals that forms the H-group (HPT)."
    )
    low_population: float = Field(
        0.3, gt=0, lt=1, description="The worst share of the individuals that forms the L-group (LPT)."
    )
    high_fitness: float = Field(
        0.3, gt=0, lt=1, description="The best share of the range of fitness that forms the H-group (HFT)."
    )
    low_fitness: float = Field(
        0.3, gt=0, lt=1, description="The worst share of the range of fitness that forms the L-group (LFT)."
    )
    threshold_decay: float = Field(
        1.0,
        gt=0,
        le=1,
        description="The factor by which all four thresholds shrink after each learning step.",
    )
    history: int = Field(
        1, ge=1, le=1000, description="The number of latest populations from which the groups are chosen."
    )
    maxstar: int = Field(3, ge=1, le=100, description="The number of partial rules that AQ keeps in a star.")
    trimming: Trimming = Field(
        "midway", description="How far a rule is cut back towards the H-designs that it covers."
    )

    @model_validator(mode="after")
    def _groups_fit(self) -> Self:
        for high, low in (("high_population", "low_population"), ("high_fitness", "low_fitness")):
            if getattr(self, high) + getattr(self, low) > 1 + 1e-9:
                raise SettingError(high, f"and {low} must not add up to more than 1, or the groups overlap")
        if self.history * self.population_size > MAX_TRAINING:
            raise SettingError("history", f"times population_size must not exceed {MAX_TRAINING:,}")
        return self


class GaSettings(DarwinianSettings):
    """A genetic algorithm: LEM's Darwinian mode alone."""

    strategy = "nkcore.lem.paper:Ga"

    kind: Literal["ga"] = Field("ga", description="The method.")


class UnilemSettings(LearningSettings):
    """LEM's machine learning mode alone."""

    strategy = "nkcore.lem.paper:Unilem"

    kind: Literal["unilem"] = Field("unilem", description="The method.")
    selection: Selection = Field(
        "truncation", description="How the next population is chosen from the old one and the new designs."
    )


class DuolemSettings(LearningSettings, DarwinianSettings):
    """Both modes, each running until it makes little progress."""

    strategy = "nkcore.lem.paper:Duolem"

    kind: Literal["duolem"] = Field("duolem", description="The method.")
    first_mode: Literal["learning", "darwinian"] = Field("learning", description="The mode that runs first.")
    mode_generations: int = Field(
        3, ge=1, le=10_000, description="The number of generations over which a mode's progress is judged."
    )
    mode_gain: float = Field(
        0.1,
        ge=0,
        le=1000,
        description="A mode ends when the best has gained no more than this share of the population's range.",
    )
