"""The settings of social learning."""

from typing import Literal

from pydantic import Field

from nkcore.kind import MethodSettings


class SocialSettings(MethodSettings):
    imitation: Literal["none", "best", "conformity"] = Field(
        "none",
        description="Whose phenotype a learner takes, if it is fitter: the fittest's or the commonest.",
    )
    sample: int | None = Field(
        None, ge=1, description="The number of contacts that it looks at; or else all."
    )

    def network_settings(self, size: int) -> dict[str, object]:
        """The automatic ones, checked for a population of this size."""
        return {}
