"""Identify a nonlinear recursive filter. The equation is ours; docs/applications.md states it."""

import json
from math import tanh

import numpy as np

from nkcore.compiled.jit import lean_kernel
from nkcore.digests import digest
from nkcore.lem.space import Real, Space
from nkcore.problems.filter_identification.settings import FilterIdentificationSettings
from nkcore.problems.problem import Problem


def from_text(space: Space, text: str) -> np.ndarray:
    return space.encode(json.loads(text))


@lean_kernel
def _run_filter(row: np.ndarray, signal: np.ndarray, output: np.ndarray, fed_back: np.ndarray) -> None:
    order = (len(row) - 3) // 2
    a, b, cross, saturation = row[:order], row[order:-2], row[-2], row[-1]
    for t in range(len(signal)):
        total = b[0] * signal[t]
        for lag in range(1, min(order, t) + 1):
            total += b[lag] * signal[t - lag] - a[lag - 1] * fed_back[t - lag]
        if t:
            total += cross * signal[t - 1] * fed_back[t - 1]
        output[t] = total
        fed_back[t] = tanh(saturation * total) / saturation


def respond(row: np.ndarray, signal: np.ndarray) -> np.ndarray:
    """The output, from rest, of the filter with coefficients a1.., b0.., cross and saturation."""
    output = np.empty(len(signal))
    _run_filter(np.ascontiguousarray(row), signal, output, np.empty(len(signal)))
    return output


class Identification:
    """One record of the true filter at work. The seed draws the input and the noise."""

    def __init__(self, settings: FilterIdentificationSettings, seed: int) -> None:
        lags = np.arange(settings.filter_order + 1)
        self.space = Space(
            {f"a{lag}": Real(-2, 2) for lag in lags[1:]}
            | {f"b{lag}": Real(-2, 2) for lag in lags}
            | {"cross": Real(-1, 1), "saturation": Real(0.1, 2)}
        )
        # These a put every pole of the linear part at radius 0.7, whatever the order.
        self.truth = np.concatenate([(-0.7) ** lags[1:], np.cos(lags + 1), [0.3, 0.6]])
        rng = np.random.default_rng(int(digest("filter record", int(seed)), 16))
        self.signal = rng.uniform(-1, 1, settings.samples)
        clean = respond(self.truth, self.signal)
        self.variance = float(clean.var())
        self.measured = clean + rng.normal(0, settings.noise_level * clean.std(), settings.samples)
        self.true_error = self.error(self.truth)

    def error(self, row: np.ndarray) -> float:
        """The mean squared error of the free-running filter, over the clean output's variance."""
        residual = respond(row, self.signal) - self.measured
        return float(np.square(residual, out=residual).sum()) / (len(residual) * self.variance)

    def problem(self) -> Problem:
        return Problem(
            space=self.space,
            evaluate=lambda rows: np.array([self.error(row) for row in rows]),
            describe=self.space.to_text,
            # A fit to noisy data can beat the true coefficients, so the optimum is then unknown.
            optimum=0.0 if self.true_error == 0 else None,
            threshold=max(1.1 * self.true_error, 1e-6),
        )
