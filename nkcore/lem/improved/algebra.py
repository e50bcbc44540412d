"""The model's compiled inner loops. Each runs along rows, so that it vectorises."""

import numpy as np

from nkcore.compiled.jit import lean_kernel


@lean_kernel
def add_matches(first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> None:
    """For each row of `first` and each column of `second`, count the equal entries."""
    for i in range(len(first)):
        for variable in range(len(second)):
            label = first[i, variable]
            for j in range(second.shape[1]):
                counts[i, j] += np.float32(label == second[variable, j])


@lean_kernel
def add_curved(
    products: np.ndarray, first: np.ndarray, second: np.ndarray, weights: np.ndarray, total: np.ndarray
) -> None:
    """Add the covariances that follow from inner products and from the squared lengths of both sides.

    `weights` are those of the quadratic, the broad and the fine explanation, then the last two's rates.
    """
    quadratic, broad, fine, broad_rate, fine_rate = weights[0], weights[1], weights[2], weights[3], weights[4]
    for i in range(len(first)):
        for j in range(len(second)):
            product = products[i, j]
            distance = max(first[i] + second[j] - 2 * product, 0.0)
            far, near = 1 / (1 + broad_rate * distance), 1 / (1 + fine_rate * distance)
            total[i, j] += quadratic * product * product + broad * far * far + fine * near * near


@lean_kernel
def solve_factored(lower: np.ndarray, values: np.ndarray) -> None:
    """Replace `values` by x, where `lower @ lower.T @ x = values`."""
    for i in range(len(values)):
        rest = values[i]
        for j in range(i):
            rest -= lower[i, j] * values[j]
        values[i] = rest / lower[i, i]
    for i in range(len(values) - 1, -1, -1):
        solved = values[i] = values[i] / lower[i, i]
        for j in range(i):
            values[j] -= lower[i, j] * solved


@lean_kernel
def invert_lower(lower: np.ndarray, inverse: np.ndarray) -> None:
    """Fill `inverse`, which is zero, with the inverse of a lower triangular matrix."""
    for i in range(len(lower)):
        row = inverse[i]
        row[i] = 1 / lower[i, i]
        for k in range(i):
            factor, earlier = lower[i, k] * row[i], inverse[k]
            for j in range(k + 1):
                row[j] -= factor * earlier[j]
