"""What every kind of landscape declares about itself."""

import math
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from pydantic import Field

from nkcore.kind import Cost, ProblemSettings, Shape
from nkcore.settings import SettingError

if TYPE_CHECKING:
    from nkcore.landscapes.landscape import Landscape

MAX_N = 4096
NORMALISE = "Whether fitness is rescaled to run from 0 to 1, or is raw."
EXPONENT = "The power to which fitness is raised."
COMMON_SOURCE = ("compiled", "landscapes/*.py")
NormaliseBy = Annotated[
    Literal["range", "highest"],
    Field(description="What normalised fitness is: (raw - lowest) / (highest - lowest), or raw / highest."),
]


def separator_of(alphabet: Sequence[str]) -> str:
    """What stands between alleles in a genotype's text."""
    return " " * (max(map(len, alphabet)) > 1)


class LandscapeSettings(ProblemSettings):
    """Each kind also has the fields `normalise` and `exponent`, and `normalise_by` if it can normalise."""

    goal: ClassVar[str] = "maximize"
    is_landscape = True
    raw_range = (-math.inf, math.inf)
    acts_with: ClassVar[dict[str, tuple[str, str | None]]] = {"normalise_by": ("normalise", "true")}
    # A function of (settings, folder) that makes the `Landscape`. It goes by name, as it imports numba.
    maker: ClassVar[str]

    def landscape(self, folder: Path) -> "Landscape":
        """For resolved settings. Call its `draw` before anything else."""
        return resolve_name(self.maker)(self, folder)

    def shaped(self, folder: Path, note: Path | None) -> tuple[Self, Shape]:
        if self.alphabet:
            n: int = self.n  # type: ignore[attr-defined]
            return self, Shape(n, n * (len(self.alphabet) - 1), n)
        built = self.landscape(folder)
        return self, Shape(len(built.alphabets), built.moves, len(built.variable_sites))

    @property
    def keeps_zero(self) -> bool:
        """Whether normalising only divides by the highest fitness."""
        return self.__dict__.get("normalise_by") == "highest"

    def check_scaling(self, powers_need_normalising: bool = True) -> None:
        values = self.__dict__
        if self.keeps_zero and not values["normalise"]:
            raise SettingError("normalise_by", "needs normalise: true")
        if powers_need_normalising and values["exponent"] != 1 and not values["normalise"]:
            raise SettingError("exponent", "needs normalise: true, as it applies to fitness from 0 to 1")

    def cheapest(self) -> Self:
        """A copy on which to try users' parts, without whatever only runs need."""
        return self

    @property
    def varies(self) -> bool:
        """Whether each replicate has a landscape of its own."""
        return False

    @property
    def neutral(self) -> bool:
        """Whether a genotype's neighbours can well be equally fit."""
        return True

    @property
    def alphabet(self) -> Sequence[str] | None:
        """The alleles of every site, if the settings alone tell."""
        return None

    @property
    def is_surveyed_in_passing(self) -> bool:
        """Whether it is too slow to make twice, so that the job that runs on it also finds its facts."""
        return False

    @property
    def reads_extremes(self) -> bool:
        """Whether its extremes are so slow to find that runs take them from the bank."""
        return False

    @property
    def change_seconds(self) -> float:
        return 0.0

    def survey_cost(self, shape: Shape) -> Cost:
        return Cost(1e-3 + 3e-6 * shape.variants + 1e-8 * shape.variants * shape.moves, 1000, 1000)

    def step_seconds(self, shape: Shape, examined: int, drifts: bool) -> tuple[float, float]:
        """For one try of a learner that examines so many changes, and for one birth."""
        return 5e-9, 8e-9 + 1e-9 * shape.variable_sites
