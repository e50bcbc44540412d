"""What each figure shows: its settings, checked against the study's conditions and completed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import Field, field_validator

from nkcore.conditions.columns import BUILT_IN, POOLED_OUTCOMES, RECORDS, StudyColumns
from nkcore.conditions.naming import label_of
from nkcore.conditions.pairing import baselines_of, default_outcome
from nkcore.conditions.scales import IN_FITNESS, SCALE_KEYS, check_comparable
from nkcore.conditions.selecting import Row, check_column, count_distinct, distinguishing, has_events, select
from nkcore.outcomes import MEASURES
from nkcore.settings import SettingError, Settings, Text, automatic, normal

MAX_PANELS = 64
MAX_COLOURS = 64
MAX_LINES = 600  # in the curves of one figure
CURVE_X = ("step", "evaluations", "generation")


class FigureSettings(Settings):
    """An entry of `figures`. Settings that vary and are not named join `colour`, then `panels`."""

    name: Text = automatic("figure", "figure1, figure2 and so on", description="The name of its files.")
    kind: Literal["curve", "profile", "heatmap"] = Field(
        "profile", description="Progress over a run, an outcome against a setting, or an outcome against two."
    )
    title: Text = Field("", description="A heading within the figure.")
    caption: Text = Field("", description="Text under it in the report.")
    x: str | None = automatic(
        None,
        "a setting that varies; in a curve, step, or evaluations with an optimiser",
        description="A setting; in a curve, `step`, `evaluations` or `generation`.",
    )
    y: list[str] = automatic(
        [],
        "as in the table below",
        description="One or more columns of `curves`, `generations` or `summary`; in a heat map, a setting.",
    )
    colour: list[str] = Field([], description="One or more settings; in a heat map, a column of `summary`.")
    panels: list[str] = Field([], description="One or more settings.")
    where: dict[str, Any] = Field({}, description="Keeps the conditions whose settings have these values.")
    versus: dict[str, Any] = Field(
        {}, description="Shows paired differences from the conditions that have these values instead."
    )
    labels: dict[Text, dict[str, Any]] = Field(
        {},
        description="Your own names for lines, panels or places on x, each with the settings that it names.",
    )
    log_x: bool = Field(False, description="Whether the x axis is logarithmic.")
    log_y: bool = Field(False, description="Whether the y axis is logarithmic.")

    @field_validator("y", "colour", "panels", mode="before")
    @classmethod
    def _several(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value or []

    @field_validator("name")
    @classmethod
    def _file_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w .-]{0,99}", name):
            raise ValueError(
                f"names files, so it must be up to 100 letters, digits, spaces, . or -; got {name!r:.80}"
            )
        return name


class FigurePlan(NamedTuple):
    """Positions count the study's conditions from 0."""

    name: str
    settings: dict[str, Any]  # `FigureSettings`, completed
    positions: list[int]
    baselines: list[int]  # for each position, if the figure has `versus`


def shown_columns(figure: Mapping[str, Any]) -> list[str]:
    """The columns whose values a figure shows, from its completed settings."""
    return figure["colour" if figure["kind"] == "heatmap" else "y"]


def shows_fitness(figure: Mapping[str, Any]) -> bool:
    return any(column in IN_FITNESS for column in shown_columns(figure))


def roles_of(figure: Mapping[str, Any]) -> dict[str, list[str]]:
    """The settings that decide a condition's panel, its line or row, and its place on the x axis."""
    return {
        "panel": figure["panels"],
        "line": figure["y" if figure["kind"] == "heatmap" else "colour"],
        "place": [] if figure["kind"] == "curve" else [figure["x"]],
    }


