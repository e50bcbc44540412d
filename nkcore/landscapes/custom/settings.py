"""The settings of a landscape that a user's function defines."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, InstanceOf, field_validator

from nkcore.kind import Cost, Shape
from nkcore.landscapes.change_settings import ChangeEvery, ChangeUnit, ChangingSettings, Environments
from nkcore.landscapes.settings import COMMON_SOURCE, EXPONENT, MAX_N, NORMALISE, NormaliseBy
from nkcore.parts.part import Part
from nkcore.parts.roles import DRAWN_FITNESS, ROLES
from nkcore.settings import SettingError, automatic

USUALLY_EXHAUSTIVE = 2**16  # genotypes
MAX_EXHAUSTIVE = 2**22


class CustomSettings(ChangingSettings):
    """Your own landscape. Further arguments of `fitness` and `draw` are keys too."""

    maker = "nkcore.landscapes.custom.landscape:make"
    source = (*COMMON_SOURCE, "landscapes/custom", "landscapes/measured", "landscapes/nk/basins.py")

    kind: Literal["custom"] = Field("custom", description="The problem.")
    n: int = Field(ge=1, le=MAX_N, description="The number of loci, sites or variables.")
    alleles: int = Field(2, ge=2, le=256, description="The number of alleles at each site.")
    fitness: InstanceOf[Part] = Field(description="Your function of a genotype, as file.py:name.")
    draw: InstanceOf[Part] | None = Field(
        None, description="Your function that makes each replicate's own data for `fitness`."
    )
    exhaustive: bool = automatic(
        False,
        f"true with `normalise`, or with no `draw` and up to {USUALLY_EXHAUSTIVE:,} genotypes",
        description="Whether every genotype is evaluated first, which gives the optimum and the statistics.",
    )
    best_possible: float | None = Field(
        None, description="The fitness of the optimum, where you know it and `exhaustive` is false."
    )
    normalise: bool = Field(False, description=NORMALISE)
    normalise_by: NormaliseBy = "range"
    exponent: float = Field(1.0, gt=0, le=1000, description=EXPONENT)
    change_every: ChangeEvery = None
    change_unit: ChangeUnit = "events"
    environments: Environments = None

    @field_validator("fitness", "draw", mode="before")
    @classmethod
    def _is_part(cls, value: Any) -> Any:
        if not isinstance(value, Part | None):
            raise ValueError(f"must name a function as file.py:name; got {value!r:.80}")
        return value

    @property
    def variants(self) -> int:
        return self.alleles**self.n

    @property
    def structure(self) -> tuple[object, ...]:
        return self.kind, self.n, self.alleles

    @property
    def varies(self) -> bool:
        return self.draw is not None

    @property
    def alphabet(self) -> Sequence[str]:
        return list(map(str, range(self.alleles)))

    @property
    def is_surveyed_in_passing(self) -> bool:
        return True

    def arguments_of(self, part: Part) -> tuple[str, ...]:
        return DRAWN_FITNESS if self.draw and part.role == "fitness" else ROLES[part.role].arguments

    def resolved(self, folder: Path) -> Self:
        self.check_scaling()
        self.check_change()
        if self.change_every and not self.draw:
            raise SettingError("change_every", "needs draw, your function that makes each environment's data")
        exhaustive = self.normalise or (not self.draw and self.variants <= USUALLY_EXHAUSTIVE)
        if "exhaustive" in self.model_fields_set:
            exhaustive = self.exhaustive
        if self.normalise and not exhaustive:
            raise SettingError("normalise", "needs the extremes of fitness, and so exhaustive: true")
        if exhaustive and self.variants > MAX_EXHAUSTIVE:
            raise SettingError(
                "normalise" if self.normalise else "exhaustive",
                f"would evaluate all {self.alleles}^{self.n} genotypes, and the limit is {MAX_EXHAUSTIVE:,}",
            )
        return self.model_copy(update={"exhaustive": exhaustive})

    def shaped(self, folder: Path, note: Path | None) -> tuple[Self, Shape]:
        return self, super().shaped(folder, note)[1]._replace(variants=self.variants * self.exhaustive)

    @property
    def instance_seconds(self) -> float:
        return 2e-5 + self.varies * (3e-5 + self._listed * (2.5e-8 if self.alleles == 2 else 1.5e-7))

    @property
    def _listed(self) -> int:
        return min(self.variants, MAX_EXHAUSTIVE) if self.exhaustive else 0

    @property
    def change_seconds(self) -> float:
        return 4e-5 if self.keeps_environments else self.instance_seconds

    @property
    def environment_bytes(self) -> float:
        return self._listed * (40 + 4 * self.n)

    def cheapest(self) -> Self:
        return self.model_copy(update={"exhaustive": False})

    def survey_cost(self, shape: Shape) -> Cost:
        if self.exhaustive and self.alleles == 2:
            return Cost(5e-5 + 6e-10 * self.n * shape.variants, 1500, 50)
        return super().survey_cost(shape) if self.exhaustive else Cost(1e-5, 1000, 20)

    def step_seconds(self, shape: Shape, examined: int, drifts: bool) -> tuple[float, float]:
        if self.exhaustive and self.alleles == 2:
            return 3e-9 / (1 if drifts else examined), 6e-9
        return super().step_seconds(shape, examined, drifts)

    def working_bytes(self, shape: Shape) -> float:
        return 2e8 + self.kept_bytes + shape.variants * (200 + 4 * shape.n)
