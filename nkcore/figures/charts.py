"""Points in, Altair charts out: curves, profiles and heat maps."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from nkcore.conditions.naming import label_of, setting_text
from nkcore.conditions.scales import scale_of
from nkcore.figures import edges
from nkcore.figures.labels import all_numbers, labels_in_order, title_of
from nkcore.figures.legend import Legend
from nkcore.figures.style import styled
from nkcore.layout.figure_plans import roles_of, shows_fitness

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

    `level` is the value that means no difference, if the points are differences or ratios. If the figure
    shows several columns, a point has its column's title as `line`.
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
        self.level, self.roles = level, roles_of(figure)

        def renamed(role: str, label: str) -> str:
            return figure["labels"].get(role, {}).get(label, label)

        self.labels = {
            role: [renamed(role, label) for label in labels_in_order(rows, keys, role == "panel")]
            for role, keys in self.roles.items()
        }
        columns = list(dict.fromkeys(point["line"] for point in points if "line" in point))
        self.legend = Legend(
            self.roles["line"], rows, study, self.labels["line"] if self.roles["line"] else columns
        )
        numeric_x = self.roles["place"] and all_numbers(rows, figure["x"])
        described = {
            row["condition"]: {
                role: renamed(role, label_of(row, keys, role == "panel"))
                for role, keys in self.roles.items()
                if keys
            }
            | ({"x": row[figure["x"]]} if numeric_x else {})
            for row in rows
        }
        self.points: list[dict[str, Any]] = [described[point["condition"]] | dict(point) for point in points]
        self.own_y = len(self.labels["panel"]) > 1 and self._panels_differ_in_units()
        self.fields = self._place_points()
        self._mark_stretches()
        self.size = {1: (500, 310), 2: (340, 240)}.get(len(self.labels["panel"]), (250, 180))

    def _panels_differ_in_units(self) -> bool:
        if not shows_fitness(self.figure):
            return False
        if self.level is not None or self.figure["kind"] == "heatmap":
            return len({scale_of(row) for row in self.rows}) > 1
        units = {
            (row.get("normalise_by"), row["exponent"])  # from 0 to 1 alike, whatever the landscape
            if row["normalise"]
            else (scale_of(row), row["path"], row["fitness_column"], row["moves"] is None and row["n"])
            for row in self.rows
        }
        return len(units) > 1

    def _place_points(self) -> Mapping[str, str]:
        """The fields that say where a point's value, low and high are drawn: themselves, if all fit."""
        placed = [dict(point) for point in self.points]
        for axis in {point["panel"] for point in placed} if self.own_y else [None]:
            own = [point for point in placed if axis is None or point["panel"] == axis]
            edges.place(own, self.figure["log_y"] and self.figure["kind"] != "heatmap")
        if all(point[key] == point[drawn] for point in placed for key, drawn in edges.DRAWN.items()):
            return {key: key for key in edges.DRAWN}
        self.points = placed
        return edges.DRAWN

    def _mark_stretches(self) -> None:
        """A line joins only points of one scale."""
        scales = {row["condition"]: scale_of(row) for row in self.rows}
        distinct = list(dict.fromkeys(scales.values()))
        if len(distinct) > 1 and shows_fitness(self.figure):
            for point in self.points:
                point["scale"] = distinct.index(scales[point["condition"]])

    def _has(self, field: str) -> bool:
        return any(field in point for point in self.points)

    def _arrows(self, base: alt.Chart) -> list[alt.Chart]:
        if not self._has("bound"):
            return []
        angle = alt.Angle("angle:Q", scale=None)
        bounds = base.transform_filter("isValid(datum.bound)").transform_calculate(
            angle="datum.bound == 'above' ? 0 : 180"
        )
        size = 90 if self.figure["kind"] == "curve" else 700
        arrows = bounds.mark_point(shape="arrow", filled=True, opacity=1, size=size)
        return [arrows.encode(y=self._y("value"), angle=angle, tooltip=self._tooltip())]

    def _bars(self, base: alt.Chart) -> alt.Chart:
        return base.mark_rule(strokeWidth=1.3, aria=False).encode(
            y=self._y("low"), y2=f"{self.fields['high']}:Q"
        )

    def _explained(self) -> str:
        """The note, with the meaning of any unusual mark."""
        heat = self.figure["kind"] == "heatmap"
        cut = any(point[key] != point[self.fields[key]] for point in self.points for key in ("low", "high"))
        remarks = {
            "An arrow: the value lies beyond it.": self._has("bound") and not heat,
            "An empty cell: the value is unknown, or off the scale.": self._has("bound") and heat,
            "An interval that reaches the edge goes on beyond it.": cut and not heat,
            "A cross: half of the runs have stopped, and the line ends.": self._has("stopped"),
        }
        return " ".join([self.note, *(remark for remark, applies in remarks.items() if applies)])

    def _title(self, role: str) -> str:
        return (
            self.legend.title
            if role == "line"
            else ", ".join(title_of(key, self.rows) for key in self.roles[role])
        )

    def _tooltip(self) -> list[alt.Tooltip]:
        tips = [
            alt.Tooltip(f"{role}:N", title="Panel" if role == "panel" else self._title(role) or "Line")
            for role, keys in self.roles.items()
            if keys or (role == "line" and self.legend.labels)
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
        if self._has_level_panel():  # Vega would round its one label to a whole number
            axis.format = ",.9~g"
        return alt.Y(
            f"{self.fields[field]}:Q",
            title=textwrap.wrap(self.value_title, self.size[1] // 6),
            scale=scale,
            axis=axis,
        )

    def _has_level_panel(self) -> bool:
        heights: dict[str | None, set[float]] = defaultdict(set)
        for point in self.points:
            heights[point.get("panel")] |= {point[end] for end in ("value", "low", "high")} - {None}
        return any(len(own) == 1 for own in heights.values())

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
                labelExpr="datum.value % 1 ? '' : datum.label",  # a short axis has ticks at halves even so
            ),
            **self.legend.colour(),
        )
        dots = base.mark_point(opacity=0, size=60, filled=True, aria=False)
        dots.description = _HOVER
        counts = Counter(point["condition"] for point in self.points)
        bars = []
        lines = len(self.figure["y"])
        if lone := [condition for condition, count in counts.items() if count <= lines]:  # no line, no band
            dots = base.mark_point(opacity=1, size=16, filled=True)
            bars = [self._bars(base.transform_filter(f"indexof({lone}, datum.condition) >= 0"))]
        ends = base.transform_filter("datum.stopped").mark_point(
            shape="cross", angle=45, filled=True, opacity=1, size=70
        )
        return [
            # With `opacity`, each band would be rasterised on a layer of its own.
            base.mark_area(fillOpacity=0.2, opacity=1, aria=False).encode(
                y=self._y("low"), y2=f"{self.fields['high']}:Q"
            ),
            base.mark_line(strokeWidth=1.6).encode(y=self._y("value"), **self.legend.dashes()),
            *bars,
            dots.encode(y=self._y("value"), tooltip=self._tooltip()),
            *self._arrows(base),
            *([ends.encode(y=self._y("value"))] if self._has("stopped") else []),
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
        if not joined and self.legend.labels and self.roles["line"] != [column]:
            place["xOffset"] = alt.XOffset(
                "line:N", scale=alt.Scale(domain=self.legend.labels, paddingOuter=1)
            )
        base = alt.Chart().encode(**place, **self.legend.colour())
        measured = base.transform_filter("!isValid(datum.bound)") if self._has("bound") else base
        dots = measured.mark_point(filled=True, opacity=1, size=self.legend.dot_size)
        line = base.mark_line(strokeWidth=1.5).encode(y=self._y("value"))
        line = line.encode(detail="scale:N") if self._has("scale") else line
        rule = alt.Chart().mark_rule(color="#666666", aria=False)
        return [
            *([] if self.level is None else [rule.encode(y=alt.datum(self.level))]),
            *([line] if joined else []),
            self._bars(base),
            dots.encode(y=self._y("value"), tooltip=self._tooltip(), **self.legend.shapes()),
            *self._arrows(base),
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
        cells = alt.Chart().transform_filter("!isValid(datum.bound)") if self._has("bound") else alt.Chart()
        return [cells.mark_rect().encode(x=self._named_x(), y=y, color=colour, tooltip=self._tooltip())]

    def chart(self) -> Any:
        panels = self.labels["panel"]
        layers = getattr(self, self.figure["kind"])()
        chart = alt.layer(*layers, data=alt.NamedData("points"), width=self.size[0], height=self.size[1])
        across = len(panels) if len(panels) <= 3 else 2 if len(panels) == 4 else self._columns()
        if len(panels) > 1:
            chart = chart.facet(alt.Facet("panel:N", title=None, sort=panels), columns=across)
            scales: dict[str, Any] = {
                "x": "independent" if self.figure["kind"] == "curve" else "shared",
                "color" if self.figure["kind"] == "heatmap" else "y": "independent"
                if self.own_y
                else "shared",
            }
            chart = chart.resolve_scale(**scales)
            chart = chart.resolve_axis(x="independent")
        room = (self.size[0] + 60) * max(across, 1) // 6  # a figure may have no points
        chart.title = alt.Title(
            textwrap.wrap(self.figure["title"] or self.value_title, room * 4 // 5),
            subtitle=textwrap.wrap(self._explained(), room),
        )
        chart.datasets = {"points": self.points}
        return styled(chart)

    def _columns(self) -> int:
        """A row of panels for each value of the outer settings, where that fits."""
        inner = len({setting_text(row[self.roles["panel"][-1]]) for row in self.rows})
        return inner if 2 <= inner <= 4 else 3
