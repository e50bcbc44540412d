"""How far our numbers are from the authors', and how far they may be."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field
from scipy.special import chdtri

from nkcore.checking.ours import Ours
from nkcore.checking.published import Published
from nkcore.settings import Settings

RMS_Z, LARGEST_Z = 1.5, 5
CHANCE = 0.01  # that a faithful model exceeds the limit on the RMS, were each condition's values all one
_Bound = Annotated[float, Field(gt=0, allow_inf_nan=True)]
_Limit = Annotated[_Bound | dict[str, _Bound], Field(default_factory=dict)]


class Distances(NamedTuple):
    rms_z: float
    largest_z: float
    rms_difference: float
    largest_difference: float

    @classmethod
    def of(cls, scores: np.ndarray, differences: np.ndarray) -> "Distances":
        return cls(*_rms_and_largest(scores[~np.isnan(scores)]), *_rms_and_largest(differences))


def _rms_and_largest(values: np.ndarray) -> tuple[float, float]:
    return (np.sqrt(np.mean(values**2)), np.abs(values).max()) if len(values) else (0, 0)


class Limits(Settings):
    """Each is for all results, or by result."""

    rms_z: _Limit
    largest_z: _Limit
    rms_difference: _Limit
    largest_difference: _Limit

    def of(self, result: str, conditions: int) -> Distances:
        """A curve's points move together, so with few conditions the RMS z-score is large by chance."""
        defaults = (
            max(RMS_Z, math.sqrt(chdtri(conditions, CHANCE) / conditions)),
            LARGEST_Z,
            math.inf,
            math.inf,
        )
        given = zip((getattr(self, name) for name in Distances._fields), defaults, strict=True)
        return Distances(*(one.get(result, usual) if isinstance(one, dict) else one for one, usual in given))


def z_scores(
    theirs: Sequence[Published], ours: Sequence[Ours], replicates: int
) -> tuple[np.ndarray, np.ndarray]:
    """The z-scores and the differences of one result. A z-score is NaN where all runs on both sides agree.

    The variance is pooled, as it is the same on both sides if the models are. So a rare event that
    one side's runs all missed, which leaves that side no error of its own, makes no large score.
    `replicates` is the authors' number if nothing else tells it.
    """
    value, se, their_runs = np.array([(one.value, one.se, one.replicates) for one in theirs]).T
    mean, spread, our_runs = np.array(ours, float).T
    rounding = max(_last_digit(np.r_[value, se]), 1e-9 * np.abs(value).max())
    with np.errstate(divide="ignore", invalid="ignore"):
        implied = spread / (our_runs - 1) / se**2
        telling = implied[(se > rounding) & (spread > rounding**2)]
        their_runs[np.isnan(their_runs)] = max(2, np.median(telling)) if len(telling) else replicates
        their_freedom = np.where(np.isnan(se), 0, their_runs - 1)
        their_spread = np.nan_to_num(se) ** 2 * their_runs * their_freedom
        variance = (spread + their_spread) / np.maximum(our_runs - 1 + their_freedom, 1)
        error = np.sqrt(variance * (1 / our_runs + 1 / their_runs))
    differences = np.where(our_runs > 0, mean - value, np.inf)
    scores = np.where(our_runs > 0, differences / np.hypot(error, rounding / math.sqrt(12)), np.inf)
    # Counted as zeros, these would hide the disagreement of others.
    scores[(error < rounding / 100) & (np.abs(differences) <= rounding / 2)] = np.nan
    return scores, differences


def _last_digit(numbers: np.ndarray) -> float:
    """The unit to which they seem to be rounded. Short ones such as 1.0 are more likely exact."""
    exponents = (Decimal(repr(one)).as_tuple().exponent for one in numbers[~np.isnan(numbers)].tolist())
    finest = min(map(int, exponents))
    return 10.0**finest if finest < -1 else 1e-9
