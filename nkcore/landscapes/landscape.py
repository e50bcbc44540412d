"""What Python can ask of any landscape."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nkcore.compiled.lanes import padded
from nkcore.errors import InputError
from nkcore.landscapes.statistics import Statistics
from nkcore.landscapes.surface import UNKNOWN, Surface, Walkers, score_all, top_fitness
from nkcore.parts.binding import BoundPart, explaining
from nkcore.parts.part import at_home


def shift_for(alleles: int) -> int:
    """As in `Genome`."""
    return ((alleles - 1).bit_length() - 1).bit_length()


def _holds_numbers(values: Any) -> bool:
    if isinstance(values, np.ndarray):
        return values.ndim > 0 and values.dtype.kind in "biuf"
    if isinstance(values, list | tuple):
        return bool(values) and _holds_numbers(values[0])
    return isinstance(values, int | float | np.number | np.bool_)


class Landscape(ABC):
    """Genotypes are text with one allele a site, or rows of allele numbers."""

    settings: Any  # its kind's `LandscapeSettings`
    surface: Surface
    alphabets: Sequence[Sequence[str]]  # the alleles of each site
    variable_sites: np.ndarray  # those with more than one allele; kernels see no others
    shift = 0  # as in `Genome`
    key_type: type = np.int32
    parts: Sequence[BoundPart] = ()  # the user's functions behind it
    survey_follows = False  # whether `statistics` comes between `draw` and any run
    memo_size = 0  # numbers that a walker remembers
    extremes: tuple[int, int] | None = None  # the lowest and highest key
    separator = ""  # between alleles of several characters
    has_gaps = False  # whether some genotypes, and any with an allele beyond `alphabets`, are unmeasured

    @abstractmethod
    def statistics(self) -> Statistics: ...

    def draw(self, seed: int, extremes: tuple[int, int] | None = None) -> None:  # noqa: B027
        """Become the landscape of a seed, if there are several. Known `extremes` are not found again."""

    def change(self, epoch: int) -> None:  # noqa: B027
        """Change, as the environment does between one epoch and the next."""

    def expect(self, steepest: float, partial: float) -> None:  # noqa: B027
        """Prepare for so many learning steps a landscape, over all its neighbours and over some."""

    @property
    def positions(self) -> list[str]:
        """The number by which users know each site."""
        return [str(site + 1) for site in range(len(self.alphabets))]

    @property
    def moves(self) -> int:
        return sum(len(alphabet) - 1 for alphabet in self.alphabets)

    @property
    def words(self) -> int:
        return -(-len(self.variable_sites) >> (5 - self.shift))

    def move_table(self) -> tuple[np.ndarray, np.ndarray]:
        """Each move's variable site, and the offset that it adds to the allele, round the alphabet."""
        others = self.allele_counts - 1
        sites = np.repeat(np.arange(len(others), dtype=np.int32), others)
        return sites, np.concatenate([np.arange(1, count + 1, dtype=np.int32) for count in others])

    @property
    def optimum_fitness(self) -> float | None:
        if self.surface.scale.top == UNKNOWN:
            return None
        return 1.0 if self.settings.normalise else float(top_fitness(self.surface))

    @property
    def solved_at(self) -> float | None:
        """The fitness that counts as the optimum's."""
        return self.optimum_fitness

    def fitness(self, genotypes: Any) -> Any:
        """The fitness of a genotype, or an array of that of many. NaN stands for unmeasured.

        A genotype is text such as "0110", or a row of allele numbers. An array's last axis is the sites.
        """
        if isinstance(genotypes, str) or not isinstance(genotypes, Iterable):
            return float(self._of_texts([genotypes])[0])
        listed = genotypes if isinstance(genotypes, np.ndarray) else list(genotypes)
        return self._of_numbers(listed) if _holds_numbers(listed) else self._of_texts(listed)

    def _of_texts(self, genotypes: Iterable[str]) -> np.ndarray:
        rows = self.parse(genotypes)
        return np.where(
            (rows < 0).any(axis=1), np.nan, self._of_numbers(rows[:, self.variable_sites].clip(0))
        )

    def _of_numbers(self, genotypes: Any) -> Any:
        try:
            rows = np.asarray(genotypes)
        except ValueError:
            raise self._not_alleles() from None
        with at_home(part.part for part in self.parts):
            values = self.evaluate(rows.reshape(-1, rows.shape[-1])).reshape(rows.shape[:-1])
        return values if values.ndim else float(values)

    def parse(self, genotypes: Iterable[str]) -> np.ndarray:
        """[genotype, site], at all sites: allele numbers, with -1 for one that was never measured there."""
        return np.array([self._parse(genotype) for genotype in genotypes], int).reshape(
            -1, len(self.alphabets)
        )

    def evaluate(self, alleles: np.ndarray) -> np.ndarray:
        """The fitness of rows of allele numbers at the variable sites."""
        return self.place(self._checked(alleles))[1][: len(alleles)]

    def examples(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Rows of allele numbers that have a fitness."""
        return rng.integers(self.allele_counts, size=(count, len(self.variable_sites)))

    def walkers(self, count: int) -> Walkers:
        room = padded(count)
        genes, memo = np.zeros((self.words, room), np.int32), np.empty(room * self.memo_size, np.int32)
        return Walkers(genes, np.zeros(room, self.key_type), memo)

    def place(self, alleles: np.ndarray) -> tuple[Walkers, np.ndarray]:
        """Scored walkers at these genotypes, and their fitness; both padded."""
        walkers = self.walkers(len(alleles))
        values = np.zeros(len(walkers.keys))
        walkers.genes[:] = self.pack(alleles, len(values))
        if len(alleles):  # lanes that overhang must not ask about a genotype that nobody wants
            walkers.genes[:, len(alleles) :] = walkers.genes[:, :1]
        with explaining(self.parts):
            score_all(self.surface, walkers, len(alleles), values)
        return walkers, values

    def pack(self, alleles: np.ndarray, room: int) -> np.ndarray:
        """Genes, as [word, individual]."""
        width = 1 << self.shift
        fields = np.zeros((room, self.words * 32 // width), np.uint8)
        fields[: len(alleles), : alleles.shape[1]] = alleles
        octets = np.zeros((room, self.words * 4), np.uint8)
        for at in range(8 // width):
            octets |= fields[:, at :: 8 // width] * np.uint8(1 << at * width)
        return np.ascontiguousarray(octets.view("<i4").T)

    def unpack(self, words: np.ndarray) -> np.ndarray:
        """Rows of allele numbers, from [individual, word]."""
        width, octets = 1 << self.shift, np.ascontiguousarray(words, "<i4").view(np.uint8)
        if width == 1:
            return np.unpackbits(octets, axis=1, count=len(self.variable_sites), bitorder="little")
        fields = octets[:, :, None] >> np.arange(0, 8, width, dtype=np.uint8) & (1 << width) - 1
        return fields.reshape(len(words), -1)[:, : len(self.variable_sites)]

    def texts(self, alleles: np.ndarray) -> np.ndarray:
        """Rows of allele numbers as genotypes, in UTF-8."""
        if self._has_digits:
            return (
                (alleles.astype(np.uint8, order="C") + np.uint8(ord("0")))
                .view(f"S{alleles.shape[1]}")
                .ravel()
            )
        distinct, which = np.unique(alleles, axis=0, return_inverse=True)
        rows = np.zeros((len(distinct), len(self.alphabets)), np.intp)
        rows[:, self.variable_sites] = distinct
        spelt = (
            [alphabet[at] for alphabet, at in zip(self.alphabets, row, strict=True)] for row in rows.tolist()
        )
        return np.array([self.separator.join(row).encode() for row in spelt])[which.ravel()]

    @cached_property
    def _has_digits(self) -> bool:
        """Whether every site varies, and each allele is written as its own number."""
        plain = (len(own) > 1 and tuple(own) == tuple("0123456789"[: len(own)]) for own in self.alphabets)
        return not self.separator and all(plain)

    @cached_property
    def allele_counts(self) -> np.ndarray:
        """At each variable site."""
        return np.array([len(self.alphabets[site]) for site in self.variable_sites], np.int64)

    def _checked(self, alleles: np.ndarray) -> np.ndarray:
        """Kernels check no bounds, so a number that is no allele must not reach them."""
        given, counts = np.asarray(alleles), self.allele_counts
        if given.shape[1:] == counts.shape and given.dtype.kind in "biuf":
            with np.errstate(invalid="ignore"):
                rows = given.astype(np.uint8)
            if ((rows == given) & (rows <= (counts - 1).astype(np.uint8))).all():
                return rows
        raise self._not_alleles()

    def _not_alleles(self) -> InputError:
        return InputError(
            f"a genotype here is text, or {len(self.variable_sites)} allele numbers, one for each site that "
            "varies, each from 0 to one less than the site's number of alleles"
        )

    def _parse(self, genotype: str) -> list[int]:
        strict = not self.has_gaps or not isinstance(genotype, str)
        try:
            alleles = genotype.split(self.separator) if self.separator else genotype
            return [
                alphabet.index(one) if strict or one in alphabet else -1
                for alphabet, one in zip(self.alphabets, alleles, strict=True)
            ]
        except (ValueError, TypeError, AttributeError):
            example = self.separator.join(alphabet[0] for alphabet in self.alphabets)
            raise InputError(
                f"{genotype!r:.80} is not a genotype of this landscape, such as {example!r:.80}"
            ) from None
