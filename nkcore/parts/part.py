"""A part: a user's function in a role, with the values of its settings."""

import inspect
import math
import random
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from nkcore.digests import digest
from nkcore.parts.reach import mentions, reached_by_name
from nkcore.parts.roles import ROLES
from nkcore.parts.scripts import Scripts, beside, place
from nkcore.settings import SettingError, normal, unknown
from nkcore.usercode.fingerprint import Fingerprint

_NAMED = re.compile(r"(.+\.py) *: *(\w+)", re.IGNORECASE)
_GENERATORS = (np.random.RandomState, np.random.Generator, random.Random)


@dataclass(frozen=True)
class Part:
    role: str
    label: str  # as the study file has it, or the function's name
    digest: str  # of its code, and of all that the code reaches
    settings: tuple[tuple[str, Any], ...]  # by the function's own names for them
    function: Callable[..., Any] = field(compare=False)
    folder: Path = field(default=Path(), compare=False)  # in which it runs
    script: Path | None = field(default=None, compare=False)
    files: tuple[Path, ...] = field(default=(), compare=False)  # read when the script was run

    def __str__(self) -> str:
        return self.label

    @property
    def name(self) -> str:
        return self.label.rpartition(":")[2]

    @property
    def values(self) -> dict[str, Any]:
        """Its settings, by their keys in a study file."""
        return {normal(name): value for name, value in self.settings}

    @property
    def code(self) -> CodeType | None:
        return getattr(inspect.unwrap(getattr(self.function, "func", self.function)), "__code__", None)

    @property
    def place(self) -> str:
        """Where it is defined."""
        return place(self.code.co_filename, self.code.co_firstlineno) if self.code else self.label

    @property
    def has_changed(self) -> bool:
        """Whether running has altered something that it reaches, as a counter or a cache does."""
        return _digest(self.role, self.function) != self.digest

    def mistake(self, cause: str, key: str | None = None) -> SettingError:
        return SettingError(key or self.role, f"{self.place}: {self.name} {cause}")

    def given(self, values: Mapping[str, Any]) -> "Part":
        """A copy with those of the values that are its settings."""
        settings = (
            (name, self._checked(normal(name), default, values.get(normal(name), default)))
            for name, default in self.settings
        )
        return replace(self, settings=tuple(settings))

    def _checked(self, key: str, default: Any, value: Any) -> Any:
        value = _plain(value)
        if _kind(value) is None or (None not in (default, value) and _kind(value) != _kind(default)):
            wanted = "a number, true or false, or text" if default is None else _kind(default)
            raise self.mistake(
                f"has the default {default!r}, so {key} must be {wanted}; got {value!r:.80}", key
            )
        return float(value) if isinstance(default, float) and value is not None else value

    def check_arguments(self, passed: tuple[str, ...]) -> None:
        parameters = inspect.signature(self.function).parameters.values()
        required = [one.name for one in parameters if one.default is one.empty]
        plain = [
            one.name for one in parameters if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)
        ]
        misplaced = any(
            name in passed and name != meant for name, meant in zip(required, passed, strict=False)
        )
        if len(required) != len(passed) or required != plain[: len(passed)] or misplaced:
            raise self.mistake(
                f"must take ({', '.join(passed)}) in that order, then only arguments with defaults, "
                f"and return {ROLES[self.role].returns}. It takes ({', '.join(map(str, parameters))})"
            )


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _kind(value: Any) -> str | None:
    """What sort of setting a value is, if it can be one."""
    if isinstance(value, bool):
        return "true or false"
    if isinstance(value, int | float):
        return (
            "a number" if (abs(value) < 2**63 if isinstance(value, int) else not math.isnan(value)) else None
        )
    return "text" if isinstance(value, str) else "null" if value is None else None


def names_part(value: Any) -> bool:
    return callable(value) or (isinstance(value, str) and bool(re.search(r"(?i)\.py\b|:", value)))


def find_part(role: str, value: Any, scripts: Scripts) -> Part:
    """From a function, or from its name as `file.py:name`."""
    if callable(value):
        return _part(role, getattr(getattr(value, "func", value), "__name__", type(value).__name__), value)
    if not (named := _NAMED.fullmatch(value.strip())):
        raise SettingError(role, f"must name a function as file.py:name, with no space; got {value!r:.80}")
    if (role, value) not in scripts.found:
        scripts.found[role, value] = _named_part(role, named, scripts)
    return scripts.found[role, value]


def _named_part(role: str, named: re.Match[str], scripts: Scripts) -> Part:
    script = scripts.folder / named[1]
    if not script.is_file():
        raise SettingError(role, f"there is no file {script}")
    module, files = scripts.load(script)
    if not callable(function := vars(module).get(named[2])):
        functions = [name for name, one in vars(module).items() if isinstance(one, FunctionType)]
        raise SettingError(role, f"{named[1]}: {unknown(f'function {named[2]!r}', named[2], functions)}")
    with beside(scripts.folder, [script]):
        part = _part(role, f"{named[1]}:{named[2]}", function)
    return replace(part, folder=scripts.folder, script=script, files=tuple(files))


def _part(role: str, label: str, function: Callable[..., Any]) -> Part:
    function = getattr(function, "py_func", function)  # nkcore compiles it anew, with its own checks
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        raise SettingError(
            role, f"{label} does not say what arguments it takes; call it from a def"
        ) from None
    defaults = [(one.name, _plain(one.default)) for one in parameters]
    settings = tuple(one for one in defaults if _kind(one[1]))
    part = Part(role, label, _digest(role, function), settings, function)
    for mention in mentions(function):  # such a generator would make a run depend on the runs before it
        if isinstance(getattr(mention.value, "__self__", mention.value), _GENERATORS):
            raise SettingError(role, f"{mention.place}: {part.name} {unseeded(role)}")
    return part


def _digest(role: str, function: Callable[..., Any]) -> str:
    parts = Fingerprint({role: function} | reached_by_name(function)).parts
    return digest({label: next(iter(forms.values())) for label, forms in parts.items()})


def unseeded(role: str) -> str:
    advice = {
        "fitness": "Fitness must follow from the genes: make a random landscape in draw, and put noise in "
        "learning or selection",
        "record": "A record must follow from the population",
    }
    fault = "uses random numbers or a memory that the study's seed does not decide"
    return f"{fault}. {advice.get(role, 'Draw them from its argument rng')}"


def at_home(parts: Iterable[Part]) -> AbstractContextManager[None]:
    """Where the parts of one study run: in its folder, with the modules beside them."""
    scripts = {part.script: part.folder for part in parts if part.script}
    return beside(next(iter(scripts.values())), list(scripts)) if scripts else nullcontext()
