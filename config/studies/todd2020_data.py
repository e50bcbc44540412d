"""For `nkcore check`: the numbers behind the figures of Todd et al., in their repository's folder viz/."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

# The authors give no errors, so only the differences are judged.
LIMITS = {
    "rms_z": np.inf,
    "largest_z": np.inf,
    "rms_difference": {"peak_best": 0.0045},
    "largest_difference": 0.02,
}
SCHEDULES = ("0:100", "1:50", "4:20", "9:10", "19:5", "49:2", "100:0")
INHERITANCES = {"nonlamarck": "darwinian", "lamarck": "lamarckian"}


def read(folder: Path) -> Iterator[dict]:
    for genes, ending in product(("steepest", "stochastic"), INHERITANCES):
        name = f"5000_{genes}_{ending}.dat"
        shared = {
            "group": name,
            "replicates": 5000,
            "genes_examined": genes,
            "inheritance": INHERITANCES[ending],
        }
        for (k, at), value in np.ndenumerate(_numbers(folder / name, (15, 7))):
            yield shared | {"k": k, "schedule": SCHEDULES[at], "peak_best": value}
    for at, (letter, series) in product((0, 3, 6), {"b": "best", "a": "mean"}.items()):
        name = f"c{at}_{letter}_m.dat"
        shared = {"group": name, "replicates": 5000, "genes_examined": "steepest", "inheritance": "darwinian"}
        for step, value in enumerate(_numbers(folder / name, (100,)), 1):
            yield shared | {"k": 6, "schedule": SCHEDULES[at], "step": step, series: value}


def _numbers(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    try:
        values = np.loadtxt(path, delimiter=",", encoding="utf-8-sig")
    except ValueError as error:
        raise ValueError(f"{path} is not one of the authors' tables: {error}") from None
    if values.shape != shape:
        raise ValueError(f"{path} should have the shape {shape}, but has {values.shape}")
    return values
