"""The libraries whose upgrade can change a condition's problem, so that old runs and new must not mix."""

from functools import cache

from nkcore.conditions.condition import Condition
from nkcore.problems.objective_settings import ObjectiveSettings

_OF_KIND = {"evaporator": ("CoolProp", "fluids", "ht")}


def deciding_versions(condition: Condition) -> tuple[str, ...]:
    """Hybrids have random streams of their own, and a user's objective is not ours to pay for again."""
    problem = condition.subject.settings
    if condition.engine == "hybrid" or isinstance(problem, ObjectiveSettings):
        return ()
    return _versions(problem.kind)


@cache
def _versions(kind: str) -> tuple[str, ...]:
    from importlib.metadata import version  # slow to import

    # NumPy draws the problems' shifts and noise. Its streams may change at any X.Y release.
    numpy = ".".join(version("numpy").split(".")[:2])
    return numpy, *map(version, _OF_KIND.get(kind, ()))
