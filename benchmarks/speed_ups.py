"""A peer's evaluations over ours, with an interval."""

import numpy as np

RESAMPLES = 2000


def speed_up(peer: np.ndarray, own: np.ndarray) -> str:
    """The geometric mean of the ratios of medians, and its 95% bootstrap interval over runs.

    Both are evaluations by problem and run, in which a failed run counts as the budget.
    """
    rng = np.random.default_rng(0)

    def log_medians(counts: np.ndarray) -> np.ndarray:
        resampled = np.array([rng.choice(runs, (RESAMPLES, len(runs))) for runs in counts])
        return np.log(np.median(resampled, axis=2)).mean(axis=0)

    low, high = np.exp(np.percentile(log_medians(peer) - log_medians(own), [2.5, 97.5]))
    mean = np.exp(np.log(np.median(peer, axis=1) / np.median(own, axis=1)).mean())
    return f"{mean:.2f} ({low:.2f} to {high:.2f})"
