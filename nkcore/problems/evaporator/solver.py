"""The whole coil: the division of the flow, the pressures, and the total flow for the set superheat."""

from math import exp, inf, isnan, log, nan, sqrt
from typing import NamedTuple

import numpy as np

from nkcore.compiled.jit import inline, lean_kernel
from nkcore.problems.evaporator.coil import Coil
from nkcore.problems.evaporator.tables import Refrigerant
from nkcore.problems.evaporator.tube import pass_through

_TOLERANCE = 1e-7
_MOST_SWEEPS, _MOST_FLOWS = 2000, 60
_LARGEST_STEP = 0.5  # in log flow


class Network(NamedTuple):
    """A circuitry and room to reduce it. Conductance is flow over the root of pressure drop."""

    feeders: np.ndarray
    order: np.ndarray  # feeders first
    conductance: np.ndarray  # from a tube's inlet to the outlet header
    onward: np.ndarray  # the sum over the tubes that it feeds; the last entry is the inlet header's


@inline
def _sweep(tubes: np.ndarray, network: Network, coil: Coil, fluid: Refrigerant) -> tuple[float, float]:
    """Follow the refrigerant through every tube. Returns the heat and how far the tubes' heats moved."""
    lanes = len(coil.air_capacity)
    heat = change = 0.0
    for index in network.order:
        tube, feeder, lane = tubes[index], network.feeders[index], index % lanes
        tube.enthalpy_in = fluid.inlet_enthalpy if feeder < 0 else tubes[feeder].enthalpy_out
        tube.air_in = coil.air_temperature
        for upwind in range(lane, index, lanes):
            tube.air_in -= tubes[upwind].heat / coil.air_capacity[lane]
        before = tube.heat
        pass_through(tube, coil, fluid, lane, coil.bend_length[index, feeder])
        heat, change = heat + tube.heat, change + abs(tube.heat - before)
    return heat, change


@inline
def _reduce(tubes: np.ndarray, network: Network) -> None:
    """Combine the tubes' present resistances in series and in parallel, from the outlets back."""
    for index in range(len(network.onward)):
        network.onward[index] = 0.0
    for step in range(len(tubes) - 1, -1, -1):
        index = network.order[step]
        beyond = 1 / network.onward[index] ** 2 if network.onward[index] else 0.0
        network.conductance[index] = 1 / sqrt(tubes[index].pressure_drop / tubes[index].flow ** 2 + beyond)
        network.onward[network.feeders[index]] += network.conductance[index]


@inline
def _find_errors(tubes: np.ndarray, network: Network, outlet_pressure: float) -> tuple[float, float]:
    """How far shares and pressures are from those of the reduced network, in relative terms.

    Returns the largest error, and Aitken's factor for the next step from the change in the errors.
    """
    largest = along = squares = 0.0
    for index in range(len(tubes)):
        tube, conductance = tubes[index], network.conductance[index]
        share_error = conductance / network.onward[network.feeders[index]] - tube.share
        pressure = outlet_pressure + (tube.flow / conductance) ** 2 - tube.pressure_drop / 2
        pressure_error = log(pressure / tube.pressure)
        for old, new in ((tube.share_error, share_error), (tube.pressure_error, pressure_error)):
            along, squares = along + old * (old - new), squares + (old - new) ** 2
        largest = max(largest, abs(share_error / tube.share), abs(pressure_error))
        tube.share_error, tube.pressure_error = share_error, pressure_error
    return largest, along / squares


@inline
def _relax(tubes: np.ndarray, network: Network, total: float, weight: float) -> None:
    """Correct this much of each error, and divide the total flow by the new shares."""
    for index in network.order:
        tube, feeder = tubes[index], network.feeders[index]
        tube.share += weight * tube.share_error
        tube.pressure *= exp(weight * tube.pressure_error)
        tube.flow = tube.share * (total if feeder < 0 else tubes[feeder].flow)


@inline
def _settle(tubes: np.ndarray, network: Network, coil: Coil, fluid: Refrigerant, total: float) -> float:
    """The coil's heat at a given total flow over the heat that the set superheat asks, or NaN."""
    wanted = total * (fluid.outlet_enthalpy - fluid.inlet_enthalpy)
    weight = 0.0
    for sweep in range(_MOST_SWEEPS):
        _relax(tubes, network, total, weight)
        heat, change = _sweep(tubes, network, coil, fluid)
        _reduce(tubes, network)
        error, factor = _find_errors(tubes, network, fluid.outlet_pressure)
        if max(change / wanted, error) < _TOLERANCE:
            return heat / wanted
        # Long paths couple pressure and heat stiffly, and a fixed weight then oscillates or crawls.
        weight = 0.7 if sweep == 0 else weight * (factor if factor > 0 else 2)
        weight = min(max(weight, 0.01), 0.95, 100 / (sweep + 1))
    return nan


@lean_kernel
def solve(tubes: np.ndarray, network: Network, coil: Coil, fluid: Refrigerant, guess: float) -> float:
    """Fill in the tubes' states and return the total flow, or NaN if none is found.

    Secant steps in log flow, kept inside a bracket once there is one.
    """
    level, low, high = log(guess), -inf, inf
    last_level = last_surplus = nan
    for attempt in range(_MOST_FLOWS):
        surplus = _settle(tubes, network, coil, fluid, exp(level)) - 1
        if abs(surplus) < 10 * _TOLERANCE:
            return exp(level)
        # Sweeps that do not settle are a sign of far too much flow.
        low, high = (level, high) if surplus > 0 else (low, level)
        step = surplus * (level - last_level) / (last_surplus - surplus)
        if not step * surplus > 0:
            size = abs(2 * surplus) if attempt == 0 and not isnan(surplus) else _LARGEST_STEP
            step = size if surplus > 0 else -size
        last_level, last_surplus = level, surplus
        level += min(max(step, -_LARGEST_STEP), _LARGEST_STEP)
        if not low < level < high:
            level = (low + high) / 2
    return nan
