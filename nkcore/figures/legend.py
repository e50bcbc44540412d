"""How a figure tells its lines apart."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from nkcore.figures.labels import all_numbers, labels_in_order, title_of
from nkcore.figures.style import COLOURS, DASHES, SHAPES

Rows = Sequence[Mapping[str, Any]]


class Legend:
    """For the field `line`. While the colours suffice, a label keeps its own in all of a study's figures."""

    def __init__(self, keys: Sequence[str], shown: Rows, whole_study: Rows, labels: list[str]) -> None:
        """`labels` are the texts for the values of the settings `keys`, in order, or else for columns."""
        self.labels, values = labels, labels_in_order(shown, keys) if keys else labels
        titles = (title_of(key, shown).partition(" (")[0] for key in keys)
        self.title = "Method" if "method" in keys else ", ".join(titles)
        if len(keys) > 1 and not {*labels} & {*values}:  # the user's names have replaced the settings
            self.title = ""
        self._graded = len(keys) == 1 and all_numbers(shown, keys[0]) and len(labels) > 4
        everywhere = labels_in_order(whole_study, keys) if keys else values
        order = everywhere if len(everywhere) <= len(COLOURS) else values
        self._places = [order.index(value) for value in values]

    @property
    def dot_size(self) -> int:
        return 22 if self._graded else 42

    def colour(self) -> dict[str, Any]:
        if not self.labels:
            return {"color": alt.value(COLOURS[0])}
        graded = {"scheme": {"name": "viridis", "extent": [0, 0.9]}}
        scale = graded if self._graded else {"range": self._cycle(COLOURS)}
        legend = {"symbolOpacity": 1, "columns": 1 + len(self.labels) // 21}
        return {"color": alt.Color(**self._channel(scale), legend=legend)}

    def shapes(self) -> dict[str, Any]:
        """So that colour is not all that tells points apart."""
        if not self.labels or self._graded:
            return {}
        turned = [SHAPES[(at + at // len(COLOURS)) % len(SHAPES)] for at in self._places]
        return {"shape": alt.Shape(**self._channel({"range": turned}))}

    def dashes(self) -> dict[str, Any]:
        """For when the colours start to repeat."""
        if self._graded or len(self.labels) <= len(COLOURS):
            return {}
        return {"strokeDash": alt.StrokeDash(**self._channel({"range": self._cycle(DASHES, len(COLOURS))}))}

    def _cycle(self, options: Sequence[Any], every: int = 1) -> list[Any]:
        return [options[at // every % len(options)] for at in self._places]

    def _channel(self, scale: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "field": "line",
            "type": "nominal",
            "title": self.title or None,
            "scale": {"domain": self.labels, **scale},
        }
