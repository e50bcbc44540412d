"""General Logic Diagrams: a small discrete space as a grid, with a cell for each design."""

import itertools
from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np

from nkcore.errors import InputError
from nkcore.lem.illustration import SPACE, fitness, illustration
from nkcore.lem.rules import Hypothesis
from nkcore.lem.space import REAL, Space

MAX_CELLS = 4096
_CELL = 44
_MARKS = {"individual": "#6b7280", "H-group": "#0072b2", "L-group": "#d55e00", "birth": "#00795a"}
_SHAPES = ["circle", "triangle-up", "triangle-down", "diamond"]
_SHADES = ["#fdeeb3", "#d5e8f7", "#dcefdc", "#f0dff0"]


def logic_diagram(
    space: Space,
    marked: Mapping[str, np.ndarray],
    hypothesis: Hypothesis | None = None,
    values: Mapping[tuple[float, ...], float] | None = None,
    title: str = "",
) -> alt.LayerChart:
    """The first half of the variables runs down the side, and the rest along the bottom.

    `marked` holds rows under any of the names individual, H-group, L-group and birth; a later name
    wins a cell. Their `values` are written beside them. Each rule's cells are shaded.
    """
    rules, half = hypothesis or Hypothesis(), len(space) // 2
    mark_of = {tuple(row): name for name, rows in marked.items() for row in rows.tolist()}
    cells = []
    for row in _all_rows(space):
        words = [str(value) for value in space.decode(np.array(row)).values()]
        covering = [index for index, rule in enumerate(rules) if rule.covers(np.array([row]))[0]]
        cell: dict[str, Any] = {"down": ", ".join(words[:half]), "across": ", ".join(words[half:])}
        cell["shade"] = _SHADES[covering[0] % len(_SHADES)] if covering else "white"
        cells.append(cell | {"mark": mark_of.get(row), "value": (values or {}).get(row)})
    base = alt.Chart(alt.Data(values=cells)).encode(
        alt.X("across:N", sort=None, title=", ".join(space.names[half:]), axis=alt.Axis(labelAngle=0)),
        alt.Y("down:N", sort=None, title=", ".join(space.names[:half])),
    )
    grid = base.mark_rect(stroke="#9ca3af").encode(alt.Fill("shade:N", scale=None))
    occupied = base.transform_filter("isValid(datum.mark)")
    points = occupied.mark_point(filled=True, size=110, opacity=1, xOffset=-8).encode(
        alt.Color("mark:N", title=None).scale(domain=list(_MARKS), range=list(_MARKS.values())),
        alt.Shape("mark:N", title=None).scale(domain=list(_MARKS), range=_SHAPES),
    )
    numbers = occupied.transform_filter("isValid(datum.value)").mark_text(dx=9, fontSize=13)
    heading = alt.Title(title, subtitle=[str(rule) for rule in rules], anchor="start")
    layers = alt.LayerChart(layer=[grid, points, numbers.encode(text="value:Q")], title=heading)
    return layers.properties(width=alt.Step(_CELL), height=alt.Step(_CELL))


def _all_rows(space: Space) -> list[tuple[float, ...]]:
    if (space.kinds == REAL).any() or np.log(space.high - space.low + 1).sum() > np.log(MAX_CELLS + 0.5):
        raise InputError(f"space: a logic diagram takes no real variable, and at most {MAX_CELLS:,} designs")
    domains = [np.arange(low, high + 1).tolist() for low, high in zip(space.low, space.high, strict=True)]
    return list(itertools.product(*domains))


def illustration_figure() -> alt.ConcatChart:
    """Each step of the paper's illustration: a line of three diagrams for each generation."""
    rows = _all_rows(SPACE)
    values = dict(zip(rows, fitness(np.array(rows)).tolist(), strict=True))
    panels = []
    for number, step in enumerate(illustration(), start=1):
        groups = {"individual": step.population, "H-group": step.high, "L-group": step.low}
        stages = {
            "population": ({"individual": step.population}, None),
            "groups and hypothesis": (groups, step.hypothesis),
            "instantiation": ({"birth": step.births}, step.hypothesis),
        }
        for stage, (marked, hypothesis) in stages.items():
            panels.append(logic_diagram(SPACE, marked, hypothesis, values, f"Generation {number}: {stage}"))
    return alt.ConcatChart(concat=panels, columns=3).configure_legend(orient="bottom", labelFontSize=12)
