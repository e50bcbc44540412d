import numpy as np
import pytest
from CoolProp.CoolProp import PropsSI

from nkcore.errors import InputError
from nkcore.problems.evaporator.circuits import flow_order
from nkcore.problems.evaporator.coil import air_speeds
from nkcore.problems.evaporator.encoding import decode
from nkcore.problems.evaporator.model import Evaporator
from nkcore.problems.evaporator.settings import EvaporatorSettings
from nkcore.problems.evaporator.tables import FLUIDS
from tests.reference.plain_tube import plain_tube

LONG_COIL = {
    "tubes_per_row": 24,
    "tube_length": 2.3,
    "air_speed": 5.7,
    "refrigerant": "r22",
    "max_circuits": 4,
}


def evaporator(**values):
    return Evaporator(EvaporatorSettings.parse(values))


def random_circuits(model, count):
    rows = model.problem().space.sample(np.random.default_rng(0), count)
    return [decode(row, len(model.names)) for row in rows]


def outlets(feeders):
    return np.setdiff1d(np.arange(len(feeders)), feeders)


@pytest.mark.parametrize(("values", "count"), [({}, 100), ({"air_flow": "step"}, 100), (LONG_COIL, 10)])
def test_energy_mass_and_pressure_balance_in_any_circuit(values, count):
    model = evaporator(**values)
    coil, fluid, lanes = model.coil, model.fluid, model.settings.tubes_per_row
    for feeders in random_circuits(model, count):
        capacity, flow, drop, tubes = model.rate(feeders)
        assert 0 < capacity < model.air_side_limit()
        leaving_air = tubes["air_in"][-lanes:] - tubes["heat"][-lanes:] / coil.air_capacity
        assert coil.air_capacity @ (coil.air_temperature - leaving_air) == pytest.approx(capacity, rel=1e-5)
        ends = tubes[outlets(feeders)]
        assert ends["flow"].sum() == pytest.approx(flow)
        assert ends["flow"] @ (ends["enthalpy_out"] - fluid.inlet_enthalpy) == pytest.approx(
            capacity, rel=1e-5
        )
        lost = np.zeros(len(feeders) + 1)
        for tube in flow_order(feeders):
            lost[tube] = lost[feeders[tube]] + tubes["pressure_drop"][tube]
        assert lost[outlets(feeders)] == pytest.approx(drop, rel=1e-5)
        halfway = fluid.outlet_pressure + drop - lost[:-1] + tubes["pressure_drop"] / 2
        assert tubes["pressure"] == pytest.approx(halfway, rel=1e-5)


@pytest.mark.parametrize("refrigerant", FLUIDS)
def test_every_tube_agrees_with_the_libraries_called_directly(refrigerant):
    model = evaporator(refrigerant=refrigerant, air_flow="linear", tubes_per_row=4, tube_length=1.5)
    feeders = model.parse("in>C1>C2>C3>C4; C4>B4>B3>A3>A4; C4>B1>B2>A2>A1")
    capacity, flow, _, tubes = model.rate(feeders)
    coil, name = model.coil, FLUIDS[refrigerant]
    assert {0, 1} < set(tubes["wet_fraction"])
    for index, tube in enumerate(tubes):
        state = (tube[key] for key in ("flow", "pressure", "enthalpy_in", "air_in"))
        lane = coil.air_capacity[index % 4], coil.outer_resistance[index % 4]
        heat, drop = plain_tube(name, *state, *lane, 1.5, coil.bend_length[index, feeders[index]])
        wet = tube["wet_fraction"] == 1
        assert tube["heat"] == pytest.approx(heat, rel=0.005 if wet else 0.05)
        assert tube["pressure_drop"] == pytest.approx(drop, rel=0.01 if wet else 0.05)
    pressure = PropsSI("P", "T", 280.15, "Q", 1, name)
    rise = PropsSI("H", "P", pressure, "T", 285.15, name) - PropsSI("H", "T", 313.15, "Q", 0, name)
    assert capacity == pytest.approx(flow * rise, rel=0.002)


