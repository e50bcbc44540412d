"""A landscape of measured genotypes, with any number of alleles a site and gaps between them."""

from typing import Any

import numpy as np

from nkcore.compiled.lanes import padded
from nkcore.landscapes.landscape import Landscape, shift_for
from nkcore.landscapes.measured.measurements import Measurements
from nkcore.landscapes.measured.surface import Index, Measured, fill_slots, survey
from nkcore.landscapes.scaling import from_0_to_1, values_by_rank
from nkcore.landscapes.statistics import Statistics, correlation, ratio
from nkcore.landscapes.surface import ABSENT, Genome, Scale


def _ends(successors: np.ndarray) -> np.ndarray:
    """Where each climb ends. Every pass doubles the length of the steps."""
    while (successors != successors[successors]).any():
        successors = successors[successors]
    return successors


class MeasuredLandscape(Landscape):
    memo_size = 1
    has_gaps = True

    def __init__(self, settings: Any, table: Measurements) -> None:
        self.settings, self.table, self.alphabets, self.separator = (
            settings,
            table,
            table.alphabets,
            table.separator,
        )
        sizes = np.array([len(alphabet) for alphabet in table.alphabets], np.int32)
        self.variable_sites = np.flatnonzero(sizes > 1)
        sizes, self.alleles = sizes[self.variable_sites], table.alleles[:, self.variable_sites]
        self.shift = shift_for(int(sizes.max()))
        self._raw, ranks = np.unique(table.fitness, return_inverse=True)
        keys = np.r_[ABSENT, ranks].astype(np.int32)
        self.surface = Measured(
            Genome(len(sizes), self.words, self.shift, self.moves, True, False),
            sizes,
            *self.move_table(),
            self._index(sizes, keys),
            keys,
            values_by_rank(settings, self._raw),
            Scale(0, 1.0, 1.0, len(self._raw) - 1),
        )

    def __repr__(self) -> str:
        size = f"{len(self.alleles):,} genotypes of {len(self.alphabets):,} sites"
        return f"{type(self).__name__}({self.settings.reading or self.settings.kind}; {size})"

    def examples(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return rng.choice(self.alleles, count)

    def _index(self, sizes: np.ndarray, keys: np.ndarray) -> Index:
        rows, possible = len(self.alleles), np.prod(sizes, dtype=object)
        direct = possible <= max(2**20, min(2**26, 16 * rows))
        strides = (
            np.cumprod(sizes) // sizes
            if direct
            else np.random.default_rng(0).integers(2**31, size=len(sizes)) | 1
        )
        strides, addresses = strides.astype(np.int32), np.zeros(rows, np.int32)
        for column, stride in zip(self.alleles.T, strides, strict=True):
            addresses += column * stride
        slots = np.full(possible if direct else 4 << rows.bit_length(), ABSENT, np.int32)
        index = Index(strides, slots, keys[:0], self.pack(self.alleles, rows))
        if not direct:
            fill_slots(index, addresses)
            return index
        slots[addresses] = np.arange(rows)
        return index._replace(slot_keys=keys[slots + 1])

    def statistics(self) -> Statistics:
        rows, top, raw = (
            len(self.alleles),
            self.surface.scale.top,
            from_0_to_1(self._raw, *self._raw[[0, -1]]),
        )
        everyone, successors = self.place(self.alleles)[0], np.zeros(padded(rows), np.int32)
        peaks, pairs, x, xx, xy = survey(self.surface, everyone, np.r_[0, raw], successors)
        variance, optima = xx * pairs - x * x, np.flatnonzero(everyone.keys[:rows] == top)
        return Statistics(
            variants=rows,
            optimum=self.table.genotype(optima[0]),
            optimum_fitness=self.optimum_fitness,
            local_optima=peaks,
            climb_share=float(np.mean(everyone.keys[_ends(successors)[:rows]] == top)),
            autocorrelation=ratio(xy * pairs - x * x, variance, variance),
            fitness_distance_correlation=self._distance_correlation(raw[everyone.keys[:rows]], optima),
        )

    def _distance_correlation(self, values: np.ndarray, optima: np.ndarray) -> float | None:
        if len(optima) * self.alleles.size > 2**32:
            return None  # too many tied optima to find the nearest
        nearest = np.full(len(values), self.alleles.shape[1])
        for optimum in optima:
            np.minimum(nearest, self.distances(self.alleles[optimum]), out=nearest)
        return correlation(values, nearest)

    def distances(self, alleles: np.ndarray) -> np.ndarray:
        """The number of sites at which each measured genotype differs from this one."""
        return np.count_nonzero(self.alleles != alleles, axis=1)
