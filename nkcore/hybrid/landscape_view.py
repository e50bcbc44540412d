"""Any landscape, as a user's learning rule sees it."""

from typing import NamedTuple

import numpy as np
from numba import typeof, types
from numba.extending import models, register_model, typeof_impl

from nkcore.compiled.callbacks import call
from nkcore.compiled.jit import inline, jitable, method
from nkcore.compiled.lanes import lane
from nkcore.landscapes.surface import Surface, Walkers, fitness_of, no_keys, score_row
from nkcore.parts.checks import take_genes, view


class LandscapeView(NamedTuple):
    """The `landscape` of a learning rule. Users need only `fitness`, `n` and `alleles`."""

    n: int
    alleles: np.ndarray  # how many each site has
    answer: np.ndarray
    notes: np.ndarray
    look_up: np.int64  # the address of the callback that scores `answer`

    def fitness(self, genes: np.ndarray) -> float:
        """One evaluation. It is NaN for a genotype that was not measured."""
        self.notes[0]["evaluations"] += 1
        return score_genes(self, genes, "the genes that it gave to landscape.fitness")


class _ViewType(types.NamedTuple):
    """A type of its own, or the method would hide the field `fitness` of every other named tuple."""


register_model(_ViewType)(models.TupleModel)
typeof_impl.register(LandscapeView)(lambda view, _: _ViewType(tuple(map(typeof, view)), LandscapeView))
method(_ViewType, "fitness")(lambda self, genes: LandscapeView.fitness)


@jitable
def score_genes(landscape: LandscapeView, genes: np.ndarray, what: str) -> float:
    shape = (landscape.n,)
    take_genes(genes, view(landscape.answer, shape), view(landscape.alleles, shape), what)
    return call(landscape.look_up, 0.0)


@inline
def look_up_answer(_: float, surface: Surface, row: np.ndarray, walker: Walkers, notes: np.ndarray) -> float:
    key = notes[0].key = score_row(surface, row, walker)
    value = notes[0].fitness = fitness_of(surface, key) if key > lane(no_keys(surface), 0) else np.nan
    return value
