"""The kinds of problem and method that a study can name, and their settings as columns."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from nkcore.digests import digest
from nkcore.hybrid.settings import HybridSettings
from nkcore.kind import Kind, ProblemSettings
from nkcore.landscapes.custom.settings import CustomSettings
from nkcore.landscapes.files.settings import FileSettings
from nkcore.landscapes.nk.settings import NKSettings
from nkcore.landscapes.targeted.settings import FujiSettings, NeedleSettings, TrapSettings
from nkcore.lem.methods import METHODS as OPTIMIZERS
from nkcore.objectives.settings import CommandSettings, PythonSettings
from nkcore.parts.scripts import Scripts
from nkcore.problems.engineering import EngineeringSettings
from nkcore.problems.evaporator.settings import EvaporatorSettings
from nkcore.problems.filter_design import FilterDesignSettings
from nkcore.problems.filter_identification.settings import FilterIdentificationSettings
from nkcore.problems.function_settings import FunctionSettings
from nkcore.settings import SettingError, unknown

Kinds = Mapping[str, type[Kind]]
_Kind = TypeVar("_Kind", bound=Kind)


def _by_kind(*classes: type[_Kind]) -> Mapping[str, type[_Kind]]:
    return {
        kind: settings for settings in classes for kind in get_args(settings.model_fields["kind"].annotation)
    }


PROBLEMS: Mapping[str, type[ProblemSettings]] = _by_kind(
    NKSettings,
    FileSettings,
    CustomSettings,
    NeedleSettings,
    TrapSettings,
    FujiSettings,
    FunctionSettings,
    FilterIdentificationSettings,
    FilterDesignSettings,
    EvaporatorSettings,
    EngineeringSettings,
    PythonSettings,
    CommandSettings,
)
METHODS = _by_kind(HybridSettings, *OPTIMIZERS.values())


def settings_class(kinds: Kinds, kind: object) -> type[Kind]:
    if kind is None:
        raise SettingError("kind", f"is required. Allowed: {', '.join(kinds)}")
    if str(kind).strip().lower() not in kinds:
        raise SettingError("kind", f"{kind!r:.80} is an " + unknown("kind", kind, kinds))
    return kinds[str(kind).strip().lower()]


def with_parts(kinds: Kinds, values: Mapping[str, Any], scripts: Scripts) -> dict[str, Any]:
    return settings_class(kinds, values.get("kind")).with_parts(values, scripts)


def parse(kinds: Kinds, values: Mapping[str, Any]) -> Any:
    return settings_class(kinds, values.get("kind")).parse(values)


class Column(NamedTuple):
    type: type
    description: str


def _options(annotation: Any) -> list[Any]:
    if get_origin(annotation) in (Literal, list, dict):
        return []
    return [annotation, *(option for inner in get_args(annotation) for option in _options(inner))]


def _column_type(annotation: Any) -> type:
    """What a setting is once resolved: a number if it can be one, and otherwise text."""
    return next((kind for kind in (bool, float, int) if kind in _options(annotation)), str)


@cache
def setting_columns(role: Literal["problem", "method"]) -> dict[str, Column]:
    """A column for each setting of any kind. A shared name takes its first description."""
    columns: dict[str, Column] = {role: Column(str, f"The kind of {role}.")}
    for settings in (PROBLEMS if role == "problem" else METHODS).values():
        for name, field in settings.model_fields.items():
            columns.setdefault(name, Column(_column_type(field.annotation), field.description or ""))
    del columns["kind"]
    if role == "problem":
        columns["moves"] = Column(
            int, "The number of ways to change one site; n where sites have two alleles."
        )
        columns["variable_sites"] = Column(
            int, "The sites with more than one allele: the n of a rate such as 1/n."
        )
    return columns


@cache
def all_setting_columns() -> dict[str, Column]:
    return setting_columns("problem") | setting_columns("method")


def as_row(role: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Dumped settings as columns."""
    flat = {
        key: json.dumps(value) if isinstance(value, list | dict) else value for key, value in values.items()
    }
    return {role: flat.pop("kind")} | flat


def condition_key(row: Mapping[str, Any]) -> str:
    """A digest of a condition's settings. Defaults are left out, so that a new setting changes no key."""
    fields = PROBLEMS[row["problem"]].model_fields | METHODS[row["method"]].model_fields
    defaults = as_row(
        "method", {name: field.default for name, field in fields.items() if not field.is_required()}
    )
    chosen = {name: row[name] for name in fields if name in row and row[name] != defaults.get(name)}
    own = {name: row[name] for name in row.keys() - all_setting_columns().keys()}
    return digest(row["problem"], row["method"], chosen | own)