def test_without_friction_superheat_or_inner_resistance_any_order_reaches_the_air_side_limit():
    model = evaporator(superheat=0, max_circuits=1, air_flow="linear")
    model.coil = model.coil._replace(inner_area=1e6, flow_area=10.0)
    for feeders in random_circuits(model, 5):
        assert model.rate(feeders).capacity == pytest.approx(model.air_side_limit(), rel=1e-4)


def test_identical_circuits_share_the_flow_equally_and_add_up():
    whole, third = evaporator(), evaporator(tubes_per_row=4)
    rating = whole.rate(whole.conventional()["serpentine, 3 circuits"])
    assert rating.tubes["flow"] == pytest.approx(rating.flow / 3)
    assert rating.capacity == pytest.approx(
        3 * third.conventional_capacities()["serpentine, 1 circuit"], rel=1e-5
    )


def test_the_air_side_is_that_of_a_real_coil():
    coil = evaporator().coil
    assert coil.air_capacity == pytest.approx(1.177 * 2 * 0.0254 * 0.6 * 1006.4, rel=0.002)
    surface = 300 * (2 * (0.0254 * 0.022 - np.pi * 0.005**2) + np.pi * 0.01 * 0.00189)
    assert 40 < 1 / (coil.outer_resistance[0] * surface) < 60  # W/(m² K), fin efficiency included


@pytest.mark.parametrize("profile", ["linear", "peaked", "step"])
def test_uneven_air_of_the_same_mean_hurts_serpentines_more_than_interlaced_circuits(profile):
    settings = EvaporatorSettings(air_flow=profile)
    assert air_speeds(settings).mean() == pytest.approx(2)
    assert np.abs(air_speeds(settings) - 2).max() == pytest.approx(1.2)
    even, uneven = EvaporatorSettings().references(0), settings.references(0)
    serpentine, interlaced = (
        uneven[key] / even[key] for key in ("serpentine, 3 circuits", "interlaced, 3 circuits")
    )
    assert serpentine < interlaced < 1


def test_pressure_drop_and_slow_flow_make_a_middling_number_of_circuits_best():
    capacities = EvaporatorSettings().references(0)
    assert max(capacities, key=capacities.get) == "serpentine, 3 circuits"
    assert capacities["serpentine, 1 circuit"] < 0.85 * capacities["serpentine, 3 circuits"]


def test_long_bends_and_liquid_leaving_a_branch_cost_capacity():
    model = evaporator(tube_rows=1, tubes_per_row=8, tube_length=2)
    near, far, leaking = (
        model.rate(model.parse(text))
        for text in (
            "in>A1>A2>A3>A4>A5>A6>A7>A8",
            "in>A4>A8>A1>A7>A2>A6>A3>A5",
            "in>A1; in>A2>A3>A4>A5>A6>A7>A8",
        )
    )
    assert far.pressure_drop > near.pressure_drop and far.capacity < near.capacity
    assert leaking.tubes["quality_out"][0] < 1 and leaking.capacity < 0.5 * near.capacity


def test_a_coil_that_the_valve_cannot_feed_has_no_capacity():
    values = {"tube_length": 3, "air_speed": 6, "superheat": 0, "tubes_per_row": 24, "max_circuits": 1}
    assert "serpentine, 1 circuit" in evaporator(**values).conventional_capacities()
    model = evaporator(**values, liquid_temperature=27)
    rating = model.rate(model.conventional()["serpentine, 1 circuit"])
    assert np.isnan(rating.capacity)
    assert model.fluid.outlet_pressure + rating.pressure_drop > model.fluid.liquid_pressure
    assert "serpentine, 1 circuit" not in model.conventional_capacities()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"superheat": 20}, "air_temperature: must be at least 1 K above"),
        ({"liquid_temperature": 20}, "liquid_t"),
    ],
)
def test_impossible_operating_points_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        EvaporatorSettings.parse(values)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(
        "nkcore.problems.evaporator.settings.find_spec", lambda name: None if name == "ht" else name
    )
    with pytest.raises(InputError, match=r'needs ht\..*pip install -e "\.\[evaporator\]"'):
        EvaporatorSettings.parse({})
