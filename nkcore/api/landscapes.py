"""One landscape, to ask about."""

from pathlib import Path
from typing import Any

from nkcore.api.arguments import checked_study, implied_kind, one_replicate
from nkcore.conditions.kinds import PROBLEMS, parse, with_parts
from nkcore.landscapes.bank import Bank
from nkcore.landscapes.landscape import Landscape
from nkcore.parts.part import at_home
from nkcore.parts.scripts import Scripts
from nkcore.settings import SettingError


def landscape(kind: str | None = None, *, seed: int = 0, replicate: int = 0, **settings: Any) -> Landscape:
    """The landscape that a study with this seed gives to this replicate.

    `settings` are the keys of a study file's `problem`: `n` and `k` for an NK landscape, `path` for a
    measured one, or `n` and `fitness` for your own.

    >>> landscape(n=4, k=1).statistics().variants
    16
    """
    values = with_parts(PROBLEMS, {"kind": kind or implied_kind(settings)} | settings, Scripts(Path()))
    problem = parse(PROBLEMS, values)
    if not problem.is_landscape:
        landscapes = (name for name, settings in PROBLEMS.items() if settings.is_landscape)
        raise SettingError("kind", f"must be one of {', '.join(landscapes)}; {kind} is not a landscape")
    built = problem.resolved(Path()).landscape(Path())
    with at_home(problem.parts):
        next(Bank(checked_study(seed).seed, one_replicate(replicate)).visit(built))
    return built
