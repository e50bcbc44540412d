"""A study's results from Python: SQL, paired comparisons and charts."""

from collections.abc import Mapping, Sequence
from typing import Any

from nkcore.figures.labels import label_of, title_of
from nkcore.figures.points import curve_points, outcome_points
from nkcore.settings import normal
from nkcore.store.results import Database
from nkcore.study.figure_plans import FigurePlan, FigureSettings, plan_figure
from nkcore.study.kinds import all_setting_columns

Rows = Sequence[Mapping[str, Any]]
_MARKS = {"curve": "Bands: 95% intervals", "profile": "Bars: 95% intervals", "heatmap": "Means"}


class Results(Database):
    """Open with a study's name or results folder, such as `Results("todd2020")`."""

    def chart(self, kind: str = "profile", **settings: Any) -> Any:
        """An Altair chart. The arguments are the keys of an entry of a study's `figures`."""
        rows = [{key: row[key] for key in all_setting_columns()} for row in self.conditions]
        return self.draw(plan_figure(FigureSettings.parse({"kind": kind} | settings), rows))

    def draw(self, plan: FigurePlan) -> Any:
        from nkcore.figures.charts import Drawing  # Altair is slow to import, and queries do without it

        figure, rows = plan.settings, [self.conditions[at] for at in plan.positions]
        column = figure["colour"][0] if figure["kind"] == "heatmap" else figure["y"]
        points = curve_points(self, plan) if figure["kind"] == "curve" else outcome_points(self, plan, column)
        title = title_of(column, rows)
        if figure["versus"]:
            baseline = label_of(self.conditions[plan.baselines[0]], list(map(normal, figure["versus"])))
            title += f", less that of {baseline}"
        note, level = _note(figure, rows, self.conditions), 0 if figure["versus"] else None
        return Drawing(figure, self.conditions, points, title, note, level).chart()


def _note(figure: Mapping[str, Any], rows: Rows, study: Rows) -> str:
    """What the figure holds fixed that the study varies, and what its marks mean."""

    def varies(key: str, among: Rows) -> bool:
        return len({row[key] for row in among}) > 1

    named = [key for key in map(normal, figure["where"]) if key not in ("measures", "traces")]
    fixed = [key for key in named if varies(key, study) and not varies(key, rows)]
    paired = "paired " if figure["versus"] else ""
    sentences = [
        label_of(rows[0], fixed),
        f"{_MARKS[figure['kind']]} over {rows[0]['replicates']:,} {paired}replicates",
    ]
    if varies("normalise", [row for row in rows if row["problem"] == "nk"]):
        sentences.append("Some of these landscapes have raw fitness, and some normalised")
    if figure["kind"] == "curve" and len({row["method"] == "hybrid" for row in rows}) > 1:
        sentences.append("A hybrid shows its present population; an optimiser's best is its best so far")
    return " ".join(f"{sentence}." for sentence in sentences if sentence)
