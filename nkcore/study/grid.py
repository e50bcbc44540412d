"""A list makes a grid: from a sweep's `problem` or `method` to every combination that it names."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from nkcore.conditions.kinds import PROBLEMS, Kinds, setting_columns, settings_class
from nkcore.kind import Kind
from nkcore.parts.scripts import Scripts
from nkcore.settings import SettingError, unknown

MAX_CONDITIONS = 50_000


def _axis(settings: type[Kind], key: str, value: Any) -> Sequence[Any]:
    if isinstance(value, list) and settings.is_one_value(key, value):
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


def _is_idle(settings: type[Kind], key: str, values: dict[str, Any], optional: dict[str, str]) -> bool:
    """Whether it has no effect here, or acts with a key that has none."""
    if key not in optional:
        return False
    other = optional[key]
    return not settings.acts(key, values[other]) or _is_idle(settings, other, values, optional)


class Grid:
    """Each combination takes those of the keys that its kind has and that have an effect on it."""

    def __init__(self, kinds: Kinds, values: dict[str, Any], scripts: Scripts) -> None:
        self._axes, allowed = [], dict[str, None]()
        named = _axis(Kind, "kind", values.get("kind"))
        for kind in named:
            settings = settings_class(kinds, kind)
            own = settings.with_parts(values | {"kind": kind}, scripts)
            keys = dict.fromkeys(settings.keys_with(own))
            self._axes.append((settings, {key: _axis(settings, key, own[key]) for key in own if key in keys}))
            allowed |= keys
        for key in values:
            if key not in allowed:
                raise _unknown_key(key, named, list(allowed))
        self.size = sum(math.prod(map(len, axes.values())) for _, axes in self._axes)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for settings, axes in self._axes:
            # A key that acts on no combination stays in them all, to be refused with the reason.
            optional = {
                key: other
                for key, (other, _) in settings.acts_with.items()
                if any(settings.acts(key, value) for value in axes.get(other, ()))
            }
            for combination in itertools.product(*axes.values()):
                values = dict(zip(axes, combination, strict=True))
                idle = [key for key in optional if _is_idle(settings, key, values, optional)]
                keys = set(settings.keys_with(values)).difference(idle)
                yield {key: value for key, value in values.items() if key in keys}
