"""A list makes a grid: from a sweep's `problem` or `method` to every combination that it names."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from nkcore.conditions.kinds import PROBLEMS, Kinds, setting_columns, settings_class
from nkcore.problems.objective_settings import LIST_KEYS
from nkcore.settings import SettingError, unknown

MAX_CONDITIONS = 50_000


def _axis(key: str, value: Any) -> Sequence[Any]:
    is_matrix = key == "interactions" and isinstance(value, list) and value and isinstance(value[0], list)
    if key in LIST_KEYS or (is_matrix and not isinstance((value[0] or [0])[0], list)):
        return [value]
    if value == []:
        raise SettingError(key, "is an empty list; give at least one value, or leave the key out")
    values: list[Any] = []
    for item in value if isinstance(value, list) else [value]:
        span = isinstance(item, str) and re.fullmatch(r"([0-9]{1,15}) *\.\. *([0-9]{1,15})", item)
        if span and not 0 <= int(span[2]) - int(span[1]) < MAX_CONDITIONS - len(values):
            raise SettingError(
                key, f"a range runs upwards, over at most {MAX_CONDITIONS:,} values; got {item}"
            )
        values += range(int(span[1]), int(span[2]) + 1) if span else [item]
    return values


def _unknown_key(key: str, kinds: Sequence[Any], allowed: Sequence[str]) -> SettingError:
    other: Any = "method" if str(kinds[0]).strip().lower() in PROBLEMS else "problem"
    if key in setting_columns(other):
        return SettingError(key, f"belongs under {other}")
    meant = "schedule" if key in ("generations", "events", "lifetime") else key
    return SettingError(key, unknown(f"key for {', '.join(map(str, kinds))}", meant, allowed))


def _acts(value: Any, needed: str | None) -> bool:
    return value is not None if needed is None else str(value).lower() == needed


class Grid:
    """Each combination takes those of the keys that its kind has and that have an effect on it."""

    def __init__(self, kinds: Kinds, values: dict[str, Any]) -> None:
        axes = {key: _axis(key, value) for key, value in values.items()}
        named = axes.pop("kind", [None])
        classes = [settings_class(kinds, kind) for kind in named]
        allowed = list(dict.fromkeys(key for settings in classes for key in settings.model_fields))
        for key in axes:
            if key not in allowed:
                raise _unknown_key(key, named, allowed)
        self._parts = [
            (settings, {"kind": [kind]} | {key: axes[key] for key in axes if key in settings.model_fields})
            for kind, settings in zip(named, classes, strict=True)
        ]
        self.size = sum(math.prod(map(len, part.values())) for _, part in self._parts)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for settings, part in self._parts:
            # A key that acts on no combination stays in them all, to be refused with the reason.
            optional = {
                key: (other, needed)
                for key, (other, needed) in settings.acts_with.items()
                if any(_acts(value, needed) for value in part.get(other, ()))
            }
            for combination in itertools.product(*part.values()):
                values = dict(zip(part, combination, strict=True))
                idle = [key for key, (other, needed) in optional.items() if not _acts(values[other], needed)]
                yield {key: value for key, value in values.items() if key not in idle}
