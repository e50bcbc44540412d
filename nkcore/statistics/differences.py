"""What `compare` returns."""

from typing import Self

import numpy as np

from nkcore.statistics.intervals import Estimate, Levels


class Difference(Estimate):
    """An estimate with the p-value of there being no difference. It unpacks as an `Estimate` does."""

    p_value: float = np.nan
    comparisons: int = 1  # for which its interval and its p-value are corrected

    @classmethod
    def of(cls, found: Estimate, levels: Levels) -> Self:
        """From one whose interval is at all the levels."""
        low, high, _ = np.broadcast_arrays(found.low, found.high, levels.values)
        clearance, at = np.fmax(low, -high), levels.stated
        made = cls(found.mean, found.se, float(low[at]), float(high[at]), found.pairs)
        made.p_value = levels.p_value(clearance, clearance[at] > 0, found.pairs)
        made.comparisons = levels.comparisons
        return made

    def __str__(self) -> str:
        if np.isnan(self.p_value):
            return super().__str__()
        corrected = f", both corrected for {self.comparisons:,} comparisons" * (self.comparisons > 1)
        return f"{super().__str__()}, p = {self.p_value:.2g}{corrected}"
