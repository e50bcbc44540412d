import math

import numpy as np
import pytest

import nkcore
from nkcore.figures import michalski_claims, todd_claims
from nkcore.figures.michalski_claims import SpeedUp
from nkcore.figures.todd_tables import SCHEDULES, compare_with_authors
from nkcore.intervals import Estimate


@pytest.mark.parametrize(
    ("expected", "mean", "tests", "word"),
    [
        ("above 0", 0.025, 1, "supports"),
        ("above 0", 0.025, 14, "undecided"),
        ("above 0", -0.1, 14, "contradicts"),
        ("not above 0", 0.1, 1, "contradicts"),
        ("near 0", 0.01, 1, "supports"),
        ("near 0", 0.045, 1, "undecided"),
        ("near 0", -0.1, 1, "contradicts"),
    ],
)
def test_a_test_is_judged_by_its_widened_interval(expected, mean, tests, word):
    assert (
        todd_claims.judge(todd_claims.Test("", [], expected), Estimate.from_moments(mean, 1.0, 10_000), tests)
        == word
    )


def test_verdicts_follow_the_tests():
    mostly = ["supports", "supports", "contradicts"]
    assert [todd_claims.verdict(mostly, universal) for universal in (True, False)] == [
        "does not hold",
        "holds in part",
    ]
    assert todd_claims.verdict(["supports", "supports", "undecided"], True) == "holds"
    assert todd_claims.verdict(["undecided"], False) == "undecided"


def test_evidence_is_the_paired_difference(small_paper):
    with nkcore.Results(small_paper) as results:
        claims = todd_claims.findings(results).claims
        label, mean, low, high, *_ = claims[0].evidence.rows[13]
        expected = results.compare(
            {"schedule": "4:20"},
            {"schedule": label.split()[-1]},
            k=14,
            inheritance="darwinian",
            genes_examined=15,
        )
    assert (mean, low, high) == pytest.approx((expected.mean, expected.low, expected.high))
    assert low > 0
    assert len(claims) == 7 and "not tested" not in [claim.verdict for claim in claims]


def test_the_comparison_with_the_authors_notices_one_wrong_value(small_paper, tmp_path):
    with nkcore.Results(small_paper) as results:
        for learning, genes in (("steepest", 15), ("stochastic", 1)):
            for suffix, inheritance in (("nonlamarck", "darwinian"), ("lamarck", "lamarckian")):
                query = (
                    "SELECT peak_best FROM summary WHERE genes_examined = ? AND inheritance = ? ORDER BY "
                    "k, list_position(?, schedule)"
                )
                values = np.reshape(
                    results.sql(query, genes, inheritance, list(SCHEDULES)).fetchall(), (15, 7)
                )
                np.savetxt(tmp_path / f"5000_{learning}_{suffix}.dat", values, delimiter=",")
        for at in (0, 3, 6):
            for letter, series in (("a", "mean"), ("b", "best")):
                query = (
                    f"SELECT {series} FROM curves WHERE k = 6 AND genes_examined = 15 AND inheritance = "
                    "'darwinian' AND schedule = ? ORDER BY step"
                )
                np.savetxt(tmp_path / f"c{at}_{letter}_m.dat", results.sql(query, SCHEDULES[at]).fetchall())
    assert compare_with_authors(small_paper, tmp_path)
    values[3, 3] += 0.03
    np.savetxt(tmp_path / "5000_stochastic_lamarck.dat", values, delimiter=",")
    assert not compare_with_authors(small_paper, tmp_path)
    with pytest.raises(nkcore.InputError, match=r"5000_steepest_nonlamarck\.dat"):
        compare_with_authors(small_paper, tmp_path / "absent")


def case(ratio, solved=1.0, ga_solved=1.0):
    row = {"method": "duolem", "problem": "sphere", "n": 4, "moves": None, "reached_target": solved}
    return SpeedUp(row, {"reached_target": ga_solved}, ratio, ratio / 1.1, ratio * 1.1)


def test_the_hundredfold_verdict_follows_the_data():
    assert michalski_claims.verdict([case(300), case(2)])[0] == "holds"
    assert michalski_claims.verdict([case(300), *[case(2)] * 9])[0] == "holds in part"
    assert michalski_claims.verdict([case(3), case(2)])[0] == "does not hold"
    assert michalski_claims.verdict([case(30, ga_solved=0), case(2)])[0] == "undecided"


def test_a_speed_up_is_the_geometric_mean_of_paired_ratios(run_study):
    study = """
    replicates: 4
    analysis: michalski2000
    sweeps:
      problem: {kind: sphere, n: 4, stop_when_solved: true}
      method: {kind: [ga, duolem], budget: 3000}
    """
    folder = run_study(study, figures=True)
    ga, duolem = (
        nkcore.simulate("sphere", method, n=4, budget=3000, replicates=4).runs["evaluations_to_target"]
        for method in ("ga", "duolem")
    )
    with nkcore.Results(folder) as results:
        [found] = michalski_claims.speed_ups(results)
        assert {claim.verdict for claim in todd_claims.findings(results).claims} == {"not tested"}
    assert found.ratio == pytest.approx(math.prod(ga / duolem) ** 0.25)
    assert (folder / "figures" / "speed-up.svg").exists()


def test_no_control_counts_as_the_improved_lem(run_study):
    study = """
    replicates: 2
    sweeps:
      problem: {kind: sphere, n: 2}
      method: {kind: [ga, lem], use_sweeps: [true, false], budget: 40}
    """
    with nkcore.Results(run_study(study)) as results:
        found = michalski_claims.findings(results)
    assert [row[0] for row in found.claims[1].evidence.rows] == ["lem"]
    legend = found.figures[0].chart.to_dict()["layer"][-1]["encoding"]["color"]["scale"]["domain"]
    assert legend == ["lem", "lem, use sweeps = false"]


def test_a_speed_up_is_over_the_ga_with_the_same_target_and_budget(run_study):
    study = """
    replicates: 2
    sweeps:
      problem: {kind: sphere, n: 2}
      method:
        - {kind: ga, target: [5, 1], budget: [40, 80]}
        - {kind: duolem, target: [1, 2], budget: [40, 60]}
    """
    with nkcore.Results(run_study(study)) as results:
        cases = michalski_claims.speed_ups(results)
        evidence = michalski_claims.findings(results).claims[0].evidence
    assert [[(row["target"], row["budget"]) for row in one[:2]] for one in cases] == [
        [(1, 40), (1, 40)],
        [(1, 60), (1, 80)],
    ]
    assert [row[0] for row in evidence.rows] == ["duolem, budget = 40", "duolem, budget = 60"]
