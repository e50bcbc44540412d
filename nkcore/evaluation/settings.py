"""The settings of evaluation, which `minimize` and the objectives of studies share."""

from typing import Literal

from pydantic import Field

from nkcore.lem.settings import MAX_BUDGET
from nkcore.settings import Settings


class EvaluationSettings(Settings):
    """How a user's own objective is evaluated."""

    goal: Literal["minimize", "maximize"] = Field("minimize", description="Whether less or more is better.")
    workers: int = Field(1, ge=1, le=256, description="The number of evaluations that run at once.")
    asynchronous: bool = Field(
        False,
        description="Whether a free worker gets a new design at once. The run then depends on the timing.",
    )
    noisy: bool = Field(
        False,
        description="Whether a design's value varies. The budget's end then picks and measures the best.",
    )
    timeout: float | None = Field(
        None, gt=0, description="The seconds after which an evaluation is ended, and counts as failed."
    )
    give_up: int = Field(
        30,
        ge=1,
        le=MAX_BUDGET,
        description="The number of failures in a row after which the objective is suspected of an outage.",
    )
