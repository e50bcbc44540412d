"""The coil's geometry and its air side. Lengths are in metres."""

from math import pi, sqrt
from typing import Any, NamedTuple

import numpy as np
from CoolProp.CoolProp import PropsSI
from fluids import bend_rounded, friction_factor
from fluids.constants import atm, zero_Celsius
from ht import h_ESDU_high_fin

from nkcore.problems.evaporator.settings import EvaporatorSettings

OUTER_DIAMETER, INNER_DIAMETER = 0.0100, 0.0092
TUBE_PITCH, ROW_PITCH = 0.0254, 0.0220
FIN_PITCH, FIN_THICKNESS = 0.0020, 0.00011
FIN_CONDUCTIVITY, TUBE_CONDUCTIVITY = 220.0, 390.0  # aluminium and copper, W/(m K)
FLOW_AREA = pi / 4 * INNER_DIAMETER**2
_BEND_REYNOLDS = 1e5


class Coil(NamedTuple):
    """What the solver needs of the coil. Air keeps to its lane: one tube of each row."""

    air_capacity: np.ndarray  # W/K, by lane
    outer_resistance: np.ndarray  # K/W from the air to a tube's inner wall, by lane
    bend_length: np.ndarray  # [tube, feeder]: straight tube of the same friction; 0 from the inlet
    air_temperature: float
    tube_length: float
    inner_area: float
    flow_area: float


def build_coil(settings: EvaporatorSettings) -> Coil:
    temperature = settings.air_temperature + zero_Celsius
    outputs = {"rho": "D", "Cp": "C", "mu": "V", "k": "L"}
    air = {name: PropsSI(output, "T", temperature, "P", atm, "Air") for name, output in outputs.items()}
    length = settings.tube_length
    flows = air["rho"] * air_speeds(settings) * TUBE_PITCH * length
    wall = np.log(OUTER_DIAMETER / INNER_DIAMETER) / (2 * pi * TUBE_CONDUCTIVITY * length)
    resistances = np.array([wall + 1 / _air_conductance(flow, air, settings) for flow in flows])
    inner_area = pi * INNER_DIAMETER * length
    return Coil(
        flows * air["Cp"], resistances, _bend_lengths(settings), temperature, length, inner_area, FLOW_AREA
    )


def air_speeds(settings: EvaporatorSettings) -> np.ndarray:
    """The speed of each lane's air at the face, from the top down. Every profile has the same mean."""
    lanes = settings.tubes_per_row
    height = (lanes - 1 - 2 * np.arange(lanes)) / (lanes - 1)
    shapes = {"uniform": 0 * height, "linear": height, "peaked": -(height**2), "step": np.sign(height)}
    departure = shapes[settings.air_flow] - shapes[settings.air_flow].mean()
    return settings.air_speed * (1 + settings.air_variation * departure / (np.abs(departure).max() or 1))


def tube_centres(settings: EvaporatorSettings) -> np.ndarray:
    """Each tube's depth along the air flow and distance from the top. Rows are staggered."""
    row, lane = np.divmod(np.arange(settings.tubes), settings.tubes_per_row)
    return np.column_stack([(row + 0.5) * ROW_PITCH, (lane + 0.25 + 0.5 * (row % 2)) * TUBE_PITCH])


def _air_conductance(flow: float, air: dict[str, Any], settings: EvaporatorSettings) -> float:
    """W/K for one tube, taking its share of each plate fin as a ring of the same area."""
    fins, gap = settings.tube_length / FIN_PITCH, FIN_PITCH - FIN_THICKNESS
    fin_area = 2 * fins * (TUBE_PITCH * ROW_PITCH - pi / 4 * OUTER_DIAMETER**2)
    showing = pi * OUTER_DIAMETER * gap * fins
    bare = pi * OUTER_DIAMETER * settings.tube_length
    return bare * h_ESDU_high_fin(
        m=flow,
        A=fin_area + showing,
        A_min=(TUBE_PITCH - OUTER_DIAMETER) * gap * fins,
        A_increase=(fin_area + showing) / bare,
        A_fin=fin_area,
        A_tube_showing=showing,
        tube_diameter=OUTER_DIAMETER,
        fin_diameter=sqrt(4 / pi * TUBE_PITCH * ROW_PITCH),
        fin_thickness=FIN_THICKNESS,
        bare_length=gap,
        pitch_parallel=ROW_PITCH,
        pitch_normal=TUBE_PITCH,
        tube_rows=settings.tube_rows,
        k_fin=FIN_CONDUCTIVITY,
        **air,
    )


def _bend_lengths(settings: EvaporatorSettings) -> np.ndarray:
    """A return bend, plus the straight tube that it takes to reach past a neighbour."""
    friction = friction_factor(_BEND_REYNOLDS)
    bend = bend_rounded(INNER_DIAMETER, 180, fd=friction, rc=TUBE_PITCH / 2) * INNER_DIAMETER / friction
    centres = tube_centres(settings)
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    return np.column_stack([bend + np.maximum(distances - TUBE_PITCH, 0), np.zeros(settings.tubes)])
