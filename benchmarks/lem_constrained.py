"""Problems with constraints: the four bundled ones, and nine of CEC 2006 that have only inequalities.

Each formula gives the cost, then the constraints. All variables are real here, since COBYQA knows no others.
"""

# The variables are columns, named by their places as in the published statements.
# ruff: noqa: ANN001, ANN002, ANN201

import numpy as np

from nkcore.problems.engineering import STATEMENTS


def g01(*x):
    a, b, c, d, e, f, g, h, i, j, k, m, _ = x
    cost = 5 * sum(v - v * v for v in x[:4]) - sum(x[4:])
    pairs = [2 * (a + b) + j + k - 10, 2 * (a + c) + j + m - 10, 2 * (b + c) + k + m - 10]
    return [cost, *pairs, j - 8 * a, k - 8 * b, m - 8 * c, j - 2 * d - e, k - 2 * f - g, m - 2 * h - i]


def g04(a, b, c, d, e):
    u = 85.334407 + 0.0056858 * b * e + 0.0006262 * a * d - 0.0022053 * c * e
    v = 80.51249 + 0.0071317 * b * e + 0.0029955 * a * b + 0.0021813 * c**2
    w = 9.300961 + 0.0047026 * c * e + 0.0012547 * a * c + 0.0019085 * c * d
    cost = 5.3578547 * c**2 + 0.8356891 * a * e + 37.293239 * a - 40792.141
    return [cost, -u, u - 92, 90 - v, v - 110, 20 - w, w - 25]


def g06(a, b):
    cost = (a - 10) ** 3 + (b - 20) ** 3
    return [cost, 100 - (a - 5) ** 2 - (b - 5) ** 2, (a - 6) ** 2 + (b - 5) ** 2 - 82.81]


def g07(a, b, c, d, e, f, g, h, i, j):
    cost = a**2 + b**2 + a * b - 14 * a - 16 * b + (c - 10) ** 2 + 4 * (d - 5) ** 2 + (e - 3) ** 2
    return [
        cost + 2 * (f - 1) ** 2 + 5 * g**2 + 7 * (h - 11) ** 2 + 2 * (i - 10) ** 2 + (j - 7) ** 2 + 45,
        4 * a + 5 * b - 3 * g + 9 * h - 105,
        10 * a - 8 * b - 17 * g + 2 * h,
        -8 * a + 2 * b + 5 * i - 2 * j - 12,
        3 * (a - 2) ** 2 + 4 * (b - 3) ** 2 + 2 * c**2 - 7 * d - 120,
        5 * a**2 + 8 * b + (c - 6) ** 2 - 2 * d - 40,
        a**2 + 2 * (b - 2) ** 2 - 2 * a * b + 14 * e - 6 * f,
        0.5 * (a - 8) ** 2 + 2 * (b - 4) ** 2 + 3 * e**2 - f - 30,
        -3 * a + 6 * b + 12 * (i - 8) ** 2 - 7 * j,
    ]


def g08(a, b):
    cost = -(np.sin(2 * np.pi * a) ** 3) * np.sin(2 * np.pi * b) / (a**3 * (a + b))
    return [cost, a**2 - b + 1, 1 - a + (b - 4) ** 2]


def g09(a, b, c, d, e, f, g):
    cost = (a - 10) ** 2 + 5 * (b - 12) ** 2 + c**4 + 3 * (d - 11) ** 2 + 10 * e**6
    return [
        cost + 7 * f**2 + g**4 - 4 * f * g - 10 * f - 8 * g,
        2 * a**2 + 3 * b**4 + c + 4 * d**2 + 5 * e - 127,
        7 * a + 3 * b + 10 * c**2 + d - e - 282,
        23 * a + b**2 + 6 * f**2 - 8 * g - 196,
        4 * a**2 + b**2 - 3 * a * b + 2 * c**2 + 5 * f - 11 * g,
    ]


def g10(a, b, c, d, e, f, g, h):
    return [
        a + b + c,
        0.0025 * (d + f) - 1,
        0.0025 * (e + g - d) - 1,
        0.01 * (h - e) - 1,
        100 * a - a * f + 833.33252 * d - 83333.333,
        b * (d - g) + 1250 * (e - d),
        c * (e - h) - 2500 * e + 1250000,
    ]


def g18(a, b, c, d, e, f, g, h, i):
    sides = [(c, d), (0, i), (e, f), (a, b - i), (a - e, b - f), (a - g, b - h), (c - e, d - f)]
    sides += [(c - g, d - h), (g, h - i)]
    areas = [b * c - a * d, -c * i, e * i, f * g - e * h]
    return [sum(areas) / 2, *(x**2 + y**2 - 1 for x, y in sides), *areas]


def g24(a, b):
    first = -2 * a**4 + 8 * a**3 - 8 * a**2 + b - 2
    return [-a - b, first, -4 * a**4 + 32 * a**3 - 88 * a**2 + 96 * a + b - 36]


# The formula, the bounds and the best known value.
PROBLEMS = {
    name: (formula, [(variable.low, variable.high) for variable in variables.values()], best)
    for name, (formula, variables, best) in STATEMENTS.items()
}
PROBLEMS["pressure_vessel"] = (*PROBLEMS["pressure_vessel"][:2], 5885.332773)  # with plates of any thickness
PROBLEMS |= {
    "g01": (g01, [(0, 1)] * 9 + [(0, 100)] * 3 + [(0, 1)], -15),
    "g04": (g04, [(78, 102), (33, 45)] + [(27, 45)] * 3, -30665.53867),
    "g06": (g06, [(13, 100), (0, 100)], -6961.813876),
    "g07": (g07, [(-10, 10)] * 10, 24.30620907),
    "g08": (g08, [(1e-5, 10)] * 2, -0.09582504142),
    "g09": (g09, [(-10, 10)] * 7, 680.6300574),
    "g10": (g10, [(100, 10000)] + [(1000, 10000)] * 2 + [(10, 1000)] * 5, 7049.248021),
    "g18": (g18, [(-10, 10)] * 8 + [(0, 20)], -0.8660254038),
    "g24": (g24, [(0, 3), (0, 4)], -5.508013272),
}
