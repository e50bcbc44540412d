"""The exact statistics of any `Table`, given every genotype's raw fitness."""

import numpy as np

from nkcore.compiled.jit import lean_kernel
from nkcore.compiled.lanes import WIDTH, aligned, floats, load, minimum, store, to_floats, total, where
from nkcore.landscapes.neighbours import keys_across
from nkcore.landscapes.nk.basins import climb_share, survey_steps
from nkcore.landscapes.statistics import Statistics, ratio
from nkcore.landscapes.table import Table


@lean_kernel
def _distances_to_optima(n: int, keys: np.ndarray, top: int, nearest: np.ndarray) -> None:
    for first in range(0, len(keys), WIDTH):
        store(nearest, first, where(load(keys, first) == top, 0, n))
    for locus in range(n):
        for first in range(0, len(keys), WIDTH):
            store(nearest, first, minimum(load(nearest, first), keys_across(nearest, first, locus) + 1))


@lean_kernel
def _moments(n: int, heights: np.ndarray, distances: np.ndarray) -> tuple[float, ...]:
    """Sums of f, ff, fg, d, dd and fd, for the height f, its neighbours' sum g and the distance d."""
    f = ff = fg = d = dd = fd = floats(0.0)
    for first in range(0, len(heights), WIDTH):
        own, apart, around = load(heights, first), to_floats(load(distances, first)), floats(0.0)
        for locus in range(n):
            around += keys_across(heights, first, locus)
        f, ff, fg = f + own, ff + own * own, fg + own * around
        d, dd, fd = d + apart, dd + apart * apart, fd + own * apart
    return total(f), total(ff), total(fg), total(d), total(dd), total(fd)


def survey_table(table: Table, heights: np.ndarray, optimum_fitness: float | None) -> Statistics:
    """`heights` go with the keys, and are raw fitness rescaled to run from about 0 to 1."""
    n, spare = table.n, aligned(len(table.keys))
    peaks, _, optimum = survey_steps(n, table.keys, table.scale.top, table.steepest, spare.reshape(32, -1))
    share = climb_share(n, optimum, spare.reshape(32, -1))
    _distances_to_optima(n, table.keys, table.scale.top, spare)
    f, ff, fg, d, dd, fd = (moment / len(heights) for moment in _moments(n, heights, spare))
    return Statistics(
        variants=1 << n,
        optimum=f"{optimum:0{n}b}"[::-1],
        optimum_fitness=optimum_fitness,
        local_optima=peaks,
        climb_share=share,
        autocorrelation=ratio(fg / n - f * f, ff - f * f, ff - f * f),
        fitness_distance_correlation=ratio(fd - f * d, ff - f * f, dd - d * d),
    )
