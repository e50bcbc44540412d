"""A bank: the seeds of some replicates' landscapes, and what is known about each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from nkcore.landscapes.landscape import Landscape
from nkcore.landscapes.seeds import replicate_seeds


@dataclass(frozen=True)
class Bank:
    seed: int  # the study's
    replicates: range
    extremes: list[tuple[int, int] | None] | None = None  # from `survey`, if it has run

    def seeds(self, purpose: str, problem: object) -> list[int]:
        return replicate_seeds(self.seed, purpose, problem, self.replicates).tolist()

    def visit(self, landscape: Landscape) -> Iterator[int]:
        """Turn the landscape into each replicate's in turn, and yield the seed of the runs on it."""
        problem = landscape.settings.structure
        extremes = self.extremes or [None] * len(self.replicates)
        for own, runs, known in zip(
            self.seeds("landscape", problem), self.seeds("runs", problem), extremes, strict=True
        ):
            landscape.draw(own, known)
            yield runs

    def survey(self, landscape: Landscape) -> Iterator[dict[str, Any]]:
        """The facts of each landscape."""
        seeds = self.seeds("landscape", landscape.settings.structure)
        for replicate, seed in zip(self.replicates, seeds, strict=True):
            landscape.draw(seed)
            low, high = landscape.extremes or (None, None)
            place = {"replicate": replicate, "landscape_seed": seed, "lowest_key": low, "highest_key": high}
            yield place | landscape.statistics()._asdict()
