"""The settings of the needle, of traps and of Rough Mount Fuji."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from nkcore.kind import Cost, Shape
from nkcore.landscapes.change_settings import ChangeEvery, ChangeUnit, ChangingSettings, Environments
from nkcore.landscapes.settings import COMMON_SOURCE, EXPONENT, MAX_N, NORMALISE, NormaliseBy
from nkcore.settings import SettingError, automatic

ALWAYS_ENUMERATED = 20
MAX_ENUMERATED = 24
_UNRELATED = 0.5  # the share of loci at which two random genotypes differ


class TargetedSettings(ChangingSettings):
    source: ClassVar[tuple[str, ...]] = (*COMMON_SOURCE, "landscapes/targeted")

    kind: str
    n: int = Field(ge=1, le=MAX_N, description="The number of loci, sites or variables.")
    target_alleles: Literal["random", "ones"] = Field(
        "random", description="The target genotype: drawn for each replicate, or all ones."
    )
    normalise: bool = Field(False, description=NORMALISE)
    normalise_by: NormaliseBy = "range"
    exponent: float = Field(1.0, gt=0, le=1000, description=EXPONENT)
    change_every: ChangeEvery = None
    change_unit: ChangeUnit = "events"
    environments: Environments = None
    change_amount: float | None = automatic(
        None,
        f"{_UNRELATED} with `change_every`",
        gt=0,
        le=1,
        description="The share of the target's loci that a change flips.",
    )

    @property
    def structure(self) -> tuple[object, ...]:
        return self.kind, self.n

    @property
    def varies(self) -> bool:
        return True

    @property
    def alphabet(self) -> Sequence[str]:
        return "01"

    @property
    def is_surveyed_in_passing(self) -> bool:
        return True

    def resolved(self, folder: Path) -> Self:
        self.check_scaling()
        self.check_change()
        amount = self.change_amount or (_UNRELATED if self.change_every else None)
        return self.model_copy(update={"change_amount": amount})

    @property
    def change_seconds(self) -> float:
        return 1e-5

    def survey_cost(self, shape: Shape) -> Cost:
        return Cost(2e-5, 1500 + 2 * self.n, 30 + self.n / 4)

    def step_seconds(self, shape: Shape, examined: int, drifts: bool) -> tuple[float, float]:
        return 1.5e-9, 6e-9 + 5e-11 * self.n


class NeedleSettings(TargetedSettings):
    """A needle in a haystack: every genotype has the fitness 1, but for the target."""

    maker = "nkcore.landscapes.targeted.landscape:Needle"

    kind: Literal["needle"] = Field("needle", description="The problem.")
    needle_fitness: float = automatic(
        2.0, "n, and at least 2", gt=1, le=1e12, description="The target's fitness."
    )

    @property
    def has_target(self) -> bool:
        return True

    @classmethod
    def raw_range_of(cls, row: Mapping[str, Any]) -> tuple[float, float]:
        return 1, row["needle_fitness"]

    def resolved(self, folder: Path) -> Self:
        height = self.needle_fitness if "needle_fitness" in self.model_fields_set else max(2, self.n)
        return super().resolved(folder).model_copy(update={"needle_fitness": float(height)})


class TrapSettings(TargetedSettings):
    """Concatenated deceptive traps: in each block of loci, the slope leads away from the target."""

    maker = "nkcore.landscapes.targeted.landscape:Traps"

    kind: Literal["trap"] = Field("trap", description="The problem.")
    trap_size: int = Field(4, ge=1, le=MAX_N, description="The loci in each trap. It must divide n.")
    trap_layout: Literal["adjacent", "scattered"] = Field(
        "adjacent", description="Whether a trap's loci are side by side, or drawn for each replicate."
    )

    @property
    def has_target(self) -> bool:
        return True

    @classmethod
    def raw_range_of(cls, row: Mapping[str, Any]) -> tuple[float, float]:
        return -math.inf, row["n"]  # no run comes near 0, so the curves tell better how low one may be

    def resolved(self, folder: Path) -> Self:
        if self.n % self.trap_size:
            raise SettingError("trap_size", f"must divide n = {self.n} evenly; got {self.trap_size}")
        return super().resolved(folder)

    def step_seconds(self, shape: Shape, examined: int, drifts: bool) -> tuple[float, float]:
        return 2e-9, 6e-9 + 1.5e-10 * self.n


class FujiSettings(TargetedSettings):
    """Rough Mount Fuji: a slope up to the target, with independent noise for each genotype."""

    maker = "nkcore.landscapes.targeted.fuji:Fuji"
    source = (*TargetedSettings.source, "landscapes/nk/basins.py")

    kind: Literal["fuji"] = Field("fuji", description="The problem.")
    slope_to_noise: float = Field(
        1.0,
        ge=0,
        le=1000,
        description="The gain of a step towards the target, in standard deviations of noise.",
    )
    noise_distribution: Literal["normal", "uniform", "exponential"] = Field(
        "normal", description="The shape of the noise, whose mean is 0 and standard deviation 1."
    )

    @property
    def neutral(self) -> bool:
        return False

    @property
    def enumerated(self) -> bool:
        return self.n <= ALWAYS_ENUMERATED or self.normalise

    def resolved(self, folder: Path) -> Self:
        if self.keeps_zero:
            raise SettingError(
                "normalise_by", "highest needs fitness that is never negative, and here it is. Use range"
            )
        if self.normalise and self.n > MAX_ENUMERATED:
            raise SettingError(
                "normalise", f"needs the exact optimum, and so n at most {MAX_ENUMERATED}; got n = {self.n}"
            )
        return super().resolved(folder)

    @property
    def instance_seconds(self) -> float:
        return 2e-5 + (2e-9 * 2**self.n if self.enumerated else 0)

    def survey_cost(self, shape: Shape) -> Cost:
        cost = super().survey_cost(shape)
        return cost._replace(seconds=5e-5 + 6e-10 * self.n * 2**self.n) if self.enumerated else cost

    def step_seconds(self, shape: Shape, examined: int, drifts: bool) -> tuple[float, float]:
        return 3e-9, 8e-9 + 5e-11 * self.n

    def working_bytes(self, shape: Shape) -> float:
        return 2e8 + (30 * 2**self.n if self.enumerated else 0)
