import json
import re

import altair as alt
import pytest
import vl_convert

import nkcore
from nkcore.figures.charts import Drawing
from nkcore.figures.points import point
from nkcore.figures.tables import standard_tables
from nkcore.layout.figure_plans import FigureSettings

STUDY = """
title: "<script>alert('é')</script> {{ 7 * 7 }}"
replicates: 3
sweeps:
  - problem: {kind: nk, n: 8, k: [1, 4]}
    method: {kind: hybrid, schedule: [0:6, 2:2, 6:0], population_size: [4, 8]}
figures:
  - {name: fig 1, kind: heatmap, title: "</script><b>'a\\"", caption: "<i>{x}"}
"""


@pytest.fixture(scope="module")
def folder(run_study):
    return run_study(STUDY, figures=True)


def marks(chart, kind):
    svg = vl_convert.vegalite_to_svg(chart.to_dict())
    return len(re.findall(f'aria-roledescription="{kind}"', svg))


def test_each_kind_of_chart_has_its_marks(folder):
    with nkcore.Results(folder) as results:
        assert marks(results.chart("curve"), "line mark") == 12
        assert marks(results.chart("profile", x="schedule"), "point") == 12
        assert marks(results.chart("profile", x="k", versus={"schedule": "0:6"}), "point") == 8
        assert marks(results.chart("heatmap", x="k", y="schedule", colour="best_ever"), "rect mark") == 12
        with pytest.raises(nkcore.InputError, match="Did you mean schedule"):
            results.chart(x="shedule")


def test_outcomes_do_not_pass_for_settings_that_tell_lines_apart(folder):
    with nkcore.Results(folder) as results:
        chart = results.chart(x="population_size", y="mean_final")
    assert marks(chart, "line mark") == 6
    assert "e+" not in "".join(re.findall(r">([^<]*)</text>", vl_convert.vegalite_to_svg(chart.to_dict())))


def test_points_are_the_databases_and_renders_repeat(folder):
    with nkcore.Results(folder) as results:
        first, second = (results.chart(x="k", y="best_ever").to_dict() for _ in range(2))
        assert vl_convert.vegalite_to_svg(first) == vl_convert.vegalite_to_svg(second)
        for own, row in zip(first["datasets"]["points"], results.conditions, strict=True):
            assert (own["x"], own["value"]) == (row["k"], pytest.approx(row["best_ever"]))
            assert (own["low"], own["high"]) == pytest.approx((row["best_ever_low"], row["best_ever_high"]))


def test_users_text_stays_text(folder):
    page = (folder / "report.html").read_text()
    assert "&lt;script&gt;alert(&#39;é&#39;)&lt;/script&gt; {{ 7 * 7 }}" in page
    assert "<b>" not in page.rpartition("<script>")[2]
    assert page.count("</script>") == 2
    assert "&lt;/script&gt;&lt;b&gt;" in (folder / "figures" / "fig 1.svg").read_text()


def test_the_paper_has_every_figure_in_every_format_and_works_offline(small_paper):
    for name in ("1", "2", "3a", "3b", "4a", "4b", "5a", "5b"):
        for suffix, start in (("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF"), ("vl.json", b"{")):
            assert (small_paper / "figures" / f"figure{name}.{suffix}").read_bytes().startswith(start)
    assert (
        len(json.loads((small_paper / "figures/figure5b.vl.json").read_text())["datasets"]["points"]) == 105
    )
    page = (small_paper / "report.html").read_text()
    assert '"tooltip"' in page
    assert not re.search(r"<(script|link|img)[^>]*=\"https?:", page)


def test_applications_draw_their_designs_beside_references(run_study):
    study = """
    replicates: 1
    sweeps:
      problem:
        - {kind: [filter_design, filter_identification], filter_order: 2}
        - {kind: evaporator, tube_rows: 2, tubes_per_row: 3}
      method: {kind: [ga, duolem], budget: 70}
    """
    folder = run_study(study, figures=True)
    assert {f"designs-{number}.svg" for number in (1, 2, 3)} <= {
        path.name for path in (folder / "figures").iterdir()
    }
    page = (folder / "report.html").read_text()
    assert all(words in page for words in ("true coefficients", "serpentine", "Rules learned"))


