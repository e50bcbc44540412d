"""The named families of networks, as planning knows them: what each needs, and what each guarantees."""

from typing import NamedTuple

from nkcore.settings import SettingError

MAX_EDGES = 1_000_000  # counted from both ends where they run both ways
DRAWN = ("small_world", "random", "scale_free")  # by networkx, anew for each replicate
SPARSE = ("ring", "directed_ring", *DRAWN)  # those that take `contacts`
FAMILIES = ("complete", *SPARSE)


class Degrees(NamedTuple):
    """The fewest and the most contacts that an individual can have, and whose they are, for messages."""

    fewest: int
    most: int
    with_fewest: str
    with_most: str


def family_degrees(family: str, size: int, contacts: int, rewiring: float | None) -> Degrees:
    """Refuses a network that does not exist."""
    if family != "complete":
        _check_contacts(family, size, contacts)
    fewest = most = contacts
    if family == "scale_free":
        fewest, most = contacts // 2, size - 1
    elif rewiring:  # a node keeps half its edges, and gains a Poisson number whose mean is at most as many
        fewest, most = contacts // 2, min(size - 1, 2 * contacts + 50)
    who = f"in a {family} network of {size:,}" + f" with contacts: {contacts}" * (family != "complete")
    who += ", each individual has" if fewest == most else ", an individual can have"
    return Degrees(fewest, most, who, who)


def _check_contacts(family: str, size: int, contacts: int) -> None:
    if contacts >= size:
        raise SettingError("contacts", f"must be less than population_size, which is {size}; got {contacts}")
    if contacts * size > MAX_EDGES:
        raise SettingError(
            "contacts", f"times population_size is {contacts * size:,}; the limit is {MAX_EDGES:,}"
        )
    if contacts % 2 and family not in ("directed_ring", "random"):
        raise SettingError(
            "contacts",
            f"must be even in a {family} network; got {contacts}. directed_ring and random take odd numbers",
        )
    if contacts * size % 2 and family == "random":
        raise SettingError(
            "contacts", "and population_size cannot both be odd in a random network, as an edge has two ends"
        )
