"""From the raw fitness of a list of genotypes to the fitness that runs see."""

from typing import Any

import numpy as np

from nkcore.settings import SettingError


def check_sign(settings: Any, lowest: float, where: str) -> None:
    if settings.keeps_zero and lowest < 0:
        raise SettingError(
            "normalise_by",
            f"highest needs fitness that is never negative, but {where} has {lowest:g}. Use range",
        )


def from_0_to_1(raw: np.ndarray, low: float, high: float) -> np.ndarray:
    """A flat landscape is all optimum."""
    return (raw - low) / (high - low) if high > low else np.ones(len(raw))


def values_by_rank(settings: Any, distinct: np.ndarray) -> np.ndarray:
    """The fitness of distinct raw values in rising order, after a 0 for the absent key."""
    if settings.normalise:
        low = 0 if settings.keeps_zero else distinct[0]
        distinct = from_0_to_1(distinct, low, distinct[-1]) ** settings.exponent
    return np.concatenate([[0], distinct])
