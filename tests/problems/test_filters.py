import numpy as np
import pytest
from scipy import optimize, signal

from nkcore.lem.methods import method_settings
from nkcore.lem.search import search
from nkcore.problems.filter_identification.model import Identification, from_text, respond
from nkcore.problems.filter_identification.settings import FilterIdentificationSettings


def record(seed=1, **values):
    return Identification(FilterIdentificationSettings.parse(values), seed)


@pytest.mark.parametrize("order", [1, 3, 16])
def test_small_signals_see_the_linear_filter(order):
    data = record(filter_order=order)
    a, b = [1, *data.truth[:order]], data.truth[order:-2]
    assert np.abs(np.roots(a)) == pytest.approx(0.7)
    output = respond(data.truth, 1e-9 * data.signal) / 1e-9
    assert output == pytest.approx(signal.lfilter(b, a, data.signal), abs=1e-6)


def test_the_output_obeys_the_stated_equation():
    data = record()
    for row in data.space.sample(np.random.default_rng(0), 20):
        output, c = respond(row, data.signal), data.space.decode(row)
        fed_back = np.tanh(c["saturation"] * output) / c["saturation"]
        expected = signal.lfilter([c["b0"], c["b1"], c["b2"], c["b3"]], 1, data.signal)
        expected -= signal.lfilter([0, c["a1"], c["a2"], c["a3"]], 1, fed_back)
        expected += signal.lfilter([0, c["cross"]], 1, data.signal * fed_back)
        assert output == pytest.approx(expected)
        assert np.abs(output).max() <= 4 * 2 + (3 * 2 + 1) / 0.1


@pytest.mark.parametrize("order", range(1, 17))
def test_the_true_filter_forgets_a_disturbance(order):
    """A chaotic filter could not be identified from its free-running output."""
    data = record(filter_order=order, samples=400)
    disturbed = data.signal + (np.arange(400) == 0)
    assert respond(data.truth, disturbed)[-20:] == pytest.approx(
        respond(data.truth, data.signal)[-20:], abs=1e-6
    )


def test_the_true_error_is_the_noise_and_follows_the_seed():
    settings = FilterIdentificationSettings(samples=20_000, noise_level=0.2)
    assert settings.references(1)["true coefficients"] == pytest.approx(0.2**2, rel=0.04)
    assert settings.references(1) == settings.references(1) != settings.references(2)
    assert settings.build(1).optimum is None
    assert record(noise_level=0).problem().optimum == 0


def test_lem_finds_the_least_squares_fit():
    data = record()
    problem = data.problem()
    fit = optimize.least_squares(lambda row: respond(row, data.signal) - data.measured, data.truth)
    result = search(problem.space, problem.evaluate, method_settings("lem", {"budget": 3000}), 1)
    assert result.value == pytest.approx(data.error(fit.x), rel=0.02)
    assert result.value < problem.threshold
    assert result.best_row == pytest.approx(data.truth, abs=0.15)
    assert data.error(from_text(problem.space, problem.describe(result.best_row))) == result.value
    assert len(problem.space) == FilterIdentificationSettings().n
