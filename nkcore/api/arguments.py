"""From Python's arguments to the checked settings that a study file would give."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nkcore.conditions.condition import Condition, Subject
from nkcore.conditions.kinds import METHODS, PROBLEMS, settings_class, with_parts
from nkcore.landscapes.landscape import Landscape
from nkcore.lem.search import whole_number
from nkcore.parts.binding import DEBUGGING
from nkcore.parts.scripts import Scripts
from nkcore.settings import SettingError, normal, unknown
from nkcore.study.schema import StudySettings

Choice = str | Mapping[str, Any]


def implied_kind(settings: Mapping[str, Any]) -> str:
    return settings.get("kind") or (
        "custom" if "fitness" in settings else "file" if "path" in settings else "nk"
    )


def checked_study(seed: int, replicates: int = 1) -> StudySettings:
    return StudySettings.parse({"seed": seed, "replicates": replicates, "sweeps": []})


def one_replicate(replicate: int) -> range:
    replicate = whole_number("replicate", replicate, 0, 2**62 - 1)
    return range(replicate, replicate + 1)


def condition_of(problem: Choice | None, method: Choice, settings: Mapping[str, Any]) -> Condition:
    """Each of the `settings` goes to the problem or to the method, whichever has it."""
    if isinstance(problem, Landscape):
        raise SettingError(
            "problem", "is given by its settings, such as n=15, k=6: each replicate draws its own"
        )
    loose, scripts, halves = {normal(key): value for key, value in settings.items()}, Scripts(Path()), []
    for kinds, choice in ((PROBLEMS, problem or implied_kind(loose)), (METHODS, method)):
        values = dict(choice) if isinstance(choice, Mapping) else {"kind": choice}
        kind = settings_class(kinds, values.get("kind"))
        values |= {key: loose.pop(key) for key in list(loose) if key in kind.model_fields}
        values = with_parts(kinds, values, scripts)
        halves.append((values, kind.keys_with(values)))
    for key, value in loose.items():
        if not any(key in keys for _, keys in halves):
            raise SettingError(key, unknown("setting", key, dict.fromkeys(halves[0][1] + halves[1][1])))
        next(values for values, keys in halves if key in keys)[key] = value
    return Condition.read(Subject.read(halves[0][0], Path()), halves[1][0])


@contextmanager
def debugging(is_on: bool) -> Iterator[None]:
    token = DEBUGGING.set(is_on or DEBUGGING.get())
    try:
        yield
    finally:
        DEBUGGING.reset(token)
