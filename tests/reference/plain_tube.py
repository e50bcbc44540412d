"""One evaporator tube, straight from CoolProp, ht and fluids, with no tables."""

from math import pi

import fluids
import ht
from CoolProp.CoolProp import PropsSI
from scipy.optimize import fsolve

DIAMETER = 0.0092
AREA = pi / 4 * DIAMETER**2


def plain_tube(fluid, flow, pressure, enthalpy, air, air_capacity, outer_resistance, length, bend):
    """The heat and the pressure drop of a tube that warms its refrigerant."""
    liquid, vapour = ({key: PropsSI(key, "P", pressure, "Q", x, fluid) for key in "THDCVL"} for x in (0, 1))
    latent, wall = vapour["H"] - liquid["H"], pi * DIAMETER * length
    entering = min((enthalpy - liquid["H"]) / latent, 1)
    heat = wet = friction = 0
    if entering < 1:
        shared = {"D": DIAMETER, "rhol": liquid["D"], "rhog": vapour["D"], "mul": liquid["V"]}
        thermal = {"kl": liquid["L"], "Cpl": liquid["C"], "P": pressure, "Pc": PropsSI("Pcrit", fluid)}
        thermal["MW"] = 1000 * PropsSI("M", fluid)

        def mean_quality(whole):
            return (entering + min(entering + whole / flow / latent, 1)) / 2

        def imbalance(unknowns):
            whole, excess = unknowns
            h = ht.Liu_Winterton(flow, mean_quality(whole), Te=abs(excess), **shared, **thermal)
            ntu = 1 / (outer_resistance + 1 / (h * wall)) / air_capacity
            passed = ht.effectiveness_from_NTU(ntu, 0, "boiler") * air_capacity * (air - vapour["T"])
            return passed - whole, h * wall * excess - whole

        whole = fsolve(imbalance, [100, 2])[0]
        heat = min(whole, flow * latent * (1 - entering))
        wet = heat / whole
        friction = wet * fluids.Muller_Steinhagen_Heck(flow, mean_quality(whole), mug=vapour["V"], **shared)
    acceleration = (flow / AREA) ** 2 * heat / flow / latent * (1 / vapour["D"] - 1 / liquid["D"])
    if wet < 1:
        start = PropsSI("T", "P", pressure, "H", enthalpy, fluid) if entering == 1 else vapour["T"]
        gas = {key: PropsSI(key, "P", pressure, "T", start + 1, fluid) for key in "DCVL"}
        reynolds = flow / AREA * DIAMETER / gas["V"]
        nusselt = ht.turbulent_Gnielinski(
            reynolds, gas["C"] * gas["V"] / gas["L"], fluids.friction_factor(reynolds)
        )
        conductance = (1 - wet) / (outer_resistance + DIAMETER / (nusselt * gas["L"] * wall))
        least, most = sorted([flow * gas["C"], (1 - wet) * air_capacity])
        mixed = "Cmin" if least == flow * gas["C"] else "Cmax"
        effectiveness = ht.effectiveness_from_NTU(
            conductance / least, least / most, f"crossflow, mixed {mixed}"
        )
        heat += effectiveness * least * (air - start)
        friction += (1 - wet) * fluids.one_phase_dP(flow, gas["D"], gas["V"], DIAMETER)
    return heat, friction * (length + bend) + acceleration
