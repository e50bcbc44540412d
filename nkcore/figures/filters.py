"""Designed filters against their specification, and identified filters against their data."""

from collections.abc import Mapping

import altair as alt
import numpy as np

from nkcore.figures.style import COLOURS, DASHES
from nkcore.problems.filter_design import Design, FilterDesignSettings
from nkcore.problems.filter_identification.model import Identification, from_text, respond
from nkcore.problems.filter_identification.settings import FilterIdentificationSettings

_WIDTH, _SHOWN_SAMPLES = 600, 80


def response_chart(
    settings: FilterDesignSettings, solutions: Mapping[str, str], seed: int = 0
) -> alt.VConcatChart:
    """Magnitude responses, whole and close up on the passband, with the forbidden regions in grey."""
    design = Design(settings)
    rows = {label: from_text(design.space, text) for label, text in solutions.items()}
    curves = {
        f"{label}, error {design.error(row):.3g}": 20 * np.log10(np.maximum(design.magnitude(row), 1e-12))
        for label, row in rows.items()
    }
    views = (
        (-settings.attenuation_db - 40, 10.0, 260),
        (-1.5 * settings.ripple_db, 1.5 * settings.ripple_db, 140),
    )
    across = (
        alt.X("x:Q", title="Frequency (1 is the Nyquist frequency)").scale(domain=[0, 1]).axis(tickCount=10)
    )
    panels = []
    for low, high, height in views:
        up = alt.Y("y:Q", title="Magnitude (dB)").scale(domain=[low, high], nice=False)
        forbidden = alt.Chart(alt.Data(values=_forbidden(design))).mark_rect(
            color="#9ca3af", opacity=0.3, clip=True
        )
        layers = (
            forbidden.encode(across, up, x2="x2:Q", y2="y2:Q"),
            _lines(design.frequencies, curves).encode(across, up),
        )
        panels.append(alt.layer(*layers, width=_WIDTH, height=height))
    title = f"{settings.response.capitalize()} filters of order {settings.filter_order}"
    key = "Grey is forbidden; an error of 1 or less meets the specification. Below: the passband, close up."
    return alt.vconcat(*panels, title=alt.Title(title, subtitle=key, anchor="start"))


def identification_chart(
    settings: FilterIdentificationSettings, solutions: Mapping[str, str], seed: int
) -> alt.VConcatChart:
    """Outputs over the start of this seed's record, and their departures from the true filter's."""
    record = Identification(settings, seed)
    rows = {label: from_text(record.space, text) for label, text in solutions.items()}
    signal = record.signal[:_SHOWN_SAMPLES]
    times, clean = np.arange(len(signal)), respond(record.truth, signal)
    outputs = {f"{label}, error {record.error(row):.3g}": respond(row, signal) for label, row in rows.items()}
    across = alt.X("x:Q", title="Sample").scale(domain=[0, len(signal) - 1], nice=False)
    panels = []
    for name, baseline, height in (("Output", 0, 220), ("Output less the true filter's", clean, 160)):
        up = alt.Y("y:Q", title=name)
        measured = alt.Data(values=_points(times, record.measured[: len(signal)] - baseline))
        dots = alt.Chart(measured).mark_circle(color="#374151", size=18, opacity=0.8)
        lines = _lines(times, {label: output - baseline for label, output in outputs.items()})
        panels.append(
            alt.layer(lines.encode(across, up), dots.encode(across, up), width=_WIDTH, height=height)
        )
    key = f"Dots are the noisy data. The true coefficients have an error of {record.true_error:.3g}."
    title = f"Identified nonlinear filters of order {settings.filter_order}"
    return alt.vconcat(*panels, title=alt.Title(title, subtitle=key, anchor="start"))


def _points(x: np.ndarray, y: np.ndarray) -> list[dict[str, float]]:
    return [{"x": round(a, 6), "y": round(b, 6)} for a, b in zip(x.tolist(), y.tolist(), strict=True)]


def _lines(x: np.ndarray, curves: Mapping[str, np.ndarray]) -> alt.Chart:
    points = [{"filter": label, **point} for label, y in curves.items() for point in _points(x, y)]
    legend = alt.Legend(orient="bottom", labelLimit=400, columns=3, symbolType="stroke", symbolSize=600)
    return (
        alt.Chart(alt.Data(values=points))
        .mark_line(strokeWidth=1.5, clip=True)
        .encode(
            alt.Color("filter:N", title=None, legend=legend).scale(domain=list(curves), range=COLOURS),
            alt.StrokeDash("filter:N", title=None, legend=legend).scale(domain=list(curves), range=DASHES),
        )
    )


def _forbidden(design: Design) -> list[dict[str, float]]:
    floor, ceiling = (20 * np.log10([1 - design.pass_tolerance, 1 + design.pass_tolerance])).tolist()
    far = 300.0  # dB; past the edge of any view
    spans = {
        "pass": [(-far, floor), (ceiling, far)],
        "transition": [(ceiling, far)],
        "stop": [(-design.settings.attenuation_db, far)],
    }
    return [{"x": x, "x2": x2, "y": y, "y2": y2} for kind, (x, x2) in design.bands for y, y2 in spans[kind]]
