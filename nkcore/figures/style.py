"""The look that all figures share."""

from typing import Any

# Okabe and Ito's colours for colour-blind readers; their yellow, faint on white, gives way to grey.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#999999"]
DASHES = [[1, 0], [7, 3], [2, 2], [8, 3, 2, 3], [12, 3], [1, 4], [5, 5], [12, 3, 2, 3, 2, 3]]
SHAPES = [
    "circle",
    "square",
    "triangle-up",
    "diamond",
    "cross",
    "triangle-down",
    "triangle-left",
    "triangle-right",
]

_CONFIG = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 12,
        "titleFontSize": 13,
        "titleFontWeight": "normal",
        "gridColor": "#ececec",
        "titlePadding": 8,
    },
    "legend": {
        "labelFontSize": 12,
        "titleFontSize": 12,
        "labelLimit": 420,
        "titleLimit": 420,
        "symbolLimit": 64,
    },
    "header": {"labelFontSize": 13, "labelFontWeight": "bold", "labelLimit": 420},
    "title": {
        "anchor": "start",
        "fontSize": 15,
        "subtitleFontSize": 12,
        "subtitleColor": "#555555",
        "offset": 12,
    },
}


def styled(chart: Any) -> Any:
    chart.config = _CONFIG  # `properties` would check it against the schema, which is slow
    return chart
