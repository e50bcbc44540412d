"""Design an IIR filter to a magnitude specification. The variables are poles and zeros, so every
design is stable. Frequencies and angles are in units of the Nyquist frequency.
"""

from itertools import pairwise
from math import acosh, cosh, exp, pi, sqrt
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from nkcore.kind import ProblemSettings, Shape
from nkcore.lem.space import Real, Space
from nkcore.problems.problem import COMMON_SOURCE, Problem
from nkcore.settings import SettingError

LARGEST_POLE = 0.99
_GRID_STEP = 1 / 1024  # a sixth of the width of the sharpest resonance that a pole can have
_BANDS = {
    "lowpass": ("pass", "transition", "stop"),
    "highpass": ("stop", "transition", "pass"),
    "bandpass": ("stop", "transition", "pass", "transition", "stop"),
    "bandstop": ("pass", "transition", "stop", "transition", "pass"),
}


class FilterDesignSettings(ProblemSettings):
    """Design a stable IIR filter to a magnitude specification. Frequency 1 is the Nyquist frequency."""

    goal: ClassVar[str] = "minimize"
    source = (*COMMON_SOURCE, "problems/filter_design.py")

    kind: Literal["filter_design"] = Field("filter_design", description="The kind of problem.")
    filter_order: int = Field(6, ge=1, le=16, description="Order of the filter.")
    response: Literal["lowpass", "highpass", "bandpass", "bandstop"] = Field(
        "lowpass", description="Which frequencies the filter passes."
    )
    cutoff: float = Field(
        0.35, gt=0, lt=1, description="Middle of the first transition band; 1 is the Nyquist frequency."
    )
    upper_cutoff: float = Field(
        0.65, gt=0, lt=1, description="Middle of the second transition band, for bandpass and bandstop."
    )
    transition_width: float = Field(0.1, ge=0.01, lt=1, description="Width of each transition band.")
    ripple_db: float = Field(1.0, ge=0.001, le=10, description="Most peak-to-peak passband ripple, in dB.")
    attenuation_db: float = Field(40.0, ge=10, le=150, description="Least stopband attenuation, in dB.")

    @model_validator(mode="after")
    def _check_bands(self) -> Self:
        if len(self.edges) == 4 and self.filter_order % 2:
            raise SettingError("filter_order", f"must be even for a {self.response} filter")
        bounds = [0, *self.edges, 1]
        for band, (start, end) in enumerate(zip(bounds[::2], bounds[1::2], strict=True)):
            if end - start < 1e-9:
                raise SettingError(
                    "upper_cutoff" if band and len(self.edges) == 4 else "cutoff",
                    f"leaves a band empty, from {start:g} to {end:g}; move it or narrow transition_width",
                )
        return self

    def evaluation_seconds(self, shape: Shape) -> float:
        return 1e-4

    @property
    def edges(self) -> list[float]:
        """Where each transition band starts and ends."""
        cutoffs = [self.cutoff, self.upper_cutoff] if self.response.startswith("band") else [self.cutoff]
        return [cutoff + side * self.transition_width / 2 for cutoff in cutoffs for side in (-1, 1)]

    @property
    def n(self) -> int:
        return 2 * self.filter_order

    def build(self, seed: int) -> Problem:
        return Design(self).problem()

    def references(self, seed: int) -> dict[str, float]:
        """The errors of the classical designs of the same order."""
        return Design(self).classical_errors()


