"""Charts of one run of `minimize` or of an `Optimizer`."""

from typing import Any

import altair as alt
import numpy as np

from nkcore.errors import InputError
from nkcore.figures.style import COLOURS, styled
from nkcore.lem.result import Result
from nkcore.lem.space import Nominal

MAX_POINTS = 2000  # and the improvements; a browser slows down with more
MAX_PANELS = 12
_STATES = {"feasible": COLOURS[0], "infeasible": COLOURS[1], "failed": COLOURS[7]}
_CROSS: dict[str, Any] = {"shape": "cross", "filled": True, "size": 110, "color": "black", "opacity": 1}
_LOG_SPAN = 1000  # the ratio of values from which they get a log axis


def progress_chart(result: Result) -> alt.LayerChart:
    """Each evaluation's value in order, and a line for the best feasible value so far. Failures are ticks."""
    points, curve = _points(result), result.curve
    x = alt.X(
        "evaluation:Q",
        title="Evaluation",
        scale=alt.Scale(nice=False, padding=8),
        axis=alt.Axis(tickMinStep=1),
    )
    y, base = _value_axis(result), _chart(points).encode(x, _states(points))
    line = [
        {"evaluation": index + 1 - result.inherited, "value": curve[index].item()}
        for index in np.union1d(_improvements(result), [len(curve) - 1]).astype(int).tolist()
        if np.isfinite(curve[index])
    ]
    best = _chart(line).encode(x, y).mark_line(interpolate="step-after", color="black")
    said = "The line is the best feasible value so far."
    if result.standard_error is not None and not result.repeats:
        said = "The values are noisy."
    elif result.standard_error is not None:
        said = f"The line is the best design's mean; its standard error is {result.standard_error:.2g}."
    failures = base.transform_filter("datum.state == 'failed'").mark_tick(orient="vertical", size=8)
    values = base.transform_filter("datum.state != 'failed'").mark_circle(size=22, opacity=0.6)
    layers = failures.encode(y=alt.value(4)), values.encode(y, tooltip=["evaluation:Q", "value:Q"]), best
    title = alt.Title(_headline(result), subtitle=said + _note(result, points))
    return styled(alt.layer(*layers).properties(width=520, height=300, title=title))


def variables_chart(result: Result, variables: list[str] | None = None) -> alt.ConcatChart:
    """The value against each variable, by default the first twelve. A cross marks the best design."""
    names = list(result.space.names[:MAX_PANELS] if variables is None else variables)
    if not names or not set(names) <= set(result.space.names):
        raise InputError(f"variables: must be a list of names from the space; got {variables!r:.80}")
    points = [point for point in _points(result) if point["state"] != "failed"]
    if result.rows is None or result.best_row is None:
        raise InputError("the result holds no designs to chart")
    y, panels = _value_axis(result), []
    for name in names:
        column, variable = result.space.names.index(name), result.space.variables[name]
        places = [*result.rows[[point["index"] for point in points], column], result.best_row[column]]
        if isinstance(variable, Nominal):
            labels = [str(value)[:30] for value in variable.values]
            places = [labels[int(place)] for place in places]
            x = alt.X("x:N", title=name, sort=labels, axis=alt.Axis(labelAngle=0 if len(labels) < 4 else -45))
        else:
            scale = alt.Scale(
                type="log" if variable.log else "linear", domain=[variable.low, variable.high], nice=False
            )
            axis = alt.Axis(tickCount=4, format=".12~g", labelOverlap="greedy", labelSeparation=6)
            x = alt.X("x:Q", title=name, scale=scale, axis=axis)
        dots = _chart([point | {"x": place} for point, place in zip(points, places, strict=False)])
        best = _chart([{"x": places[-1], "value": result.value}] if np.isfinite(result.value) else [])
        panel = dots.mark_circle(size=18, opacity=0.5).encode(x, y, _states(points))
        cross = best.mark_point(**_CROSS).encode(x, y)
        panels.append((panel + cross).properties(width=190, height=170))
    title = alt.Title(_headline(result), subtitle="The cross is the best design.")
    return styled(alt.concat(*panels, columns=3, title=title))


def _chart(records: list[dict[str, Any]]) -> alt.Chart:
    return alt.Chart({"values": records})


def _improvements(result: Result) -> np.ndarray:
    curve = result.curve
    return np.flatnonzero(np.isfinite(curve) & (curve != np.r_[np.nan, curve[:-1]]))


def _points(result: Result) -> list[dict[str, Any]]:
    if not len(result.values):
        raise InputError("the result holds no evaluations to chart")
    spread = np.linspace(0, len(result.values) - 1, MAX_POINTS).round()
    shown = np.union1d(spread, _improvements(result)[-MAX_POINTS:]).astype(int).tolist()
    states = np.array(list(_STATES))[np.isnan(result.feasible_values) * 1 + np.isnan(result.values)]
    return [
        {"index": index, "evaluation": index + 1 - result.inherited, "state": str(states[index])}
        | ({} if index in result.failures else {"value": result.values[index].item()})
        for index in shown
    ]


def _states(points: list[dict[str, Any]]) -> alt.Color:
    present = {
        state: colour for state, colour in _STATES.items() if any(one["state"] == state for one in points)
    }
    scale = alt.Scale(domain=list(present), range=list(present.values()))
    is_plain = list(present) == ["feasible"]
    return alt.Color("state:N", scale=scale, legend=None if is_plain else alt.Legend(title=None))


def _value_axis(result: Result) -> alt.Y:
    values = result.values[np.isfinite(result.values)]
    if (
        not len(values)
        or values.min() < 0
        or values.max() <= _LOG_SPAN * values[values > 0].min(initial=np.inf)
    ):
        return alt.Y("value:Q", title="Value", scale=alt.Scale(zero=False))
    least = values[values > 0].min().item()
    scale = alt.Scale(type="log", domain=[least, values.max().item()], clamp=True, nice=True)
    title = "Value" if values.min() else "Value (0 is at the foot)"
    return alt.Y("value:Q", title=title, scale=scale, axis=alt.Axis(format="~g", tickCount=6))


def _headline(result: Result) -> str:
    if not result.feasible:
        return f"No feasible design in {result.evaluations:,} evaluations"
    if np.isnan(result.value):
        return f"No design measured yet after {result.evaluations:,} evaluations"
    return f"Best value {result.value:.6g} after {result.evaluations:,} evaluations"


def _note(result: Result, points: list[dict[str, Any]]) -> str:
    return "" if len(points) == len(result.values) else f" The dots are {len(points):,} of the evaluations."
