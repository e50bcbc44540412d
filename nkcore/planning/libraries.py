"""The libraries whose upgrade can change a condition's numbers, so that old runs and new must not mix."""

from functools import cache

from nkcore.conditions.condition import Condition


def deciding_versions(condition: Condition) -> tuple[str, ...]:
    problem, method = condition.subject.settings, condition.computed
    if problem.is_costly:  # its evaluations are not ours to pay for again
        return ()
    draws_from_numpy = ["numpy"] * bool(problem.parts or method.parts)
    return _versions(*dict.fromkeys([*draws_from_numpy, *method.libraries, *problem.libraries]))


@cache
def _versions(*libraries: str) -> tuple[str, ...]:
    if not libraries:
        return ()
    from importlib.metadata import version  # slow to import

    # NumPy's random streams may change at any X.Y release, and at no patch.
    return tuple(version(name).rpartition(".")[0] if name == "numpy" else version(name) for name in libraries)
