"""An evaporator that rates circuitries, and the problem of finding the best."""

from math import nan
from typing import NamedTuple

import numpy as np

from nkcore.problems.evaporator import circuits, encoding
from nkcore.problems.evaporator.coil import build_coil
from nkcore.problems.evaporator.settings import EvaporatorSettings
from nkcore.problems.evaporator.solver import Network, solve
from nkcore.problems.evaporator.tables import tabulate
from nkcore.problems.evaporator.tube import TUBE
from nkcore.problems.problem import Problem


class Rating(NamedTuple):
    """A circuitry's steady state, in SI units. Capacity is NaN where the model has none."""

    capacity: float
    flow: float
    pressure_drop: float
    tubes: np.ndarray  # a `TUBE` record for each


class Evaporator:
    """One coil at one operating point."""

    def __init__(self, settings: EvaporatorSettings) -> None:
        self.settings = settings
        self.names = circuits.tube_names(settings.tube_rows, settings.tubes_per_row)
        self.coil, self.fluid = build_coil(settings), tabulate(settings)

    def parse(self, text: str) -> np.ndarray:
        """The feeders of a circuitry written as in `best_solution`."""
        return circuits.from_text(text, self.names)

    def rate(self, feeders: np.ndarray) -> Rating:
        count, fluid = len(feeders), self.fluid
        network = Network(
            feeders, np.array(circuits.flow_order(feeders)), np.empty(count), np.empty(count + 1)
        )
        tubes = np.zeros(count, TUBE)
        tubes["share"] = 1 / np.bincount(feeders + 1)[feeders + 1]
        tubes["pressure"], tubes["wall_excess"] = fluid.outlet_pressure, 1.0
        rise = fluid.outlet_enthalpy - fluid.inlet_enthalpy
        flow = solve(tubes, network, self.coil, fluid, 0.6 * self.air_side_limit() / rise)
        drop = float(flow / network.onward[circuits.INLET]) ** 2
        # The valve cannot feed a coil whose inlet pressure is above the liquid's.
        capacity = flow * rise if fluid.outlet_pressure + drop <= fluid.liquid_pressure else nan
        return Rating(capacity, flow, drop, tubes)

    def air_side_limit(self) -> float:
        """The capacity if every inner wall were at the evaporating temperature. No circuitry beats it."""
        capacity, settings = self.coil.air_capacity, self.settings
        effectiveness = 1 - np.exp(-settings.tube_rows / (self.coil.outer_resistance * capacity))
        return float(capacity @ effectiveness) * (settings.air_temperature - settings.evaporating_temperature)

    def conventional(self) -> dict[str, np.ndarray]:
        return circuits.conventional(
            self.settings.tube_rows, self.settings.tubes_per_row, self.settings.circuits
        )

    def conventional_capacities(self) -> dict[str, float]:
        """Leaves out a layout that has no steady state."""
        capacities = {label: self.rate(feeders).capacity for label, feeders in self.conventional().items()}
        return {label: capacity for label, capacity in capacities.items() if not np.isnan(capacity)}

    def problem(self) -> Problem:
        count, most = len(self.names), self.settings.circuits

        def standardise(rows: np.ndarray) -> np.ndarray:
            # Many rows mean one circuitry. Keeping one of them saves evaluations and makes rules readable.
            return np.array([encoding.encode(encoding.decode(row, count), most) for row in rows])

        return Problem(
            space=encoding.circuit_space(self.names, most),
            evaluate=lambda rows: np.array([self.rate(encoding.decode(row, count)).capacity for row in rows]),
            describe=lambda row: circuits.to_text(encoding.decode(row, count), self.names),
            repair=standardise,
        )
