"""The variables of a circuitry. Every row decodes to a valid one.

Each tube has a circuit and a position along the flow. Two circuits with consecutive numbers are
separate, merged into one, or share one trunk that splits after a given position. A change to one
tube's variables moves that tube alone, and the rest stay connected in the same order.
"""

from collections.abc import Sequence

import numpy as np

from nkcore.errors import InputError
from nkcore.lem.space import Integer, Nominal, Space
from nkcore.problems.evaporator.circuits import INLET, flow_order

LINKS = ("separate", "split", "merged")


def circuit_space(names: Sequence[str], circuits: int) -> Space:
    variables: dict[str, Integer | Nominal] = {f"position_{name}": Integer(1, len(names)) for name in names}
    if circuits > 1:
        pairs = [f"{circuit}_{circuit + 1}" for circuit in range(1, circuits)]
        variables |= {f"circuit_{name}": Nominal(list(range(1, circuits + 1))) for name in names}
        variables |= {f"link_{pair}": Nominal(list(LINKS)) for pair in pairs}
        variables |= {f"split_{pair}": Integer(1, len(names)) for pair in pairs}
    return Space(variables)


def decode(row: np.ndarray, tubes: int) -> np.ndarray:
    """The feeders that a row of `circuit_space` stands for. Equal positions go in the tubes' order."""
    values = row.astype(int).tolist()
    positions, circuit_of, joints = (
        values[:tubes],
        values[tubes : 2 * tubes] or [0] * tubes,
        values[2 * tubes :],
    )
    links, splits = joints[: len(joints) // 2], joints[len(joints) // 2 :]
    # The last position at which circuits c and c + 1 are one; the 0 closes both ends.
    shared_until = [(0, split, tubes)[link] for link, split in zip(links, splits, strict=True)] + [0]
    feeders = [INLET] * tubes
    last_tube = [INLET] * len(shared_until)
    for tube in sorted(range(tubes), key=positions.__getitem__):
        low = high = circuit_of[tube]
        feeders[tube] = last_tube[low]
        while positions[tube] <= shared_until[low - 1]:
            low -= 1
        while positions[tube] <= shared_until[high]:
            high += 1
        last_tube[low : high + 1] = [tube] * (high + 1 - low)
    return np.array(feeders)


def encode(feeders: np.ndarray, circuits: int) -> np.ndarray:
    """The standard row of these feeders, in which a position counts the tubes from the inlet."""
    tubes = len(feeders)
    positions, circuit_of = [0] * (tubes + 1), [0] * tubes
    shared: list[int] = []  # how many tubes each circuit has in common with the one before
    previous = INLET
    for tube in flow_order(feeders):
        if feeders[tube] != previous:
            shared.append(positions[feeders[tube]])
        positions[tube], circuit_of[tube], previous = positions[feeders[tube]] + 1, len(shared), tube
    if len(shared) >= circuits:
        raise InputError(
            f"circuitry: {len(shared) + 1} branches reach the outlet, but max_circuits is {circuits}"
        )
    # Spare circuits merge with the last, so that a tube moved to one makes no short cut to the outlet.
    spare = circuits - 1 - len(shared)
    links = ["split" if count else "separate" for count in shared] + ["merged"] * spare
    joints = [LINKS.index(link) for link in links] + [max(count, 1) for count in shared] + [1] * spare
    return np.array(positions[:tubes] + (circuit_of + joints if joints else []), dtype=float)
