"""Evaporator circuitries, seen from the end of the coil, beside the air that crosses it."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np

from nkcore.figures.style import COLOURS
from nkcore.problems.evaporator.circuits import INLET, branches
from nkcore.problems.evaporator.coil import ROW_PITCH, TUBE_PITCH, air_speeds, tube_centres
from nkcore.problems.evaporator.model import Evaporator, Rating
from nkcore.problems.evaporator.settings import EvaporatorSettings

_ROW_PIXELS, _LANE_PIXELS, _PANELS_ACROSS = 62, 36, 5
_KEY = [
    "Air flows from left to right. Each branch has a colour, and numbers count the tubes from the inlet.",
    "Solid bends are at the inlet end of the coil, dashed ones at the far end. "
    "Refrigerant leaves a filled tube wet and an open one superheated.",
]

Records = list[dict[str, Any]]


def circuits_chart(
    settings: EvaporatorSettings, solutions: Mapping[str, str], seed: int = 0
) -> alt.VConcatChart:
    """Each solution, then the best serpentine and the best interlaced layout, with their capacities."""
    model = Evaporator(settings)
    layouts = [(label, model.parse(text)) for label, text in solutions.items()]
    capacities = model.conventional_capacities()
    for family in ("serpentine", "interlaced"):
        if labels := [label for label in capacities if label.startswith(family)]:
            best = max(labels, key=capacities.__getitem__)
            layouts.append((best, model.conventional()[best]))
    panels = [_panel(model, label, feeders) for label, feeders in layouts]
    lines = [
        alt.hconcat(_air_profile(settings), *panels[start : start + _PANELS_ACROSS], spacing=14)
        for start in range(0, len(panels), _PANELS_ACROSS)
    ]
    title = alt.Title(
        f"Circuitry with {settings.air_flow} air flow", subtitle=_KEY, anchor="start", offset=14
    )
    return alt.vconcat(*lines, title=title)


def _down(settings: EvaporatorSettings, field: str = "y") -> alt.Y:
    return alt.Y(f"{field}:Q", axis=None).scale(domain=[settings.tubes_per_row + 0.3, -0.6], nice=False)


def _height(settings: EvaporatorSettings) -> float:
    return _LANE_PIXELS * (settings.tubes_per_row + 0.9)


def _air_profile(settings: EvaporatorSettings) -> alt.Chart:
    lanes = [
        {"top": lane + 0.08, "bottom": lane + 0.92, "speed": speed, "start": 0}
        for lane, speed in enumerate(air_speeds(settings).tolist())
    ]
    speed = alt.X("speed:Q", title="Air speed (m/s)").scale(domain=[0, 2 * settings.air_speed])
    return (
        alt.Chart(alt.Data(values=lanes), width=90, height=_height(settings), view={"stroke": None})
        .mark_rect(color="#b8c4d0")
        .encode(speed.axis(tickCount=4, grid=False), _down(settings, "top"), x2="start:Q", y2="bottom:Q")
    )


def _panel(model: Evaporator, label: str, feeders: np.ndarray) -> alt.LayerChart:
    settings, rating = model.settings, model.rate(feeders)
    tubes = _tubes(model, feeders, rating)
    rows = alt.Axis(
        values=[row + 0.5 for row in range(settings.tube_rows)],
        labelExpr="'Row ' + substring('ABCDEFGH', datum.value - 0.5, datum.value + 0.5)",
        grid=False,
        title=None,
    )
    across = alt.X("x:Q", axis=rows).scale(domain=[-0.15, settings.tube_rows + 0.15], nice=False)
    place = across, _down(settings)
    bends = (
        alt.Chart(alt.Data(values=_bends(tubes, feeders)))
        .mark_line(interpolate="basis", strokeWidth=1.5, opacity=0.85)
        .encode(*place, alt.Stroke("colour:N", scale=None), detail="tube:N", order="point:Q")
        .encode(alt.StrokeDash("end:N", legend=None).scale(domain=["near", "far"], range=[[1, 0], [4, 3]]))
    )
    base = alt.Chart(alt.Data(values=tubes)).encode(*place)
    rings = base.mark_point(size=330, strokeWidth=2, opacity=1).encode(
        alt.Stroke("colour:N", scale=None), alt.Fill("fill:N", scale=None), tooltip=["name:N", "leaves:N"]
    )
    numbers = base.mark_text(fontSize=10, fontWeight="bold").encode(
        alt.Fill("ink:N", scale=None), text="step:Q"
    )
    ports = base.transform_filter("datum.port != ''").encode(text="port:N")
    style: dict[str, Any] = {"fontSize": 10, "fontWeight": "bold", "dy": -17}
    words = ports.mark_text(stroke="white", strokeWidth=4, **style), ports.mark_text(**style)
    centres = tube_centres(settings)
    span = np.linalg.norm(centres - centres[feeders], axis=1)[feeders != INLET].sum()
    result = [
        f"{rating.capacity:,.0f} W",
        f"drop {rating.pressure_drop / 1000:,.1f} kPa, bends span {span:.1f} m",
    ]
    return alt.LayerChart(
        layer=[bends, rings, numbers, *words],
        title=alt.Title(label, subtitle=result, fontSize=12),
        width=_ROW_PIXELS * (settings.tube_rows + 0.3),
        height=_height(settings),
    )


def _tubes(model: Evaporator, feeders: np.ndarray, rating: Rating) -> Records:
    centres = (tube_centres(model.settings) / [ROW_PITCH, TUBE_PITCH]).tolist()
    tubes: Records = [
        {"name": name, "x": x, "y": y} for name, (x, y) in zip(model.names, centres, strict=True)
    ]
    for number, branch in enumerate(branches(feeders)):
        colour = COLOURS[number % len(COLOURS)]
        for tube in branch:
            state, first = rating.tubes[tube], feeders[tube] == INLET
            dry = state["superheat_out"] > 0
            tubes[tube] |= {
                "step": 1 if first else tubes[feeders[tube]]["step"] + 1,
                "port": ", ".join(port for port, has in (("in", first), ("out", tube not in feeders)) if has),
                "leaves": f"superheat {state['superheat_out']:.1f} K"
                if dry
                else f"quality {state['quality_out']:.2f}",
                "colour": colour,
                "fill": "white" if dry else colour,
                "ink": "black" if dry else "white",
            }
    return tubes


def _bends(tubes: Records, feeders: np.ndarray) -> Records:
    """Three control points for each bend. One along a row bows out, to clear the tubes between."""
    points = []
    for tube, feeder in zip(tubes, feeders.tolist(), strict=True):
        if feeder != INLET:
            start, near = tubes[feeder], tube["step"] % 2
            reach = abs(tube["y"] - start["y"])
            bow = (
                (1 if near else -1)
                * min(0.5 + 0.05 * reach, 0.95)
                * (tube["x"] == start["x"] and reach > 1.5)
            )
            middle = {"x": (start["x"] + tube["x"]) / 2 + bow, "y": (start["y"] + tube["y"]) / 2}
            look = {"tube": tube["name"], "colour": tube["colour"], "end": "near" if near else "far"}
            points += [
                look | {"point": i, "x": at["x"], "y": at["y"]} for i, at in enumerate((start, middle, tube))
            ]
    return points