def _renamed(
    figure: Mapping[str, Any], rows: Sequence[Row], columns: StudyColumns
) -> dict[str, dict[str, str]]:
    """For each role, the user's texts by the labels that they replace."""
    roles, renamed = roles_of(figure), dict[str, dict[str, str]]()
    if all(type(row.get(figure["x"])) in (int, float) for row in rows):
        del roles["place"]  # an axis of numbers
    for text, wanted in figure["labels"].items():
        named = [rows[at] for at in select(rows, wanted, "labels", columns)]
        role = next((role for role, keys in roles.items() if {*map(normal, wanted)} <= {*keys}), None)
        if role is None or not wanted or count_distinct(named, roles[role]) > 1:
            ways = (
                "; or by ".join(", ".join(keys) for keys in roles.values() if keys) or "a setting that varies"
            )
            raise SettingError("labels", f"{text!r:.80} must pick out one line, panel or place, by {ways}")
        row = dict.fromkeys(columns.settings) | dict(named[0])
        first = renamed.setdefault(role, {}).setdefault(label_of(row, roles[role], role == "panel"), text)
        if first != text:
            raise SettingError("labels", f"{text!r:.80} names the same as {first!r:.80}")
    return renamed


def _curve_axes(figure: FigureSettings, rows: Sequence[Row], columns: StudyColumns) -> tuple[str, list[str]]:
    y, by_events = figure.y or ["best"], all(map(has_events, rows))
    of_generations = [column for column in y if column in columns.readings and column not in columns.series]
    x = figure.x or ("generation" if of_generations else "step" if by_events else "evaluations")
    check_column("x", x, CURVE_X)
    if x == "generation" and not by_events:
        raise SettingError("x", "generation is for hybrids, and this figure shows an optimiser. Add a where")
    if of_generations and x != "generation":
        raise SettingError("y", f"{of_generations[0]} is a column of generations, so it needs x: generation")
    for column in y:
        check_column("y", column, [*columns.readings, "evaluations"] if x == "generation" else columns.series)
        reading = columns.readings.get(column) if x == "generation" else None
        if (reading.series if reading else column) in MEASURES and not all(
            row.get("measures") for row in rows
        ):
            raise SettingError("y", f"{column} needs measures: true in the method of every condition shown")
    if figure.versus:
        raise SettingError("versus", "is for profiles and heat maps, not curves")
    return x, y


def _axes(
    figure: FigureSettings, rows: Sequence[Row], baselines: Sequence[Row], columns: StudyColumns
) -> tuple[str, list[str], list[str]]:
    """x, y and colour, with defaults filled in and names checked."""
    settings, outcomes = columns.settings, [*(() if figure.versus else POOLED_OUTCOMES), *columns.outcomes]
    outcome = default_outcome([*rows, *baselines], paired=bool(baselines))
    named = [*filter(None, [figure.x]), *figure.y, *figure.colour, *figure.panels]
    if figure.versus and (pooled := set(named) & set(POOLED_OUTCOMES)):
        raise SettingError(
            "versus",
            f"pairs runs, and {min(pooled)} belongs to no single run. Use one of: {', '.join(outcomes)}",
        )
    free = sorted(distinguishing(rows, named, columns), key=lambda key: -count_distinct(rows, [key]))
    if figure.kind == "curve":
        (x, y), colour = _curve_axes(figure, rows, columns), figure.colour
        allowed: tuple[Iterable[str], ...] = [x], y, settings
    elif figure.kind == "profile":
        x, y, colour = figure.x or [*free, "method"][0], figure.y or [outcome], figure.colour
        allowed = settings, outcomes, settings
    else:
        x = figure.x or (free.pop(0) if free else "method")
        y, colour = figure.y or [*free, "problem"][:1], figure.colour or [outcome]
        allowed = settings, settings, outcomes
        if len(colour) > 1 or len(y) > 1:
            raise SettingError("y" if len(y) > 1 else "colour", "of a heat map is one column")
    if len(y) > 1 and colour:
        raise SettingError("colour", "tells the several columns of y apart. Put these settings in panels")
    y = list(dict.fromkeys(y))
    for key, names, among in zip(
        ("x", "y", "colour", "panels"), ([x], y, colour, figure.panels), (*allowed, settings), strict=True
    ):
        for column in names:
            check_column(key, column, among)
            if among is settings and all(row.get(column) is None for row in rows):
                raise SettingError(key, f"none of the figure's conditions has the setting {column}")
    return x, y, colour


