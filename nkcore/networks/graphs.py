"""The network of one replicate."""

from functools import lru_cache
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from nkcore.networks.contacts import Contacts
from nkcore.networks.settings import SocialSettings

_SMALL = 4096  # edges


def contacts_of(method: SocialSettings, size: int, folder: Path, seed: int) -> Contacts | None:
    """For a fitted method. None where everyone sees everyone, or nobody imitates."""
    if method.network_file:
        from nkcore.networks.edge_files import read_edges  # slow to import

        return read_edges(folder / method.network_file, bool(method.both_ways)).contacts
    if not method.contacts:
        return None
    if not method.network_varies:
        return _ring(size, method.contacts, method.network == "directed_ring")
    draw = _remembered if size * method.contacts <= _SMALL else _drawn
    return draw(method.network, size, method.contacts, method.rewiring, int(seed))


@lru_cache(maxsize=16)
def _ring(size: int, contacts: int, is_directed: bool) -> Contacts:
    ahead = np.arange(1, (contacts if is_directed else contacts // 2) + 1)
    offsets = ahead if is_directed else np.r_[ahead, -ahead]
    learners = np.arange(size).repeat(contacts)
    return Contacts.from_edges(size, learners, (learners + np.tile(offsets, size)) % size)


def _drawn(family: str | None, size: int, contacts: int, rewiring: float | None, seed: int) -> Contacts:
    import networkx  # slow to import

    rng = Random(seed)
    while True:
        graph = _graph(family, size, contacts, rewiring, rng)
        # With fewer contacts, a large network is hardly ever connected. With more, it nearly always is.
        if contacts < 3 or networkx.is_connected(graph):
            break
    nodes, neighbours = zip(*graph.adjacency(), strict=True)
    learners = np.repeat(nodes, list(map(len, neighbours)))
    return Contacts.from_edges(size, learners, np.fromiter(chain.from_iterable(neighbours), np.int64))


# Drawing takes longer than a run, and a job's problems may share their networks. This holds 40 MB at most.
_remembered = lru_cache(maxsize=2000)(_drawn)


def _graph(family: str | None, size: int, contacts: int, rewiring: float | None, rng: Random) -> Any:
    import networkx

    if family == "small_world":
        return networkx.watts_strogatz_graph(size, contacts, rewiring, rng)
    if family == "scale_free":  # grown from a clique, as the default star leaves some nodes one contact
        return networkx.barabasi_albert_graph(
            size, contacts // 2, rng, networkx.complete_graph(contacts // 2 + 1)
        )
    if 2 * contacts > size:  # where pairing at random would hardly ever finish
        return networkx.complement(networkx.random_regular_graph(size - 1 - contacts, size, rng))
    return networkx.random_regular_graph(contacts, size, rng)
