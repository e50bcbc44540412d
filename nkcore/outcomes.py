"""What one condition yields over some replicates, whatever the method."""

from dataclasses import dataclass, field

import numpy as np

MEASURES = ("exploring", "exploiting", "diversity", "innate", "learned_distance")
SERIES = ("best", "mean", *MEASURES)
STRETCH = 128  # steps in a stored list of a trace. With longer ones, a batch of rows would outgrow memory.


@dataclass(frozen=True)
class Outcome:
    """Columns go by their names in the database. NaN, or no column, stands for null."""

    replicates: range
    runs: dict[str, np.ndarray]  # [replicate]
    evaluations: np.ndarray  # [step]
    means: dict[str, np.ndarray]  # [step], over replicates
    spreads: dict[str, np.ndarray]  # [step]: sums of squared deviations from those means
    traces: dict[str, np.ndarray] = field(default_factory=dict)  # [replicate, step]
    rules: list[dict[str, object]] = field(default_factory=list)
    seconds_per_evaluation: float | None = None  # of CPU, in the median run
