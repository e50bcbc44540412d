"""Four standard design problems with constraints. Each formula gives the cost, then the constraints.

The equations are the usual statements, with lengths in inches and forces in pounds where the problem
has units. A design is feasible where every constraint is at most 0.
"""

from collections.abc import Callable
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from nkcore.kind import ProblemSettings
from nkcore.lem.space import Integer, Real, Space, Variable
from nkcore.problems.problem import COMMON_SOURCE, Problem

Column = np.ndarray
PLATE = 0.0625  # steel comes in sixteenths of an inch
SOLVED = 1.01  # times the best known cost


def pressure_vessel(shell: Column, head: Column, radius: Column, length: Column) -> list[Column]:
    """The cost of a cylinder with hemispherical heads that holds 750 cubic feet."""
    shell, head = PLATE * shell, PLATE * head
    material = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return [
        material + 3.1661 * shell**2 * length + 19.84 * shell**2 * radius,
        0.0193 * radius - shell,
        0.00954 * radius - head,
        1_296_000 - np.pi * radius**2 * (length + 4 / 3 * radius),
        length - 240,
    ]


def welded_beam(weld: Column, length: Column, height: Column, width: Column) -> list[Column]:
    """The cost of a cantilever and its weld, under limits on shear, bending, deflection and buckling."""
    load, span, elasticity, rigidity = 6000, 14, 30e6, 12e6
    throat, arm = np.sqrt(2) * weld * length, np.hypot(length, weld + height) / 2
    polar_moment = 2 * throat * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct, torsion = load / throat, load * (span + length / 2) * arm / polar_moment
    buckling = 4.013 * elasticity * height * width**3 / (6 * span**2)
    bar = 0.04811 * height * width * (span + length)
    return [
        1.10471 * weld**2 * length + bar,
        np.sqrt(direct**2 + direct * torsion * length / arm + torsion**2) - 13_600,
        6 * load * span / (width * height**2) - 30_000,
        weld - width,
        0.10471 * weld**2 + bar - 5,
        0.125 - weld,
        4 * load * span**3 / (elasticity * height**3 * width) - 0.25,
        load - buckling * (1 - height / (2 * span) * np.sqrt(elasticity / (4 * rigidity))),
    ]


def spring(wire: Column, coil: Column, turns: Column) -> list[Column]:
    """The weight of a coil spring, under limits on deflection, shear, surge frequency and diameter."""
    with np.errstate(divide="ignore"):  # a coil as narrow as its wire has no finite stress
        shear = (4 * coil**2 - wire * coil) / (12_566 * wire**3 * (coil - wire)) + 1 / (5108 * wire**2)
    return [
        (turns + 2) * coil * wire**2,
        1 - coil**3 * turns / (71_785 * wire**4),
        shear - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (wire + coil) / 1.5 - 1,
    ]


def speed_reducer(
    face: Column, module: Column, teeth: Column, span1: Column, span2: Column, shaft1: Column, shaft2: Column
) -> list[Column]:
    """The weight of a gearbox, under limits on its teeth's and shafts' stresses, and on its proportions."""
    gears = 0.7854 * face * module**2 * (3.3333 * teeth**2 + 14.9334 * teeth - 43.0934)
    shafts = 7.4777 * (shaft1**3 + shaft2**3) + 0.7854 * (span1 * shaft1**2 + span2 * shaft2**2)
    pinion = module * teeth
    return [
        gears - 1.508 * face * (shaft1**2 + shaft2**2) + shafts,
        27 / (face * module * pinion) - 1,
        397.5 / (face * pinion**2) - 1,
        1.93 * span1**3 / (pinion * shaft1**4) - 1,
        1.93 * span2**3 / (pinion * shaft2**4) - 1,
        np.sqrt((745 * span1 / pinion) ** 2 + 16.9e6) / (110 * shaft1**3) - 1,
        np.sqrt((745 * span2 / pinion) ** 2 + 157.5e6) / (85 * shaft2**3) - 1,
        pinion / 40 - 1,
        5 * module / face - 1,
        face / (12 * module) - 1,
        (1.5 * shaft1 + 1.9) / span1 - 1,
        (1.1 * shaft2 + 1.9) / span2 - 1,
    ]


class Statement(NamedTuple):
    formula: Callable[..., list[Column]]
    variables: dict[str, Variable]
    best_known: float


STATEMENTS = {
    "pressure_vessel": Statement(
        pressure_vessel,
        {
            "shell_sixteenths": Integer(1, 99),
            "head_sixteenths": Integer(1, 99),
            "radius": Real(10, 200),
            "length": Real(10, 200),
        },
        6059.714335,
    ),
    "welded_beam": Statement(
        welded_beam,
        {"weld": Real(0.1, 2), "length": Real(0.1, 10), "height": Real(0.1, 10), "width": Real(0.1, 2)},
        1.724852,
    ),
    "spring": Statement(
        spring, {"wire": Real(0.05, 2), "coil": Real(0.25, 1.3), "turns": Real(2, 15)}, 0.01266523278
    ),
    "speed_reducer": Statement(
        speed_reducer,
        {
            "face": Real(2.6, 3.6),
            "module": Real(0.7, 0.8),
            "teeth": Integer(17, 28),
            "span1": Real(7.3, 8.3),
            "span2": Real(7.3, 8.3),
            "shaft1": Real(2.9, 3.9),
            "shaft2": Real(5, 5.5),
        },
        2994.471066,
    ),
}


class EngineeringSettings(ProblemSettings):
    """A standard design problem with constraints. It is solved within 1% of the best known cost."""

    goal: ClassVar[str] = "minimize"
    source = (*COMMON_SOURCE, "problems/engineering.py")

    kind: Literal["pressure_vessel", "welded_beam", "spring", "speed_reducer"] = Field(
        description="The problem."
    )

    @property
    def n(self) -> int:
        return len(STATEMENTS[self.kind].variables)

    def build(self, seed: int) -> Problem:
        formula, variables, best_known = STATEMENTS[self.kind]
        space = Space(variables)
        return Problem(
            space,
            evaluate=lambda rows: formula(*rows.T)[0],
            describe=space.to_text,
            threshold=SOLVED * best_known,
            constraints=lambda rows: np.transpose(formula(*rows.T)[1:]),
        )
