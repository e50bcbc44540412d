"""The best step within a trust region, by the surrogate. The region is the unit ball."""

import numpy as np

from nkcore.lem.improved.surrogate import Surrogate

PENALTY = 100.0  # on the worst violation, where the cost and the constraints have slopes of about 1


def _in_ball(gradient: np.ndarray, hessian: np.ndarray, radius: float) -> np.ndarray:
    curvatures, axes = np.linalg.eigh(hessian)
    slopes = gradient @ axes
    curvatures += (
        max(0, (np.abs(slopes) / radius - curvatures).max()) + 1e-12 * np.abs(curvatures).max() + 1e-100
    )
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
    """The least of a quadratic, with `step @ axes` from `low` to `high`. What hits a bound stays there."""
    step, pinned = _in_ball(gradient, hessian, 1), np.zeros(len(low), bool)
    reached = np.zeros(len(low))
    for _ in range(4):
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
        step += rest @ _in_ball(
            (gradient + hessian @ step) @ rest, rest.T @ hessian @ rest, (1 - step @ step) ** 0.5
        )
    return step


def _multipliers(gradient: np.ndarray, normals: np.ndarray, slacks: np.ndarray) -> np.ndarray:
    """How hard the cost's gradient presses on each limit that the step touches."""
    from scipy.optimize import nnls

    touched, multipliers = slacks < 1e-4, np.zeros(len(slacks))
    if touched.any() and np.isfinite(normals).all():
        multipliers[touched] = nnls(normals[touched].T, gradient, maxiter=100 * len(slacks))[0]
    return multipliers


def constrained_step(
    surrogate: Surrogate,
    units: np.ndarray,
    shifts: np.ndarray,
    axes: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The step of least cost among those that violate least, and the constraints' multipliers.

    Each output is divided by its unit and then shifted. The solver's last variable is the worst violation.
    """
    from scipy.optimize import minimize  # slow to import, and only constraints need it

    n, lengths = len(low), np.sqrt(np.vecdot(axes.T, axes.T))
    walls, room = (
        np.concatenate([axes / lengths, -axes / lengths], axis=1).T,
        np.concatenate([-low, high]) / np.tile(lengths, 2),
    )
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

    def slacks(x: np.ndarray) -> np.ndarray:
        return np.concatenate([x[n] - once(x)[0][1:], room + walls @ x[:n], [1 - x[:n] @ x[:n], x[n]]])

    def slopes(x: np.ndarray) -> np.ndarray:
        jacobian[:m, :n], jacobian[-2, :n] = -once(x)[1][1:], -2 * x[:n]
        return jacobian

    found = minimize(
        lambda x: once(x)[0][0] + PENALTY * x[n],
        start,
        jac=lambda x: np.append(once(x)[1][0], PENALTY),
        method="SLSQP",
        constraints={"type": "ineq", "fun": slacks, "jac": slopes},
        options={"maxiter": 20, "ftol": 1e-6},
    )
    step = np.nan_to_num(found.x[:n])
    return step / max(1, float(np.linalg.norm(step))), _multipliers(
        np.append(once(found.x)[1][0], PENALTY), slopes(found.x), slacks(found.x)
    )[:m]
