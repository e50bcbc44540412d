import math

import numpy as np
import pytest

import nkcore
from nkcore.figures import michalski_claims, todd_claims
from nkcore.statistics.intervals import shared_level
from nkcore.statistics.ratios import Ratio


def test_evidence_is_the_interval_that_was_judged(small_paper):
    with nkcore.Results(small_paper) as results:
        claims = todd_claims.findings(results).claims
        _, mean, low, high, *_ = claims[0].evidence.rows[13]
        hybrid, *extremes = (
            results.condition({"schedule": one, "k": 14, "inheritance": "darwinian", "genes_examined": 15})
            for one in ("4:20", "0:100", "100:0")
        )
        level = shared_level(2 * 14 * 2)  # inheritances, values of K and rivals
        leads = [results.contrast([(hybrid, 1), (one, -1)], "best_adult", level) for one in extremes]
    assert (mean, low, high) == pytest.approx(np.min(leads, axis=0)[[0, 2, 3]])
    assert low > 0
    for row in (row for claim in claims for row in claim.evidence.rows if row.expected == "above 0"):
        assert (row.result == "undecided") == (row.low <= 0 <= row.high)
    assert len(claims) == 7 and "not tested" not in [claim.verdict for claim in claims]


def measured(ratio):
    return Ratio(ratio, ratio / 1.1, ratio * 1.1, "measured")


def test_the_hundredfold_verdict_follows_the_data():
    verdict, unknown = michalski_claims.verdict, Ratio(math.nan, math.nan, math.nan, "unknown")
    assert verdict([measured(300), measured(2)])[0] == "holds"
    assert verdict([measured(300), *[measured(2)] * 9])[0] == "holds in part"
    assert verdict([Ratio(30, 20, math.inf, "at least"), measured(2)])[0] == "undecided"
    assert verdict([unknown])[0] == "undecided"
    word, reason = verdict([measured(8), measured(2), unknown, Ratio(0.1, 0, 0.2, "at most")])
    assert (
        word == "does not hold" and "1 of 4 cases are left out" in reason and "geometric mean of 4." in reason
    )


def test_misses_make_a_bound_or_no_speed_up(run_study):
    study = """
    replicates: 3
    sweeps:
      - problem: {kind: sphere, n: 3, stop_when_solved: true}
        method: {kind: [ga, lem], budget: [5, 60]}
    """
    with nkcore.Results(run_study(study)) as results:
        found = michalski_claims.findings(results)
    both_missed, ga_missed = found.figures[0].chart.to_dict()["datasets"]["points"]
    assert both_missed["value"] is None
    assert (ga_missed["bound"], ga_missed["high"]) == ("above", None) and ga_missed["value"] > 1
    assert [row[6] for row in found.claims[1].evidence.rows] == ["unknown", "at least"]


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
    assert found.ratio().value == pytest.approx(math.prod(ga / duolem) ** 0.25)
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
    legend = found.figures[0].chart.to_dict()["layer"][1]["encoding"]["color"]["scale"]["domain"]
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
