"""The compiled heart of AQ: the star of one seed, searched with a beam.

A partial rule is a list of cuts. A cut is a pair (variable, negative example): the seed extended
against that example in that variable. It rules out the example's value and, if the variable is
ordered, every value beyond it as seen from the seed.
"""

import numpy as np

from nkcore.compiled.jit import inline, kernel


@inline
def _ruled_out(seed: float, negative: float, nominal: bool) -> tuple[float, float]:
    """The closed interval that a cut removes."""
    if nominal:
        return negative, negative
    return (negative, np.inf) if seed < negative else (-np.inf, negative)


@inline
def _covers(cuts: np.ndarray, gaps: np.ndarray, row: np.ndarray) -> bool:
    """`cuts[0]` counts the rule's cuts; cut i is in variable `cuts[i]` and removes `gaps[i]`."""
    for i in range(1, cuts[0] + 1):  # noqa: SIM110  (numba has no generators here)
        if gaps[i, 0] <= row[cuts[i]] <= gaps[i, 1]:
            return False
    return True


@inline
def _offer(beam: np.ndarray, score: float, parent: int, variable: int) -> None:
    """Insert a candidate into the beam, whose rows are (score, parent, variable), best first."""
    place = len(beam) - 1
    if score <= beam[place, 0]:
        return
    while place > 0 and score > beam[place - 1, 0]:
        for field in range(3):
            beam[place, field] = beam[place - 1, field]
        place -= 1
    beam[place, 0], beam[place, 1], beam[place, 2] = score, parent, variable


@inline
def _score_cuts(
    cuts: np.ndarray, gaps: np.ndarray, positives: np.ndarray, removed: np.ndarray, scores: np.ndarray
) -> None:
    """The criterion for one more cut in each variable: most positives covered, then fewest conditions."""
    n = len(scores)
    for j in range(n):
        scores[j] = -1.0
    conditions = 0
    for i in range(1, cuts[0] + 1):
        conditions += scores[cuts[i]] < 0
        scores[cuts[i]] = 0.0
    for j in range(n):
        scores[j] -= conditions
    for p in range(len(positives)):
        if _covers(cuts, gaps, positives[p]):
            for j in range(n):
                value = positives[p, j]
                scores[j] += (n + 1.0) * ((value < removed[0, j]) | (value > removed[1, j]))


@inline
def _drop_needless(cuts: np.ndarray, gaps: np.ndarray, negatives: np.ndarray) -> None:
    """Later cuts often rule out all that an earlier one was made for. An empty gap marks such a cut."""
    for i in range(1, cuts[0] + 1):
        start, gaps[i, 0] = gaps[i, 0], np.nan
        for e in range(len(negatives)):
            if _covers(cuts, gaps, negatives[e]):
                gaps[i, 0] = start
                break


@kernel
def best_of_star(
    positives: np.ndarray, negatives: np.ndarray, nominal: np.ndarray, luck: np.ndarray, maxstar: int
) -> tuple[np.ndarray, np.ndarray]:
    """The best rule that covers the seed, `positives[0]`, and no negative. No negative may equal the seed.

    `luck`, from 0 to 1 for each variable, breaks the criterion's ties. Returns the variable of each
    cut and the interval that it removes; an interval that starts with NaN removes nothing.
    """
    seed, n = positives[0], len(nominal)
    # Two stars take turns as the current one and the next.
    cuts = np.empty((2 * maxstar, len(negatives) + 1), np.int64)
    gaps = np.empty((2 * maxstar, len(negatives) + 1, 2))
    beam, removed = np.empty((2 * maxstar, 3)), np.empty((2, n))
    scores = np.empty(n)
    now, size, cuts[0, 0], beam[0, 0] = 0, 1, 0, 0.0
    for e in range(len(negatives)):
        negative, after = negatives[e], maxstar - now
        for s in range(after, after + maxstar):
            beam[s, 0] = -np.inf
        for s in range(now, now + size):
            if not _covers(cuts[s], gaps[s], negative):
                _offer(beam[after : after + maxstar], beam[s, 0], s, -1)
                continue
            for j in range(n):
                removed[0, j], removed[1, j] = _ruled_out(seed[j], negative[j], nominal[j])
            _score_cuts(cuts[s], gaps[s], positives, removed, scores)
            for j in range(n):
                if seed[j] != negative[j]:
                    _offer(beam[after : after + maxstar], scores[j] + 0.5 * luck[j], s, j)
        now, size = after, 0
        while size < maxstar and beam[now + size, 0] > -np.inf:
            s = now + size
            parent, j = int(beam[s, 1]), int(beam[s, 2])
            for i in range(cuts[parent, 0] + 1):
                cuts[s, i] = cuts[parent, i]
                gaps[s, i, 0], gaps[s, i, 1] = gaps[parent, i, 0], gaps[parent, i, 1]
            if j >= 0:
                cuts[s, 0] += 1
                i = cuts[s, 0]
                cuts[s, i], gaps[s, i, 0], gaps[s, i, 1] = j, removed[0, j], removed[1, j]
            size += 1
    _drop_needless(cuts[now], gaps[now], negatives)
    return cuts[now, 1 : cuts[now, 0] + 1], gaps[now, 1 : cuts[now, 0] + 1]
