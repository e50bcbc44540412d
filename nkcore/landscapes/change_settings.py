"""The settings of a world that changes, for every kind of landscape that can."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field

from nkcore.landscapes.settings import LandscapeSettings
from nkcore.settings import SettingError

MAX_ENVIRONMENTS = 1000
_MAX_KEPT_BYTES = 2**28  # a larger cycle makes each environment again when it comes round
_DETAILS = ("change_unit", "environments", "change_amount")

# Kinds list these among their own fields. Inherited ones would come first in every table.
ChangeEvery = Annotated[
    int | None, Field(ge=1, description="The environment changes after so many events or generations.")
]
ChangeUnit = Annotated[Literal["events", "generations"], Field(description="What `change_every` counts.")]
Environments = Annotated[
    int | None,
    Field(
        ge=2,
        le=MAX_ENVIRONMENTS,
        description="The world goes round so many environments. Without it, each is new.",
    ),
]


class ChangingSettings(LandscapeSettings):
    acts_with: ClassVar = LandscapeSettings.acts_with | dict.fromkeys(_DETAILS, ("change_every", None))

    if TYPE_CHECKING:
        n: int
        change_every: ChangeEvery
        change_unit: ChangeUnit
        environments: Environments

    def check_change(self) -> None:
        fields = type(self).model_fields
        for key in _DETAILS:
            if key in fields and getattr(self, key) != fields[key].default and not self.change_every:
                raise SettingError(key, "needs change_every, the time between changes")

    @property
    def epoch(self) -> int | None:
        return self.change_every

    @property
    def counts_generations(self) -> bool:
        return self.change_unit == "generations"

    @property
    def changed_loci(self) -> int:
        """For a kind that has `change_amount`."""
        return max(1, round((self.__dict__["change_amount"] or 0) * self.n))

    @property
    def environment_bytes(self) -> float:
        """What it takes to keep one environment ready for use."""
        return 0

    def can_keep(self, environment_bytes: float) -> bool:
        return bool(self.environments and self.environments * environment_bytes <= _MAX_KEPT_BYTES)

    @property
    def keeps_environments(self) -> bool:
        return self.can_keep(self.environment_bytes)

    @property
    def kept_bytes(self) -> float:
        return self.keeps_environments * (self.environments or 0) * self.environment_bytes
