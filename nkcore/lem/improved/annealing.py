"""The design that a sum of terms rates best, by simulated annealing. It costs no evaluations."""

import numpy as np

from nkcore.compiled.jit import inline, kernel
from nkcore.lem.improved.genes import Genes
from nkcore.lem.improved.interactions import Term


def anneal(
    genes: Genes, terms: list[Term], weights: np.ndarray, sweeps: int, rng: np.random.Generator
) -> np.ndarray:
    # A move sets one gene or all of a term's, which crosses the valley around a deceptive block.
    moves = [(gene,) for gene in range(genes.count)] + [term for term in terms if len(term) > 2]
    holders: list[list[int]] = [[] for _ in range(genes.count)]
    for number, term in enumerate(terms):
        for gene in term:
            holders[gene].append(number)
    design = genes.sample(rng, 1)[0]
    present = set(design.tolist())
    missing = np.array([sum(gene not in present for gene in term) for term in terms])
    sizes = np.abs(weights)
    hottest = sizes.max() + 1e-12
    coldest = hottest / 3000
    temperatures = np.geomspace(hottest / 2, coldest, sweeps)
    _anneal(design, genes.variable, _packed(moves), _packed(holders), weights, missing, temperatures, rng)
    return design


def _packed(lists: list) -> tuple[np.ndarray, np.ndarray]:
    """Where each list starts, and their items."""
    return np.cumsum([0, *map(len, lists)]), np.array([item for items in lists for item in items], np.int64)


@inline
def _swap(
    old: int, new: int, holders: tuple[np.ndarray, np.ndarray], weights: np.ndarray, missing: np.ndarray
) -> float:
    """Put one gene in another's place, and return the change in cost."""
    starts, terms = holders
    change = 0.0
    for at in range(starts[old], starts[old + 1]):
        change -= weights[terms[at]] * (missing[terms[at]] == 0)
        missing[terms[at]] += 1
    for at in range(starts[new], starts[new + 1]):
        missing[terms[at]] -= 1
        change += weights[terms[at]] * (missing[terms[at]] == 0)
    return change


@kernel
def _anneal(
    design: np.ndarray,
    variable: np.ndarray,
    moves: tuple[np.ndarray, np.ndarray],
    holders: tuple[np.ndarray, np.ndarray],
    weights: np.ndarray,
    missing: np.ndarray,
    temperatures: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """`missing` counts the genes of each term that the design lacks."""
    starts, genes = moves
    replaced = genes.copy()
    for temperature in temperatures:
        for _ in range(len(starts) - 1):
            move, change = int(rng.random() * (len(starts) - 1)), 0.0
            for at in range(starts[move], starts[move + 1]):
                replaced[at] = design[variable[genes[at]]]
                if replaced[at] != genes[at]:
                    change += _swap(replaced[at], genes[at], holders, weights, missing)
            accepted = change <= 0 or change < temperature * rng.standard_exponential()
            for at in range(starts[move], starts[move + 1]):
                if accepted:
                    design[variable[genes[at]]] = genes[at]
                elif replaced[at] != genes[at]:
                    _swap(genes[at], replaced[at], holders, weights, missing)
