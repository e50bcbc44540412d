"""A trust region: an ellipsoid of offsets, in units of each variable's range."""

import numpy as np

from nkcore.lem.improved.knobs import P

FIRST_RADIUS = 0.2


class Region:
    """The offsets `step @ axes`, for steps no longer than 1. Its shape follows the cost's curvature."""

    def __init__(self, n: int) -> None:
        self.radius = P("r0", FIRST_RADIUS)
        self._shape, self._inverse = np.eye(n), np.eye(n)
        self.hessian = np.zeros((n, n))  # the latest, with respect to steps, up to a factor

    @property
    def axes(self) -> np.ndarray:
        return self._shape * self.radius

    def steps(self, offsets: np.ndarray) -> np.ndarray:
        return offsets @ self._inverse / self.radius

    def bend(self, hessian: np.ndarray, rate: float) -> None:
        """Narrow the directions in which the cost curves most, keeping the volume."""
        curvatures, directions = np.linalg.eigh(hessian)
        sizes = np.abs(curvatures)
        logs = np.log(sizes + P("floor", 0.03) * sizes.mean() + 1e-100)
        stretch = np.exp(rate / 2 * (logs - logs.mean()))
        inverse, shape = self._inverse @ (directions * stretch), (directions / stretch).T @ self._shape
        if np.vdot(inverse, inverse) * np.vdot(shape, shape) > 1e16:  # beyond this, rounding rules
            self.hessian = hessian / (sizes.max() + 1e-100)
            return
        self._inverse, self._shape = inverse, shape
        self.hessian = np.diag(curvatures / stretch**2 / (sizes.max() + 1e-100))
