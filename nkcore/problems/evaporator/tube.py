"""One tube: heat by effectiveness-NTU in a two-phase and a superheated zone, and pressure drop."""

from math import exp, log, sqrt
from typing import Any, NamedTuple

import numpy as np

from nkcore.compiled.jit import inline
from nkcore.problems.evaporator.coil import Coil
from nkcore.problems.evaporator.tables import Refrigerant

# One tube's state, in SI units. The solver improves it sweep by sweep.
TUBE = np.dtype(
    [
        (name, np.float64)
        for name in (
            "flow",
            "share",  # of the flow that leaves its feeder
            "pressure",  # halfway along
            "saturation_temperature",
            "air_in",  # temperature
            "enthalpy_in",
            "enthalpy_out",
            "heat",
            "wet_fraction",  # of the length
            "wall_excess",  # the inner wall's temperature over saturation, where it is wet
            "quality_out",  # above 1 when superheated
            "superheat_out",
            "pressure_drop",  # with the bend that feeds it
            "share_error",
            "pressure_error",
        )
    ]
)
_NUCLEATION_POWER = 0.67 / 0.33  # of the wall's excess temperature, in Cooper's correlation


class Saturation(NamedTuple):
    temperature: float
    liquid_enthalpy: float
    latent_heat: float
    liquid_volume: float
    vapour_volume: float
    vapour_cp: float


@inline
def _cell(place: float, points: int) -> tuple[int, float]:
    """The grid cell that holds a place from 0 to 1, and how far into it the place lies."""
    scaled = min(place, 1.0) * (points - 1) if place > 0 else 0.0
    index = min(int(scaled), points - 2)
    return index, scaled - index


@inline
def grid_place(fluid: Refrigerant, pressure: float, flux: float) -> tuple[float, float]:
    return (
        log(pressure / fluid.outlet_pressure) / log(fluid.liquid_pressure / fluid.outlet_pressure),
        log(flux / fluid.lowest_flux) / log(fluid.highest_flux / fluid.lowest_flux),
    )


@inline
def saturation_at(table: np.ndarray, place: float) -> Saturation:
    i, part = _cell(place, len(table))

    def column(j: int) -> float:
        return table[i, j] + part * (table[i + 1, j] - table[i, j])

    return Saturation(column(0), column(1), column(2) - column(1), column(3), column(4), column(5))


@inline
def look_up(table: np.ndarray, place: tuple[float, float], quality: float, column: int) -> float:
    i, u = _cell(place[0], table.shape[0])
    j, v = _cell(place[1], table.shape[1])
    k, w = _cell(quality, table.shape[2])

    def along_quality(a: int, b: int) -> float:
        return (1 - w) * table[a, b, k, column] + w * table[a, b, k + 1, column]

    def along_flux(a: int) -> float:
        return (1 - v) * along_quality(a, j) + v * along_quality(a, j + 1)

    return exp((1 - u) * along_flux(i) + u * along_flux(i + 1))


@inline
def _air_uptake(coil: Coil, lane: int, coefficient: float) -> float:
    """Effectiveness times the air's capacity rate, for a whole tube at one temperature, in W/K."""
    capacity = coil.air_capacity[lane]
    resistance = coil.outer_resistance[lane] + 1 / (coefficient * coil.inner_area)
    return capacity * (1 - exp(-1 / (resistance * capacity)))


@inline
def _wet_zone(
    tube: Any, coil: Coil, fluid: Refrigerant, lane: int, place: tuple[float, float], quality: float
) -> tuple[float, float]:
    """The heat per kelvin and the friction per metre of a wholly two-phase tube."""
    nucleation = look_up(fluid.boiling, place, quality, 1) * tube.wall_excess**_NUCLEATION_POWER
    coefficient = sqrt(look_up(fluid.boiling, place, quality, 0) ** 2 + nucleation**2)
    uptake = _air_uptake(coil, lane, coefficient)
    # One Newton step a sweep towards the wall temperature that passes this heat.
    heat_flux = uptake * (tube.air_in - tube.saturation_temperature) / coil.inner_area
    slope = coefficient + _NUCLEATION_POWER * nucleation**2 / coefficient
    tube.wall_excess = max(tube.wall_excess + (heat_flux - coefficient * tube.wall_excess) / slope, 0.0)
    return uptake, look_up(fluid.boiling, place, quality, 2)


@inline
def _dry_zone(ntu: float, superheat: float, difference: float) -> tuple[float, float]:
    """How much of a length stays superheated, and the vapour's rise in temperature along it.

    Cross flow with the vapour mixed and the air unmixed. `difference` is the air's excess over
    saturation; where it is negative, the vapour may cool to its dew point.
    """
    rise = (1 - exp(-ntu)) * (difference - superheat)
    if superheat + rise < 0:
        return log(1 - superheat / difference) / ntu, -superheat
    return 1.0, rise


@inline
def pass_through(tube: Any, coil: Coil, fluid: Refrigerant, lane: int, bend_length: float) -> None:
    """Work out a tube's heat, outlet and pressure drop from its flow, pressure, inlet and air."""
    flux = tube.flow / coil.flow_area
    place = grid_place(fluid, tube.pressure, flux)
    state = saturation_at(fluid.saturation, place[0])
    tube.saturation_temperature = state.temperature
    difference = tube.air_in - state.temperature
    to_dew = state.liquid_enthalpy + state.latent_heat - tube.enthalpy_in
    quality_in = min(1 - to_dew / state.latent_heat, 1.0)
    mean_quality = min(quality_in + 0.5 * tube.heat / (tube.flow * state.latent_heat), (quality_in + 1) / 2)
    uptake, wet_friction = _wet_zone(tube, coil, fluid, lane, place, mean_quality)
    wet = 0.0 if to_dew <= 0 else tube.flow * to_dew / max(uptake * difference, tube.flow * to_dew)
    vapour_heat = dry_friction = 0.0
    if wet < 1:
        capacity = tube.flow * state.vapour_cp
        ntu = (1 - wet) * _air_uptake(coil, lane, look_up(fluid.vapour, place, 0.0, 0)) / capacity
        stays_dry, rise = _dry_zone(ntu, max(-to_dew, 0.0) / state.vapour_cp, difference)
        wet += (1 - wet) * (1 - stays_dry)
        vapour_heat, dry_friction = capacity * rise, look_up(fluid.vapour, place, 0.0, 1)
    tube.heat, tube.wet_fraction = wet * uptake * difference + vapour_heat, wet
    past_dew = tube.heat / tube.flow - to_dew
    tube.enthalpy_out = tube.enthalpy_in + tube.heat / tube.flow
    tube.quality_out = 1 + past_dew / state.latent_heat
    tube.superheat_out = max(past_dew, 0.0) / state.vapour_cp
    evaporated = max(min(tube.quality_out, 1.0) - quality_in, 0.0)
    acceleration = flux**2 * evaporated * (state.vapour_volume - state.liquid_volume)
    friction = wet * wet_friction + (1 - wet) * dry_friction
    tube.pressure_drop = friction * (coil.tube_length + bend_length) + acceleration
