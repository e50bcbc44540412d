"""A study's first condition, with other settings put in."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nkcore.conditions.condition import Condition, Subject
from nkcore.conditions.kinds import METHODS, PROBLEMS, Kinds, parse, settings_class
from nkcore.parts.scripts import Scripts
from nkcore.settings import SettingError, mapping
from nkcore.study.document import Document
from nkcore.study.grid import Grid


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _entries(values: Any, key: str) -> list[dict[str, Any]]:
    return [mapping(key, entry, "") for entry in _listed(mapping(key, values, "")[key])]


class FirstCondition:
    """Of a study file that has been read without fault."""

    def __init__(self, path: Path) -> None:
        self._folder, self._scripts, self._subjects = path.parent, Scripts(path.parent), dict[str, Subject]()
        sweep = _entries(Document(path).value, "sweeps")[0]
        self._problem, self._method = (_entries(sweep, role)[0] for role in ("problem", "method"))
        self._defaults: dict[type, dict[str, Any]] = {}
        for entry in _entries(sweep, "problem"):
            for values in Grid(PROBLEMS, entry, self._scripts):
                problem = parse(PROBLEMS, values).resolved(self._folder)
                self._defaults.setdefault(type(problem), {}).update(problem.sweep_defaults(values))

    def given(self, settings: Mapping[str, Any], measures: bool) -> Condition:
        """`problem` and `method` name kinds, as the database's columns do."""
        left = dict(settings)
        problem = self._first(PROBLEMS, self._problem, left.pop("problem", None), left)
        method = self._first(METHODS, self._method, left.pop("method", None), left)
        for key in left:
            raise SettingError(
                key, "is no setting of the problem or the method of the study's first condition"
            )
        if "measures" in settings_class(METHODS, method["kind"]).model_fields:
            method |= {"measures": measures, "traces": False}
        if repr(problem) not in self._subjects:
            defaults = self._defaults.get(settings_class(PROBLEMS, problem["kind"]), {})
            self._subjects[repr(problem)] = Subject.read(defaults | problem, self._folder)
        return Condition.read(self._subjects[repr(problem)], method)

    def _first(self, kinds: Kinds, entry: dict[str, Any], name: Any, left: dict[str, Any]) -> dict[str, Any]:
        """It takes its own keys out of `left`.

        A new value goes in front of the study's, and does not replace them. So the grid leaves out
        the keys that only the study's values need, where it would otherwise refuse them.
        """
        names = [name] * bool(name) + _listed(entry["kind"])
        kind, values = settings_class(kinds, names[0]), entry | {"kind": names}
        brought = kind.keys_with(kind.with_parts(values, self._scripts))
        brought += kind.keys_with(kind.with_parts(left, self._scripts))
        for key in [key for key in left if key in brought]:
            new, field = left.pop(key), kind.model_fields.get(key)
            old = entry.get(key, [field.default] if field and not field.is_required() else [])
            values[key] = new if key in kind.whole_lists else [new, *_listed(old)]
        return next(iter(Grid(kinds, values, self._scripts)))
