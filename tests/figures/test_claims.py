import json
import math

import numpy as np
import pytest

import nkcore
from nkcore.parts.scripts import Scripts
from nkcore.statistics.intervals import shared_level
from nkcore.statistics.verdicts import Judgement
from nkcore.study.bundled import ROOT, STUDIES


def test_evidence_is_the_interval_that_was_judged(small_paper):
    with nkcore.Results(small_paper) as results:
        verdicts, tests = (
            results.rows("FROM claims"),
            results.rows("FROM claim_tests ORDER BY claim, position"),
        )
        mean, low, high = map(tests[13].get, ("estimate", "low", "high"))
        hybrid, *extremes = (
            results.condition({"schedule": one, "k": 14, "inheritance": "darwinian", "genes_examined": 15})
            for one in ("4:20", "0:100", "100:0")
        )
        level = shared_level(2 * 14 * 2)  # inheritances, values of K and rivals
        leads = [results.contrast([(hybrid, 1), (one, -1)], "best_adult", level) for one in extremes]
    assert (mean, low, high) == pytest.approx(np.min(leads, axis=0)[[0, 2, 3]])
    assert low > 0
    for row in tests:
        assert (row["result"] == "undecided") == (row["p_value"] >= 0.05)
        if row["claimed"] == "above 0":
            assert (row["result"] == "undecided") == (row["low"] <= 0 < row["high"])
    assert len(verdicts) == 7 and "not tested" not in [claim["verdict"] for claim in verdicts]


def speed_up(ratio, reading="measured"):
    result = (
        "supports" if ratio > 110 else "contradicts" if reading in ("measured", "at most") else "undecided"
    )
    return Judgement("", ratio, 0, 0, 1, "", result, {"Reading": reading}, False)


def test_the_hundredfold_verdict_follows_the_data():
    verdict = Scripts(ROOT / STUDIES).load(ROOT / STUDIES / "michalski2000.py")[0].frequently
    unknown = speed_up(math.nan, "unknown")
    assert verdict([speed_up(300), speed_up(2)])[0] == "holds"
    assert verdict([speed_up(300), *[speed_up(2)] * 9])[0] == "holds in part"
    assert verdict([speed_up(30, "at least"), speed_up(2)])[0] == "undecided"
    assert verdict([unknown])[0] == "undecided"
    word, reason = verdict([speed_up(8), speed_up(2), unknown, speed_up(0.1, "at most")])
    assert (
        word == "does not hold" and "1 of 4 cases are left out" in reason and "geometric mean of 4." in reason
    )


def michalski(run_study, replicates, problem, method, figures=False):
    """The results folder, and the tests of the paper's claims."""
    sweeps = f"sweeps: {{problem: {{kind: sphere, {problem}}}, method: {method}}}"
    study = f"replicates: {replicates}\nanalysis: michalski2000\nfigures: []\n{sweeps}"
    folder = run_study(study, figures=figures)
    with nkcore.Results(folder) as results:
        return folder, results.rows("FROM claim_tests ORDER BY claim, position")


def test_misses_make_a_bound_or_no_speed_up(run_study):
    method = "{kind: [ga, lem], budget: [5, 60]}"
    folder, tests = michalski(run_study, 3, "n: 3, stop_when_solved: true", method, figures=True)
    figure = json.loads((folder / "figures" / "speed-up.vl.json").read_text())
    both_missed, ga_missed = figure["datasets"]["points"]
    assert both_missed["value"] is None
    assert (ga_missed["bound"], ga_missed["high"]) == ("above", None) and ga_missed["value"] > 1
    assert [json.loads(test["details"])["Reading"] for test in tests] == ["unknown", "at least"]


def test_a_speed_up_is_the_geometric_mean_of_paired_ratios(run_study):
    _, [test] = michalski(run_study, 4, "n: 4, stop_when_solved: true", "{kind: [ga, duolem], budget: 3000}")
    ga, duolem = (
        nkcore.simulate("sphere", method, n=4, budget=3000, replicates=4).runs["evaluations_to_target"]
        for method in ("ga", "duolem")
    )
    assert test["estimate"] == pytest.approx(math.prod(ga / duolem) ** 0.25)


def test_a_papers_claims_are_not_tested_without_its_conditions(run_study):
    study = "{analysis: todd2020, sweeps: {problem: {kind: nk, n: 6, k: 2}, method: {kind: hybrid}}}"
    with nkcore.Results(run_study(study)) as results:
        assert results.sql("SELECT verdict FROM claims").fetchall() == [("not tested",)] * 7


def test_no_control_counts_as_the_improved_lem(run_study):
    _, tests = michalski(run_study, 2, "n: 2", "{kind: [ga, lem], use_sweeps: [true, false], budget: 40}")
    assert [test["test"] for test in tests] == ["sphere, n = 2, lem: speed-up"]


def test_a_speed_up_is_over_the_ga_with_the_same_target_and_budget(run_study):
    methods = (
        "[{kind: ga, target: [5, 1], budget: [40, 80]}, {kind: duolem, target: [1, 2], budget: [40, 60]}]"
    )
    folder, tests = michalski(run_study, 2, "n: 2", methods)
    with nkcore.Results(folder) as results:
        cases = Scripts(ROOT / STUDIES).load(ROOT / STUDIES / "michalski2000.py")[0].speed_ups(results)
    assert [[(row["target"], row["budget"]) for row in one[:2]] for one in cases] == [
        [(1, 40), (1, 40)],
        [(1, 60), (1, 80)],
    ]
    assert [test["test"] for test in tests] == [
        f"sphere, n = 2, duolem, budget = {budget}: speed-up" for budget in (40, 60)
    ]
