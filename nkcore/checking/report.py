"""Print a check's table and its verdict."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from nkcore.checking.agreement import Distances, Limits, z_scores
from nkcore.checking.ours import Ours
from nkcore.checking.published import Published

_HEADINGS = ("RMS z", "largest z", "RMS difference", "largest difference")


def report(published: list[Published], found: list[Ours], limits: Limits, replicates: int) -> bool:
    width, faults = max(len(text) for one in published for text in (one.group, one.result, "limit")) + 2, []

    def show(label: str, count: object, cells: Sequence[Any], verdict: str = "") -> None:
        texts = (f"{cell:>{len(heading) + 3}}" for cell, heading in zip(cells, _HEADINGS, strict=True))
        print(f"{label:{width}}{count!s:>8}{''.join(texts)}  {verdict}".rstrip())

    for result in dict.fromkeys(one.result for one in published):
        theirs, own = zip(
            *(two for two in zip(published, found, strict=True) if two[0].result == result), strict=True
        )
        scores, differences = z_scores(theirs, own, replicates)
        limit = limits.of(result, len({repr(one.settings) for one in theirs}))
        groups = defaultdict(list)
        for at, one in enumerate(theirs):
            groups[one.group].append(at)
        show(result, "values", _HEADINGS)
        for group, places in groups.items() if len(groups) > 1 else ():
            far = Distances.of(scores[places], differences[places])
            is_off = far.largest_z > limit.largest_z or far.largest_difference > limit.largest_difference
            show(f"  {group}", len(places), _rounded(far), "FAIL" if is_off else "pass")
        far = Distances.of(scores, differences)
        over = [name for name, size, most in zip(_HEADINGS, far, limit, strict=True) if not size <= most]
        show("  all", len(theirs), _rounded(far), "FAIL" if over else "pass")
        show("  limit", "", [text.replace("inf", "none") for text in _rounded(limit)])
        print()
        if over:
            worst = int(np.abs(np.nan_to_num(scores)).argmax())
            one, mean = theirs[worst], own[worst].mean
            faults.append(
                f"  {result} is over its limit in {', '.join(over)}. Its largest z is at "
                f"{one.place}: {mean:.5g} against the authors' {one.value:.5g}."
            )
    print("\n".join(["Does not agree:", *faults]) if faults else "Agrees.")
    return not faults


def _rounded(far: Distances) -> list[str]:
    forms = zip(far, (".2f", ".2f", ".4f", ".4f"), strict=True)
    return [format(size, form if size == 0 or 1e-3 <= size < 1e4 else ".2g") for size, form in forms]