class Design:
    """A specification, and how far a filter is from meeting it."""

    def __init__(self, settings: FilterDesignSettings) -> None:
        self.settings = settings
        self.space = _pole_zero_space(settings.filter_order)
        self.bands = list(zip(_BANDS[settings.response], pairwise([0, *settings.edges, 1]), strict=True))
        grids = [np.linspace(low, high, 2 + int((high - low) / _GRID_STEP)) for _, (low, high) in self.bands]
        self.frequencies = np.concatenate(grids)
        kinds = np.repeat(_BANDS[settings.response], [len(grid) for grid in grids])
        self._passes, self._stops = kinds == "pass", kinds == "stop"
        self._cosines = np.cos(pi * self.frequencies)
        self._sines = np.sin(pi * self.frequencies)
        ratio = 10 ** (settings.ripple_db / 20)
        self.pass_tolerance = (ratio - 1) / (ratio + 1)
        self.stop_tolerance = 10 ** (-settings.attenuation_db / 20)

    def sections(self, row: np.ndarray) -> np.ndarray:
        """The filter as second-order sections in scipy.signal's layout, gain included."""
        poles, zeros = _quadratics(row)
        zeros[0] *= self._gain(self._unscaled(row))
        return np.hstack([zeros, poles])

    def magnitude(self, row: np.ndarray) -> np.ndarray:
        """The response at `frequencies`."""
        unscaled = self._unscaled(row)
        return unscaled * self._gain(unscaled)

    def error(self, row: np.ndarray) -> float:
        """The worst deviation over its tolerance: at most 1 where the specification is met."""
        magnitude = self.magnitude(row)
        # The gain centres the passband on 1, so its top stands for its bottom too.
        overshoot = (magnitude.max() - 1) / self.pass_tolerance
        return float(max(overshoot, magnitude[self._stops].max() / self.stop_tolerance))

    def problem(self) -> Problem:
        return Problem(
            space=self.space,
            evaluate=lambda rows: np.array([self.error(row) for row in rows]),
            describe=self.space.to_text,
            threshold=1.0,
        )

    def classical_errors(self) -> dict[str, float]:
        """The least error of each classical family with these band edges, from its degree equation."""
        edges = np.tan(pi / 2 * np.array(self.settings.edges))
        order, selectivity = self.settings.filter_order, float(edges[0] / edges[1])
        if len(edges) == 4:
            outer, (low, high) = edges[[0, 3]], edges[1:3]
            order, selectivity = order // 2, float(np.max(outer * (high - low) / abs(outer**2 - low * high)))
        return {
            "Butterworth": self._error_at(selectivity**order),
            "Chebyshev": self._error_at(1 / cosh(order * acosh(1 / selectivity))),
            "elliptic": self._error_at(_elliptic_discrimination(selectivity, order)),
        }

    def _error_at(self, discrimination: float) -> float:
        """The error at which the passband's ripple factor over the stopband's is `discrimination`."""
        low, high = 0.0, 1 / self.pass_tolerance
        for _ in range(200):
            error = (low + high) / 2
            ripple, leak = error * self.pass_tolerance, error * self.stop_tolerance
            if 4 * ripple * leak**2 > (discrimination * (1 - ripple)) ** 2 * ((1 + ripple) ** 2 - leak**2):
                high = error
            else:
                low = error
        return high

    def _unscaled(self, row: np.ndarray) -> np.ndarray:
        # On the unit circle, |1 + c1/z + c2/z²| = |(1 + c2) cos w + c1 + i (1 - c2) sin w|.
        c1, c2 = (_quadratics(row)[..., power, None] for power in (1, 2))
        poles, zeros = (((1 + c2) * self._cosines + c1) ** 2 + ((1 - c2) * self._sines) ** 2).prod(axis=1)
        return np.sqrt(zeros / poles)

    def _gain(self, unscaled: np.ndarray) -> float:
        passband = unscaled[self._passes]
        return 2 / (passband.max() + passband.min())


def _pole_zero_space(order: int) -> Space:
    variables: dict[str, Real] = {}
    for pair in range(1, order // 2 + 1):
        for root, largest in (("pole", LARGEST_POLE), ("zero", 1)):
            variables |= {f"{root}_radius_{pair}": Real(0, largest), f"{root}_angle_{pair}": Real(0, 1)}
    if order % 2:
        variables |= {"real_pole": Real(-LARGEST_POLE, LARGEST_POLE), "real_zero": Real(-1, 1)}
    return Space(variables)


def _quadratics(row: np.ndarray) -> np.ndarray:
    """Coefficients by [poles or zeros, section, power of 1/z]."""
    pairs = len(row) // 4
    radius, angle = row[: 4 * pairs].reshape(pairs, 2, 2).T
    coefficients = np.zeros((2, (len(row) + 2) // 4, 3))
    coefficients[..., 0] = 1
    coefficients[:, :pairs, 1] = -2 * radius * np.cos(pi * angle)
    coefficients[:, :pairs, 2] = radius**2
    if len(row) % 4:
        coefficients[:, -1, 1] = -row[-2:]
    return coefficients


def _elliptic_discrimination(selectivity: float, order: int) -> float:
    """The modulus whose nome is that of `selectivity` to the power `order`, by Jacobi's product."""
    nome = exp(-pi * order * _agm(sqrt(1 - selectivity**2)) / _agm(selectivity))
    terms = np.arange(1, 200)
    return 4 * sqrt(nome) * float(np.prod((1 + nome ** (2 * terms)) / (1 + nome ** (2 * terms - 1))) ** 4)


def _agm(value: float) -> float:
    """The arithmetic-geometric mean of 1 and `value`."""
    mean = 1.0
    for _ in range(20):
        mean, value = (mean + value) / 2, sqrt(mean * value)
    return mean
