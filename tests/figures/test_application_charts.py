import numpy as np
import vl_convert

from nkcore.figures.circuits import circuits_chart
from nkcore.figures.filters import identification_chart, response_chart
from nkcore.figures.style import COLOURS, DASHES
from nkcore.problems.evaporator.settings import EvaporatorSettings
from nkcore.problems.filter_design import FilterDesignSettings
from nkcore.problems.filter_identification.settings import FilterIdentificationSettings


def drawn(chart, settings):
    """The SVG of two random solutions, and their values."""
    problem = settings.build(3)
    rows = problem.space.sample(np.random.default_rng(0), 2)
    solutions = dict(zip(["lem", "<ga> & co"], map(problem.describe, rows), strict=True))
    svg = vl_convert.vegalite_to_svg(chart(settings, solutions, 3).to_dict())
    assert "&lt;ga&gt; &amp; co" in svg
    return svg, problem.evaluate(rows)


def test_circuits_show_every_tube_and_the_best_conventional_layouts():
    settings = EvaporatorSettings(tube_rows=2, tubes_per_row=4, air_flow="step")
    svg, capacities = drawn(circuits_chart, settings)
    interlaced = max(value for label, value in settings.references(3).items() if "interlaced" in label)
    assert all(f">{capacity:,.0f} W<" in svg for capacity in [*capacities, interlaced])
    assert svg.count('aria-roledescription="point"') == 4 * 8
    assert svg.count('aria-roledescription="rect mark"') == 4


def test_responses_show_each_filter_and_the_specification():
    svg, errors = drawn(response_chart, FilterDesignSettings(response="bandpass"))
    assert f"lem, error {errors[0]:.3g}" in svg
    assert svg.count('aria-roledescription="line mark"') == 2 * 2
    assert svg.count('aria-roledescription="rect mark"') == 2 * 6


def test_identified_filters_are_drawn_over_the_data():
    svg, errors = drawn(identification_chart, FilterIdentificationSettings(samples=50))
    assert f"lem, error {errors[0]:.3g}" in svg
    assert svg.count('aria-roledescription="line mark"') == 2 * 2
    assert svg.count('aria-roledescription="circle"') == 2 * 50


def test_filters_have_the_colours_and_dashes_of_all_figures():
    encoding = response_chart(FilterDesignSettings(), {}).to_dict()["vconcat"][0]["layer"][1]["encoding"]
    assert [encoding[channel]["scale"]["range"] for channel in ("color", "strokeDash")] == [COLOURS, DASHES]
