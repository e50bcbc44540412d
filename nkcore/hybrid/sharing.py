"""Runs that learn alike are one run until the first of them reproduces, so those events are made once.

Conditions are put in order of lifetime. Each hands its state on to the next at the end of its first.
"""

from collections.abc import Sequence
from itertools import pairwise

from nkcore.hybrid.settings import HybridSettings

# Any other setting keeps runs apart, so that a new one is safe without a mention here.
_NOT_OF_CHILDHOOD = {
    *("schedule", "inheritance", "lamarckian_probability", "elite_share", "selection", "tournament_size"),
    *("truncation_share", "parents", "selfing", "crossover", "cut_at_ends", "mutation", "mutation_rate"),
    "traces",
}


def _childhood(method: HybridSettings) -> str:
    """All that decides the first lifetime, or nothing where more than the population would be handed on."""
    if method.parts or method.measures or method.budget or method.takes_turns or not method.lifetime:
        return ""
    return repr([value for key, value in method if key not in _NOT_OF_CHILDHOOD])


def order_to_share(methods: Sequence[HybridSettings]) -> list[int]:
    return sorted(range(len(methods)), key=lambda at: (_childhood(methods[at]), methods[at].lifetime))


def shared_events(methods: Sequence[HybridSettings]) -> list[int]:
    """For each, the events that it takes over from the one before. It always has a lesson of its own left."""
    return [0] + [
        before.lifetime * (_childhood(before) == _childhood(method) != "")
        if before.lifetime <= method.lifetime and before.lifetime < method.last_lesson
        else 0
        for before, method in pairwise(methods)
    ]
