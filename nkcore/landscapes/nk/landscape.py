"""NK landscapes (Kauffman and Levin 1987), with NKp (Barnett 1998) and NKq (Newman and Engelhardt 1998)."""

from pathlib import Path
from typing import Any

import numpy as np

from nkcore.compiled.jit import SameTypes
from nkcore.compiled.lanes import WIDTH, aligned
from nkcore.compiled.streams import STATE
from nkcore.landscapes import table
from nkcore.landscapes.changing import ChangingLandscape
from nkcore.landscapes.nk import wide
from nkcore.landscapes.nk.extremes import best_in_blocks, best_on_ring
from nkcore.landscapes.nk.settings import NKSettings
from nkcore.landscapes.nk.statistics import table_statistics
from nkcore.landscapes.nk.tabulation import Workspace, tabulate
from nkcore.landscapes.nk.terms import Terms, contributions, draw_terms, levels_for, part_tables, redraw_terms
from nkcore.landscapes.statistics import Statistics, correlation
from nkcore.landscapes.surface import UNKNOWN, Scale, unit_scale
from nkcore.landscapes.tabulated import Tabulations

SAMPLE = 512  # genotypes behind the correlations of a landscape too large to enumerate


def _loci(settings: NKSettings) -> np.ndarray:
    """Whom each locus depends on. Random neighbourhoods overwrite all but the first column."""
    own, offsets = np.arange(settings.n)[:, None], np.arange(settings.k + 1)
    if settings.matrix:
        rows = [
            [i] + [j for j, cell in enumerate(row) if cell == "1" and j != i]
            for i, row in enumerate(settings.matrix)
        ]
        return np.array([row + [-1] * (len(offsets) - len(row)) for row in rows], np.int32)
    ring = len(offsets) if settings.neighbourhood == "block" else settings.n
    return (own - own % ring + (own + offsets) % ring).astype(np.int32)


class NKLandscape(ChangingLandscape):
    """One landscape at a time: `draw` reuses the memory for the next."""

    settings: NKSettings
    key_unit = 1

    def __init__(self, settings: NKSettings) -> None:
        self.settings, n, loci = settings, settings.n, _loci(settings)
        self.alphabets, self.variable_sites = [("0", "1")] * n, np.arange(n)
        self.terms = Terms(
            loci, np.zeros_like(loci), np.zeros(n, np.int32), levels_for(n, settings.p, settings.q)
        )
        self._scratch = np.zeros(STATE, np.int32), np.zeros(n, np.int32)
        self._draw_terms = SameTypes(draw_terms)

    def _begin(self, extremes: tuple[int, int] | None) -> None:
        self._draw_terms(self.terms, self.seed, self.settings.neighbourhood == "random", *self._scratch)
        self._build(extremes)

    def _alter(self) -> None:
        redraw_terms(self.terms, self.environment_seed(), self.settings.changed_loci, *self._scratch)
        self._build(None)

    def _snapshot(self) -> Any:
        surface = self.surface if self.settings.keeps_environments else None
        return self.terms.salts.copy(), self.extremes, surface

    def _restore(self, snapshot: Any) -> None:
        self.terms.salts[:], self.extremes, self.surface = snapshot
        if self.surface is None:
            self._build(self.extremes)

    def contributions(self, genotype: str) -> np.ndarray:
        """What each locus adds to raw fitness, from 0 to 1. Raw fitness is their mean."""
        alleles, terms = np.array(self._parse(genotype), np.int32), self.terms
        codes = terms.salts ^ np.bitwise_xor.reduce(alleles[terms.loci] * terms.codes, axis=1)
        levels = np.resize(codes, len(codes) + -len(codes) % WIDTH)
        contributions(levels, terms.levels)
        return levels[: len(codes)] / (terms.levels.count - 1)

    def _build(self, extremes: tuple[int, int] | None) -> None:
        raise NotImplementedError

    def _scale(self, extremes: tuple[int, int] | None) -> Scale:
        self.extremes = extremes
        low, high = 0, self.settings.n * (self.terms.levels.count - 1) * self.key_unit
        if extremes and self.settings.normalise:
            low, high = 0 if self.settings.keeps_zero else extremes[0], extremes[1]
        return unit_scale(low, high, self.settings.exponent, extremes[1] if extremes else UNKNOWN)


