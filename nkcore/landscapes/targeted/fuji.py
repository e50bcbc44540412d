"""Rough Mount Fuji: fitness is a genotype's own noise, less the slope times its distance from the target."""

import math
from pathlib import Path

import numpy as np

from nkcore.compiled.jit import SameTypes, lean_kernel
from nkcore.compiled.lanes import WIDTH, count_ones, ints, lane_numbers, largest, maximum, minimum, store
from nkcore.landscapes.scaling import from_0_to_1
from nkcore.landscapes.statistics import Statistics
from nkcore.landscapes.surface import UNKNOWN, Scale, unit_scale
from nkcore.landscapes.table import KEY_UNIT
from nkcore.landscapes.table_survey import survey_table
from nkcore.landscapes.tabulated import Tabulation
from nkcore.landscapes.targeted.draws import NOISE, draw_words
from nkcore.landscapes.targeted.landscape import TargetedLandscape
from nkcore.landscapes.targeted.noise import mixed, quantiles_of
from nkcore.landscapes.targeted.settings import FujiSettings
from nkcore.landscapes.targeted.surface import Profile, Targeted, block_key, noise_key

_KEYS = 2**31 - 2**17  # what is left is room to round the slope up at every locus


@lean_kernel
def _tabulate(surface: Targeted, keys: np.ndarray) -> tuple[int, int]:
    """Fill the table, and return its lowest and highest key."""
    low, high, loci = ints(2**31 - 1), ints(0), (1 << surface.genome.sites) - 1
    for first in range(0, len(keys), WIDTH):
        differences = ((lane_numbers() + first) & loci) ^ surface.target[0]
        own = block_key(surface, count_ones(differences))
        own += noise_key(surface, mixed(differences ^ surface.salts[0]))
        store(keys, first, own)
        low, high = minimum(low, own), maximum(high, own)
    return -largest(0 - low), largest(high)


class Fuji(TargetedLandscape):
    settings: FujiSettings

    def __init__(self, settings: FujiSettings, _: Path) -> None:
        n, quantiles = settings.n, quantiles_of(settings.noise_distribution)
        unit = KEY_UNIT if settings.enumerated else 1
        # The keys in one standard deviation. With a power of two, fitness is exact.
        deviation = 2 ** int(math.log2(_KEYS / (n * settings.slope_to_noise + np.ptp(quantiles) + 1)))
        slope = round(settings.slope_to_noise * deviation / unit) * unit
        lift = math.ceil(-quantiles.min() * deviation)
        self._raw_scale = Scale(n * slope + lift, 1 / deviation, 1.0, UNKNOWN)
        super().__init__(settings, n, Profile(n * slope, -slope, 0), self._raw_scale)
        self.surface = self.surface._replace(
            genome=self.surface.genome._replace(spare_key_bits=settings.enumerated),
            salts=np.zeros(self.words, np.int32),
            quantiles=quantiles * deviation + lift,
        )
        self.memo_size, self._tabulate = 2, SameTypes(_tabulate)
        self._tabulation = Tabulation(n) if settings.enumerated else None

    def _begin(self, extremes: tuple[int, int] | None) -> None:
        super()._begin(extremes)
        draw_words(self.surface.salts, 32 * self.words, self.seed, NOISE)
        if self._tabulation:
            low, high = self.extremes = self._tabulate(self.surface, self._tabulation.keys)
            scale = self._raw_scale._replace(top=high)
            if self.settings.normalise:
                scale = unit_scale(low, high, self.settings.exponent, high)
            self.surface = self.surface._replace(scale=scale)

    def statistics(self) -> Statistics:
        n, slope = self.settings.n, self.settings.slope_to_noise
        if not self._tabulation or not self.extremes:
            # What is expected of any such landscape, from which so large a one hardly differs.
            autocorrelation = 1 - (slope**2 + 2) / (2 * (n * slope**2 / 4 + 1))
            return Statistics(1 << n if n < 63 else None, None, None, None, None, autocorrelation, None, True)
        keys, (low, high) = self._tabulation.keys, self.extremes
        if self.settings.epoch:  # the target may have moved
            self._tabulate(self.surface, keys)
        heights = from_0_to_1(keys, low, high)
        return survey_table(self._tabulation.table(self.surface.scale), heights, self.optimum_fitness)
