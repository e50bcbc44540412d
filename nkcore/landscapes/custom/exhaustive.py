"""A user's landscape with every genotype evaluated: a table, or with more alleles a measured landscape."""

from abc import abstractmethod
from typing import Any

import numpy as np

from nkcore.compiled.jit import lean_kernel
from nkcore.landscapes.changing import ChangingLandscape
from nkcore.landscapes.custom.landscape import CustomLandscape
from nkcore.landscapes.custom.settings import CustomSettings
from nkcore.landscapes.measured.landscape import MeasuredLandscape
from nkcore.landscapes.measured.measurements import Measurements
from nkcore.landscapes.scaling import check_sign, from_0_to_1, values_by_rank
from nkcore.landscapes.statistics import Statistics
from nkcore.landscapes.surface import Scale
from nkcore.landscapes.table import KEY_UNIT, SMALLEST
from nkcore.landscapes.table_survey import survey_table
from nkcore.landscapes.tabulated import Tabulations


class ExhaustiveLandscape(ChangingLandscape):
    settings: CustomSettings

    def __init__(self, settings: CustomSettings) -> None:
        self.settings, self._function = settings, (function := CustomLandscape(settings))
        self.alphabets, self.variable_sites = function.alphabets, function.variable_sites
        self.shift, self.separator, self.parts = function.shift, function.separator, function.parts
        # The first site counts fastest, so that with two alleles a row's number is its packed genotype.
        digits = np.indices([settings.alleles] * settings.n, np.uint8).reshape(settings.n, -1)
        self._everyone = digits[::-1].T
        self._genes, self._raw = self.pack(self._everyone, settings.variants), np.empty(0)

    def _begin(self, extremes: tuple[int, int] | None) -> None:
        if self.settings.varies or not len(self._raw):
            self._alter()

    def _alter(self) -> None:
        self._function.draw(self.environment_seed())
        self._raw, fitness = self._function.evaluate_packed(self._genes), self.settings.fitness
        check_sign(self.settings, self._raw.min(), f"{fitness.name} ({fitness.place})")
        self._build()

    def _snapshot(self) -> Any:
        return (self._raw, self.surface) if self.settings.keeps_environments else None

    def _restore(self, snapshot: Any) -> None:
        if snapshot:
            self._raw, self.surface = snapshot
        else:
            self._alter()

    @abstractmethod
    def _build(self) -> None:
        """Make `surface` from the raw fitness of everyone."""


@lean_kernel
def _rank(raw: np.ndarray, order: np.ndarray, keys: np.ndarray, distinct: np.ndarray) -> int:
    """Fill `keys` and the start of `distinct`, and return the highest rank."""
    rank, last = 0, raw[order[0]]
    for place in range(len(order)):
        genotype = np.uint64(order[place])
        rank, last = rank + (raw[genotype] != last), raw[genotype]
        keys[genotype], distinct[np.uint64(rank)] = rank * KEY_UNIT, last
    return rank


class TwoAlleles(ExhaustiveLandscape):
    def __init__(self, settings: CustomSettings) -> None:
        super().__init__(settings)
        self._tabulations = Tabulations(settings.n)

    def expect(self, steepest: float, partial: float) -> None:
        reuse = 1 if self.settings.varies else 1e6
        self._tabulations.expect(steepest * reuse, partial * reuse)
        if len(self._raw) and not self.settings.varies:
            self._build()

    def _build(self) -> None:
        tabulation, raw = self._tabulations[self.slot], self._filled()
        distinct = np.empty(len(raw))
        top = _rank(raw, raw.argsort(), tabulation.keys, distinct)
        values = values_by_rank(self.settings, distinct[: top + 1])
        self.surface = tabulation.table(Scale(0, 1.0, 1.0, top * KEY_UNIT), values)

    def _filled(self) -> np.ndarray:
        """Raw fitness, with the copies that a tiny table has."""
        return self._raw if len(self._raw) >= SMALLEST else np.resize(self._raw, SMALLEST)

    def statistics(self) -> Statistics:
        heights = from_0_to_1(self._filled(), self._raw.min(), self._raw.max())
        return survey_table(self.surface, heights, float(self.surface.values[-1]))


class ManyAlleles(ExhaustiveLandscape):
    memo_size = MeasuredLandscape.memo_size

    def _measured(self) -> MeasuredLandscape:
        table = Measurements(tuple(map(tuple, self.alphabets)), self._everyone, self._raw, self.separator)
        return MeasuredLandscape(self.settings, table)

    def _build(self) -> None:
        self._latest = self._measured()
        self.surface = self._latest.surface

    def statistics(self) -> Statistics:
        return (self._latest if self._latest.surface is self.surface else self._measured()).statistics()
