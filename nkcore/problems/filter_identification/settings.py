"""The settings of filter identification. docs/applications.md states the model."""

from pkgutil import resolve_name
from typing import ClassVar, Literal

from pydantic import Field

from nkcore.kind import JIT_SOURCE, ProblemSettings, Shape
from nkcore.problems.problem import COMMON_SOURCE, Problem


class FilterIdentificationSettings(ProblemSettings):
    """Recover a nonlinear recursive filter's coefficients from its input and its noisy output."""

    goal: ClassVar[str] = "minimize"
    maker: ClassVar[str] = "nkcore.problems.filter_identification.model:Identification"  # imports numba
    source = (*COMMON_SOURCE, *JIT_SOURCE, "problems/filter_identification")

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

    def build(self, seed: int) -> Problem:
        return resolve_name(self.maker)(self, seed).problem()

    def references(self, seed: int) -> dict[str, float]:
        """The error that the noise leaves to the true coefficients."""
        return {"true coefficients": resolve_name(self.maker)(self, seed).true_error}
