"""A study's results from Python: SQL, paired comparisons and charts."""

from collections.abc import Mapping, Sequence
from typing import Any

from nkcore.figures.labels import label_of, setting_text, title_of
from nkcore.figures.points import curve_points, outcome_points
from nkcore.store.results import Database
from nkcore.study.figure_plans import FigurePlan, FigureSettings, plan_figure


class Results(Database):
    """Open with a study's results folder, such as `Results("results/todd2020")`."""

    def chart(self, kind: str = "profile", **settings: Any) -> Any:
        """An Altair chart. The arguments are the keys of an entry of a study's `figures`."""
        return self.draw(plan_figure(FigureSettings.parse({"kind": kind} | settings), self.conditions))

    def draw(self, plan: FigurePlan) -> Any:
        from nkcore.figures.charts import Drawing  # Altair is slow to import, and queries do without it

        figure, rows = plan.settings, [self.conditions[at] for at in plan.positions]
        column = figure["colour"][0] if figure["kind"] == "heatmap" else figure["y"]
        points = curve_points(self, plan) if figure["kind"] == "curve" else outcome_points(self, plan, column)
        title = title_of(column, rows)
        if figure["versus"]:
            title += f", less that of {label_of(figure['versus'], list(figure['versus']))}"
        return Drawing(figure, self.conditions, points, title, _note(figure, rows)).chart()


def _note(figure: Mapping[str, Any], rows: Sequence[Mapping[str, Any]]) -> str:
    """What the figure holds fixed, and what its marks mean."""
    fixed = [key for key in figure["where"] if len({setting_text(row.get(key)) for row in rows}) == 1]
    fixed = [
        key
        for key in fixed
        if key in rows[0] and (key not in ("problem", "method") or rows[0][key] not in ("nk", "hybrid"))
    ]
    fixed = [key for key in fixed if key not in ("measures", "traces")]
    marks = {"curve": "Bands: 95% intervals", "profile": "Bars: 95% intervals", "heatmap": "Means"}[
        figure["kind"]
    ]
    paired = "paired " if figure["versus"] else ""
    sentences = [label_of(rows[0], fixed), f"{marks} over {rows[0]['replicates']:,} {paired}replicates"]
    if len({row["normalise"] for row in rows if row["problem"] == "nk"}) > 1:
        sentences.append("Some of these landscapes have raw fitness, and some normalised")
    return " ".join(f"{sentence}." for sentence in sentences if sentence)
