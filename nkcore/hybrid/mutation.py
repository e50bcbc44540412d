"""Where mutation strikes."""

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.compiled.lanes import WIDTH, ints, lane, load, ones, store, total
from nkcore.compiled.streams import Stream, below, draw
from nkcore.hybrid.state import SPOTS, Condition, Scene
from nkcore.landscapes.surface import Genome, genome_of, lowest_bits

_HITS_AT_ONCE = 512


@inline
def every_site(genome: Genome, word: int) -> int:
    """The lowest bit of each site that this word holds."""
    return lowest_bits(genome) >> max(0, 32 * (word + 1) - (genome.sites << genome.shift))


@inline
def mark_hits(scene: Scene, condition: Condition, start: int, stream: Stream) -> None:
    """Fill `scratch.masks`, by the rate at this place of `Conditions.hits`.

    A Poisson number of hits is scattered over the children's sites. Each site is then hit or not
    independently, at a cost that follows the number of mutations, not of sites.
    """
    masks, spots, genome = scene.scratch.masks, scene.scratch.work[SPOTS], genome_of(scene.surface)
    rate = scene.conditions.hits[np.uint64(start) :]
    hits_all, odds, least = rate[0], rate[1], rate[2]
    for word in range(genome.words):
        for first in range(0, condition.size + WIDTH, WIDTH):
            store(masks, (word, first), every_site(genome, word) * hits_all)
    luck, exceeded = lane(draw(stream) >> 1, 0), ints(0)
    for at in range(3, 3 + odds, WIDTH):
        exceeded += ones(load(rate, at) > luck)
    hits = least + total(exceeded)
    while hits > 0:
        batch = min(hits, _HITS_AT_ONCE)
        for at in range(0, batch, WIDTH):
            store(spots, at, below(stream, condition.size - condition.elite) + condition.elite)
            store(spots, _HITS_AT_ONCE + at, below(stream, genome.sites) << genome.shift)
        for at in range(batch):
            bit = np.uint32(spots[_HITS_AT_ONCE + at])
            word = np.int64(bit >> 5) if genome.words > 1 else 0  # type: ignore[assignment]
            masks[word, np.uint32(spots[at])] |= 1 << (bit & 31)
        hits -= batch
