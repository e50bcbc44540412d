"""The settings of the test functions."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from nkcore.kind import ProblemSettings, Shape
from nkcore.problems.functions import FunctionName, check_function, function_problem
from nkcore.problems.problem import COMMON_SOURCE, Problem


class FunctionSettings(ProblemSettings):
    """A test function to minimise, whose optimum is 0. `mixed` has real, integer and nominal variables."""

    goal: ClassVar[str] = "minimize"
    source = (*COMMON_SOURCE, "problems/functions.py", "problems/function_settings.py")

    kind: FunctionName = Field(description="The problem.")
    n: int = Field(description="The number of variables.")
    shifted: bool = Field(True, description="Whether each replicate has its optimum at a random place.")
    tolerance: float = Field(
        0.01,
        ge=0,
        le=1,
        description="The error that counts as solved, as a share of that of the best of 100 random points.",
    )
    stop_when_solved: bool = Field(
        False, description="Whether a run with no `target` stops once it is solved."
    )

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        check_function(self.kind, self.n)
        return self

    def evaluation_seconds(self, shape: Shape) -> float:
        return 2e-6 + 2e-8 * self.n

    @property
    def structure(self) -> tuple[object, ...]:
        return self.kind, self.n

    def build(self, seed: int) -> Problem:
        return function_problem(self.kind, self.n, self.shifted, seed, self.tolerance)
