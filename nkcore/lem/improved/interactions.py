"""Which variables act together: the cost as a sum of a few terms, found by stepwise regression.

A term is a rule with a weight. It names some genes, and adds its weight where a design has them all.
"""

import math

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from nkcore.lem.improved.genes import Genes

Term = tuple[int, ...]

LONGEST = 6  # genes in a term
BEAM = 60  # terms of each length that are extended
ROUNDS = 10
FULLEST = 0.45  # longer terms for each design that the single genes leave; more would fit anything
LENIENCE = 0.35  # for pairs, during a fit: while many true ones are missing, none of them stands out
EXACT = 1e-9  # of the costs' variance


class Interactions:
    """Every gene has a term of its own. Longer terms must earn their place."""

    def __init__(self, genes: Genes) -> None:
        self._genes, self._longer = genes, list[Term]()
        self._singles: list[Term] = [(), *((int(g),) for g in np.setdiff1d(range(genes.count), genes.first))]

    def fit(self, designs: np.ndarray, costs: np.ndarray) -> tuple[list[Term], np.ndarray]:
        """Terms and their weights. The costs must be finite and vary. A fit goes on from the one before."""
        has = np.zeros((self._genes.count, len(designs)), np.float32)
        has[designs, np.arange(len(designs))[:, None]] = 1
        values = costs / np.abs(costs).max()
        values = (values - values.mean()) / values.std()
        for _ in range(ROUNDS):
            before = self._longer
            self._longer = self._pruned(has, values, before + self._additions(has, values), LENIENCE)[0]
            if self._longer == before:
                break
        self._longer, weights = self._pruned(has, values, self._longer, 1)
        return (self._singles + self._longer)[1:], weights[1:]

    def _evidence_needed(self, terms: list[Term], strictness: float) -> np.ndarray:
        """The squared z-score that the best of all terms of this length would reach by chance."""
        count = len(self._singles)
        by_length = [2 * math.log(math.comb(count, k) * 2 ** max(k - 2, 0) + 1) for k in range(LONGEST + 1)]
        return np.array([by_length[len(term)] * (strictness if len(term) == 2 else 1) for term in terms])

    def _additions(self, has: np.ndarray, values: np.ndarray) -> list[Term]:
        """Forward selection among the candidates, by a Cholesky factor that grows a row at a time."""
        known = _met(has, self._singles + self._longer)
        factor = np.linalg.cholesky(_gram(known))
        residuals = values - cho_solve((factor, True), known @ values) @ known
        rest, freedom = residuals @ residuals, len(values) - len(known)
        if rest < EXACT * len(values):
            return []
        candidates = self._candidates(has, residuals)
        met = _met(has, candidates)
        overlap = solve_triangular(factor, (known @ met.T).astype(float), lower=True)
        gram, pull = met @ met.T - overlap.T @ overlap, met @ residuals
        sizes, needed = gram.diagonal().copy(), self._evidence_needed(candidates, LENIENCE)
        room = max(
            0, min(freedom // 4, int(FULLEST * (len(values) - len(self._singles))) - len(self._longer), 100)
        )
        rows, added = np.zeros((room, len(candidates))), []
        for step in range(room):
            gains = np.where(sizes > 1e-3, pull**2 / np.maximum(sizes, 1e-3), 0)
            best = int((gains / needed).argmax())
            if gains[best] * (freedom - step) < needed[best] * rest or rest < EXACT * len(values):
                break
            root = math.sqrt(sizes[best])
            rows[step] = (gram[best] - rows[:step, best] @ rows[:step]) / root
            pull, sizes = pull - rows[step] * pull[best] / root, sizes - rows[step] ** 2
            rest -= gains[best]
            added.append(candidates[best])
        return added

    def _candidates(self, has: np.ndarray, residuals: np.ndarray) -> list[Term]:
        """A beam search from short terms to long ones, which also varies the terms that are in."""
        shorter = [term[:i] + term[i + 1 :] for term in self._longer for i in range(len(term))]
        found = [term for term in shorter if len(term) > 1]
        beam: list[Term] = [(gene,) for gene in range(len(has))]
        weighted = has * residuals.astype(np.float32)
        for length in range(1, LONGEST):
            parents = list(dict.fromkeys(beam + [t for t in self._longer + shorter if len(t) == length]))
            met = _met(has, parents)
            counts = met @ has.T
            scores = (met @ weighted.T) ** 2 / (counts + 1)
            scores[(counts < 3) | (counts == met.sum(axis=1, keepdims=True))] = 0
            if length == 1:  # all four terms of two bits say the same
                scores[self._genes.first[self._genes.levels == 2]] *= 1e-6
                scores[:, self._genes.first[self._genes.levels == 2]] *= 1e-6
            count = min(BEAM * (6 if length == 1 else 2), int(np.count_nonzero(scores)))
            if not count:
                break
            at, extra = np.divmod(np.argpartition(-scores.ravel(), count - 1)[:count], len(has))
            beam = [tuple(sorted((*parents[i], g))) for i, g in zip(at, extra.tolist(), strict=True)]
            found += beam
            if length == 1:
                beam = self._variants(beam[:BEAM] + [t for t in self._longer if len(t) == 2][-BEAM:])
        return list(dict.fromkeys(found)) or [(0, 0)]

    def _variants(self, pairs: list[Term]) -> list[Term]:
        """The pairs, and those with either value of a bit, from which longer terms may grow."""
        genes = self._genes
        other = np.arange(genes.count)
        bits = genes.first[genes.levels == 2]
        other[bits], other[bits + 1] = bits + 1, bits
        return [(c, d) for a, b in pairs for c in (a, int(other[a])) for d in (b, int(other[b]))]

    def _pruned(
        self, has: np.ndarray, values: np.ndarray, longer: list[Term], strictness: float
    ) -> tuple[list[Term], np.ndarray]:
        """Backward elimination: the longer terms that stay, and the weights of all."""
        met, start = _met(has, self._singles + longer), len(self._singles)
        inverse = cho_solve(cho_factor(_gram(met)), np.eye(len(met)))
        weights = inverse @ (met @ values)
        rest = max(((values - weights @ met) ** 2).sum(), EXACT * len(values))
        needed, kept = self._evidence_needed(longer, strictness), np.ones(len(met), bool)
        while kept[start:].any():
            losses = np.where(kept, weights**2 / np.maximum(inverse.diagonal(), 1e-300), np.inf)[start:]
            worst = int((losses / needed).argmin())
            if losses[worst] * (len(values) - kept.sum()) >= needed[worst] * rest:
                break
            column = inverse[start + worst].copy()
            weights -= column * weights[start + worst] / column[start + worst]
            inverse -= np.outer(column, column / column[start + worst])
            rest, kept[start + worst] = rest + losses[worst], False
        return [term for term, stays in zip(longer, kept[start:], strict=True) if stays], weights[kept]


def _met(has: np.ndarray, terms: list[Term]) -> np.ndarray:
    """By term and design, 1 where the design has all of the term's genes."""
    met = np.ones((len(terms), has.shape[1]), np.float32)
    for row, term in zip(met, terms, strict=True):
        for gene in term:
            row *= has[gene]
    return met


def _gram(met: np.ndarray) -> np.ndarray:
    return met @ met.T + 1e-7 * np.eye(len(met))
