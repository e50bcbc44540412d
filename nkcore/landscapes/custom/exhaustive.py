"""A user's landscape with every genotype evaluated, which makes it a measured one with no gaps."""

import numpy as np

from nkcore.landscapes.custom.settings import CustomSettings
from nkcore.landscapes.landscape import Landscape
from nkcore.landscapes.measured.landscape import MeasuredLandscape
from nkcore.landscapes.measured.measurements import Measurements
from nkcore.landscapes.statistics import Statistics
from nkcore.landscapes.table import KEY_UNIT
from nkcore.landscapes.tabulated import Tabulation


class ExhaustiveLandscape(Landscape):
    memo_size = MeasuredLandscape.memo_size

    def __init__(self, settings: CustomSettings, function: Landscape) -> None:
        self.settings, self._function, self.parts = settings, function, function.parts
        self.alphabets, self.variable_sites = function.alphabets, function.variable_sites
        self.shift, self.separator = function.shift, function.separator
        # The first site counts fastest, so that with two alleles a row's number is its packed genotype.
        digits = np.indices([settings.alleles] * settings.n, np.uint8).reshape(settings.n, -1)
        self._everyone = digits[::-1].T
        self._tabulation = Tabulation(settings.n) if settings.alleles == 2 else None
        self._measured: MeasuredLandscape | None = None
        self._is_built = False

    def expect(self, steepest: float, partial: float) -> None:
        if self._tabulation:
            reuse = 1 if self.settings.varies else 1e6
            self._tabulation.expect(steepest * reuse, partial * reuse)
            self._is_built = False

    def draw(self, seed: int, extremes: tuple[int, int] | None = None) -> None:
        if self._measured is None or self.settings.varies:
            self._function.draw(seed)
            values = self._function.evaluate(self._everyone)
            table = Measurements(tuple(map(tuple, self.alphabets)), self._everyone, values, self.separator)
            self._measured, self._is_built = MeasuredLandscape(self.settings, table), False
        if not self._is_built:
            self.surface, self._is_built = self._measured.surface, True
            if self._tabulation:
                listed = self._measured.surface
                self._tabulation.keys[:] = np.resize(listed.keys[1:], len(self._tabulation.keys)) * KEY_UNIT
                scale = listed.scale._replace(top=listed.scale.top * KEY_UNIT)
                self.surface = self._tabulation.table(scale, listed.values)

    def statistics(self) -> Statistics:
        assert self._measured
        return self._measured.statistics()
