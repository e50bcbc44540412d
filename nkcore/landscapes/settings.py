"""What every kind of landscape declares about itself."""

import math
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, ClassVar, Self

from nkcore.kind import Cost, ProblemSettings, Shape

if TYPE_CHECKING:
    from nkcore.landscapes.landscape import Landscape

MAX_N = 4096
NORMALISE = "Whether fitness is rescaled to run from 0 to 1, or is raw."
EXPONENT = "The power to which fitness is raised."
COMMON_SOURCE = ("compiled", "landscapes/*.py")


def separator_of(alphabet: Sequence[str]) -> str:
    """What stands between alleles in a genotype's text."""
    return " " * (max(map(len, alphabet)) > 1)


class LandscapeSettings(ProblemSettings):
    """Each kind also has the fields `normalise` and `exponent`."""

    goal: ClassVar[str] = "maximize"
    is_landscape = True
    raw_range = (-math.inf, math.inf)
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
