"""The best step within a trust region, by the surrogate. The region is the unit ball."""

import numpy as np

from nkcore.lem.improved.knobs import P
from nkcore.lem.improved.surrogate import Surrogate

PENALTY = 1e3  # on the worst violation, where the cost and the constraints have slopes of about 1


def _in_ball(gradient: np.ndarray, hessian: np.ndarray, radius: float) -> np.ndarray:
    curvatures, axes = np.linalg.eigh(hessian)
    slopes = gradient @ axes
    curvatures += max(0, (np.abs(slopes) / radius - curvatures).max()) + 1e-12 * np.abs(curvatures).max() + 1e-100
    step = slopes / curvatures
    for _ in range(8):  # Newton's method on the damping (Moré and Sorensen)
        if (length := (step @ step) ** 0.5) < 1.02 * radius:
            break
        curvatures += (length / radius - 1) * length**2 / (step @ (step / curvatures))
        step = slopes / curvatures
    return -axes @ step


def bounded_step(
    gradient: np.ndarray, hessian: np.ndarray, axes: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """The least of a quadratic, with `step @ axes` between `low` and `high`. A variable that hits a bound stays."""
    step, pinned = _in_ball(gradient, hessian, 1), np.zeros(len(low), bool)
    reached = np.zeros(len(low))
    for _ in range(P("pins",4)):
        moves = step @ axes
        beyond = ((moves < low) | (moves > high)) & ~pinned
        if not beyond.any():
            break
        allowed = np.clip(moves, low, high)
        shares = np.where(beyond, (allowed - reached) / np.where(beyond, moves - reached, 1), 1)
        beyond &= shares <= shares.min() + 0.2
        reached = np.where(beyond, allowed, reached + shares.min() * (moves - reached))
        pinned |= beyond
        count = pinned.sum()
        basis, triangle = np.linalg.qr(axes[:, pinned], mode="complete")
        step, rest = basis[:, :count] @ np.linalg.solve(triangle[:count].T, reached[pinned]), basis[:, count:]
        if count == len(low) or step @ step >= 1:
            break
        step += rest @ _in_ball((gradient + hessian @ step) @ rest, rest.T @ hessian @ rest, (1 - step @ step) ** 0.5)
    return step


def constrained_step(
    surrogate: Surrogate, units: np.ndarray, shifts: np.ndarray, axes: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The step of least cost among those that violate least, and the constraints' multipliers."""
    from scipy.optimize import minimize  # slow to import, and only constraints need it

    n, lengths = len(low), np.sqrt(np.vecdot(axes.T, axes.T))
    walls, room = np.concatenate([axes / lengths, -axes / lengths], axis=1).T, np.concatenate([-low, high]) / np.tile(lengths, 2)
    walls, room = walls[room < 1], room[room < 1]
    known: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}

    def once(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if (key := x.tobytes()) not in known:
            values, gradients = surrogate.at(x[:n])
            known[key] = values / units + shifts, gradients / units[:, None]
        return known[key]

    start = np.zeros(n + 1)
    values = once(start)[0]
    m, start[n] = len(values) - 1, max(values[1:].max(), 0)
    jacobian = np.zeros((m + len(room) + 2, n + 1))
    jacobian[:m, n], jacobian[m:-2, :n], jacobian[-1, n] = 1, walls, 1
    penalty=P("pen",100)

    def slacks(x: np.ndarray) -> np.ndarray:
        return np.concatenate([x[n] - once(x)[0][1:], room + walls @ x[:n], [1 - x[:n] @ x[:n], x[n]]])

    def slopes(x: np.ndarray) -> np.ndarray:
        jacobian[:m, :n], jacobian[-2, :n] = -once(x)[1][1:], -2 * x[:n]
        return jacobian

    found = minimize(
        lambda x: once(x)[0][0] + penalty * x[n],
        start,
        jac=lambda x: np.append(once(x)[1][0], penalty),
        method="SLSQP",
        constraints={"type": "ineq", "fun": slacks, "jac": slopes},
        options={"maxiter": P("it",20), "ftol": 1e-6},
    )
    step = np.nan_to_num(found.x[:n])
    return step / max(1, float(np.linalg.norm(step))), found.multipliers[:m]
