"""The one compiled form of the needle, traps and Rough Mount Fuji.

The loci fall into blocks. A block's key follows from how many of its loci are wrong, that is, unlike the
target's. A genotype's key is the sum of its blocks' keys, and of its noise if there is any.
"""

from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.dispatch import pick
from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import (
    WIDTH,
    Floats,
    Ints,
    Mask,
    count_ones,
    floats,
    gather,
    ints,
    lane_numbers,
    load,
    maximum,
    ones,
    scatter,
    store,
    to_floats,
    total,
    where,
)
from nkcore.landscapes import surface as generic
from nkcore.landscapes.surface import Genome, Scale, Walkers
from nkcore.landscapes.table import KEY_UNIT
from nkcore.landscapes.targeted.noise import mixed, noise_of

NEEDLE, RAW, NORMALISED = range(3)


class Profile(NamedTuple):
    """A block's key is base + slope * wrong loci, with the bonus if none is wrong."""

    base: int
    slope: int
    bonus: int


class Targeted(NamedTuple):
    """For each eight walkers, the memo has the wrong loci of each block, and then any code of the noise."""

    genome: Genome
    target: np.ndarray  # [word]
    blocks: np.ndarray  # [block, place]: loci
    block_of: np.ndarray  # [locus]
    profile: Profile
    salts: np.ndarray  # [word]; empty without noise, which only a single block can have
    quantiles: np.ndarray  # of the noise, in keys
    scaling: int  # RAW fitness is (key - low) * factor
    plateau: float  # the fitness of all but a needle
    peak: float  # and the needle's
    scale: Scale


@generic.genome_of.register(Targeted)
def _genome(surface: Targeted) -> Genome:
    genome = surface.genome  # of which the constants let the compiler drop branches
    return Genome(genome.sites, genome.words, 0, genome.sites, False, genome.spare_key_bits)


@generic.target_word.register(Targeted)
def _target_word(surface: Targeted, word: int) -> int:
    return surface.target[word]


@generic.is_needle.register(Targeted)
def _is_needle(surface: Targeted) -> bool:
    return surface.scaling == NEEDLE


@generic.fitness.register(Targeted)
def _fitness(surface: Targeted, keys: Ints) -> Floats:
    if surface.scaling == NEEDLE:
        return where(keys > 0, floats(surface.peak), where(keys == 0, floats(surface.plateau), 0.0))
    if surface.scaling == RAW:
        return where(keys >= 0, to_floats(keys - surface.scale.low) * surface.scale.factor, 0.0)
    return generic.scaled(surface.scale, keys)


@generic.tally.register(Targeted)
def _tally(surface: Targeted, keys: np.ndarray, size: int) -> tuple[int, float]:
    if surface.scaling != NEEDLE:
        return generic.tally_plainly(surface, keys, size)
    sums = ints(0)
    for first in range(0, size, WIDTH):
        sums += maximum(load(keys, first), 0)
    found = total(sums) // KEY_UNIT
    return np.int32(KEY_UNIT if found else 0), found * surface.peak + (size - found) * surface.plateau  # type: ignore[return-value]


@inline
def block_key(surface: Targeted, wrong: Ints) -> Ints:
    profile = surface.profile
    return wrong * profile.slope + where(wrong == 0, profile.base + profile.bonus, profile.base)


@inline
def noise_key(surface: Targeted, code: Ints) -> Ints:
    noise = noise_of(code, surface.quantiles)
    return noise & -KEY_UNIT if surface.genome.spare_key_bits else noise


@inline
def _memo_at(surface: Targeted, first: int) -> int:
    return first * (len(surface.blocks) + (len(surface.salts) > 0))


@inline
def _differences(surface: Targeted, walkers: Walkers, first: int, word: int) -> Ints:
    return load(walkers.genes, (word, first)) ^ surface.target[np.uint64(word)]


@inline
def _score_blocks(surface: Targeted, walkers: Walkers, first: int) -> Ints:
    keys, blocks = ints(0), surface.blocks
    for block in range(len(blocks)):
        wrong = ints(0)
        for place in range(blocks.shape[1]):
            locus = blocks[block, place]
            wrong += (_differences(surface, walkers, first, locus >> 5) >> (locus & 31)) & 1
        store(walkers.memo, first * len(blocks) + block * WIDTH, wrong)
        keys += block_key(surface, wrong)
    return keys


