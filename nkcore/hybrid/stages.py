"""The user's side of each part of the hybrid model: what it is given, and the checks of what it does.

The inner functions are compiled with the user's, or else run as Python. None changes what the event
loop laid out, so that a call which fails can be repeated.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from nkcore.compiled.callbacks import Callback
from nkcore.compiled.generator import Generator, seed_generator
from nkcore.compiled.jit import jitable, shared
from nkcore.compiled.layout import Constants, Layout
from nkcore.digests import source_digest
from nkcore.hybrid.landscape_view import LandscapeView, look_up_answer, score_genes
from nkcore.hybrid.state import Desk
from nkcore.landscapes.landscape import Landscape
from nkcore.landscapes.surface import Scale
from nkcore.parts.binding import BoundPart
from nkcore.parts.checks import (
    copy_numbers,
    left_or_returned,
    number,
    refusal,
    refuse,
    take_genes,
    vector,
    view,
)
from nkcore.parts.part import Part
from nkcore.parts.stage import Stage

Glue = Callable[..., Any]
_ROUNDING = 1e-6  # by which a learner's own account of its fitness may be off


@jitable
def _lend(given: np.ndarray, lent: np.ndarray, n: int) -> np.ndarray:
    copy = view(lent, (n,))
    copy_numbers(view(given, (n,)), copy)
    return copy


@shared
def _differ(one: np.ndarray, other: np.ndarray) -> bool:
    difference = 0
    for site in range(len(one)):
        difference |= one[site] ^ other[site]
    return difference != 0


def _learning(rule: Any) -> Glue:
    def learn(fitness: float, given: Any, lent: Any, landscape: Any, rng: Any, settings: Any) -> float:
        genes = _lend(given, lent, landscape.n)
        claimed = number(rule(genes, fitness, landscape, rng, *settings))
        moved, reached, notes = _differ(genes, view(given, (landscape.n,))), fitness, landscape.notes[0]
        if moved:
            was_last_tried = notes["evaluations"] and not _differ(
                genes, view(landscape.answer, (landscape.n,))
            )
            reached = notes["fitness"] if was_last_tried else score_genes(landscape, genes, "the genes")
        if reached != reached:
            refuse("left the learner on a genotype that was not measured")
        if abs(claimed - reached) > _ROUNDING * max(abs(reached), abs(fitness)):
            refuse("returned {}, but the genes as it left them have the fitness {}", claimed, reached)
        return 1.0 if moved else 0.0

    return learn


@shared
def _take_weights(weights: Any, shares: np.ndarray) -> float:
    """Copy them, and return their sum, or NaN if one is negative."""
    whole, is_negative = 0.0, False
    for at in range(len(shares)):
        shares[at] = weight = np.float64(weights[at])
        whole, is_negative = whole + weight, is_negative or bool(weight < 0)
    return np.nan if is_negative else whole


@refusal
def _refuse_weights(weights: np.ndarray) -> None:
    if not weights.any():
        refuse("gave everyone the weight 0, which leaves no parent")
    worst = weights.min() if (weights < 0).any() else weights.max()
    refuse("gave the weight {}, and weights must be numbers from 0 with a finite sum", worst)


def _selection(rule: Any) -> Glue:
    def weigh(count: float, merits: Any, lent: Any, shares: Any, rng: Any, settings: Any) -> float:
        size = int(count)
        weights = vector(rule(_lend(merits, lent, size), rng, *settings), size, "the weights")
        whole = _take_weights(weights, view(shares, (size,)))
        if not 0 < whole < np.inf:
            _refuse_weights(weights)
        return whole

    return weigh


def _crossover(rule: Any) -> Glue:
    def cross(_: float, given: Any, lent: Any, landscape: Any, rng: Any, settings: Any) -> float:
        n = landscape.n
        first, second = _lend(given[0], lent[0], n), _lend(given[1], lent[1], n)
        child = rule(first, second, rng, *settings)
        take_genes(child, view(landscape.answer, (n,)), view(landscape.alleles, (n,)), "the child's genes")
        return 0.0

    return cross


def _mutation(rule: Any) -> Glue:
    def mutate(_: float, given: Any, lent: Any, landscape: Any, rng: Any, settings: Any) -> float:
        genes, alleles = _lend(given, lent, landscape.n), view(landscape.alleles, (landscape.n,))
        mutant = left_or_returned(genes, rule(genes, alleles, rng, *settings))
        take_genes(mutant, view(landscape.answer, (landscape.n,)), alleles, "the genes")
        return 0.0

    return mutate


def _record(measure: Any) -> Glue:
    def record(count: float, genotypes: Any, phenotypes: Any, fitness: Any, n: int, settings: Any) -> float:
        shape = int(count), n
        return number(
            measure(view(genotypes, shape), view(phenotypes, shape), view(fitness, shape[:1]), *settings)
        )

    return record


def _read_only(array: np.ndarray) -> np.ndarray:
    array = array.view()
    array.flags.writeable = False
    return array


class Cast:
    """The users' parts of some conditions, which take turns at one desk."""

    def __init__(self, landscape: Landscape, desk: Desk, rng: Generator) -> None:
        self._landscape, self._desk, self._rng = landscape, desk, rng
        self._bound: dict[Part, BoundPart] = {}
        self._form = None  # of the look-up's arguments
        self._sizes: dict[Part, int] = {}
        self._look_up, self._surface, self._walker = Callback(), None, landscape.walkers(1)
        counts, look_up = _read_only(landscape.allele_counts), np.int64(self._look_up.address)
        self._view = LandscapeView(len(counts), counts, desk.answer, desk.notes, look_up)

    @property
    def parts(self) -> list[BoundPart]:
        return [*self._landscape.parts, *self._bound.values()]

    def address(self, part: Any, size: int) -> int:
        """Where the event loop can call it, after `meet`; 0 for a built-in rule."""
        if not isinstance(part, Part):
            return 0
        self._sizes.setdefault(part, size)
        return self._bound.setdefault(part, BoundPart(part)).callback.address

    def meet(self) -> None:
        """Call after each change of the landscape."""
        surface, is_first = self._landscape.surface, self._surface is None
        if surface is self._surface:
            return
        self._surface = surface
        if any(part.role == "learning" for part in self._bound):
            # Its size is a constant of the code, and its scale, which varies by replicate, is not.
            surface = surface._replace(scale=Scale._make(np.array(one)[()] for one in surface.scale))
            arguments = Layout(
                (surface, self._desk.answer, self._walker, self._desk.notes), Constants.WHOLE_NUMBERS
            )
            if arguments.form != self._form:
                self._form = arguments.form
                self._look_up.compile(
                    lambda: look_up_answer, source_digest("hybrid", "landscapes"), arguments
                )
            self._look_up.rebind(arguments)
        for part, bound in self._bound.items() if is_first else ():
            bound.bind(self._stage(part))
            for other in self.parts:
                other.callback.forget_failure()  # on made-up arguments

    def _stage(self, part: Part) -> Stage:
        desk, landscape, rng, size = self._desk, self._view, self._rng, self._sizes[part]
        given, lent = desk.given.reshape(2, -1), np.zeros((2, len(desk.answer)), np.int64)
        population = map(_read_only, (desk.genotypes, desk.phenotypes, desk.fitness))
        glue, arguments, result = {
            "learning": (_learning, (given[0], lent[0], landscape, rng), lent),
            "selection": (
                _selection,
                (desk.fitness, np.zeros(len(desk.fitness)), desk.weights, rng),
                desk.weights,
            ),
            "crossover": (_crossover, (given, lent, landscape, rng), desk.answer),
            "mutation": (_mutation, (given[0], lent[0], landscape, rng), desk.answer),
            "record": (_record, (*population, landscape.n), np.zeros(0)),
        }[part.role]
        return Stage(
            glue, arguments, lambda trial: self._make_up(part.role, size, trial), (result,), self._rewind
        )

    def _make_up(self, role: str, size: int, trial: int) -> float:
        desk, n, rng = self._desk, self._view.n, np.random.default_rng(trial)
        seed_generator(desk.rng, trial)
        count = size if role == "record" else 1
        for rows in (desk.genotypes, desk.phenotypes) if role == "record" else desk.given.reshape(2, -1):
            rows[: count * n] = self._landscape.examples(count, rng).ravel()
        desk.fitness[:size] = rng.random(size)
        return score_genes(self._view, desk.given[:n], "") if role == "learning" else float(size)

    def _rewind(self) -> float:
        self._desk.rng[:] = self._desk.rng_before
        return float(self._desk.notes[0]["number"])
