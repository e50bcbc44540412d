"""The settings of the evaporator. docs/applications.md states the model."""

from importlib.util import find_spec
from pkgutil import resolve_name
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from nkcore.kind import JIT_SOURCE, ProblemSettings, Shape
from nkcore.problems.problem import COMMON_SOURCE, Problem
from nkcore.settings import SettingError


class EvaporatorSettings(ProblemSettings):
    """Connect the tubes of a finned evaporator coil for the greatest capacity, in watts."""

    goal: ClassVar[str] = "maximize"
    maker: ClassVar[str] = "nkcore.problems.evaporator.model:Evaporator"  # imports numba and CoolProp
    source = (*COMMON_SOURCE, *JIT_SOURCE, "problems/evaporator")
    libraries = ("CoolProp", "fluids", "ht")

    kind: Literal["evaporator"] = Field("evaporator", description="The kind of problem.")
    tube_rows: int = Field(3, ge=1, le=8, description="Rows of tubes that the air crosses in turn.")
    tubes_per_row: int = Field(12, ge=2, le=64, description="Tubes in each row.")
    tube_length: float = Field(0.6, ge=0.1, le=3, description="Finned length of a tube, in m.")
    max_circuits: int = Field(6, ge=1, le=32, description="Most branches that may reach the outlet header.")
    air_flow: Literal["uniform", "linear", "peaked", "step"] = Field(
        "uniform", description="How the air's speed varies from the top of the coil to the bottom."
    )
    air_variation: float = Field(
        0.6,
        ge=0,
        le=0.9,
        description="Greatest departure of a non-uniform speed from the mean, over the mean.",
    )
    air_speed: float = Field(2.0, ge=0.5, le=6, description="Mean speed of the air at the face, in m/s.")
    air_temperature: float = Field(27.0, ge=-20, le=50, description="Temperature of the entering air, in °C.")
    refrigerant: Literal["r134a", "r22", "r290", "r32", "r410a"] = Field(
        "r134a", description="The refrigerant."
    )
    evaporating_temperature: float = Field(
        7.0, ge=-30, le=25, description="Saturation temperature at the outlet header, in °C."
    )
    superheat: float = Field(
        5.0, ge=0, le=30, description="Superheat of the mixed vapour at the outlet, in K."
    )
    liquid_temperature: float = Field(
        40.0,
        ge=10,
        le=60,
        description="Temperature of the saturated liquid before the expansion valve, in °C.",
    )

    @model_validator(mode="after")
    def _check_operation(self) -> Self:
        leaving = self.evaporating_temperature + self.superheat
        if self.air_temperature < leaving + 1:
            raise SettingError(
                "air_temperature",
                f"must be at least 1 K above evaporating_temperature plus superheat, which is {leaving:g} °C",
            )
        if self.liquid_temperature < self.air_temperature:
            raise SettingError(
                "liquid_temperature", f"must be at least air_temperature, {self.air_temperature:g} °C"
            )
        if missing := [name for name in self.libraries if find_spec(name) is None]:
            raise SettingError(
                "kind",
                f'evaporator needs {", ".join(missing)}. In the checkout: pip install -e ".[evaporator]"',
            )
        return self

    @property
    def tubes(self) -> int:
        return self.tube_rows * self.tubes_per_row

    @property
    def circuits(self) -> int:
        """`max_circuits`, or fewer where there are not that many tubes."""
        return min(self.max_circuits, self.tubes)

    @property
    def n(self) -> int:
        return self.tubes if self.circuits == 1 else 2 * (self.tubes + self.circuits - 1)

    def evaluation_seconds(self, shape: Shape) -> float:
        return 2e-5 * self.tubes

    def build(self, seed: int) -> Problem:
        return resolve_name(self.maker)(self).problem()

    def references(self, seed: int) -> dict[str, float]:
        """The capacities of the serpentine and interlaced layouts, for each number of circuits."""
        return resolve_name(self.maker)(self).conventional_capacities()
