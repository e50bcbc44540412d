"""The local model of a descent: one Gaussian process for the cost and every constraint.

Points are offsets from the best design, in the descent's metric. As in `model.py`, the covariance is a sum
of simple explanations whose weights follow the evidence.
"""

import numpy as np

from nkcore.lem.improved.algebra import invert_lower
from nkcore.lem.improved.warps import likeliest_warp

# A slope; a round bowl; the last model's bowl; a bowl along the axes; any bowl; smooth variation; noise;
# and noise that grows with the distance.
SLOPE, ROUND, CARRIED, AXES, QUADRATIC, SMOOTH, NOISE, FAR = range(8)
PRIOR = np.array([1, 1, 1, 0.1, 0.03, 0.03, 1e-7, 1e-6])
LEAST = np.array([1e-2, 1e-4, 1e-4, 1e-7, 1e-7, 1e-8, 1e-13, 1e-12])
LEVEL = 10.0  # the variance of the constant term
RATE = 2.0  # of smooth variation (Matérn 5/2), where the known designs lie about 1 from the best


class Surrogate:
    def __init__(self) -> None:
        self._weights, self._fits = PRIOR, 0

    def fit(self, points: np.ndarray, values: np.ndarray, axes: np.ndarray, carried: np.ndarray) -> None:
        """`values` has a column for each output. `points @ axes` are offsets along the variables.

        `carried` is a Hessian that the cost may still have.
        """
        radii = np.vecdot(points, points)
        self._scale = float(np.sqrt(radii.mean())) or 1.0
        z, radii = points / self._scale, radii / self._scale**2
        axes = axes / np.linalg.norm(axes, axis=0)
        squares, bowl = (z @ axes) ** 2, np.vecdot(z @ carried, z)
        size = np.sqrt(bowl @ bowl / len(z)) + 1e-150
        bowl /= size
        parts = np.empty((NOISE, len(z), len(z)))
        np.matmul(z, z.T.copy(), out=parts[SLOPE])
        np.multiply(radii[:, None], radii, out=parts[ROUND])
        np.multiply(bowl[:, None], bowl, out=parts[CARRIED])
        np.matmul(squares, squares.T.copy(), out=parts[AXES])
        np.square(parts[SLOPE], out=parts[QUADRATIC])
        apart = RATE * np.sqrt(np.maximum(radii[:, None] + radii - 2 * parts[SLOPE], 0))
        parts[SMOOTH] = (1 + apart * (1 + apart / 3)) * np.exp(-apart)
        flat, noises = parts.reshape(NOISE, -1), np.array([np.ones(len(z)), radii**3])
        weights = self._weights
        covariance = (weights[:NOISE] @ flat).reshape(len(z), -1) + LEVEL
        covariance.flat[:: len(z) + 1] += weights[NOISE:] @ noises + 1e-14 * covariance.diagonal()
        inverse = np.zeros_like(covariance)
        invert_lower(np.linalg.cholesky(covariance), inverse)
        self.warp = likeliest_warp(values, inverse, len(z) > z.shape[1] + 3)
        values = self.warp.forward(values)
        white = inverse @ values
        own = inverse.T @ white
        self._fits += 1
        if self._fits % (1 + z.shape[1] // 11) == 0 and len(z) > z.shape[1] + 1:
            self._reweigh(flat, noises, inverse, own / np.sqrt((white * white).mean(axis=0) + 1e-100))
        self._z, self._smooth, self._level = z, weights[SMOOTH] * own, LEVEL * own.sum(axis=0)
        self._slopes = weights[SLOPE] * own.T @ z
        self._bowls = weights[QUADRATIC] * (own.T[:, None, :] * z.T) @ z
        self._bowls += weights[AXES] * ((own.T @ squares)[:, None, :] * axes) @ axes.T
        self._bowls += (weights[CARRIED] / size * bowl @ own)[:, None, None] * carried
        self._bowls += (weights[ROUND] * radii @ own)[:, None, None] * np.eye(z.shape[1])
        self.centre = self.at(np.zeros(z.shape[1]))

    def _reweigh(self, parts: np.ndarray, noises: np.ndarray, inverse: np.ndarray, own: np.ndarray) -> None:
        """An explanation gains weight if, over all outputs, it explains more than expected."""
        explained, expected = (
            np.concatenate([parts @ matrix.ravel(), noises @ matrix.diagonal()])
            for matrix in (own @ own.T.copy() / own.shape[1], inverse.T.copy() @ inverse)
        )
        weights = self._weights * np.clip(explained / np.maximum(expected, 1e-100), 0.1, 10) ** 0.6
        self._weights = np.maximum(weights / weights.max(), LEAST)

    def predict(self, step: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        """The outputs after a step from the best design, which has these."""
        return self.warp.backward(self.warp.forward(outputs) + self.at(step)[0] - self.centre[0])

    def at(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each output's value and gradient."""
        z = point / self._scale
        offsets = RATE * (z - self._z)
        apart = np.sqrt(np.vecdot(offsets, offsets))
        decay, turned = np.exp(-apart), self._bowls @ z
        values = (
            self._level + (self._slopes + turned) @ z + ((1 + apart * (1 + apart / 3)) * decay) @ self._smooth
        )
        gradients = self._slopes + 2 * turned - RATE / 3 * (self._smooth.T * ((1 + apart) * decay)) @ offsets
        return values, gradients / self._scale

    def hessian(self, shares: np.ndarray) -> np.ndarray:
        """Of a weighted sum of the outputs."""
        offsets = RATE * self._z
        apart = np.sqrt(np.vecdot(offsets, offsets))
        pull = RATE**2 / 3 * (self._smooth @ shares) * np.exp(-apart)
        hessian = 2 * (self._bowls.T @ shares) + (offsets.T * pull) @ offsets
        hessian.flat[:: len(hessian) + 1] -= pull @ (1 + apart)
        return hessian / self._scale**2
