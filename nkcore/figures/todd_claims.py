"""The claims of Todd, Candadai and Izquierdo (2020), each tested by paired differences."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import NormalDist, mean
from typing import Literal, NamedTuple

from nkcore.figures.sections import Claim, Findings, Table
from nkcore.intervals import Estimate, t95
from nkcore.store.results import Database

EXTREMES = ("0:100", "100:0")
HYBRIDS = ("1:50", "4:20", "9:10", "19:5", "49:2")
FAVOURITE = "4:20"
ABOUT_EQUAL = 0.05
INHERITANCES = ("darwinian", "lamarckian")

Weights = list[tuple[int, float]]


class Test(NamedTuple):
    label: str
    weights: Weights
    expected: Literal["above 0", "not above 0", "near 0"] = "above 0"


def judge(test: Test, estimate: Estimate, tests: int) -> str:
    """Intervals are widened so that all of a claim's hold together with 95% confidence (Bonferroni)."""
    normal = NormalDist()
    reach = estimate.se * t95(estimate.pairs - 1) * normal.inv_cdf(1 - 0.025 / tests) / normal.inv_cdf(0.975)
    low, high = estimate.mean - reach, estimate.mean + reach
    supports, contradicts = {
        "above 0": (low > 0, high < 0),
        "not above 0": (high <= 0, low > 0),
        "near 0": (low > -ABOUT_EQUAL and high < ABOUT_EQUAL, low > ABOUT_EQUAL or high < -ABOUT_EQUAL),
    }[test.expected]
    return "supports" if supports else "contradicts" if contradicts else "undecided"


def verdict(judgements: Sequence[str], universal: bool) -> str:
    """One contradiction refutes a claim that is made for every case."""
    count = Counter(judgements)
    if count["contradicts"]:
        return "does not hold" if universal or count["supports"] <= count["contradicts"] else "holds in part"
    return "holds" if count["supports"] > count["undecided"] else "undecided"


def _less(first: Weights, second: Weights) -> Weights:
    return first + [(condition, -weight) for condition, weight in second]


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
    yield Test(f"{prefix}slope for each step of {name}", slope)
    for lower, upper in itertools.pairwise(values):
        yield Test(f"{prefix}{name} = {upper} less {name} = {lower}", _less(values[upper], values[lower]))


class _Tests:
    """A missing or ambiguous condition raises KeyError."""

    def __init__(self, database: Database) -> None:
        rows = [row for row in database.conditions if row["method"] == "hybrid" and row["problem"] == "nk"]
        keys = [(row["k"], row["inheritance"], row["genes_examined"], row["schedule"]) for row in rows]
        counts = Counter(keys)
        self.rows = {key: row for key, row in zip(keys, rows, strict=True) if counts[key] == 1}
        self.steepest = max((row["n"] for row in rows), default=0)
        self.ks = sorted({key[0] for key in self.rows if key[0]})  # at K = 0 every schedule finds the optimum
        self.genes = sorted({key[2] for key in self.rows if key[0] == 6})

    def one(self, *key: object) -> Weights:
        return [(self.rows[key]["condition"], 1.0)]  # type: ignore[index]

    def best(self, schedules: Sequence[str], k: int, inheritance: str, genes: int) -> str:
        return max(schedules, key=lambda schedule: self.rows[k, inheritance, genes, schedule]["best_adult"])

    def lead(self, first: Sequence[str], second: Sequence[str], k: int, inheritance: str, genes: int) -> Test:
        """The best of some schedules less the best of others."""
        a, b = self.best(first, k, inheritance, genes), self.best(second, k, inheritance, genes)
        return Test(
            f"{inheritance.capitalize()}, K = {k}: {a} less {b}",
            _less(self.one(k, inheritance, genes, a), self.one(k, inheritance, genes, b)),
        )

    def gap(self, k: int, inheritance: str, genes: int) -> Weights:
        extremes = [(self.one(k, inheritance, genes, schedule)[0][0], 0.5) for schedule in EXTREMES]
        return _less(self.one(k, inheritance, genes, FAVOURITE), extremes)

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
        tests = []
        for k in self.ks:
            best = [self.best(HYBRIDS, k, inheritance, self.steepest) for inheritance in INHERITANCES]
            darwinian, lamarckian = (
                self.one(k, i, self.steepest, s) for i, s in zip(INHERITANCES, best, strict=True)
            )
            tests.append(
                Test(
                    f"K = {k}: Lamarckian {best[1]} less Darwinian {best[0]}",
                    _less(lamarckian, darwinian),
                    "near 0",
                )
            )
        return tests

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


def findings(database: Database) -> Findings:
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
        estimates = database.contrasts([test.weights for test in tests], "best_adult")
        judged = [judge(test, estimate, len(tests)) for test, estimate in zip(tests, estimates, strict=True)]
        against = [
            f"{test.label} is {e.mean:+.2g}"
            for test, e, word in zip(tests, estimates, judged, strict=True)
            if word == "contradicts"
        ]
        reason = (
            f"Of {len(tests)} tests, {judged.count('supports')} support it, {len(against)} contradict it "
            f"and {judged.count('undecided')} are undecided."
        )
        rows = [
            (test.label, e.mean, e.low, e.high, test.expected, word)
            for test, e, word in zip(tests, estimates, judged, strict=True)
        ]
        evidence = Table("", ["Difference", "Mean", "95% from", "to", "Claimed", "Result"], rows, note)
        claims.append(
            Claim(
                statement,
                verdict(judged, universal),
                reason + (f" Against: {'; '.join(against)}." if against else ""),
                evidence,
            )
        )
    apart = max((abs(row["peak_best"] - row["best_adult"]) for row in maker.rows.values()), default=0)
    method = (
        "Each test is a difference in best_adult, paired by replicate. That is the value of one run "
        "whose mean the paper plots: "
        f"here it is within {apart:.4f} of peak_best in every condition. Results are judged on "
        "intervals widened for the number of "
        "tests of the claim (Bonferroni). A claim holds if no test contradicts it and most support it; "
        "it holds in part if more support "
        "than contradict it; one contradiction refutes a claim made for every K. K = 0, where every "
        "schedule finds the optimum, is left out."
    )
    return Findings(method, claims)
