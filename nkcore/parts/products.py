"""`genes @ weights`, for compiled parts. numba's own product takes only floats, and genes are integers."""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload


def _vectors(a: np.ndarray, b: np.ndarray) -> Any:
    if len(a) != len(b):
        raise ValueError("the vectors differ in length")
    total = 0
    for at in range(len(a)):
        total += a[at] * b[at]
    return total


def _matrix_by_vector(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([row @ b for row in a])


def _vector_by_matrix(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return b.T @ a


def _product(a: Any, b: Any) -> Any:
    if not all(isinstance(one, types.Array) and one.dtype in (types.int64, types.float64) for one in (a, b)):
        return None
    versions = {(1, 1): _vectors, (2, 1): _matrix_by_vector, (1, 2): _vector_by_matrix}
    return versions.get((a.ndim, b.ndim)) if types.int64 in (a.dtype, b.dtype) else None


def teach_numba() -> None:
    for function in (operator.matmul, np.dot):
        overload(function, jit_options={"forceinline": True}, strict=False)(_product)
