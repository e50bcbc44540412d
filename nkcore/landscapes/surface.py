"""What kernels can ask of any landscape.

A surface is a landscape's compiled form: a named tuple with its own versions of the functions
below. Kernels compare genotypes by key, a number that orders them as fitness does, and
turn keys into fitness only to record them. An unmeasured genotype has a key below all others.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.dispatch import polymorphic
from nkcore.compiled.elementary import power
from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Floats,
    Ints,
    Mask,
    floats,
    ints,
    lane,
    lane_numbers,
    largest,
    load,
    maximum,
    minimum,
    store,
    to_floats,
    total,
    where,
)
from nkcore.compiled.streams import Stream, below, draw
from nkcore.landscapes.rows import pack_row

ABSENT = -1  # that key, where keys are whole numbers
UNKNOWN = 2**31  # the top key of a landscape whose optimum nobody knows
Surface = Any


class Genome(NamedTuple):
    """How genotypes are packed into 32-bit words."""

    sites: int
    words: int
    shift: int  # a site takes 2**shift bits
    moves: int  # ways to change one site
    gaps: bool  # whether some genotypes are unmeasured
    spare_key_bits: bool  # whether keys are multiples of 32


class Scale(NamedTuple):
    """Fitness is ((key - low) * factor) ** exponent."""

    low: int
    factor: float
    exponent: float
    top: float


def unit_scale(low: int, high: int, exponent: float, top: float) -> Scale:
    """The scale on which the keys `low` and `high` have the fitness 0 and 1. If they are equal, all is 1."""
    low = min(low, high - 1)
    factor = 1 / (high - low)
    if factor * (high - low) < 1:
        factor = math.nextafter(factor, 2)  # the optimum must score exactly 1
    return Scale(low, factor, exponent, top)


class Walkers(NamedTuple):
    """Genotypes that stand on a surface."""

    genes: np.ndarray  # [word, individual]
    keys: np.ndarray
    memo: np.ndarray  # what `score` leaves for `probe`, so that a one-site change is cheap


@polymorphic
def genome_of(surface: Surface) -> Genome:
    return Genome(surface.n, (surface.n + 31) >> 5, 0, surface.n, False, False)


@polymorphic
def alleles_at(surface: Surface, site: int) -> int:
    return 2


@polymorphic
def target_word(surface: Surface, word: int) -> int:
    """A word of the optimum's genes, where the settings have `has_target`."""
    return 0


@polymorphic
def is_needle(surface: Surface) -> bool:
    """Whether all genotypes but the target are equally fit, and less so."""
    return False


@polymorphic
def no_keys(surface: Surface) -> Ints:
    """Lanes of the key that no genotype has."""
    return ints(ABSENT)


@polymorphic
def score(surface: Surface, walkers: Walkers, first: int) -> Ints:
    """The keys of the eight walkers from `first`, a multiple of eight."""
    raise NotImplementedError


@polymorphic
def score_row(surface: Surface, row: np.ndarray, walker: Walkers) -> float:
    """The key of a row of allele numbers. `walker` is scratch."""
    pack_row(genome_of(surface), row, walker.genes, 0)
    return lane(score(surface, walker, 0), 0)


@polymorphic
def probe(surface: Surface, walkers: Walkers, first: int, moves: Ints | int) -> Ints:
    """The keys that scored walkers would have after these moves."""
    raise NotImplementedError


@polymorphic
def probe_alike(surface: Surface, walkers: Walkers, first: int, move: int) -> Ints:
    """The same, where all make one move. Without a version of this, `probe` is given a plain number."""
    return probe(surface, walkers, first, move)


@polymorphic
def step(surface: Surface, walkers: Walkers, first: int, moves: Ints, moving: Mask) -> None:
    """Make the moves. The caller stores the keys."""
    raise NotImplementedError


@polymorphic
def fitness(surface: Surface, keys: Ints) -> Floats:
    """The fitness of each key, and 0 for an absent one."""
    return scaled(surface.scale, keys)


@inline
def scaled(scale: Scale, keys: Ints) -> Floats:
    return power(minimum(to_floats(maximum(keys - scale.low, 0)) * scale.factor, 1.0), scale.exponent)


@polymorphic
def draw_genotypes(surface: Surface, genes: np.ndarray, first: int, stream: Stream) -> None:
    """Eight genotypes, uniformly at random."""
    genome = genome_of(surface)
    for word in range(genome.words):
        store(genes, (word, first), draw(stream) >> max(0, 32 * (word + 1) - genome.sites))


@inline
def mutate(surface: Surface, genes: np.ndarray, sites: np.ndarray, first: int, stream: Stream) -> None:
    """Give another allele to each site whose lowest bit is set in `sites`."""
    genome = genome_of(surface)
    for word in range(0 if genome.shift else genome.words):
        store(genes, (word, first), load(genes, (word, first)) ^ load(sites, (word, first)))
    for site in range(genome.sites if genome.shift else 0):
        hit, count, bit = (
            allele(genome, sites, site, first) > 0,
            alleles_at(surface, site),
            site << genome.shift,
        )
        old = allele(genome, genes, site, first)
        new = old + 1 + below(stream, count - 1) if count > 2 else old + 1
        new -= where(new >= count, count, 0)
        flips = where(hit, (old ^ new) << (bit & 31), 0)
        store(genes, (bit >> 5, first), load(genes, (bit >> 5, first)) ^ flips)


@inline
def allele(genome: Genome, genes: np.ndarray, site: int, first: int) -> Ints:
    bit = site << genome.shift
    return (load(genes, (bit >> 5, first)) >> (bit & 31)) & ((1 << (1 << genome.shift)) - 1)


@inline
def lowest_bits(genome: Genome) -> int:
    """A word with the lowest bit of every site set."""
    return 0xFFFFFFFF // ((1 << (1 << genome.shift)) - 1)


@inline
def before(end: int, first: int) -> Mask:
    """Which of the eight places from `first` come before `end`."""
    return lane_numbers() < end - first


@inline
def fitness_of(surface: Surface, key: float) -> float:
    return lane(fitness(surface, maximum(no_keys(surface), key)), 0)


@inline
def tally_plainly(surface: Surface, keys: np.ndarray, size: int) -> tuple[int, float]:
    top, fitnesses = no_keys(surface), floats(0.0)
    for first in range(0, size, WIDTH):
        top, fitnesses = maximum(top, load(keys, first)), fitnesses + fitness(surface, load(keys, first))
    return largest(top), total(fitnesses)


@polymorphic
def tally(surface: Surface, keys: np.ndarray, size: int) -> tuple[int, float]:
    """The highest of some keys, and the sum of their fitness."""
    scale = surface.scale
    if scale.exponent != 8:
        return tally_plainly(surface, keys, size)
    # The paper's exponent runs after every event: scaling the sum, not each term, halves the work.
    top, powers = ints(ABSENT), floats(0.0)
    for first in range(0, size, WIDTH):
        own = load(keys, first)
        top, powers = maximum(top, own), powers + power(to_floats(maximum(own - scale.low, 0)), 8)
    return largest(top), total(powers) * ((scale.factor**2) ** 2) ** 2


@lean_kernel
def score_all(surface: Surface, walkers: Walkers, count: int, values: np.ndarray) -> None:
    for first in range(0, count, WIDTH):
        keys = score(surface, walkers, first)
        store(walkers.keys, first, keys)
        store(values, first, where(keys > no_keys(surface), fitness(surface, keys), np.nan))


@lean_kernel
def top_fitness(surface: Surface) -> float:
    return fitness_of(surface, surface.scale.top)
