"""The Darwinian mode's operators: crossover and mutation, compiled.

Reals and integers get simulated binary crossover (SBX) and polynomial mutation, both Deb's.
Nominal values are exchanged between the children, and mutate to any other value.
"""

import numpy as np

from nkcore.compiled.jit import inline, kernel
from nkcore.lem.space import INTEGER, NOMINAL, REAL


@inline
def _sbx(a: float, b: float, draw: float, eta: float) -> tuple[float, float]:
    spread = (2 * draw if draw <= 0.5 else 0.5 / (1 - draw)) ** (1 / (eta + 1))
    middle, half = (a + b) / 2, spread * (a - b) / 2
    return middle + half, middle - half


@inline
def _inside(value: float, low: float, high: float, kind: int) -> float:
    return min(max(value if kind == REAL else np.floor(value + 0.5), low), high)


@inline
def _mutated(value: float, domain: tuple[float, float, int], draw: float, eta: float) -> float:
    """Another value, if the variable has one."""
    low, high, kind = domain
    if kind == NOMINAL:
        return (value + 1 + np.floor(draw * high)) % (high + 1)
    step = (1 - (2 * min(draw, 1 - draw)) ** (1 / (eta + 1))) * (high - low)
    if kind == INTEGER:
        step = max(step, 1.0)
    down = value == high or (draw < 0.5 and value > low)
    return _inside(value - step if down else value + step, low, high, kind)


@kernel
def offspring(
    parents: np.ndarray,
    domains: tuple[np.ndarray, np.ndarray, np.ndarray],
    crossover: tuple[float, float],
    mutation: tuple[float, float],
    rng: np.random.Generator,
) -> np.ndarray:
    """Two children for each pair of consecutive rows. `domains` is the space's (low, high, kinds), and
    `crossover` and `mutation` are each (rate, eta)."""
    low, high, kinds = domains
    children = np.empty(parents.shape)
    for i in range(0, len(parents), 2):
        crossing = rng.random() < crossover[0]
        for j in range(len(kinds)):
            a, b = parents[i, j], parents[i + 1, j]
            if crossing and a != b:
                quarter = int(4 * rng.random())  # half are blended and, independently, half exchanged
                if quarter < 2 and kinds[j] != NOMINAL:
                    a, b = _sbx(a, b, rng.random(), crossover[1])
                    a, b = _inside(a, low[j], high[j], kinds[j]), _inside(b, low[j], high[j], kinds[j])
                if quarter % 2:
                    a, b = b, a
            children[i, j], children[i + 1, j] = a, b
    for i in range(len(children)):
        for j in range(len(kinds)):
            if rng.random() < mutation[0]:
                domain = low[j], high[j], kinds[j]
                children[i, j] = _mutated(children[i, j], domain, rng.random(), mutation[1])
    return children
