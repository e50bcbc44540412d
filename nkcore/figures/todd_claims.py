"""The claims of Todd, Candadai and Izquierdo (2020), each tested by paired differences."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import mean

from nkcore.conditions.selecting import has_events
from nkcore.figures.sections import Claim, Findings, Table
from nkcore.statistics.verdicts import Test, Weights, judge, less, verdict
from nkcore.store.estimates import Estimates

EXTREMES = ("0:100", "100:0")
HYBRIDS = ("1:50", "4:20", "9:10", "19:5", "49:2")
FAVOURITE = "4:20"
ABOUT_EQUAL = 0.05
INHERITANCES = ("darwinian", "lamarckian")


def _growth(name: str, values: dict[int, Weights], prefix: str = "") -> Iterator[Test]:
    """The least-squares slope, and each step."""
    if len(values) < 2:
        raise KeyError(name)
    centre = mean(values)
    spread = sum((at - centre) ** 2 for at in values)
    slope = [
        (condition, weight * (at - centre) / spread)
        for at, own in values.items()
        for condition, weight in own
    ]
    yield Test({"": slope}, {"": []}, f"{prefix}slope for each step of {name}")
    for lower, upper in itertools.pairwise(values):
        label = f"{prefix}{name} = {upper} less {name} = {lower}"
        yield Test({"": values[upper]}, {"": values[lower]}, label)


class _Tests:
    """A missing or ambiguous condition raises KeyError."""

    def __init__(self, database: Estimates) -> None:
        rows = [row for row in database.conditions if has_events(row) and row["problem"] == "nk"]
        rows = [row for row in rows if row["genes_examined"]]  # a user's learning rule is not the paper's
        keys = [(row["k"], row["inheritance"], row["genes_examined"], row["schedule"]) for row in rows]
        counts = Counter(keys)
        self.rows = {key: row for key, row in zip(keys, rows, strict=True) if counts[key] == 1}
        self.steepest = max((row["n"] for row in rows), default=0)
        self.ks = sorted({key[0] for key in self.rows if key[0]})  # at K = 0 every schedule finds the optimum
        self.genes = sorted({key[2] for key in self.rows if key[0] == 6})

    def one(self, *key: object) -> Weights:
        return [(self.rows[key]["condition"], 1.0)]  # type: ignore[index]

    def each(self, schedules: Sequence[str], k: int, inheritance: str, genes: int) -> dict[str, Weights]:
        return {schedule: self.one(k, inheritance, genes, schedule) for schedule in schedules}

    def lead(self, first: Sequence[str], second: Sequence[str], k: int, inheritance: str, genes: int) -> Test:
        """The best of some schedules less the best of others."""
        candidates, rivals = (self.each(schedules, k, inheritance, genes) for schedules in (first, second))
        return Test(candidates, rivals, f"{inheritance.capitalize()}, K = {k}: {{}} less {{}}")

    def gap(self, k: int, inheritance: str, genes: int) -> Weights:
        extremes = [(self.one(k, inheritance, genes, schedule)[0][0], 0.5) for schedule in EXTREMES]
        return less(self.one(k, inheritance, genes, FAVOURITE), extremes)

    def hybrids_win(self) -> list[Test]:
        return [
            self.lead([FAVOURITE], EXTREMES, k, inheritance, self.steepest)
            for inheritance in INHERITANCES
            for k in self.ks
        ]

    def gap_grows(self) -> list[Test]:
        return list(_growth("K", {k: self.gap(k, "darwinian", self.steepest) for k in self.ks}))

    def favourite_is_best(self) -> list[Test]:
        rivals = [schedule for schedule in (*HYBRIDS, *EXTREMES) if schedule != FAVOURITE]
        return [self.lead([FAVOURITE], rivals, k, "darwinian", self.steepest) for k in self.ks]

    def inheritances_are_level(self) -> list[Test]:
        return [
            Test(
                self.each(HYBRIDS, k, "lamarckian", self.steepest),
                self.each(HYBRIDS, k, "darwinian", self.steepest),
                f"K = {k}: Lamarckian {{}} less Darwinian {{}}",
                "near 0",
                ABOUT_EQUAL,
            )
            for k in self.ks
        ]

    def stochastic_lamarckian(self) -> list[Test]:
        return [self.lead(HYBRIDS, EXTREMES, k, "lamarckian", 1) for k in self.ks]

    def stochastic_darwinian(self) -> list[Test]:
        return [
            self.lead(HYBRIDS, EXTREMES, k, "darwinian", 1)._replace(expected="not above 0") for k in self.ks
        ]

    def inverted_u_grows(self) -> list[Test]:
        return [
            test
            for inheritance in INHERITANCES
            for test in _growth(
                "genes",
                {
                    genes: self.gap(6, inheritance, genes)
                    for genes in self.genes[:: max(1, len(self.genes) // 4)]
                },
                f"{inheritance.capitalize()}: ",
            )
        ]


_HEADINGS = ["Difference", "Mean", "From", "to", "Claimed", "Result"]
_GAP = "4:20 less the mean of the two extremes"
_CLAIMS = (
    (
        "Hybrids beat both pure learning and pure evolution.",
        _Tests.hybrids_win,
        False,
        "Steepest learning: 4:20 less the better extreme.",
    ),
    (
        "The gap between hybrids and extremes grows with K.",
        _Tests.gap_grows,
        False,
        f"Darwinian, steepest. The gap is {_GAP}.",
    ),
    (
        "4:20 is the best schedule whatever K is.",
        _Tests.favourite_is_best,
        True,
        "Steepest learning: 4:20 less its best rival.",
    ),
    (
        "Darwinian and Lamarckian inheritance do about equally well.",
        _Tests.inheritances_are_level,
        False,
        f"Steepest learning, the best hybrid of each. We take a difference within {ABOUT_EQUAL} as "
        "about equal.",
    ),
    (
        "With stochastic learning, hybrids win under Lamarckian inheritance.",
        _Tests.stochastic_lamarckian,
        False,
        "The best hybrid less the better extreme.",
    ),
    (
        "With stochastic learning, hybrids win at no K under Darwinian inheritance.",
        _Tests.stochastic_darwinian,
        True,
        "The best hybrid less the better extreme.",
    ),
    (
        "The inverted U grows with the genes examined.",
        _Tests.inverted_u_grows,
        False,
        f"K = 6. The height of the U is {_GAP}.",
    ),
)


def findings(database: Estimates) -> Findings:
    maker, claims = _Tests(database), []
    for statement, make, universal, note in _CLAIMS:
        try:
            tests = make(maker)
        except KeyError:
            tests = []
        if not tests:
            claims.append(
                Claim(
                    statement,
                    "not tested",
                    "The study lacks its conditions, or has several of each.",
                    Table("", [], []),
                )
            )
            continue
        judged = judge(tests, lambda weights, level: database.contrast(weights, "best_adult", level))
        results = [one.result for one in judged]
        against = [f"{one.label} is {one.difference:+.2g}" for one in judged if one.result == "contradicts"]
        reason = (
            f"Of {len(tests)} tests, {results.count('supports')} support it, {len(against)} contradict it "
            f"and {results.count('undecided')} are undecided."
        ) + (f" Against: {'; '.join(against)}." if against else "")
        evidence = Table("", _HEADINGS, judged, f"{note} These intervals hold together with 95% confidence.")
        claims.append(Claim(statement, verdict(results, universal), reason, evidence))
    apart = max((abs(row["peak_best"] - row["best_adult"]) for row in maker.rows.values()), default=0)
    method = (
        "Each test is a difference in best_adult, paired by replicate. That is the value of one run whose "
        f"mean the paper plots: here it is within {apart:.4f} of peak_best in every condition. Intervals are "
        "widened for the number of comparisons in the claim (Bonferroni), and where a test picks the best "
        "schedule, each that it could have picked counts. A claim holds if no test contradicts it and most "
        "support it, and holds in part if more support than contradict it. A claim made for every K needs "
        "the support of every test, and one contradiction refutes it. K = 0, where every schedule finds the "
        "optimum, is left out."
    )
    return Findings(method, claims)
