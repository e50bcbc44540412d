"""The needle (Hinton and Nowlan 1987) and concatenated traps, on what they share with Rough Mount Fuji."""

import math
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.landscapes.changing import ChangingLandscape
from nkcore.landscapes.statistics import Statistics
from nkcore.landscapes.surface import Genome, Scale, unit_scale
from nkcore.landscapes.table import KEY_UNIT
from nkcore.landscapes.targeted.draws import TARGET, draw_words, flip_loci, scatter_blocks
from nkcore.landscapes.targeted.settings import NeedleSettings, TargetedSettings, TrapSettings
from nkcore.landscapes.targeted.surface import NEEDLE, NORMALISED, RAW, Profile, Targeted


class TargetedLandscape(ChangingLandscape):
    """All of it is relative to the target, so a change moves the landscape and keeps its shape."""

    def __init__(self, settings: TargetedSettings, block_size: int, profile: Profile, scale: Scale) -> None:
        self.settings, n = settings, settings.n
        self.alphabets, self.variable_sites = [("0", "1")] * n, np.arange(n)
        self.memo_size, self._scratch = n // block_size, np.zeros(n, np.int32)
        self._ones = self.pack(np.ones((1, n)), 1).ravel()
        self.surface = Targeted(
            genome=Genome(n, self.words, 0, n, False, True),
            target=self._ones.copy(),
            blocks=np.arange(n, dtype=np.int32).reshape(-1, block_size),
            block_of=np.arange(n, dtype=np.int32) // block_size,
            profile=profile,
            salts=np.empty(0, np.int32),
            quantiles=np.empty(0),
            scaling=NORMALISED if settings.normalise else RAW,
            plateau=0.0,
            peak=0.0,
            scale=scale,
        )

    @property
    def target(self) -> str:
        """In the present environment."""
        return self.texts(self.unpack(self.surface.target[None]))[0].decode()

    def _begin(self, extremes: tuple[int, int] | None) -> None:
        if self.settings.target_alleles == "random":
            draw_words(self.surface.target, self.settings.n, self.seed, TARGET)
        else:
            self._restore(self._ones)

    def _alter(self) -> None:
        flip_loci(self.surface.target, self.settings.changed_loci, self.seed, self.environment, self._scratch)

    def _snapshot(self) -> Any:
        return self.surface.target.copy()

    def _restore(self, snapshot: Any) -> None:
        self.surface.target[:] = snapshot

    def statistics(self) -> Statistics:
        return self._statistics._replace(optimum=self.target)

    @cached_property
    def _statistics(self) -> Statistics:
        """Without noise. Blocks are independent, and a block's wrong loci are binomial."""
        (blocks, size), (_, slope, bonus) = self.surface.blocks.shape, self.surface.profile
        right = Fraction(1, 2**size)  # the share of genotypes with a given block all right
        covariance = size * (Fraction(slope, 4) - bonus * right / 2)  # of its key and its wrong loci
        variance = Fraction(size * slope**2, 4) + bonus * right * (bonus * (1 - right) - slope * size)
        squared_change = slope**2 * (1 - 2 * right) + 2 * right * (slope - bonus) ** 2
        has_decoy = slope > 0 and size > 1  # a second peak, with every locus wrong
        return Statistics(
            variants=1 << self.settings.n if self.settings.n < 63 else None,
            optimum=None,
            optimum_fitness=self.optimum_fitness,
            local_optima=1 << blocks * has_decoy if blocks * has_decoy < 63 else None,
            climb_share=float(((size + 1) * right) ** blocks),  # a block is solved from one flip away
            autocorrelation=float(1 - squared_change / (2 * blocks * variance)),
            fitness_distance_correlation=math.copysign(
                math.sqrt(4 * covariance**2 / (variance * size)), covariance
            ),
        )


class Needle(TargetedLandscape):
    def __init__(self, settings: NeedleSettings, _: Path) -> None:
        super().__init__(settings, settings.n, Profile(0, 0, KEY_UNIT), Scale(0, 1.0, 1.0, KEY_UNIT))
        plateau, peak = 1.0, settings.needle_fitness
        if settings.normalise:
            plateau, peak = (1 / peak) ** settings.exponent if settings.keeps_zero else 0.0, 1.0
        self.surface = self.surface._replace(scaling=NEEDLE, plateau=plateau, peak=peak)


class Traps(TargetedLandscape):
    """A trap adds its size if all its loci are right, and otherwise one less than those that are wrong."""

    def __init__(self, settings: TrapSettings, _: Path) -> None:
        size, top = settings.trap_size, settings.n * KEY_UNIT
        scale = unit_scale(0, top if settings.normalise else KEY_UNIT, settings.exponent, top)
        super().__init__(settings, size, Profile(-KEY_UNIT, KEY_UNIT, (size + 1) * KEY_UNIT), scale)

    @property
    def traps(self) -> list[list[int]]:
        """The loci of each, counted from 0."""
        return np.sort(self.surface.blocks).tolist()

    def _begin(self, extremes: tuple[int, int] | None) -> None:
        super()._begin(extremes)
        if self.settings.trap_layout == "scattered":
            loci = self.surface.blocks.ravel()
            scatter_blocks(loci, self.surface.block_of, self.settings.trap_size, self.seed)
