"""The bundled studies of docs/classics.md, with few replicates."""

import math
import runpy

import numpy as np
import pytest

import nkcore
from nkcore.checking.check import check
from nkcore.study.bundled import ROOT, STUDIES, bundled_studies


def test_hinton_and_nowlans_study_gives_its_verdicts_and_the_exact_first_generation(run_study):
    with nkcore.Results(run_study(bundled_studies()["hinton1987"], replicates=20)) as results:
        verdicts = dict(results.sql("SELECT claim, verdict FROM claims").fetchall())
        first = "SELECT correct, incorrect, undecided FROM generations WHERE condition = 1 AND generation = 1"
        assert results.sql(first).fetchone() == pytest.approx((0.25, 0.25, 0.5), abs=0.005)
        ((mean,),) = results.sql("SELECT mean_final FROM summary WHERE schedule = '1:0'").fetchall()
    assert [verdicts[claim] for claim in (2, 4, 5, 6)] == ["holds", "holds", "does not hold", "holds"]
    # An individual is right if it has no incorrect allele, and one of 1,000 guesses hits its undecided ones.
    chance = sum(math.comb(20, u) * 0.5**u * 0.25 ** (20 - u) * (1 - (1 - 0.5**u) ** 1000) for u in range(21))
    expected = 20 * 1000 * chance
    assert abs(20 * 1000 * (mean - 1) / 19 - expected) < 3 * math.sqrt(expected)


def test_barkoczi_and_galesics_landscape_has_their_quirks():
    model = runpy.run_path(ROOT / STUDIES / "barkoczi2016.py")
    loci, tenths = model["draw_tenths"](400, np.random.default_rng(1), epistasis=7)
    assert all(len(set(own)) == 7 for own in loci.tolist())
    assert any(locus in own for locus, own in enumerate(loci))
    shares = np.bincount(tenths.astype(int).ravel()) / tenths.size
    assert shares == pytest.approx([0.05, *[0.1] * 9, 0.05], abs=0.005)
    data = np.array([[1], [1]]), np.array([[1.0, 2, 3, 4], [5, 6, 7, 8]])
    assert [model["sum_of_tenths"](np.array(genes), data) for genes in ([0, 1], [1, 0])] == [2 + 8, 3 + 5]


def test_their_study_is_checked_in_their_terms(run_study, tmp_path):
    study = bundled_studies()["barkoczi2016"]
    query = """SELECT 'fully-connected', epistasis, if(learning = 'none', 'copy_only', imitation),
        coalesce(sample, 0), step, mean, mean_se FROM curves
        WHERE epistasis = 2 AND step IN (5, 199)"""
    with nkcore.Results(run_study(study, replicates=30)) as results:
        verdicts = dict(results.sql("SELECT claim, verdict FROM claims").fetchall())
        rows = [",".join(map(str, row)) for row in results.sql(query).fetchall()]
    assert len(rows) == 12 and {verdicts[1], verdicts[6]} <= {"holds", "holds in part"}
    table = "\n".join(["network,k,imitation,sample,step,mean,mean_se", *rows])
    for k, agrees in ((2, True), (7, False)):
        (tmp_path / "barkoczi2016.csv").write_text(table.replace("connected,2,", f"connected,{k},"))
        assert check(study, tmp_path, 30) == agrees