class TabulatedNK(NKLandscape):
    key_unit = table.KEY_UNIT
    extremes: tuple[int, int]

    def __init__(self, settings: NKSettings) -> None:
        super().__init__(settings)
        self._tabulations = Tabulations(settings.n)
        self._work = Workspace.around(aligned(len(self._tabulations[0].keys)))
        self._tabulate = SameTypes(tabulate)

    def expect(self, steepest: float, partial: float) -> None:
        self._tabulations.expect(steepest, partial)

    def statistics(self) -> Statistics:
        steepest = self._tabulations[self.slot].steepest  # which comes of the survey
        self.surface = self.surface._replace(steepest=steepest)
        found = table_statistics(self.terms, self.surface, self.extremes[0], self._work.sums)
        return found._replace(optimum_fitness=self.optimum_fitness)

    def _build(self, extremes: tuple[int, int] | None) -> None:
        tabulation = self._tabulations[self.slot]
        found = self._tabulate(self.terms, tabulation.keys, self._work)
        self.surface = tabulation.table(self._scale(found), survey_follows=self.survey_follows)


class WideNK(NKLandscape):
    _optimum: np.ndarray | None

    def __init__(self, settings: NKSettings) -> None:
        super().__init__(settings)
        self.memo_size, self._masks = settings.n, aligned((settings.n + 1) * WIDTH)

    def statistics(self) -> Statistics:
        n, rng = self.settings.n, np.random.default_rng(self.seed)
        if self.extremes and self._optimum is None:
            self._find_extremes()
        sample = np.unpackbits(rng.integers(0, 256, (SAMPLE, n // 8 + 1), np.uint8), axis=1, count=n)
        flipped = sample.copy()
        flipped[np.arange(SAMPLE), rng.permutation(max(n, SAMPLE))[:SAMPLE] % n] ^= 1
        keys = self.place(np.vstack([sample, flipped]))[0].keys[: 2 * SAMPLE].astype(float).reshape(2, -1)
        optimum = distance_correlation = None
        if self._optimum is not None:
            optimum = self.texts(self._optimum[None])[0].decode()
            distance_correlation = correlation(keys[0], np.count_nonzero(sample != self._optimum, axis=1))
        return Statistics(
            1 << n if n < 63 else None,
            optimum,
            self.optimum_fitness,
            None,
            None,
            correlation(*keys),
            distance_correlation,
            True,
        )

    def _build(self, extremes: tuple[int, int] | None) -> None:
        n, loci = self.settings.n, self.terms.loci
        most = np.bincount(loci[loci >= 0]).max()
        dependents, changes = aligned(2, n, most + -most % WIDTH)
        fan_out = np.zeros(n, np.int32)
        wide.index_dependents(self.terms, dependents, changes, fan_out)
        self._optimum = None
        if self.settings.normalise and not extremes:
            extremes = self._find_extremes()
        self.surface = wide.Wide(
            n, self.terms, dependents, changes, fan_out, self._masks, self._scale(extremes)
        )

    def _restore(self, snapshot: Any) -> None:
        super()._restore(snapshot)
        self._optimum = None  # until `statistics` wants it

    def _find_extremes(self) -> tuple[int, int]:
        best = best_in_blocks if self.settings.neighbourhood == "block" else best_on_ring
        parts, ceiling = part_tables(self.terms), self.terms.levels.count - 1
        high, self._optimum = best(parts)
        return self.settings.n * ceiling - best(ceiling - parts)[0], high


def make(settings: NKSettings, _: Path) -> NKLandscape:
    return TabulatedNK(settings) if settings.tabulated else WideNK(settings)
