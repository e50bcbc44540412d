from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nkcore.errors import InputError
from nkcore.lem.methods import method_settings
from nkcore.lem.search import search
from nkcore.problems.evaporator.circuits import INLET, conventional, from_text, to_text, tube_names
from nkcore.problems.evaporator.encoding import circuit_space, decode, encode
from nkcore.problems.evaporator.model import Evaporator
from nkcore.problems.evaporator.settings import EvaporatorSettings


def is_valid(feeders):
    """Following the feeders from any tube leads to the inlet."""
    tubes = list(feeders)
    for _ in feeders:
        tubes = [tube if tube == INLET else feeders[tube] for tube in tubes]
    return set(tubes) == {INLET}


def outlet_count(feeders):
    return len(set(range(len(feeders))) - set(feeders))


def circuitries(tubes):
    choices = [[feeder for feeder in range(INLET, tubes) if feeder != tube] for tube in range(tubes)]
    return [np.array(feeders) for feeders in product(*choices) if is_valid(feeders)]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(1, 4), st.integers(2, 12), st.integers(1, 9), st.integers(0, 2**32))
def test_every_row_is_a_valid_circuitry_that_survives_text(rows, per_row, most, seed):
    coil = EvaporatorSettings(tube_rows=rows, tubes_per_row=per_row, max_circuits=most)
    names = tube_names(rows, per_row)
    space = circuit_space(names, coil.circuits)
    assert len(space) == coil.n
    for row in (space.sample(np.random.default_rng(seed), 1)[0], space.low, space.high):
        feeders = decode(row, len(names))
        assert is_valid(feeders) and outlet_count(feeders) <= most
        assert np.array_equal(from_text(to_text(feeders, names), names), feeders)
        assert np.array_equal(decode(encode(feeders, coil.circuits), len(names)), feeders)
    for label, feeders in conventional(rows, per_row, most).items():
        assert is_valid(feeders) and len(feeders) == len(names)
        assert outlet_count(feeders) == (feeders == INLET).sum() == int(label.split()[1])


def test_every_circuitry_can_be_reached():
    every = circuitries(6)
    assert len(every) == 7**5  # Cayley's count of trees on the tubes and the inlet
    spaces = {count: circuit_space(tube_names(2, 3), count) for count in range(1, 7)}
    for feeders in every:
        space = spaces[outlet_count(feeders)]
        row = encode(feeders, outlet_count(feeders))
        assert ((space.low <= row) & (row <= space.high)).all()
        assert decode(row, 6).tolist() == feeders.tolist()
    with pytest.raises(InputError, match="6 branches reach the outlet, but max_circuits is 5"):
        encode(np.full(6, INLET), 5)


def test_changing_a_tubes_variables_moves_that_tube_alone():
    def without(tube, feeders):
        return np.delete(np.where(feeders == tube, feeders[tube], feeders), tube).tolist()

    space, rng = circuit_space(tube_names(3, 12), 6), np.random.default_rng(0)
    for tube in range(36):
        row, other = space.sample(rng, 2)
        changed = np.where(np.isin(np.arange(len(row)), [tube, 36 + tube]), other, row)
        assert without(tube, decode(changed, 36)) == without(tube, decode(row, 36))


def test_repair_keeps_the_circuitry_and_counts_positions_from_the_inlet():
    problem = EvaporatorSettings().build(0)
    rows = problem.space.sample(np.random.default_rng(0), 50)
    for row, repaired in zip(rows, problem.repair(rows), strict=True):
        assert problem.describe(repaired) == problem.describe(row)
        positions = np.append(repaired[:36], 0)
        assert np.array_equal(positions[:36], positions[decode(row, 36)] + 1)


@pytest.mark.parametrize("method", ["lem", "duolem", "ga"])
def test_the_optimiser_finds_the_optimum_of_an_enumerated_coil(method):
    coil = EvaporatorSettings(tube_rows=2, tubes_per_row=2, tube_length=3, air_flow="linear", max_circuits=2)
    model, problem = Evaporator(coil), coil.build(0)
    capacities = [model.rate(feeders).capacity for feeders in circuitries(4) if outlet_count(feeders) <= 2]
    best = max(capacities)
    assert len(capacities) == 96 and np.isclose(capacities, best, rtol=1e-3).sum() == 1
    assert best > max(coil.references(0).values())
    until_found = method_settings(method, {"budget": 10_000, "target": best})
    for seed in range(3):
        result = search(
            problem.space, problem.evaluate, until_found, seed, maximize=True, repair=problem.repair
        )
        assert result.value == best
        assert model.rate(model.parse(problem.describe(result.best_row))).capacity == best


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("in>A1>A2>A9", "'A9' is neither in nor a tube, A1 to A3"),
        ("in>A1>A3; in>A2>A3", "A3 is fed twice"),
        ("in>A1; A2>A3>A2", "no refrigerant reaches A2, A3"),
        ("in>A1>A2", "no refrigerant reaches A3"),
        ("in>A1>A2>A3>in", "A3 cannot feed the inlet"),
    ],
)
def test_invalid_text_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        from_text(text, tube_names(1, 3))