@pytest.mark.parametrize("kind", ["curve", "profile", "heatmap"])
def test_a_chart_is_valid_although_drawing_it_skips_the_slow_checks(folder, kind, monkeypatch):
    with (
        nkcore.Results(folder) as results,
        monkeypatch.context() as patch,
        alt.utils.schemapi.debug_mode(False),
    ):
        patch.delattr(alt.utils.schemapi, "validate_jsonschema")
        chart = results.chart(kind)
    assert chart.to_dict(validate=True)["datasets"]["points"]


def test_a_figures_file_holds_the_whole_chart(folder):
    written = json.loads((folder / "figures" / "fig 1.vl.json").read_text())
    with nkcore.Results(folder) as results:
        assert written == results.chart("heatmap", title=written["title"]["text"][0]).to_dict()


@pytest.fixture(scope="module")
def long_curves(run_study):
    study = """
    replicates: 2
    sweeps:
      problem: {kind: nk, n: 8, k: 4}
      method: {kind: hybrid, schedule: [4:500, 4:100], population_size: 4, mutation_rate: 0.5}
    """
    return run_study(study)


def test_a_thinned_curve_keeps_its_teeth_its_peak_and_its_ends(long_curves):
    with nkcore.Results(long_curves) as results:
        points = results.chart("curve", y="mean").to_dict()["datasets"]["points"]
        whole = dict(results.sql("SELECT step, mean FROM curves WHERE condition = 1").fetchall())
    long, short = ({p["x"]: p["value"] for p in points if p["condition"] == one} for one in (1, 2))
    assert list(short) == list(range(1, 501))
    assert len(long) <= 500 and {1, 2500} <= long.keys()
    assert long == pytest.approx({step: whole[step] for step in long})
    for extreme in (min, max):
        assert extreme(long.values()) == pytest.approx(extreme(whole.values()))
    assert min(sum(step % 5 == phase for step in long) for phase in (0, 4)) > 50


def test_on_a_log_axis_a_thinned_curve_keeps_its_first_steps(long_curves):
    with nkcore.Results(long_curves) as results:
        points = results.chart("curve", y="mean", log_x=True).to_dict()["datasets"]["points"]
    steps = [point["x"] for point in points if point["condition"] == 1]
    assert steps[:30] == list(range(1, 31)) and steps[-1] == 2500 and len(steps) <= 500


def texts(chart):
    return re.findall(r">([^<]+)</text>", vl_convert.vegalite_to_svg(chart.to_dict()))


def test_several_columns_share_an_axis_and_each_has_its_own_values(folder):
    where = {"k": 4, "schedule": "2:2"}
    with nkcore.Results(folder) as results:
        chart = results.chart("curve", y=["best", "mean"], where=where)
        alone = results.chart("curve", y="mean", where=where).datasets["points"]
        profile = results.chart(x="population_size", y=["best_ever", "evaluations"], where=where)
    means = [point["value"] for point in chart.datasets["points"] if point["line"] == "Mean"]
    assert means == [point["value"] for point in alone]
    assert {"Fitness", "Best", "Mean", "population size = 4"} <= set(texts(chart))
    assert marks(chart, "line mark") == 4
    assert {"Best fitness ever", "Evaluations"} <= set(texts(profile))


def test_labels_replace_the_settings_of_lines_panels_and_places(folder):
    labels = {"<Rugged>": {"K": 4}, "Hybrid": {"schedule": "2:2"}, "Few": {"population_size": 4}}
    with nkcore.Results(folder) as results:
        plain, named = (
            results.chart(x="schedule", colour="population_size", panels="k", labels=own)
            for own in ({}, labels)
        )
    assert set(texts(plain)) - set(texts(named)) == {"K = 4", "2:2", "4"}
    assert set(texts(named)) - set(texts(plain)) == {"&lt;Rugged&gt;", "Hybrid", "Few"}
    assert marks(named, "point") == 12


