"""Circuitries: which tube feeds which, as arrays and as text, and the conventional ones.

A circuitry is an array of feeders, one per tube: another tube, or `INLET`. A tube that feeds two or
more is a split, and one that feeds none drains into the outlet header. Tubes are numbered row by
row from the top, starting with row A, which meets the air first.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from string import ascii_uppercase

import numpy as np

from nkcore.errors import InputError

INLET = -1


def tube_names(rows: int, per_row: int) -> list[str]:
    return [f"{row}{place + 1}" for row in ascii_uppercase[:rows] for place in range(per_row)]


def flow_order(feeders: np.ndarray) -> list[int]:
    """The tubes that the inlet reaches, depth first, so that each comes after its feeder."""
    fed: list[list[int]] = [[] for _ in range(len(feeders) + 1)]
    for tube, feeder in enumerate(feeders.tolist()):
        fed[feeder].insert(0, tube)
    order, waiting = [], fed[INLET]
    while waiting:
        order.append(waiting.pop())
        waiting += fed[order[-1]]
    return order


def branches(feeders: np.ndarray) -> list[list[int]]:
    """The unbroken runs of tubes between headers and splits, each in the order of flow."""
    runs: list[list[int]] = []
    for tube in flow_order(feeders):
        if feeders[tube] == INLET or np.count_nonzero(feeders == feeders[tube]) > 1:
            runs.append([])
        runs[-1].append(tube)
    return runs


def to_text(feeders: np.ndarray, names: Sequence[str]) -> str:
    """Each branch after its source, as in `in>B1>B2; B2>A1; B2>A2`."""
    labels = [*names, "in"]
    return "; ".join(">".join(labels[tube] for tube in [feeders[run[0]], *run]) for run in branches(feeders))


def from_text(text: str, names: Sequence[str]) -> np.ndarray:
    """The inverse of `to_text`, for any valid circuitry."""
    numbers = {name: tube for tube, name in enumerate(names)} | {"IN": INLET}
    feeder_of: dict[int, int] = {}
    for branch in text.split(";"):
        words = [word.strip().upper() for word in branch.split(">")]
        for word in words:
            if word not in numbers:
                raise InputError(
                    f"circuitry: {word!r:.40} is neither in nor a tube, {names[0]} to {names[-1]}"
                )
        for source, word in pairwise(words):
            if word == "IN":
                raise InputError(f"circuitry: {source} cannot feed the inlet")
            if numbers[word] in feeder_of:
                raise InputError(f"circuitry: {word} is fed twice; branches may split but not join")
            feeder_of[numbers[word]] = numbers[source]
    # An unfed tube stands as its own feeder, so it is as unreachable as a loop.
    feeders = np.array([feeder_of.get(tube, tube) for tube in range(len(names))])
    if dry := sorted(set(range(len(names))) - set(flow_order(feeders))):
        raise InputError(f"circuitry: no refrigerant reaches {', '.join(names[tube] for tube in dry)}")
    return feeders


def conventional(rows: int, per_row: int, most_circuits: int) -> dict[str, np.ndarray]:
    """Layouts that enter at the back row and snake against the air, for each number of circuits.

    Serpentine circuits each take a block of the face. Interlaced ones take turns along the whole of it.
    """
    grid = np.arange(rows * per_row).reshape(rows, per_row)
    layouts = {"serpentine, 1 circuit": _from_paths([_snake(grid)])}
    for count in range(2, min(most_circuits, per_row) + 1):
        blocks = np.array_split(grid, count, axis=1)
        layouts[f"serpentine, {count} circuits"] = _from_paths(map(_snake, blocks))
        layouts[f"interlaced, {count} circuits"] = _from_paths(
            _snake(grid)[turn::count] for turn in range(count)
        )
    return layouts


def _snake(block: np.ndarray) -> np.ndarray:
    return np.concatenate([row[::-1] if turn % 2 else row for turn, row in enumerate(block[::-1])])


def _from_paths(paths: Iterable[np.ndarray]) -> np.ndarray:
    feeder_of = {
        tube: feeder for path in paths for tube, feeder in zip(path, [INLET, *path[:-1]], strict=True)
    }
    return np.array([feeder_of[tube] for tube in sorted(feeder_of)])
