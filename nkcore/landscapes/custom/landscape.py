"""A landscape that a user's function defines: asked as runs need it, or for every genotype beforehand."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.compiled.generator import Generator, seed_generator
from nkcore.compiled.jit import SameTypes
from nkcore.compiled.lanes import WIDTH, aligned, padded
from nkcore.compiled.layout import Constants
from nkcore.landscapes.changing import ChangingLandscape
from nkcore.landscapes.custom.settings import CustomSettings
from nkcore.landscapes.custom.surface import Custom, evaluate_each
from nkcore.landscapes.landscape import Landscape, shift_for
from nkcore.landscapes.settings import separator_of
from nkcore.landscapes.statistics import Statistics
from nkcore.landscapes.surface import Genome, Scale
from nkcore.parts.binding import BoundPart, explaining
from nkcore.parts.checks import number, view
from nkcore.parts.stage import Stage

_SLOTS = 2**16  # of remembered fitness; with more they would fall out of the processor's cache
_WORTH_REMEMBERING = 5e-8  # seconds for a call, a few times a look-up's
_NEARLY = 1e-12  # a sum in another order may miss `best_possible` by so much of it


def _scoring(fitness: Any) -> Callable[..., float]:
    def score(_: float, row: np.ndarray, n: int, data: tuple[Any, ...], settings: tuple[Any, ...]) -> float:
        return number(fitness(view(row, (n,)), *data, *settings))

    return score


def _drawing(draw: Any) -> Callable[..., Any]:
    return lambda _, n, rng, settings: draw(n, rng, *settings)


def _frozen(data: Any) -> Any:
    """What `draw` returned, in a form that `fitness` cannot change and need not be compiled anew for."""
    if isinstance(data, tuple):
        items = map(_frozen, data)
        return data._make(items) if hasattr(data, "_make") else tuple(items)
    if isinstance(data, np.ndarray):
        data = np.array(data, order="C")
        data.flags.writeable = False
    return np.int64(data) if type(data) is int and abs(data) < 2**63 else data


def _shapes(data: Any) -> Any:
    return tuple(map(_shapes, data)) if isinstance(data, tuple) else getattr(data, "shape", None)


def _bytes(data: Any) -> int:
    return sum(map(_bytes, data)) if isinstance(data, tuple) else getattr(data, "nbytes", 0)


class CustomLandscape(ChangingLandscape):
    settings: CustomSettings
    key_type = np.float64

    def __init__(self, settings: CustomSettings) -> None:
        self.settings, n = settings, settings.n
        self.alphabets, self.variable_sites = [settings.alphabet] * n, np.arange(n)
        self.shift, self.separator = shift_for(settings.alleles), separator_of(settings.alphabet)
        self._fitness = BoundPart(settings.fitness)
        self._draw = BoundPart(settings.draw) if settings.draw else None
        self._row = np.zeros(padded(n), np.int64)
        self.parts, self._is_drawn = [self._fitness, *filter(None, [self._draw])], False
        self._shapes: set[Any] = set()
        self._evaluate_each = SameTypes(evaluate_each)

    def evaluate_packed(self, genes: np.ndarray) -> np.ndarray:
        """The fitness of genes as [word, individual], none of which is worth remembering."""
        values = np.empty(genes.shape[1])
        with explaining(self.parts):
            self._evaluate_each(self.surface, genes, values)
        return values

    def _begin(self, extremes: tuple[int, int] | None) -> None:
        if self._draw or not self._is_drawn:
            self._alter()

    def _alter(self) -> None:
        self._use((_frozen(self._drawn(self._draw)),) if self._draw else ())

    def _snapshot(self) -> Any:
        return self._data if self.settings.can_keep(_bytes(self._data)) else None

    def _restore(self, snapshot: Any) -> None:
        if snapshot:
            self._use(snapshot)
        else:
            self._alter()

    def _use(self, data: tuple[Any, ...]) -> None:
        self._data = data
        self._shapes.add(_shapes(data))
        # Data whose shape varies would need compiling for each replicate.
        constants = Constants.SHAPES if len(self._shapes) == 1 else Constants.WHOLE_NUMBERS
        arguments = self._row, self.settings.n, data
        self._fitness.bind(
            Stage(_scoring, arguments, self._make_up, circumstance=self._circumstance, constants=constants)
        )
        if not self._is_drawn:
            self.surface, self._is_drawn = self._surface(), True
        self.surface.known.fill(np.nan)

    def _drawn(self, draw: BoundPart) -> Any:
        if not self._is_drawn:
            self._rng = Generator()
            draw.bind(Stage(_drawing, (self.settings.n, self._rng), self._reseed, rewind=self._reseed))
        self._reseed()
        return draw()

    def _reseed(self, trial: int | None = None) -> float:
        seed_generator(self._rng.state, self.environment_seed() if trial is None else trial)
        return 0.0

    def _make_up(self, trial: int) -> float:
        self._row[: self.settings.n] = self.examples(1, np.random.default_rng(trial))
        return 0.0

    def _circumstance(self) -> str:
        return f" (genes: {self.separator.join(map(str, self._row[: self.settings.n])):.200})"

    def _surface(self) -> Custom:
        settings, bits = self.settings, self.settings.n << self.shift
        if 2**bits <= _SLOTS:
            slots, owned = 2**bits, 0
        elif self._fitness.seconds > _WORTH_REMEMBERING:
            slots = owned = _SLOTS >> max(1, self.words.bit_length() - 3)
        else:
            slots = owned = 0
        top = np.inf if self.solved_at is None else self.solved_at
        return Custom(
            Genome(settings.n, self.words, self.shift, self.moves, False, False),
            settings.alleles,
            *self.move_table(),
            np.int64(self._fitness.callback.address),
            self._row,
            np.empty(slots),
            np.zeros((owned, self.words), np.int32),
            aligned(self.words, WIDTH),
            np.zeros(WIDTH),
            Scale(0, 1.0, 1.0, top),
        )

    @property
    def optimum_fitness(self) -> float | None:
        return self.settings.best_possible

    @cached_property
    def solved_at(self) -> float | None:
        best = self.settings.best_possible
        return None if best is None else best - _NEARLY * abs(best)

    def statistics(self) -> Statistics:
        variants = self.settings.variants
        return Statistics(
            variants if variants < 2**63 else None, None, self.optimum_fitness, None, None, None, None
        )


def make(settings: CustomSettings, _: Path) -> Landscape:
    if not settings.exhaustive:
        return CustomLandscape(settings)
    from nkcore.landscapes.custom.exhaustive import ManyAlleles, TwoAlleles

    return TwoAlleles(settings) if settings.alleles == 2 else ManyAlleles(settings)
