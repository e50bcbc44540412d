"""What each figure shows: its settings, checked against the study's conditions and completed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pydantic import Field, field_validator

from nkcore.outcomes import MEASURES, SERIES
from nkcore.settings import SettingError, Settings, Text, automatic, unknown
from nkcore.study.document import mapping
from nkcore.study.kinds import all_setting_columns, setting_columns

Row = Mapping[str, Any]

MAX_PANELS = 64
MAX_COLOURS = 64
MAX_LINES = 600  # in the curves of one figure
CURVE_X = ("step", "evaluations")
RUN_OUTCOMES = (
    "best_ever",
    "best_adult",
    "best_final",
    "mean_final",
    "evaluations",
    "found_optimum",
    "evaluations_to_target",
)
SUMMARY_Y = ("peak_best", *RUN_OUTCOMES, "reached_target", "median_evaluations_to_target")
_WORDS = ("problem", "method", "schedule", "n", "k")


class FigureSettings(Settings):
    """An entry of `figures`. Settings that vary and are not named join `colour`, then `panels`."""

    name: Text = automatic("figure", "figure1, figure2 and so on", description="The name of its files.")
    kind: Literal["curve", "profile", "heatmap"] = Field(
        "profile", description="Progress over a run, an outcome against a setting, or an outcome against two."
    )
    title: Text = Field("", description="A heading within the figure.")
    caption: Text = Field("", description="Text under it in the report.")
    x: str | None = automatic(
        None, "step, or a setting that varies", description="A setting; in a curve, `step` or `evaluations`."
    )
    y: str | None = automatic(
        None, "best or peak_best", description="A column of `curves` or `summary`; in a heat map, a setting."
    )
    colour: list[str] = Field([], description="One or more settings; in a heat map, a column of `summary`.")
    panels: list[str] = Field([], description="One or more settings.")
    where: dict[str, Any] = Field({}, description="Keeps the conditions whose settings have these values.")
    versus: dict[str, Any] = Field(
        {}, description="Shows paired differences from the conditions that have these values instead."
    )
    log_x: bool = Field(False, description="Whether the x axis is logarithmic.")
    log_y: bool = Field(False, description="Whether the y axis is logarithmic.")

    @field_validator("colour", "panels", mode="before")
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


def _matches(row: Row, key: str, wanted: Any) -> bool:
    if isinstance(wanted, list):
        return any(_matches(row, key, one) for one in wanted)
    value = row.get(key)
    if not isinstance(wanted, str) or value is None:
        return bool(value == wanted)
    if key == "genes_examined":
        return bool(value == {"stochastic": 1, "steepest": row["moves"]}.get(wanted.lower()))
    if rate := key == "mutation_rate" and re.fullmatch(r"(\d+\.?\d*|\.\d+) */ *n", wanted.lower()):
        return bool(value == float(rate[1]) / row["n"])
    return str(value).lower() == wanted.lower()


def select(rows: Sequence[Row], wanted: Mapping[str, Any], key: str = "where") -> list[int]:
    """The positions of the conditions that have these settings. There must be some."""
    positions = list(range(len(rows)))
    for name, value in mapping(key, dict(wanted), "{k: 6}").items():
        _check(key, name, all_setting_columns())
        found = [at for at in positions if _matches(rows[at], name, value)]
        if not found:
            have = ", ".join(map(str, list(dict.fromkeys(rows[at].get(name) for at in positions))[:20]))
            raise SettingError(key, f"no condition left has {name} = {value}; they have {have}")
        positions = found
    return positions


def distinguishing(rows: Sequence[Row], named: Iterable[str] = ()) -> list[str]:
    """The settings that it takes, beyond those named, to tell these conditions apart."""
    groups, extra = [tuple(row.get(key) for key in named) for row in rows], []
    present = {key for row in rows for key in row}
    for key in [*_WORDS, *all_setting_columns()]:
        finer = (
            [(*group, row.get(key)) for group, row in zip(groups, rows, strict=True)]
            if key in present
            else groups
        )
        if len(set(finer)) > len(set(groups)):
            groups = finer
            extra.append(key)
    return extra


def _check(key: str, column: str, allowed: Iterable[str]) -> None:
    if column not in allowed:
        raise SettingError(key, f"{column!r:.80} is an " + unknown("column here", column, allowed))


def _count(rows: Sequence[Row], keys: Sequence[str]) -> int:
    return len({tuple(row.get(key) for key in keys) for row in rows})


def _baselines(rows: Sequence[Row], positions: list[int], versus: Mapping[str, Any]) -> dict[int, int]:
    """For each other condition, the one with the `versus` values that is most like it."""
    candidates, pairs = select(rows, versus, "versus"), {}
    keys = [key for key in distinguishing(rows, versus) if key not in versus]
    for at in sorted(set(positions) - set(candidates)):
        unlike = [sum(rows[at].get(key) != rows[other].get(key) for key in keys) for other in candidates]
        if unlike.count(min(unlike)) > 1:
            tied = [
                rows[other] for other, count in zip(candidates, unlike, strict=True) if count == min(unlike)
            ]
            raise SettingError(
                "versus", f"fits several conditions equally; also give {', '.join(distinguishing(tied))}"
            )
        pairs[at] = candidates[unlike.index(min(unlike))]
    if not pairs:
        raise SettingError("versus", "matches every condition of the figure, which leaves none to compare")
    return pairs


def _axes(figure: FigureSettings, rows: Sequence[Row]) -> tuple[str, str, list[str]]:
    """x, y and colour, with defaults filled in and names checked."""
    hybrid, settings = all(row["method"] == "hybrid" for row in rows), all_setting_columns()
    outcomes = RUN_OUTCOMES if figure.versus else SUMMARY_Y
    outcome = "best_ever" if not hybrid else "best_adult" if figure.versus else "peak_best"
    named = [*filter(None, (figure.x, figure.y)), *figure.colour, *figure.panels]
    free = sorted(distinguishing(rows, named), key=lambda key: -_count(rows, [key]))
    if figure.kind == "curve":
        x, y, colour = figure.x or ("step" if hybrid else "evaluations"), figure.y or "best", figure.colour
        allowed: tuple[Iterable[str], ...] = CURVE_X, SERIES, settings
        if y in MEASURES and not all(row.get("measures") for row in rows):
            raise SettingError("y", f"{y} needs measures: true in the method of every condition shown")
        if figure.versus:
            raise SettingError("versus", "is for profiles and heat maps, not curves")
    elif figure.kind == "profile":
        x, y, colour = figure.x or [*free, "method"][0], figure.y or outcome, figure.colour
        allowed = settings, outcomes, settings
    else:
        x = figure.x or (free.pop(0) if free else "method")
        y, colour = figure.y or [*free, "problem"][0], figure.colour or [outcome]
        allowed = settings, settings, outcomes
        if len(colour) > 1:
            raise SettingError("colour", "of a heat map is one column")
    for key, columns, among in zip(
        ("x", "y", "colour", "panels"), ([x], [y], colour, figure.panels), (*allowed, settings), strict=True
    ):
        for column in columns:
            _check(key, column, among)
            if among is settings and all(row.get(column) is None for row in rows):
                raise SettingError(key, f"none of the figure's conditions has the setting {column}")
    return x, y, colour


def plan_figure(figure: FigureSettings, rows: Sequence[Row]) -> FigurePlan:
    positions = select(rows, figure.where)
    baselines = _baselines(rows, positions, figure.versus) if figure.versus else {}
    positions = list(baselines) or positions
    shown = [rows[at] for at in positions]
    x, y, colour = _axes(figure, shown)
    extra = distinguishing(shown, [x, y, *colour, *figure.panels])
    # Nothing is averaged away: conditions that the figure would not tell apart get their own lines.
    if not colour:
        of_method = [key for key in extra if key not in setting_columns("problem")]
        colour = (of_method or extra)[:1]
    methods = [key for key in extra if key not in setting_columns("problem")] if "method" in colour else []
    colour = list(dict.fromkeys([*colour, *methods]))
    panels = figure.panels + [key for key in extra if key not in colour]
    for key, count, limit in (
        ("panels", _count(shown, panels), MAX_PANELS),
        ("colour", _count(shown, colour), MAX_COLOURS),
        ("kind", len(shown) if figure.kind == "curve" else 0, MAX_LINES),
    ):
        if count > limit:
            varied = ", ".join(distinguishing(shown))
            raise SettingError(
                key, f"would need {count:,}, and the limit is {limit}. Narrow {varied} with where"
            )
    completed = figure.model_dump(mode="json") | {"x": x, "y": y, "colour": colour, "panels": panels}
    return FigurePlan(figure.name, completed, positions, list(baselines.values()))


def default_figures(rows: Sequence[Row]) -> list[FigurePlan]:
    """Curves and a profile for each kind of problem and of engine, narrowed until they are legible."""
    groups: dict[str, dict[str, Any]] = {}
    for row in rows:
        engine = "hybrid" if row["method"] == "hybrid" else "optimizers"
        where = groups.setdefault(f"{row['problem']}-{engine}", {"problem": row["problem"], "method": []})
        where["method"] += [] if row["method"] in where["method"] else [row["method"]]
    plans = []
    for group, where in groups.items():
        own = [rows[at] for at in select(rows, where)]
        kinds: dict[str, tuple[str, str | None]] = {"curves": ("curve", None)} | (
            {"profile": ("profile", None)} if len(own) > 1 else {}
        )
        kinds |= {name: ("curve", name) for name in MEASURES if all(row.get("measures") for row in own)}
        for name, (kind, y) in kinds.items():
            logarithmic = kind == "curve" and own[0]["goal"] == "minimize" and "space" not in own[0]
            values = {
                "name": name if len(groups) == 1 else f"{group}-{name}",
                "kind": kind,
                "y": y,
                "log_y": logarithmic,
            }
            plans.append(_legible(values, where, rows))
    return plans


def _legible(values: dict[str, Any], where: dict[str, Any], rows: Sequence[Row]) -> FigurePlan:
    """Fix one setting after another at its middle value, until at most 12 panels are left."""
    while True:
        shown = [rows[at] for at in select(rows, where)]
        try:
            plan = plan_figure(FigureSettings.parse(values | {"where": where}), rows)
            crowded = plan.settings["panels"] if _count(shown, plan.settings["panels"]) > 12 else []
        except SettingError:
            crowded = distinguishing(shown)
        if not crowded:
            return plan
        key = max(crowded, key=lambda key: _count(shown, [key]))
        options = list(dict.fromkeys(row.get(key) for row in shown))
        where = where | {
            key: options[:: len(options) // 3 + 1] if len(options) > 3 else options[len(options) // 2]
        }
