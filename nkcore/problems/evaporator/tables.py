"""Refrigerant properties and in-tube correlations, tabulated from CoolProp, ht and fluids. SI units."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from CoolProp import PQ_INPUTS, PT_INPUTS, QT_INPUTS, AbstractState, iphase_gas
from fluids import Muller_Steinhagen_Heck, friction_factor, one_phase_dP
from fluids.constants import zero_Celsius
from ht import Liu_Winterton, turbulent_Gnielinski

from nkcore.problems.evaporator.coil import FLOW_AREA, INNER_DIAMETER
from nkcore.problems.evaporator.settings import EvaporatorSettings

FLUIDS = {"r134a": "R134a", "r22": "R22", "r290": "R290", "r32": "R32", "r410a": "R410A"}
LOWEST_FLUX, HIGHEST_FLUX = 0.01, 10_000.0  # kg/(m² s)
_SATURATION_POINTS, _PRESSURE_POINTS, _FLUX_POINTS, _QUALITY_POINTS = 129, 7, 56, 33
_LAMINAR_NUSSELT = 3.66


class Refrigerant(NamedTuple):
    """Tables on even grids of log pressure, log mass flux and quality, and the coil's end states."""

    saturation: np.ndarray  # [pressure]: temperature, both enthalpies, both volumes, vapour's cp
    boiling: np.ndarray  # [pressure, flux, quality]: logs of convection, nucleation at 1 K, dp/dz
    vapour: np.ndarray  # [pressure, flux, either]: logs of the heat transfer coefficient and dp/dz
    outlet_pressure: float
    liquid_pressure: float  # before the valve; the tables end here
    lowest_flux: float
    highest_flux: float
    inlet_enthalpy: float
    outlet_enthalpy: float


class _Phase(NamedTuple):
    temperature: float
    enthalpy: float
    density: float
    cp: float
    viscosity: float
    conductivity: float


@cache
def tabulate(settings: EvaporatorSettings) -> Refrigerant:
    fluid = _Fluid(FLUIDS[settings.refrigerant], settings.air_temperature + zero_Celsius)
    low = fluid.saturation_pressure(settings.evaporating_temperature + zero_Celsius)
    high = fluid.saturation_pressure(settings.liquid_temperature + zero_Celsius)
    saturation = np.array([fluid.saturation(p) for p in np.geomspace(low, high, _SATURATION_POINTS)])
    pressures = np.geomspace(low, high, _PRESSURE_POINTS)
    flows = (FLOW_AREA * np.geomspace(LOWEST_FLUX, HIGHEST_FLUX, _FLUX_POINTS)).tolist()
    boiling = np.log([fluid.boiling(pressure, flows) for pressure in pressures.tolist()])
    vapour = np.log([fluid.vapour(pressure, flows) for pressure in pressures.tolist()])
    _, _, dew_enthalpy, _, _, cp = saturation[0]
    ends = float(saturation[-1, 1]), float(dew_enthalpy + cp * settings.superheat)
    return Refrigerant(saturation, boiling, vapour, low, high, LOWEST_FLUX, HIGHEST_FLUX, *ends)


class _Fluid:
    def __init__(self, name: str, air_temperature: float) -> None:
        self.state, self.gas = AbstractState("HEOS", name), AbstractState("HEOS", name)
        self.gas.specify_phase(iphase_gas)
        self.air_temperature = air_temperature

    def saturation_pressure(self, temperature: float) -> float:
        self.state.update(QT_INPUTS, 1, temperature)
        return self.state.p()

    def phases(self, pressure: float) -> tuple[_Phase, _Phase, _Phase]:
        """Saturated liquid, saturated vapour, and vapour halfway from there to the air's temperature."""
        liquid, dew = (_phase(self.state, PQ_INPUTS, pressure, quality) for quality in (0, 1))
        superheat = max((self.air_temperature - dew.temperature) / 2, 0.5)
        return liquid, dew, _phase(self.gas, PT_INPUTS, pressure, dew.temperature + superheat)

    def saturation(self, pressure: float) -> list[float]:
        liquid, dew, warm = self.phases(pressure)
        cp = (warm.enthalpy - dew.enthalpy) / (warm.temperature - dew.temperature)
        return [dew.temperature, liquid.enthalpy, dew.enthalpy, 1 / liquid.density, 1 / dew.density, cp]

    def boiling(self, pressure: float, flows: list[float]) -> list[list[tuple[float, float, float]]]:
        liquid, dew, _ = self.phases(pressure)
        shared = {"D": INNER_DIAMETER, "rhol": liquid.density, "rhog": dew.density, "mul": liquid.viscosity}
        thermal = shared | {"kl": liquid.conductivity, "Cpl": liquid.cp, "P": pressure}
        thermal |= {"MW": 1000 * self.state.molar_mass(), "Pc": self.state.p_critical()}

        def entry(flow: float, quality: float) -> tuple[float, float, float]:
            # Liu and Winterton add two terms in squares, and only nucleation depends on the wall.
            convection, both = (Liu_Winterton(flow, quality, Te=excess, **thermal) for excess in (0, 1))
            friction = Muller_Steinhagen_Heck(flow, quality, mug=dew.viscosity, **shared)
            return convection, (both**2 - convection**2) ** 0.5, friction

        qualities = np.linspace(0, 1, _QUALITY_POINTS).tolist()
        return [[entry(flow, quality) for quality in qualities] for flow in flows]

    def vapour(self, pressure: float, flows: list[float]) -> list[list[tuple[float, float]]]:
        gas = self.phases(pressure)[2]
        prandtl = gas.cp * gas.viscosity / gas.conductivity

        def entry(flow: float) -> tuple[float, float]:
            reynolds = flow / FLOW_AREA * INNER_DIAMETER / gas.viscosity
            turbulent = (
                turbulent_Gnielinski(reynolds, prandtl, friction_factor(reynolds)) if reynolds > 2300 else 0
            )
            coefficient = max(turbulent, _LAMINAR_NUSSELT) * gas.conductivity / INNER_DIAMETER
            return coefficient, one_phase_dP(flow, gas.density, gas.viscosity, INNER_DIAMETER)

        # Two equal columns of quality let one interpolation serve both tables.
        return [[entry(flow)] * 2 for flow in flows]


def _phase(state: AbstractState, inputs: Any, first: float, second: float) -> _Phase:
    state.update(inputs, first, second)
    return _Phase(
        state.T(), state.hmass(), state.rhomass(), state.cpmass(), state.viscosity(), state.conductivity()
    )
