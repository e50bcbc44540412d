"""A list makes a grid: from a sweep's `problem` or `method` to every combination that it names."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from nkcore.problems.objective_settings import LIST_KEYS
from nkcore.settings import SettingError, unknown
from nkcore.study.kinds import Kinds, settings_class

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


class Grid:
    """With several kinds, each takes those of the keys that it has."""

    def __init__(self, kinds: Kinds, values: dict[str, Any]) -> None:
        axes = {key: _axis(key, value) for key, value in values.items()}
        fields = [(kind, settings_class(kinds, kind).model_fields) for kind in axes.pop("kind", [None])]
        allowed = list(dict.fromkeys(key for _, own in fields for key in own))
        for key in axes:
            if key not in allowed:
                raise SettingError(
                    key, unknown(f"key for {', '.join(str(kind) for kind, _ in fields)}", key, allowed)
                )
        self._parts = [
            {"kind": [kind]} | {key: axes[key] for key in axes if key in own} for kind, own in fields
        ]
        self.size = sum(math.prod(map(len, part.values())) for part in self._parts)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for part in self._parts:
            for combination in itertools.product(*part.values()):
                yield dict(zip(part, combination, strict=True))
