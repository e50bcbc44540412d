"""The settings of `lem`. It adapts to the problem, so they only switch its parts off for controls."""

from typing import Literal

from pydantic import Field

from nkcore.lem.settings import SEARCH_SOURCE, OptimizerSettings


class LemSettings(OptimizerSettings):
    """The default optimiser: proposals screened by learned rules and by a learned model of the cost."""

    strategy = "nkcore.lem.improved.strategy:ImprovedLem"
    source = (*SEARCH_SOURCE, "lem/improved")

    kind: Literal["lem"] = Field("lem", description="The method.")
    use_rules: bool = Field(True, description="Whether AQ rules screen proposals; false is the control.")
    use_model: bool = Field(
        True, description="Whether a fitted model of the cost screens proposals; false is the control."
    )
    use_sweeps: bool = Field(
        True,
        description="Whether variables whose effects add up are searched one by one; false is the control.",
    )

    def _effort(self, n: int, stops_when_solved: bool) -> tuple[int, float]:
        return min(self.budget, 20 * n + 100) if stops_when_solved else self.budget, 1.5e-4 + 5e-7 * n
