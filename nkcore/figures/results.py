"""A study's results from Python: SQL, paired comparisons and charts."""

from collections.abc import Mapping, Sequence
from typing import Any

from nkcore.conditions.columns import RECORDS
from nkcore.conditions.naming import label_of
from nkcore.conditions.selecting import has_events, schedule_of
from nkcore.figures.curves import curve_points, shows_medians
from nkcore.figures.labels import axis_and_legend, capital, value_title
from nkcore.figures.points import outcome_points
from nkcore.layout.figure_plans import FigurePlan, FigureSettings, plan_figure, shown_columns
from nkcore.settings import SettingError, normal
from nkcore.statistics.intervals import median_rank
from nkcore.store.estimates import Estimates

Rows = Sequence[Mapping[str, Any]]
_MARKS = {"curve": "Bands: 95% intervals", "profile": "Bars: 95% intervals", "heatmap": "Means"}


class Results(Estimates):
    """Open with a study's name or results folder, such as `Results("todd2020")`."""

    def chart(self, kind: str = "profile", **settings: Any) -> Any:
        """An Altair chart. The arguments are the keys of an entry of a study's `figures`."""
        columns = self.columns
        rows = [
            {key: row[key] for key in columns.settings}
            | {RECORDS: [name for name in columns.records if row[name] is not None]}
            for row in self.conditions
        ]
        return self.draw(plan_figure(FigureSettings.parse({"kind": kind} | settings), rows, columns))

    def draw(self, plan: FigurePlan) -> Any:
        from nkcore.figures.charts import Drawing  # Altair is slow to import, and queries do without it

        figure, rows = plan.settings, [self.conditions[at] for at in plan.positions]
        shown = shown_columns(figure)
        lacking = figure["kind"] != "curve" and next((name for name in shown if name not in rows[0]), "")
        if lacking or (figure["x"] == "generation" and self.is_of_earlier_format):
            raise SettingError(
                lacking or "generation",
                "is not in results of an earlier format. Run the study again to get it",
            )
        title, lines = axis_and_legend([value_title(name, figure, rows, self.columns) for name in shown])
        points = [
            point | ({"line": line} if len(shown) > 1 else {})
            for column, line in zip(shown, lines, strict=True)
            for point in (curve_points if figure["kind"] == "curve" else outcome_points)(self, plan, column)
        ]
        medians = figure["kind"] == "curve" and shows_medians(self, plan)
        title += ", median run" * medians
        if figure["versus"]:
            baseline = label_of(self.conditions[plan.baselines[0]], list(map(normal, figure["versus"])))
            title += f", less that of {baseline}"
        note, level = _note(figure, rows, self.conditions, medians), 0 if figure["versus"] else None
        if len({point["condition"] for point in points}) < len(rows):
            note += " No line: the budget ends within the first lifetime."
        unknown = {int(point["condition"]) for point in points if point["value"] is None}
        if any(self.conditions[one - 1].get("found_feasible") not in (None, 1) for one in unknown):
            note += " No value: too few runs found a feasible design."
        return Drawing(figure, self.conditions, points, title, note, level).chart()


def _note(figure: Mapping[str, Any], rows: Rows, study: Rows, medians: bool) -> str:
    """What the figure holds fixed that the study varies, and what its marks mean."""

    def varies(key: str, among: Rows) -> bool:
        return len({row[key] for row in among}) > 1

    named = [key for key in map(normal, figure["where"]) if key not in ("measures", "traces", "record")]
    fixed = [key for key in named if varies(key, study) and not varies(key, rows)]
    count, paired = rows[0]["replicates"], "paired " if figure["versus"] else ""
    marks = f"{_MARKS[figure['kind']]} over {count:,} {paired}replicate{'s' * (count > 1)}"
    if figure["kind"] != "heatmap" and (count == 1 or (medians and not median_rank(count))):
        marks = f"Too few replicates for intervals: {count}"
    if figure["kind"] == "curve" and figure["y"] == ["evaluations"]:
        marks = "Means over replicates"
    sentences = [label_of(rows[0], fixed), marks]
    if figure["x"] == "generation" and len({schedule_of(row)[0] for row in rows}) > 1:
        sentences.append("A generation of a longer lifetime takes more events and evaluations")
    if "evaluations_to_target" in shown_columns(figure):
        sentences.append("Failed runs count: all evaluations spent are divided by the number of successes")
        if figure["versus"]:
            sentences.append("No point: one of the two conditions never succeeded")
    if figure["kind"] == "curve" and len(set(map(has_events, rows))) > 1:
        sentences.append("A hybrid shows its present population; an optimiser's best is its best so far")
    return " ".join(f"{capital(sentence)}." for sentence in sentences if sentence)
