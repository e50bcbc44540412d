"""What one condition yields over some replicates, whatever the method."""

import sys
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

MEASURES = ("exploring", "exploiting", "diversity", "innate", "learned_distance", "distinct_phenotypes")
SERIES = ("best", "mean", *MEASURES)
STRETCH = 128  # steps in a stored list of a trace. With longer ones, a batch of rows would outgrow memory.
# Values are scaled by this, which is exact, while they are summed: a penalty may be the largest float.
HEADROOM = 2.0**-32
LARGEST_SCALED = sys.float_info.max * HEADROOM


def restored(means: np.ndarray) -> np.ndarray:
    """Undo `HEADROOM`. Rounding must not carry a mean past the largest number."""
    return np.clip(means, -LARGEST_SCALED, LARGEST_SCALED) / HEADROOM


def finite_mean(values: np.ndarray) -> np.ndarray:
    """Over the first axis. It is exact where all agree."""
    scaled = values * HEADROOM
    return restored(scaled[0] + (scaled - scaled[0]).mean(axis=0))


class RunOutcome(NamedTuple):
    """A number that each run has. Its column of `runs` and `summary`, and its figures, follow from this."""

    unit: Literal["fitness", "evaluations", "share", "sites", "steps", "violation"]
    description: str
    best: bool = False  # whether it is a population's best, and not its mean


RUN_OUTCOMES = {
    "best_ever": RunOutcome("fitness", "The best fitness or value that the run ever held.", best=True),
    "best_adult": RunOutcome(
        "fitness", "The best among the last adults: those that have done their learning.", best=True
    ),
    "mean_adult": RunOutcome("fitness", "The mean of a hybrid's last adults."),
    "best_final": RunOutcome(
        "fitness",
        "The best at the last event. A Darwinian hybrid ends with newborns, who have not learned.",
        best=True,
    ),
    "mean_final": RunOutcome("fitness", "The mean at the last event, likewise."),
    "innate_final": RunOutcome("fitness", "The mean fitness of a hybrid's last population, as it was born."),
    "learned_distance": RunOutcome(
        "sites", "The mean number of sites that learning changed in a hybrid's last whole lifetime."
    ),
    "walk_length": RunOutcome("steps", "The mean number of steps of the adaptive walks in that lifetime."),
    "average_best": RunOutcome("fitness", "A hybrid's best fitness, averaged over all events.", best=True),
    "average_mean": RunOutcome("fitness", "A hybrid's mean fitness, averaged over all events."),
    "evaluations": RunOutcome("evaluations", "Evaluations spent, as the model counts them."),
    "found_optimum": RunOutcome(
        "share", "Whether the run ever held the optimum; null where that is unknown."
    ),
    "reached_target": RunOutcome(
        "share", "Whether it reached `target`, or else what the problem counts as solved."
    ),
    "evaluations_to_target": RunOutcome("evaluations", "Evaluations until it did; null if it never did."),
    "failures": RunOutcome("evaluations", "An optimiser's evaluations that failed or were infeasible."),
    "found_feasible": RunOutcome(
        "share", "Whether the best design meets the constraints, if any. If not, the run has no best value."
    ),
    "least_violation": RunOutcome("violation", "The sum of that design's constraints that are above 0."),
}
FITNESS_OUTCOMES = tuple(name for name, outcome in RUN_OUTCOMES.items() if outcome.unit == "fitness")


@dataclass(frozen=True)
class Outcome:
    """Columns go by their names in the database. NaN, or no column, stands for null."""

    replicates: range
    runs: dict[str, np.ndarray]  # [replicate]
    evaluations: np.ndarray  # [step], over replicates
    means: dict[str, np.ndarray]  # [step], over replicates
    spreads: dict[str, np.ndarray]  # [step]: sums of squared deviations from those means
    traces: dict[str, np.ndarray] = field(default_factory=dict)  # [replicate, step], always from step 1
    rules: list[dict[str, object]] = field(default_factory=list)
    seconds_per_evaluation: float | None = None  # of CPU, in the median run
    first_step: int = 1  # or 0, where the curves begin with the first population
