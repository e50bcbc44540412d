"""The compiled form of a user's landscape. Its keys are fitness itself, so that no rounding makes a tie."""

from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.callbacks import call
from nkcore.compiled.dispatch import pick
from nkcore.compiled.jit import inline, lean_kernel, outline
from nkcore.compiled.lanes import WIDTH, Floats, Ints, Mask, bits, floats, gather, ints, load, store, where
from nkcore.compiled.streams import Stream, below
from nkcore.landscapes import surface as generic
from nkcore.landscapes.rows import pack_row, unpack_row
from nkcore.landscapes.surface import Genome, Scale, Walkers


class Custom(NamedTuple):
    """Fitness follows from the genes, so what the function has said is remembered in `known`.

    Where that has a slot for every genotype, the slot is the genotype's one word. Otherwise it is a
    hash of the words, and `owners` has the genotype that came last. With no slots, nothing is kept.
    """

    genome: Genome
    alleles: int
    move_sites: np.ndarray
    move_offsets: np.ndarray
    function: np.int64  # the address of the callback that gives the fitness of `row`
    row: np.ndarray
    known: np.ndarray  # [slot]; NaN where it is not
    owners: np.ndarray  # [slot, word]
    tried: np.ndarray  # [word, lane]: scratch for neighbours
    values: np.ndarray  # [lane]: scratch
    scale: Scale


@generic.genome_of.register(Custom)
def _genome(surface: Custom) -> Genome:
    return surface.genome


@generic.alleles_at.register(Custom)
def _alleles_at(surface: Custom, site: int) -> int:
    return surface.alleles


@generic.no_keys.register(Custom)
def _no_keys(surface: Custom) -> Floats:
    return floats(-np.inf)


@generic.fitness.register(Custom)
def _fitness(surface: Custom, keys: Floats) -> Floats:
    return where(keys > -np.inf, keys, 0.0)


@generic.tally.register(Custom)
def _tally(surface: Custom, keys: np.ndarray, size: int) -> tuple[float, float]:
    return generic.tally_plainly(surface, keys, size)


@inline
def _lists_all(surface: Custom) -> bool:
    return len(surface.known) > 0 and not len(surface.owners)


@inline
def _slot(surface: Custom, genes: np.ndarray, walker: int) -> int:
    """That of a walker's genotype, which is cleared if another had it."""
    if not len(surface.owners):
        return genes[0, walker]
    mixed = np.uint64(0)
    for word in range(surface.genome.words):
        mixed = (mixed ^ np.uint32(genes[word, walker])) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(32)
    slot = np.int64(mixed) & (len(surface.known) - 1)
    difference = 0
    for word in range(surface.genome.words):
        difference |= surface.owners[slot, word] ^ genes[word, walker]
        surface.owners[slot, word] = genes[word, walker]
    if difference:
        surface.known[slot] = np.nan
    return slot  # type: ignore[return-value]


@inline
def _ask(surface: Custom, genes: np.ndarray, walker: int) -> float:
    unpack_row(surface.genome, genes, walker, surface.row, 0)
    return call(surface.function, 0.0)


@lean_kernel
def evaluate_each(surface: Custom, genes: np.ndarray, values: np.ndarray) -> None:
    for walker in range(len(values)):
        values[walker] = _ask(surface, genes, walker)


@inline
def _evaluate(surface: Custom, genes: np.ndarray, walker: int) -> float:
    slot = _slot(surface, genes, walker) if len(surface.known) else -1
    if slot >= 0 and not np.isnan(surface.known[slot]):
        return surface.known[slot]
    value = _ask(surface, genes, walker)
    if slot >= 0:
        surface.known[slot] = value
    return value


@outline
def _evaluate_lanes(surface: Custom, genes: np.ndarray, first: int) -> Floats:
    missing = 255
    if _lists_all(surface):
        values = gather(surface.known, genes, (0, first))
        missing = 255 ^ bits(values == values)
        if not missing:
            return values
        store(surface.values, 0, values)
    for offset in range(WIDTH):
        if missing >> offset & 1:
            surface.values[offset] = _evaluate(surface, genes, first + offset)
    return load(surface.values, 0)


@generic.score.register(Custom)
def _score(surface: Custom, walkers: Walkers, first: int) -> Floats:
    return _evaluate_lanes(surface, walkers.genes, first)


@generic.score_row.register(Custom)
def _score_row(surface: Custom, row: np.ndarray, walker: Walkers) -> float:
    if len(surface.known):
        pack_row(surface.genome, row, walker.genes, 0)
        return _evaluate(surface, walker.genes, 0)
    for site in range(0, surface.genome.sites, WIDTH):
        store(surface.row, site, load(row, site))
    return call(surface.function, 0.0)


@inline
def _flips(surface: Custom, genes: Ints, word: int, moves: Any) -> Ints:
    """The bits of a word that these moves change."""
    genome = surface.genome
    bit = ints(0) + (pick(surface.move_sites, moves) << genome.shift)
    old = (genes >> (bit & 31)) & ((1 << (1 << genome.shift)) - 1)
    new = old + pick(surface.move_offsets, moves)
    new -= where(new >= surface.alleles, surface.alleles, 0)
    return where(bit >> 5 == word, (old ^ new) << (bit & 31), 0)


@generic.probe.register(Custom)
def _probe(surface: Custom, walkers: Walkers, first: int, moves: Any) -> Floats:
    if _lists_all(surface) and not surface.genome.shift:  # most neighbours are known, and need no call
        values = gather(surface.known, load(walkers.genes, (0, first)) ^ (ints(1) << moves))
        if bits(values == values) == 255:
            return values
    for word in range(surface.genome.words):
        genes = load(walkers.genes, (word, first))
        store(surface.tried, (word, 0), genes ^ _flips(surface, genes, word, moves))
    return _evaluate_lanes(surface, surface.tried, 0)


@generic.step.register(Custom)
def _step(surface: Custom, walkers: Walkers, first: int, moves: Ints, moving: Mask) -> None:
    for word in range(surface.genome.words):
        genes = load(walkers.genes, (word, first))
        store(walkers.genes, (word, first), where(moving, genes ^ _flips(surface, genes, word, moves), genes))


@generic.draw_genotypes.register(Custom)
def _draw(surface: Custom, genes: np.ndarray, first: int, stream: Stream) -> None:
    genome = surface.genome
    for site in range(genome.sites):
        bit = site << genome.shift
        earlier = load(genes, (bit >> 5, first)) if bit & 31 else ints(0)
        store(genes, (bit >> 5, first), earlier | (below(stream, surface.alleles) << (bit & 31)))