@generic.score.register(Targeted)
def _score(surface: Targeted, walkers: Walkers, first: int) -> Ints:
    if len(surface.blocks) > 1:
        return _score_blocks(surface, walkers, first)
    wrong = count_ones(_differences(surface, walkers, first, 0))
    for word in range(1, surface.genome.words):
        wrong += count_ones(_differences(surface, walkers, first, word))
    store(walkers.memo, _memo_at(surface, first), wrong)
    if not len(surface.salts):
        return block_key(surface, wrong)
    code = ints(0)
    for word in range(len(surface.salts)):
        code ^= mixed(_differences(surface, walkers, first, word) ^ surface.salts[word])
    store(walkers.memo, _memo_at(surface, first) + WIDTH, code)
    return block_key(surface, wrong) + noise_key(surface, code)


@inline
def _gene_places(walkers: Walkers, first: int, moves: Ints) -> Ints:
    return (moves >> 5) * walkers.genes.shape[1] + lane_numbers() + first


@inline
def _count_places(surface: Targeted, first: int, moves: Ints) -> Ints:
    return gather(surface.block_of, moves) * WIDTH + lane_numbers() + _memo_at(surface, first)


@inline
def _differences_at(surface: Targeted, walkers: Walkers, first: int, moves: Ints) -> Ints:
    """Those of the word that each move changes."""
    if surface.genome.words == 1:
        return _differences(surface, walkers, first, 0)
    return gather(walkers.genes, _gene_places(walkers, first, moves)) ^ gather(surface.target, moves >> 5)


@inline
def _wrong_after(wrong: Ints, differences: Ints, moves: Any) -> Ints:
    return wrong + 1 - (((differences >> (moves & 31)) & 1) << 1)


@inline
def _code_after(surface: Targeted, walkers: Walkers, first: int, differences: Ints, moves: Any) -> Ints:
    salted = differences ^ pick(surface.salts, moves >> 5)
    others = load(walkers.memo, _memo_at(surface, first) + WIDTH) ^ mixed(salted)
    return others ^ mixed(salted ^ (ints(1) << (moves & 31)))


@inline
def _key_after(
    surface: Targeted, walkers: Walkers, first: int, wrong: Ints, differences: Ints, moves: Any
) -> Ints:
    keys = block_key(surface, _wrong_after(wrong, differences, moves))
    if len(surface.blocks) > 1:
        return load(walkers.keys, first) - block_key(surface, wrong) + keys
    if len(surface.salts):
        keys += noise_key(surface, _code_after(surface, walkers, first, differences, moves))
    return keys


@generic.probe.register(Targeted)
def _probe(surface: Targeted, walkers: Walkers, first: int, moves: Ints) -> Ints:
    if len(surface.blocks) > 1:
        wrong = gather(walkers.memo, _count_places(surface, first, moves))
    else:
        wrong = load(walkers.memo, _memo_at(surface, first))
    return _key_after(surface, walkers, first, wrong, _differences_at(surface, walkers, first, moves), moves)


@generic.probe_alike.register(Targeted)
def _probe_alike(surface: Targeted, walkers: Walkers, first: int, move: int) -> Ints:
    wrong = load(walkers.memo, _memo_at(surface, first) + surface.block_of[np.uint64(move)] * WIDTH)
    return _key_after(surface, walkers, first, wrong, _differences(surface, walkers, first, move >> 5), move)


@generic.step.register(Targeted)
def _step(surface: Targeted, walkers: Walkers, first: int, moves: Ints, moving: Mask) -> None:
    moves = where(moving, moves, 0)
    differences = _differences_at(surface, walkers, first, moves)
    if len(surface.salts):
        at, code = _memo_at(surface, first) + WIDTH, _code_after(surface, walkers, first, differences, moves)
        store(walkers.memo, at, where(moving, code, load(walkers.memo, at)))
    places = _count_places(surface, first, moves)
    wrong = gather(walkers.memo, places)
    scatter(walkers.memo, places, where(moving, _wrong_after(wrong, differences, moves), wrong))
    places = _gene_places(walkers, first, moves)
    scatter(walkers.genes, places, gather(walkers.genes, places) ^ (ones(moving) << (moves & 31)))
