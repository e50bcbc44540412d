"""A landscape as a problem for the optimisers, with a nominal variable for each variable site."""

from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from nkcore.lem.space import Nominal, Space
from nkcore.problems.problem import Problem

if TYPE_CHECKING:  # a landscape's own kind answers for its source
    from nkcore.landscapes.landscape import Landscape
    from nkcore.landscapes.measured.landscape import MeasuredLandscape


def landscape_problem(landscape: "Landscape", seed: int) -> Problem:
    """The problem of the landscape as it now stands. `seed` breaks ties in repairs."""
    names = [f"site{position}" for position in landscape.positions]
    space = Space({names[at]: Nominal(list(landscape.alphabets[at])) for at in landscape.variable_sites})
    repair = None
    if landscape.has_gaps:
        repair = partial(
            _nearest_measured, cast("MeasuredLandscape", landscape), np.random.default_rng([seed, 1])
        )
    return Problem(
        space,
        landscape.evaluate,
        describe=lambda row: landscape.texts(row.astype(np.uint8)[None])[0].decode(),
        optimum=landscape.solved_at,
        threshold=landscape.solved_at,
        repair=repair,
    )


def _nearest_measured(
    landscape: "MeasuredLandscape", rng: np.random.Generator, rows: np.ndarray
) -> np.ndarray:
    """The rows, with each unmeasured one replaced by a random one of the nearest that are measured."""
    rows, surface = rows.astype(np.uint8), landscape.surface
    sites = surface.move_sites
    for lost in np.flatnonzero(np.isnan(landscape.evaluate(rows))):
        neighbours = np.tile(rows[lost], (len(sites), 1))
        neighbours[np.arange(len(sites)), sites] = (
            rows[lost, sites] + surface.move_offsets
        ) % surface.alleles[sites]
        nearest = neighbours[~np.isnan(landscape.evaluate(neighbours))]
        if not len(nearest):
            distances = landscape.distances(rows[lost])
            nearest = landscape.alleles[distances == distances.min()]
        rows[lost] = nearest[rng.integers(len(nearest))]
    return rows
