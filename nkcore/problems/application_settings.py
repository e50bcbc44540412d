"""Settings of the filter and evaporator problems. docs/applications.md states the models."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, ClassVar, Literal, Self

from pydantic import Field, model_validator

from nkcore.kind import ProblemSettings, Shape
from nkcore.settings import SettingError

if TYPE_CHECKING:
    from nkcore.problems.problem import Problem


class FilterIdentificationSettings(ProblemSettings):
    """Recover a nonlinear recursive filter's coefficients from its input and its noisy output."""

    goal: ClassVar[str] = "minimize"

    kind: Literal["filter_identification"] = Field(
        "filter_identification", description="The kind of problem."
    )
    filter_order: int = Field(3, ge=1, le=16, description="Order of the filter.")
    samples: int = Field(200, ge=50, le=100_000, description="Length of the recorded input and output.")
    noise_level: float = Field(
        0.1, ge=0, le=10, description="Standard deviation of the noise, over that of the clean output."
    )

    @property
    def n(self) -> int:
        return 2 * self.filter_order + 3

    def evaluation_seconds(self, shape: Shape) -> float:
        return 8e-8 * self.samples

    def build(self, seed: int) -> "Problem":
        from nkcore.problems.filters import Identification

        return Identification(self, seed).problem()

    def references(self, seed: int) -> dict[str, float]:
        """The error that the noise leaves to the true coefficients."""
        from nkcore.problems.filters import Identification

        return {"true coefficients": Identification(self, seed).true_error}


class FilterDesignSettings(ProblemSettings):
    """Design a stable IIR filter to a magnitude specification. Frequency 1 is the Nyquist frequency."""

    goal: ClassVar[str] = "minimize"

    kind: Literal["filter_design"] = Field("filter_design", description="The kind of problem.")
    filter_order: int = Field(6, ge=1, le=16, description="Order of the filter.")
    response: Literal["lowpass", "highpass", "bandpass", "bandstop"] = Field(
        "lowpass", description="Which frequencies the filter passes."
    )
    cutoff: float = Field(
        0.35, gt=0, lt=1, description="Middle of the first transition band; 1 is the Nyquist frequency."
    )
    upper_cutoff: float = Field(
        0.65, gt=0, lt=1, description="Middle of the second transition band, for bandpass and bandstop."
    )
    transition_width: float = Field(0.1, ge=0.01, lt=1, description="Width of each transition band.")
    ripple_db: float = Field(1.0, ge=0.001, le=10, description="Most peak-to-peak passband ripple, in dB.")
    attenuation_db: float = Field(40.0, ge=10, le=150, description="Least stopband attenuation, in dB.")

    @model_validator(mode="after")
    def _check_bands(self) -> Self:
        if len(self.edges) == 4 and self.filter_order % 2:
            raise SettingError("filter_order", f"must be even for a {self.response} filter")
        bounds = [0, *self.edges, 1]
        for band, (start, end) in enumerate(zip(bounds[::2], bounds[1::2], strict=True)):
            if end - start < 1e-9:
                raise SettingError(
                    "upper_cutoff" if band and len(self.edges) == 4 else "cutoff",
                    f"leaves a band empty, from {start:g} to {end:g}; move it or narrow transition_width",
                )
        return self

    def evaluation_seconds(self, shape: Shape) -> float:
        return 1e-4

    @property
    def edges(self) -> list[float]:
        """Where each transition band starts and ends."""
        cutoffs = [self.cutoff, self.upper_cutoff] if self.response.startswith("band") else [self.cutoff]
        return [cutoff + side * self.transition_width / 2 for cutoff in cutoffs for side in (-1, 1)]

    @property
    def n(self) -> int:
        return 2 * self.filter_order

    def build(self, seed: int) -> "Problem":
        from nkcore.problems.filter_design import Design

        return Design(self).problem()

    def references(self, seed: int) -> dict[str, float]:
        """The errors of the classical designs of the same order."""
        from nkcore.problems.filter_design import Design

        return Design(self).classical_errors()


class EvaporatorSettings(ProblemSettings):
    """Connect the tubes of a finned evaporator coil for the greatest capacity, in watts."""

    goal: ClassVar[str] = "maximize"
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
        if missing := [name for name in ("CoolProp", "fluids", "ht") if find_spec(name) is None]:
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

    def build(self, seed: int) -> "Problem":
        from nkcore.problems.evaporator.model import Evaporator

        return Evaporator(self).problem()

    def references(self, seed: int) -> dict[str, float]:
        """The capacities of the serpentine and interlaced layouts, for each number of circuits."""
        from nkcore.problems.evaporator.model import Evaporator

        return Evaporator(self).conventional_capacities()
