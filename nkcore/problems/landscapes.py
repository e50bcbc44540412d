"""A landscape as a problem for the optimisers, with a nominal variable for each variable site."""

from collections.abc import Iterator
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
        repair = NearestUntried(cast("MeasuredLandscape", landscape), np.random.default_rng([seed, 1]))
    return Problem(
        space,
        landscape.evaluate,
        describe=lambda row: landscape.texts(row.astype(np.uint8)[None])[0].decode(),
        optimum=landscape.solved_at,
        threshold=landscape.solved_at,
        repair=repair,
    )


class NearestUntried:
    """One run's repair: an unmeasured row becomes a random one of the nearest measured that are new to it.

    In a sparse table almost every proposal is unmeasured, and the nearest of all is the parent it came from.
    """

    def __init__(self, landscape: "MeasuredLandscape", rng: np.random.Generator) -> None:
        self._landscape, self._rng, self._tried = landscape, rng, set[bytes]()

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        rows = rows.astype(np.uint8)
        unmeasured = np.isnan(self._landscape.evaluate(rows))
        self._tried.update(row.tobytes() for row in rows[~unmeasured])
        for lost in np.flatnonzero(unmeasured):
            if len(self._tried) == len(self._landscape.alleles):
                self._tried.clear()
            rows[lost] = next(row for row in self._outwards(rows[lost]) if row.tobytes() not in self._tried)
            self._tried.add(rows[lost].tobytes())
        return rows

    def _outwards(self, row: np.ndarray) -> Iterator[np.ndarray]:
        """The measured genotypes by distance. Neighbours are found without a pass over the table."""
        landscape, surface = self._landscape, self._landscape.surface
        sites = surface.move_sites
        neighbours = np.tile(row, (len(sites), 1))
        neighbours[np.arange(len(sites)), sites] = (row[sites] + surface.move_offsets) % surface.alleles[
            sites
        ]
        yield from self._rng.permutation(neighbours[~np.isnan(landscape.evaluate(neighbours))])
        distances = landscape.distances(row)
        for distance in np.unique(distances[distances > 1]):
            yield from self._rng.permutation(landscape.alleles[distances == distance])
