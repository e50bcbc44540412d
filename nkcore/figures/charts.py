"""Points in, Altair charts out: curves, profiles and heat maps."""

import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from nkcore.figures.labels import all_numbers, label_of, labels_in_order, setting_text, title_of
from nkcore.figures.legend import Legend
from nkcore.figures.style import styled

Row = Mapping[str, Any]
_HOVER = "Tooltips"


def without_hover(spec: dict[str, Any]) -> dict[str, Any]:
    """For print: without the unseen points that carry a curve's tooltips."""
    if "spec" in spec:
        return spec | {"spec": without_hover(spec["spec"])}
    seen = [layer for layer in spec.get("layer", []) if layer.get("description") != _HOVER]
    return spec | {"layer": seen} if seen else spec


class Drawing:
    """One figure. `figure` is completed `FigureSettings`; `study` is all the rows of `summary`.

    `level` is the value that means no difference, if the points are differences or ratios.
    """

    def __init__(
        self,
        figure: Row,
        study: Sequence[Row],
        points: Sequence[Row],
        value_title: str,
        note: str,
        level: float | None = None,
    ) -> None:
        shown = {point["condition"] for point in points}
        rows = [row for row in study if row["condition"] in shown]
        self.figure, self.rows, self.value_title, self.note = figure, rows, value_title, note
        self.level, heat = level, figure["kind"] == "heatmap"
        self.roles = {"panel": figure["panels"], "line": [figure["y"]] if heat else figure["colour"]}
        self.roles["place"] = [] if figure["kind"] == "curve" else [figure["x"]]
        self.labels = {
            role: labels_in_order(rows, keys, role == "panel") for role, keys in self.roles.items()
        }
        self.legend = Legend(self.roles["line"], rows, study)
        described = {
            row["condition"]: {
                role: label_of(row, keys, role == "panel") for role, keys in self.roles.items() if keys
            }
            | ({"x": row[figure["x"]]} if self.roles["place"] and all_numbers(rows, figure["x"]) else {})
            for row in rows
        }
        self.points: list[dict[str, Any]] = [described[point["condition"]] | dict(point) for point in points]
        if figure["log_y"] and not heat:
            # A log axis has no place for 0 or less.
            self.points = [
                point | ({"low": None, "high": None} if (point["low"] or 0) <= 0 else {})
                for point in self.points
                if (point["value"] or 0) > 0
            ]
        self.size = {1: (500, 310), 2: (340, 240)}.get(len(self.labels["panel"]), (250, 180))

    def _title(self, role: str) -> str:
        return (
            self.legend.title
            if role == "line"
            else ", ".join(title_of(key, self.rows) for key in self.roles[role])
        )

    def _tooltip(self) -> list[alt.Tooltip]:
        tips = [
            alt.Tooltip(f"{role}:N", title="Panel" if role == "panel" else self._title(role))
            for role, keys in self.roles.items()
            if keys
        ]
        if self.figure["kind"] == "curve":
            tips.append(alt.Tooltip("x:Q", title=title_of(self.figure["x"], self.rows)))
        numbers = {"value": self.value_title, "low": "95% interval from", "high": "to"}
        return tips + [
            alt.Tooltip(f"{field}:Q", title=title, format=".5~g") for field, title in numbers.items()
        ]

    def _y(self, field: str) -> alt.Y:
        logarithmic = self.figure["log_y"]
        scale = (
            alt.Scale(type="log", nice=False, padding=6) if logarithmic else alt.Scale(zero=self.level == 0)
        )
        axis = alt.Axis(format="~g", tickCount=5) if logarithmic else alt.Axis(tickCount=6)
        return alt.Y(
            f"{field}:Q", title=textwrap.wrap(self.value_title, self.size[1] // 6), scale=scale, axis=axis
        )

    def _numeric_x(self, padding: int, **axis: Any) -> alt.X:
        scale = alt.Scale(
            type="log" if self.figure["log_x"] else "linear", nice=False, zero=False, padding=padding
        )
        return alt.X(
            "x:Q",
            title=title_of(self.figure["x"], self.rows),
            scale=scale,
            axis=alt.Axis(labelOverlap="greedy", labelSeparation=6, **axis),
        )

    def _named_x(self) -> alt.X:
        labels = self.labels["place"]
        crowded = max(map(len, labels)) * 7.5 * len(labels) > self.size[0] * 1.05
        axis = alt.Axis(labelAngle=-40 if crowded else 0, labelLimit=240, labelOverlap=len(labels) > 25)
        return alt.X("place:N", title=self._title("place"), scale=alt.Scale(domain=labels), axis=axis)

    def curve(self) -> list[alt.Chart]:
        base = alt.Chart().encode(
            x=self._numeric_x(
                0,
                tickCount=5 if self.size[0] > 400 else 3,
                format="~s" if self.figure["log_x"] else ",d",
                tickMinStep=1,
            ),
            **self.legend.colour(),
        )
        dots = base.mark_point(opacity=0, size=60, filled=True, aria=False)
        dots.description = _HOVER
        if 1 in Counter(point["condition"] for point in self.points).values():  # one point makes no line
            dots = base.mark_point(opacity=1, size=16, filled=True)
        return [
            # With `opacity`, each band would be rasterised on a layer of its own.
            base.mark_area(fillOpacity=0.2, opacity=1, aria=False).encode(y=self._y("low"), y2="high:Q"),
            base.mark_line(strokeWidth=1.6).encode(y=self._y("value"), **self.legend.dashes()),
            dots.encode(y=self._y("value"), tooltip=self._tooltip()),
        ]

    def profile(self) -> list[alt.Chart]:
        column, place = self.figure["x"], dict[str, Any]()
        numeric = all_numbers(self.rows, column)
        if numeric:
            ticks = sorted({row[column] for row in self.rows})
            place["x"] = self._numeric_x(
                12,
                grid=False,
                format=",d" if type(ticks[0]) is int else ".3~g",
                **({"values": ticks} if len(ticks) <= 20 else {}),
            )
        else:
            place["x"] = self._named_x()
        joined = column == "schedule" or any(type(row[column]) in (int, float) for row in self.rows)
        if not joined and self.roles["line"] and self.roles["line"] != [column]:
            place["xOffset"] = alt.XOffset(
                "line:N", scale=alt.Scale(domain=self.labels["line"], paddingOuter=1)
            )
        base = alt.Chart().encode(**place, **self.legend.colour())
        dots = base.mark_point(filled=True, opacity=1, size=self.legend.dot_size)
        rule = alt.Chart().mark_rule(color="#666666", aria=False)
        return [
            *([] if self.level is None else [rule.encode(y=alt.datum(self.level))]),
            *([base.mark_line(strokeWidth=1.5).encode(y=self._y("value"))] if joined else []),
            base.mark_rule(strokeWidth=1.3, aria=False).encode(y=self._y("low"), y2="high:Q"),
            dots.encode(y=self._y("value"), tooltip=self._tooltip(), **self.legend.shapes()),
        ]

    def heatmap(self) -> list[alt.Chart]:
        scale = (
            alt.Scale(scheme="viridis")
            if self.level is None
            else alt.Scale(scheme="purpleorange", domainMid=self.level)
        )
        y = alt.Y(
            "line:N",
            title=self._title("line"),
            scale=alt.Scale(domain=self.labels["line"][::-1]),
            axis=alt.Axis(labelOverlap=True),
        )
        colour = alt.Color("value:Q", title=textwrap.wrap(self.value_title, 20), scale=scale)
        return [alt.Chart().mark_rect().encode(x=self._named_x(), y=y, color=colour, tooltip=self._tooltip())]

    def chart(self) -> Any:
        panels = self.labels["panel"]
        layers = getattr(self, self.figure["kind"])()
        chart = alt.layer(*layers, data=alt.NamedData("points"), width=self.size[0], height=self.size[1])
        across = len(panels) if len(panels) <= 3 else 2 if len(panels) == 4 else self._columns()
        if len(panels) > 1:
            chart = chart.facet(alt.Facet("panel:N", title=None, sort=panels), columns=across)
            units = {
                (row["problem"], row["path"], row["normalise"], row["moves"] is None and row["n"])
                for row in self.rows
            }
            own_y = len(units) > 1 and self.figure["kind"] != "heatmap" and self.level is None
            chart = chart.resolve_scale(
                x="independent" if self.figure["kind"] == "curve" else "shared",
                y="independent" if own_y else "shared",
            )
            chart = chart.resolve_axis(x="independent")
        room = (self.size[0] + 60) * across // 6
        chart.title = alt.Title(
            textwrap.wrap(self.figure["title"] or self.value_title, room * 4 // 5),
            subtitle=textwrap.wrap(self.note, room),
        )
        chart.datasets = {"points": self.points}
        return styled(chart)

    def _columns(self) -> int:
        """A row of panels for each value of the outer settings, where that fits."""
        inner = len({setting_text(row[self.roles["panel"][-1]]) for row in self.rows})
        return inner if 2 <= inner <= 4 else 3
