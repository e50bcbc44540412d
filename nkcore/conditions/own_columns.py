"""The columns that users' parts bring: their settings, and what they record."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from nkcore.conditions.kinds import all_setting_columns
from nkcore.errors import InputError
from nkcore.hybrid.trait_settings import TRAIT_SERIES
from nkcore.outcomes import RUN_OUTCOMES, SERIES
from nkcore.parts.part import Part
from nkcore.settings import OwnColumn, normal

# A test holds these against the views, which a lower package cannot ask.
_OTHER_NAMES = """
    kind seed condition condition_key computation bank piece file_index stretch replicate replicates step
    generation best_solution innate_best peak_best peak_step median_evaluations_to_target position rule
    support seconds_per_evaluation variants optimum optimum_fitness local_optima climb_share autocorrelation
    fitness_distance_correlation sampled landscape_seed debug
"""
_ENDINGS = ("_se", "_low", "_high", "_spread")


@cache
def built_in_names() -> frozenset[str]:
    return frozenset([*all_setting_columns(), *RUN_OUTCOMES, *SERIES, *_OTHER_NAMES.split()])


def _stem(name: str) -> str:
    """The column from which one such as `best_se` follows."""
    return next((name.removesuffix(ending) for ending in _ENDINGS if name.endswith(ending)), name)


def _brought_by(part: Part, role: Any) -> Iterator[tuple[str, OwnColumn]]:
    for name, _ in part.settings:
        yield normal(name), OwnColumn(role, f"The argument `{name}` of {part.label}.")
    if part.role == "record":
        if not part.name.isidentifier():
            raise part.mistake("needs a name for its column: define it with def")
        yield normal(part.name), OwnColumn("record", f"What {part.label} returns.")


def _check_apart(part: Part, name: str, column: OwnColumn, others: dict[str, OwnColumn]) -> None:
    """Refuse a column that would be taken for another."""
    records = {key for key, other in (others | {name: column}).items() if other.role == "record"}
    derived = {f"{start}{key}" for key in records for start in ("average_", "innate_")}
    measured = {*RUN_OUTCOMES, *SERIES, "peak_best", "innate_best", *derived, *records}
    follows = [
        key for key in (*others, name) if key in derived or (key != _stem(key) and _stem(key) in measured)
    ]
    is_a_trait = name in others and others[name].description == TRAIT_SERIES.get(name)
    if is_a_trait or name in built_in_names() or derived & built_in_names():
        cause = "one of nkcore's own settings or columns"
    elif follows:
        cause = f"the column {follows[0]}, which holds a result"
    elif others.get(name, column).role != column.role:
        other = others[name]
        cause = (
            f"a {other.role}'s column of that name: {other.description[0].lower()}{other.description[1:-1]}"
        )
    else:
        return
    what = "a name" if column.role == "record" else f"an argument, {name},"
    raise part.mistake(f"has {what} that clashes with {cause}. Rename it")


def own_columns(known: dict[str, OwnColumn] | None = None, **kinds: Any) -> dict[str, OwnColumn]:
    """Those of a problem and a method, added to the `known` ones of other conditions."""
    columns, values = dict(known or {}), dict[str, tuple[Part, Any]]()
    series = kinds["method"].own_series(kinds.get("problem")) if "method" in kinds else {}
    for name, description in series.items():
        if columns.setdefault(name, OwnColumn("record", description)).description != description:
            raise InputError(
                f"{name} is a column of heritable learning, and of a part: {columns[name].description} "
                "Rename it there"
            )
    for role, kind in kinds.items():
        for part in kind.parts:
            own = list(_brought_by(part, role))
            if len(dict(own)) < len(own):
                raise part.mistake("has two names that a study file cannot tell apart. Rename one")
            for name, column in own:
                _check_apart(part, name, column, columns)
                columns.setdefault(name, column)
                other, value = values.setdefault(name, (part, part.values.get(name)))
                if other is not part and column.role == "record":
                    raise part.mistake(f"has the name of another record, {other.label}. Rename it")
                if value != part.values.get(name):
                    raise part.mistake(
                        f"shares the setting {name} with {other.label}, which has another default. "
                        "Rename one, or give the setting a value"
                    )
    return columns