def test_a_level_is_drawn_as_a_rule(folder):
    def levels(chart):
        spec = chart.to_dict()
        ys = [layer["encoding"]["y"] for layer in spec.get("spec", spec)["layer"]]
        return [y["datum"] for y in ys if "datum" in y]

    figure = FigureSettings.parse({"x": "k"}).model_dump()
    with nkcore.Results(folder) as results:
        assert levels(Drawing(figure, results.conditions, [point(1, 2, 1, 3)], "", "", level=1).chart()) == [
            1
        ]
        assert levels(results.chart(x="k", versus={"schedule": "0:6"})) == [0]
        assert levels(results.chart(x="k")) == []


@pytest.fixture(scope="module")
def optimisers(run_study):
    study = """
    replicates: 7
    sweeps:
      - {problem: {kind: step, n: 2}, method: {kind: [ga, lem], budget: 90}}
      - {problem: {kind: sphere, n: 3, stop_when_solved: true}, method: {kind: ga, budget: [40, 900]}}
    """
    with nkcore.Results(run_study(study)) as results:
        yield results


def points_of(chart):
    return chart.to_dict()["datasets"]["points"]


def test_an_optimisers_curve_is_the_median_run_between_its_order_statistics(optimisers):
    last = points_of(optimisers.chart("curve", where={"problem": "step", "method": "ga"}))[-1]
    runs = sorted(
        value for (value,) in optimisers.sql("SELECT best_ever FROM runs WHERE condition = 1").fetchall()
    )
    assert (last["low"], last["value"], last["high"]) == (runs[0], runs[3], runs[6])


def test_zero_is_marked_at_the_foot_of_a_log_axis(optimisers):
    chart = optimisers.chart("curve", where={"problem": "step"}, log_y=True)
    points = points_of(chart)
    zeros, foot = [own for own in points if own["value"] == 0], min(own["drawn_low"] for own in points)
    assert zeros and foot > 0 and {(own["drawn"], own["bound"]) for own in zeros} == {(foot, "below")}
    assert marks(chart, "line mark") == 2 and marks(chart, "point") == len(zeros)
    assert "An arrow" in " ".join(chart.title.subtitle)


def test_a_curve_ends_where_half_of_its_runs_have_stopped(optimisers):
    *earlier, last = points_of(optimisers.chart("curve", where={"budget": 900}))
    [(spent,)] = optimisers.sql("SELECT median(evaluations) FROM runs WHERE budget = 900").fetchall()
    assert last["stopped"] and earlier[-1]["x"] < spent <= last["x"] < 900


@pytest.mark.parametrize("outcome", ["evaluations_to_target", "median_evaluations_to_target"])
def test_a_method_that_never_succeeds_is_drawn_as_a_bound(optimisers, outcome):
    never, always = points_of(optimisers.chart(x="budget", y=outcome, where={"problem": "sphere"}))
    assert never["bound"] == "above" and never["value"] >= 40 and "bound" not in always


def test_no_line_joins_two_scales_and_newborns_are_named(run_study):
    study = (
        "replicates: 2\nsweeps: {problem: {kind: nk, n: 6, k: 2, exponent: [1, 8]}, method: {kind: hybrid}}"
    )
    with nkcore.Results(run_study(study)) as results:
        assert marks(results.chart(x="exponent"), "line mark") == 2
        assert marks(results.chart(x="exponent", y="found_optimum"), "line mark") == 1
        assert "newborns" in " ".join(results.chart(y="mean_final").title.text)


def test_the_table_of_conditions_names_each_ones_scale(run_study):
    sweeps = [{"problem": {"kind": "nk", "n": 30, "k": k}, "method": {"kind": "hybrid"}} for k in (2, 14)]
    with nkcore.Results(run_study(json.dumps({"replicates": 2, "sweeps": sweeps}))) as results:
        table = next(standard_tables(results))
    assert [row[table.headings.index("normalise")] for row in table.rows] == ["true", "false"]