def _check_log_axes(figure: FigureSettings, x: str, rows: Sequence[Row]) -> None:
    if figure.log_y and figure.versus:
        raise SettingError("log_y", "cannot show the differences of versus, which may be 0 or less")
    positive = all(type(row.get(x)) in (int, float) and row[x] > 0 for row in rows)
    if figure.log_x and figure.kind != "curve" and not positive:
        raise SettingError("log_x", f"needs every value of {x} to be a number above 0")


def _scale_panels(rows: Sequence[Row], named: list[str], panels: list[str]) -> list[str]:
    """The further panels that give each scale its own axis, but for the scales that the figure names."""
    extra: list[str] = []
    apart = [key for key in SCALE_KEYS if key in named] + panels
    for key in SCALE_KEYS:
        if count_distinct(rows, [*apart, *extra, key]) > count_distinct(rows, [*apart, *extra]):
            extra.append(key)
    return extra


def _check_recorded(column: str, rows: Iterable[Row], columns: StudyColumns) -> None:
    record = columns.record_behind(column)
    if record and not all(record in row[RECORDS] for row in rows):
        raise SettingError(
            "where", f"must leave only conditions that record {record}, since the figure shows {column}"
        )


def _belongs_to_some_lines(key: str, colour: list[str], rows: Sequence[Row]) -> bool:
    """As the settings of one learning rule do, where colours tell the rules apart."""
    lines = {(*map(row.get, colour), row.get(key) is None) for row in rows}
    return len(lines) == count_distinct(rows, colour) and len({line[-1] for line in lines}) == 2


def plan_figure(figure: FigureSettings, rows: Sequence[Row], columns: StudyColumns = BUILT_IN) -> FigurePlan:
    """`rows` and `columns` are as `tabulated` gives them."""
    positions = select(rows, figure.where, "where", columns)
    baselines = baselines_of(rows, positions, figure.versus, columns) if figure.versus else {}
    positions = list(baselines) or positions
    shown = [rows[at] for at in positions]
    x, y, colour = _axes(figure, shown, [rows[at] for at in baselines.values()], columns)
    _check_log_axes(figure, x, shown)
    axes, panels = {"kind": figure.kind, "x": x, "y": y, "colour": colour}, figure.panels
    for column in shown_columns(axes):
        _check_recorded(column, (rows[at] for at in (*positions, *baselines.values())), columns)
        for at, baseline in baselines.items():
            check_comparable(rows[at], rows[baseline], column, "versus")
    if shows_fitness(axes):
        panels = panels + _scale_panels(shown, [x, *y, *colour, *panels], panels)
    extra = distinguishing(shown, [x, *y, *colour, *panels], columns)
    # Nothing is averaged away: conditions that the figure would not tell apart get their own lines.
    if len(y) == 1:
        of_method = [key for key in extra if key not in columns.problem_settings]
        colour = colour or (of_method or extra)[:1]
        of_parts = [key for key in extra if key in columns.own and _belongs_to_some_lines(key, colour, shown)]
        colour = list(dict.fromkeys([*colour, *(of_method if "method" in colour else []), *of_parts]))
    panels = panels + [key for key in extra if key not in colour]
    for key, count, limit in (
        ("panels", count_distinct(shown, panels), MAX_PANELS),
        ("colour", count_distinct(shown, colour), MAX_COLOURS),
        ("kind", len(shown) * len(y) if figure.kind == "curve" else 0, MAX_LINES),
    ):
        if count > limit:
            varied = ", ".join(distinguishing(shown, (), columns))
            raise SettingError(
                key, f"would need {count:,}, and the limit is {limit}. Narrow {varied} with where"
            )
    completed = figure.model_dump(mode="json") | axes | {"colour": colour, "panels": panels}
    completed["labels"] = _renamed(completed, shown, columns)
    return FigurePlan(figure.name, completed, positions, list(baselines.values()))
