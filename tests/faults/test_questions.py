"""Bundled claims that read adults from the traces, checked against the view `generations`."""

import pytest

import nkcore
from nkcore.study.bundled import bundled_studies


def estimate(results, claim, test):
    query = "SELECT estimate FROM claim_tests JOIN claims USING (claim) WHERE claims.text = ? AND test = ?"
    ((value,),) = results.sql(query, claim, test).fetchall()
    return value


def by_inheritance(results, column, where):
    query = f"SELECT inheritance, avg({column}) FROM generations WHERE {where} GROUP BY ALL"
    return dict(results.sql(query).fetchall())


def test_imitation_is_judged_on_the_last_adults(run_study):
    with nkcore.Results(run_study(bundled_studies()["imitation-vs-lamarck"], replicates=2)) as results:
        case = "k = 6 AND genes_examined = 15 AND budget IS NULL AND generation = 20"
        alone = by_inheritance(results, "mean", f"{case} AND imitation = 'none'")
        social = by_inheritance(results, "mean", f"{case} AND sample = 3")
        added = {kind: social[kind] - alone[kind] for kind in alone}
        test = "K = 6, genes examined = 15, sample = 3"
        substitutes = "They are substitutes, in that imitation adds less to it under Lamarckian inheritance."
        assert estimate(results, "So does imitation.", test) == pytest.approx(added["darwinian"])
        assert estimate(results, substitutes, test) == pytest.approx(added["lamarckian"] - added["darwinian"])


def test_a_changing_world_is_judged_on_all_adults(run_study):
    with nkcore.Results(run_study(bundled_studies()["baldwin-vs-lamarck-changing"], replicates=2)) as results:
        world = "schedule = '4:100' AND change_every = 1 AND change_amount = 1 AND environments = 2"
        adults = by_inheritance(results, "mean", world)
        lead = estimate(
            results,
            "Baldwinian adults are fitter where the world changes in every generation.",
            "Cycling, change every = 1, change amount = 1: Darwinian less Lamarckian",
        )
        assert lead == pytest.approx(adults["darwinian"] - adults["lamarckian"])
