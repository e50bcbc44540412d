import numpy as np
import pytest
from scipy import signal

from nkcore.errors import InputError
from nkcore.lem.methods import method_settings
from nkcore.lem.search import search
from nkcore.problems.filter_design import LARGEST_POLE, Design, FilterDesignSettings
from nkcore.problems.filter_identification.model import from_text

CASES = [("lowpass", 1), ("lowpass", 6), ("highpass", 5), ("bandpass", 8), ("bandstop", 4)]


def measured_error(sections, settings):
    """The error by scipy.signal, on a grid twenty times finer."""
    frequencies = np.union1d(np.linspace(0, 1, 20_001), settings.edges)
    magnitude = np.abs(signal.sosfreqz(sections, frequencies, fs=2)[1])
    bounds = [0, *settings.edges, 1]
    bands = [(frequencies >= low) & (frequencies <= high) for low, high in np.reshape(bounds, (-1, 2))]
    first_passes = settings.response in ("lowpass", "bandstop")
    passes, stops = (np.any(bands[start::2], axis=0) for start in (not first_passes, first_passes))
    ripple = np.tanh(settings.ripple_db * np.log(10) / 40)
    deviation = max(np.abs(magnitude[passes] - 1).max(), magnitude.max() - 1)
    return max(deviation / ripple, magnitude[stops].max() * 10 ** (settings.attenuation_db / 20))


@pytest.mark.parametrize(("response", "order"), CASES)
def test_every_design_is_stable_and_has_scipys_response(response, order):
    settings = FilterDesignSettings(response=response, filter_order=order)
    design = Design(settings)
    assert len(design.space) == settings.n
    for row in [*design.space.sample(np.random.default_rng(0), 10), design.space.low, design.space.high]:
        sections = design.sections(row)
        assert max(np.abs(np.roots(section[3:])).max() for section in sections) < LARGEST_POLE + 1e-6
        expected = np.abs(signal.sosfreqz(sections, design.frequencies, fs=2)[1])
        assert design.magnitude(row) == pytest.approx(expected, rel=1e-6, abs=1e-9)
        assert design.error(row) == pytest.approx(measured_error(sections, settings), rel=0.01)


@pytest.mark.parametrize(("response", "order"), CASES)
@pytest.mark.parametrize(
    ("family", "ftype"), [("Butterworth", "butter"), ("Chebyshev", "cheby1"), ("elliptic", "ellip")]
)
def test_scipys_classical_filters_have_the_reference_errors(response, order, family, ftype):
    settings = FilterDesignSettings(response=response, filter_order=order, upper_cutoff=0.7)
    design, error = Design(settings), settings.references(0)[family]
    ripple, leak = error * design.pass_tolerance, error * design.stop_tolerance
    levels = 20 * np.log10([(1 + ripple) / (1 - ripple), (1 + ripple) / leak])
    edges = np.array(settings.edges)
    picks = {
        "lowpass": (0, 1),
        "highpass": (1, 0),
        "bandpass": ([1, 2], [0, 3]),
        "bandstop": ([0, 3], [1, 2]),
    }
    passband, stopband = (edges[pick] for pick in picks[response])
    # A little slack lets scipy choose this order; a bandstop's edges come from its numerical search.
    sections = signal.iirdesign(passband, stopband, levels[0], levels[1] - 0.01, ftype=ftype, output="sos")
    sections[0, :3] *= 1 + ripple
    assert len(sections) == (order + 1) // 2
    assert measured_error(sections, settings) == pytest.approx(error, rel=0.005)
    stricter = signal.iirdesign(passband, stopband, levels[0], levels[1] + 0.01, ftype=ftype, output="zpk")
    assert len(stricter[1]) > order


def test_lem_meets_the_specification_and_cannot_beat_the_elliptic_filter():
    settings = FilterDesignSettings(filter_order=4, attenuation_db=25)
    design, problem = Design(settings), settings.build(0)
    result = search(problem.space, problem.evaluate, method_settings("lem", {"budget": 3000}), 1)
    assert 0.999 * settings.references(0)["elliptic"] < result.value < problem.threshold
    row = from_text(problem.space, problem.describe(result.best_row))
    assert design.error(row) == result.value
    assert measured_error(design.sections(row), settings) < 1


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"response": "bandpass", "filter_order": 5}, "filter_order: must be even"),
        ({"cutoff": 0.02}, "^cutoff: leaves a band empty"),
        ({"cutoff": 0.98}, "^cutoff: leaves a band empty"),
        ({"response": "bandstop", "upper_cutoff": 0.3}, "upper_cutoff: leaves a band empty"),
    ],
)
def test_impossible_specifications_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        FilterDesignSettings.parse(values)
