"""The roles that a user's function can play, by the key that names it."""

from typing import NamedTuple


class Role(NamedTuple):
    arguments: tuple[str, ...]  # what nkcore passes, in this order
    returns: str


ROLES = {
    "fitness": Role(("genes",), "the genotype's fitness"),
    "draw": Role(("n", "rng"), "an array, or a tuple of arrays"),
    "learning": Role(("genes", "fitness", "landscape", "rng"), "the fitness of the genes as it leaves them"),
    "selection": Role(("fitness", "rng"), "a weight for each individual"),
    "crossover": Role(("first", "second", "rng"), "the child's genes"),
    "mutation": Role(("genes", "alleles", "rng"), "nothing, or the new genes"),
    "record": Role(("genotypes", "phenotypes", "fitness"), "a number"),
}
DRAWN_FITNESS = ("genes", "data")  # the arguments of `fitness` where there is a `draw`
