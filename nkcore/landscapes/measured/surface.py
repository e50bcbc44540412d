"""The compiled form of a measured landscape: finding genotypes, and moving between them."""

from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.dispatch import pick
from nkcore.compiled.jit import inline, lean_kernel
from nkcore.compiled.lanes import (
    WIDTH,
    Floats,
    Ints,
    Mask,
    bits,
    gather,
    ints,
    lane,
    lane_numbers,
    load,
    maximum,
    ones,
    store,
    to_floats,
    total,
    where,
)
from nkcore.compiled.streams import Stream, below, scramble
from nkcore.landscapes import surface as generic
from nkcore.landscapes.surface import ABSENT, Genome, Scale, Walkers, allele, before


class Index(NamedTuple):
    """Finds a genotype's row from its address, the sum of its alleles times `strides`.

    Where most genotypes are measured the address is the slot. Elsewhere strides are random, and
    the address starts a search of a hash table.
    """

    strides: np.ndarray
    slots: np.ndarray  # rows, or ABSENT
    slot_keys: np.ndarray  # the keys of those rows; empty in a hash table
    genes: np.ndarray  # [word, row]


class Measured(NamedTuple):
    """A walker's memo is its address. A move adds an offset to a site's allele, round its alphabet."""

    genome: Genome
    alleles: np.ndarray  # [site]: how many
    move_sites: np.ndarray
    move_offsets: np.ndarray
    index: Index  # type: ignore[assignment]
    keys: np.ndarray  # [row + 1]: the rank of its fitness among distinct values
    values: np.ndarray  # [key + 1]
    scale: Scale


@generic.genome_of.register(Measured)
def _genome(surface: Measured) -> Genome:
    return surface.genome


@generic.alleles_at.register(Measured)
def _alleles_at(surface: Measured, site: int) -> int:
    return surface.alleles[site]


@generic.fitness.register(Measured)
def _fitness(surface: Measured, keys: Ints) -> Floats:
    return gather(surface.values, keys + 1)


@generic.tally.register(Measured)
def _tally(surface: Measured, keys: np.ndarray, size: int) -> tuple[int, float]:
    return generic.tally_plainly(surface, keys, size)


@inline
def _first_slots(index: Index, addresses: Ints) -> Ints:
    word = scramble(addresses)
    return (word ^ (word >> 16)) & (len(index.slots) - 1)


@inline
def _search(index: Index, walkers: Walkers, first: int, addresses: Ints, words: Ints, changes: Ints) -> Ints:
    """In the hash table, the rows of the walkers with `changes` XORed into `words`."""
    slots = _first_slots(index, addresses)
    while True:
        rows = gather(index.slots, slots)
        if not bits(rows >= 0):
            return rows
        differences = ints(0)
        for word in range(len(index.genes)):
            wanted = load(walkers.genes, (word, first)) ^ where(words == word, changes, 0)
            differences |= gather(index.genes[word], maximum(rows, 0)) ^ wanted
        missed = (rows >= 0) & (differences != 0)
        if not bits(missed):
            return rows
        slots = (slots + ones(missed)) & (len(index.slots) - 1)


@inline
def _keys(surface: Measured, walkers: Walkers, first: int, change: tuple[Ints, Ints, Ints]) -> Ints:
    if len(surface.index.slot_keys):
        return gather(surface.index.slot_keys, change[0])
    return gather(surface.keys, _search(surface.index, walkers, first, *change) + 1)


@inline
def _change(surface: Measured, walkers: Walkers, first: int, moves: Any) -> tuple[Ints, Ints, Ints]:
    """The addresses after these moves, the words that they change, and the bits that flip there."""
    genome, sites = surface.genome, pick(surface.move_sites, moves)
    bit = ints(0) + (sites << genome.shift)
    if genome.words == 1:
        word = load(walkers.genes, (0, first))
    else:
        word = gather(walkers.genes, (bit >> 5) * walkers.genes.shape[1] + lane_numbers() + first)
    old, count = (word >> (bit & 31)) & ((1 << (1 << genome.shift)) - 1), pick(surface.alleles, sites)
    new = old + pick(surface.move_offsets, moves)
    new -= where(new >= count, count, 0)
    addresses = load(walkers.memo, first) + (new - old) * pick(surface.index.strides, sites)
    return addresses, bit >> 5, (old ^ new) << (bit & 31)


@generic.score.register(Measured)
def _score(surface: Measured, walkers: Walkers, first: int) -> Ints:
    addresses = ints(0)
    for site in range(surface.genome.sites):
        addresses += allele(surface.genome, walkers.genes, site, first) * surface.index.strides[site]
    store(walkers.memo, first, addresses)
    return _keys(surface, walkers, first, (addresses, ints(0), ints(0)))


@generic.probe.register(Measured)
def _probe(surface: Measured, walkers: Walkers, first: int, moves: Any) -> Ints:
    return _keys(surface, walkers, first, _change(surface, walkers, first, moves))


@generic.step.register(Measured)
def _step(surface: Measured, walkers: Walkers, first: int, moves: Ints, moving: Mask) -> None:
    addresses, words, changes = _change(surface, walkers, first, moves)
    store(walkers.memo, first, where(moving, addresses, load(walkers.memo, first)))
    for word in range(surface.genome.words):
        flips = where(moving & (words == word), changes, 0)
        store(walkers.genes, (word, first), load(walkers.genes, (word, first)) ^ flips)


@generic.draw_genotypes.register(Measured)
def _draw(surface: Measured, genes: np.ndarray, first: int, stream: Stream) -> None:
    rows = below(stream, len(surface.keys) - 1)
    for word in range(surface.genome.words):
        store(genes, (word, first), gather(surface.index.genes[word], rows))


@lean_kernel
def fill_slots(index: Index, addresses: np.ndarray) -> None:
    for row in range(len(addresses)):
        slot = lane(_first_slots(index, ints(addresses[row])), 0)
        while index.slots[slot] != ABSENT:
            slot = (slot + 1) & (len(index.slots) - 1)
        index.slots[slot] = row


@lean_kernel
def survey(
    surface: Measured, everyone: Walkers, raw: np.ndarray, successors: np.ndarray
) -> tuple[float, ...]:
    """Find each row's steepest step. Count strict local optima, and over measured pairs of neighbours
    x and y, sum 1, x, xx and xy."""
    peaks = ints(0)
    pairs = x = xx = xy = to_floats(peaks)
    for first in range(0, len(surface.keys) - 1, WIDTH):
        own, real = load(everyone.keys, first), before(len(surface.keys) - 1, first)
        best, best_moves, value = ints(ABSENT), ints(0), gather(raw, own + 1)
        for move in range(surface.genome.moves):
            keys = generic.probe(surface, everyone, first, move)
            best_moves, best = where(keys > best, move, best_moves), maximum(best, keys)
            there = to_floats(ones(real & (keys >= 0)))
            pairs, x, xx = pairs + there, x + there * value, xx + there * value * value
            xy += there * value * gather(raw, keys + 1)
        peaks += ones(real & (best < own))
        change = _change(surface, everyone, first, best_moves)
        if len(surface.index.slot_keys):
            rows = gather(surface.index.slots, change[0])
        else:
            rows = _search(surface.index, everyone, first, *change)
        store(successors, first, where(real & (best > own), rows, lane_numbers() + first))
    return total(peaks), total(pairs), total(x), total(xx), total(xy)
