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
    extremes: list[tuple[int, int] | None] | None = None  # from earlier facts
    facts: dict[int, dict[str, Any]] | None = None  # if given, the first visit fills in each replicate's

    def seeds(self, purpose: str, problem: object) -> list[int]:
        return replicate_seeds(self.seed, purpose, problem, self.replicates).tolist()

    def visit(self, landscape: Landscape) -> Iterator[int]:
        """Turn the landscape into each replicate's in turn, and yield the seed of the runs on it."""
        problem = landscape.settings.structure
        extremes = self.extremes or [None] * len(self.replicates)
        for replicate, own, runs, known in zip(
            self.replicates,
            self.seeds("landscape", problem),
            self.seeds("runs", problem),
            extremes,
            strict=True,
        ):
            landscape.survey_follows = self.facts is not None and replicate not in self.facts
            landscape.draw(own, known)
            if self.facts is not None and landscape.survey_follows:
                landscape.survey_follows = False
                low, high = landscape.extremes or (None, None)
                place = {
                    "replicate": replicate,
                    "landscape_seed": own,
                    "lowest_key": low,
                    "highest_key": high,
                }
                self.facts[replicate] = place | landscape.statistics()._asdict()
            yield runs

    def survey(self, landscape: Landscape) -> None:
        """Visit for the facts alone."""
        for _ in self.visit(landscape):
            pass
