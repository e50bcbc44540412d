"""A trust region: an ellipsoid of offsets, in units of each variable's range."""

import numpy as np

FIRST_RADIUS = 0.2
FLATTEST = 0.03  # no direction counts as flatter than this share of the mean curvature


class Region:
    """The offsets `step @ axes`, for steps no longer than 1. Its shape follows the cost's curvature."""

    def __init__(self, n: int) -> None:
        self.radius = FIRST_RADIUS
        self._shape, self._inverse = np.eye(n), np.eye(n)
        self.hessian = np.zeros((n, n))  # the latest, with respect to steps, up to a factor
        self._bends, self._owed = 0, 0.0

    @property
    def axes(self) -> np.ndarray:
        return self._shape * self.radius

    def steps(self, offsets: np.ndarray) -> np.ndarray:
        return offsets @ self._inverse / self.radius

    def bend(self, hessian: np.ndarray, rate: float) -> None:
        """Narrow the directions in which the cost curves most, keeping the volume."""
        self.hessian = hessian / (np.abs(hessian).max() + 1e-100)
        self._owed += rate
        self._bends += 1
        if self._bends % (1 + len(hessian) // 11):  # decompositions grow costly with the size
            return
        rate, self._owed = self._owed, 0.0
        curvatures, directions = np.linalg.eigh(hessian)
        sizes = np.abs(curvatures)
        logs = np.log(sizes + FLATTEST * sizes.mean() + 1e-100)
        stretch = np.exp(rate / 2 * (logs - logs.mean()))
        inverse, shape = self._inverse @ (directions * stretch), (directions / stretch).T @ self._shape
        if np.vdot(inverse, inverse) * np.vdot(shape, shape) > 1e16:  # beyond this, rounding rules
            return
        self._inverse, self._shape = inverse, shape
        self.hessian = np.diag(curvatures / stretch**2 / (sizes.max() + 1e-100))
