"""Claims from study file to database: their numbers, users' functions, and what an edit renews."""

import contextlib
import re
from pathlib import Path

import pytest
from scipy import stats

import nkcore
from nkcore.jobs.folders import Store
from nkcore.planning.plan import Plan
from nkcore.running.compute import compute
from nkcore.store.database import build_database
from nkcore.study.bundled import ROOT
from nkcore.study.schema import read_study

SWEEPS = """replicates: 5
sweeps: {problem: {kind: nk, n: 6, k: [1, 4], exponent: [1, 8]}, method: {kind: hybrid, schedule: 1:2}}
"""
OWN = SWEEPS + "claims: [{text: Mine, tests: claims.py:mine, where: {exponent: 8}}]\n"


def run(folder):
    """The rules of the jobs that were left, and then the verdicts."""
    with contextlib.chdir(folder):
        store = Store(Path("results/study"))
        plan = Plan(read_study(folder / "study.yaml"), store)
        plan.order()
        jobs = [job for job in plan.pending.values() if job.rule != "figures"]
        for job in jobs:
            (build_database if job.rule == "database" else compute)(store, store.job(job.name))
        with nkcore.Results("study") as results:
            return {job.rule for job in jobs}, [row["verdict"] for row in results.rows("FROM claims")]


def test_the_manuals_claims(tmp_path, run_study):
    page = (ROOT / "docs" / "claims.md").read_text()
    study, code = (re.search(rf"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("yaml", "py"))
    study += "".join(
        f"  - {{text: <{one}>, tests: claims.py:{one}}}\n" for one in re.findall(r"def (\w+)", code)
    )
    (tmp_path / "claims.py").write_text(code)
    (tmp_path / "study.yaml").write_text(study + "figures: [{function: own.py:table}]")
    (tmp_path / "own.py").write_text(
        "import nkcore\ndef table(r):\n    yield nkcore.Table('Counted', ['n'], [[len(r.conditions)]])"
    )
    folder = run_study(tmp_path / "study.yaml", figures=True)
    with nkcore.Results(folder) as results:
        assert [row["verdict"] for row in results.rows("FROM claims")] == ["holds"] * 7
        tests = {row["test"]: row for row in results.rows("FROM claim_tests")}
        runs = {
            key[:2]: key[2]
            for key in results.sql(
                "SELECT k, schedule, list(best_adult ORDER BY replicate) FROM runs "
                "WHERE inheritance = 'darwinian' GROUP BY ALL"
            ).fetchall()
        }
        [(found,)] = results.sql(
            "SELECT count_if(found_optimum) FROM runs "
            "WHERE k = 14 AND schedule = '0:100' AND inheritance = 'darwinian'"
        ).fetchall()
    paired = stats.ttest_rel(runs[14, "4:20"], runs[14, "0:100"]).confidence_interval(1 - 0.05 / 6)
    ours = tests["K = 14: 4:20, Darwinian less 0:100"]
    assert (ours["low"], ours["high"]) == pytest.approx(paired, abs=0.005)
    share = tests["K = 14, 0:100"]
    assert (share["low"], share["high"]) == pytest.approx(stats.binomtest(found, 200).proportion_ci())
    wins = [one > other for one, other in zip(runs[6, "4:20"], runs[6, "0:100"], strict=True)]
    assert tests["share of landscapes won"]["estimate"] == pytest.approx(sum(wins) / 200)
    assert (
        next(row for name, row in tests.items() if name.startswith("K = 6: ") and row["claim"] == 6)["low"]
        > 0
    )
    report = (folder / "report.html").read_text()
    assert "&lt;gain_grows&gt;" in report and "<h2>Counted</h2>" in report


def test_edits_renew_the_verdicts_and_no_run(tmp_path):
    def edit(name, text):
        (tmp_path / name).write_text(text)
        return run(tmp_path)

    code = (
        "def mine(study):\n    study.runs(k=1)\n    yield study.mean(k=1) %s float(open('bound.txt').read())"
    )
    assert edit("study.yaml", SWEEPS + "claims: {text: Low, below: 2}")[1] == ["holds"]
    assert edit("study.yaml", SWEEPS + "claims: {text: Low, above: 2}") == ({"database"}, ["does not hold"])
    (tmp_path / "bound.txt").write_text("2")
    (tmp_path / "claims.py").write_text(code % "<")
    assert edit("study.yaml", OWN) == ({"database"}, ["holds"])
    assert run(tmp_path) == (set(), ["holds"])
    assert edit("claims.py", code % ">") == ({"database"}, ["does not hold"])
    (tmp_path / "bound.txt").write_text("-1")
    with pytest.warns(UserWarning, match=r"bound\.txt has changed"):
        nkcore.Results(tmp_path / "results" / "study").connection.close()
    assert run(tmp_path) == ({"database"}, ["holds"])
    with pytest.raises(
        nkcore.InputError, match=r"claims\.py, line 2: mine: mean_of takes a number for each of 5"
    ):
        edit("claims.py", "def mine(study):\n    yield study.mean_of(study.runs(k=1)[1:], 'some') > 0")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("yield study.mean() > 0", "fits 2 conditions; also give k"),
        ("yield study.mean(k=9) > 0", "no condition left has k = 9"),
        ("yield study.mean('best', k=1) > 0", "unknown column"),
        ("yield max(study.means()) > 0", "study.highest"),
        ("yield 0 < study.mean(k=1) < 1", "Yield each one by itself"),
        ("yield study.mean(k=1) == 1", "near"),
        ("yield study.mean(k=1)", "must yield tests"),
        ("yield study.mean(k=1) / study.mean(k=4) > 1", "expected a finite number"),
        ("yield 1 / 0", "ZeroDivisionError"),
        ("yield (", "cannot be imported"),
    ],
)
def test_a_functions_mistake_shows_at_planning_with_its_line(tmp_path, line, cause):
    (tmp_path / "claims.py").write_text(f"def mine(study):\n    pass\n    {line}\n")
    (tmp_path / "study.yaml").write_text(OWN)
    with pytest.raises(nkcore.InputError, match=rf"claims\.py, line 3: .*{cause}"):
        read_study(tmp_path / "study.yaml")


def test_a_function_subtracts_no_other_scale(tmp_path):
    code = "def mine(study):\n    yield study.mean(k=1, exponent=1) - study.mean(k=1, exponent=8) > 0"
    (tmp_path / "claims.py").write_text(code)
    (tmp_path / "study.yaml").write_text(OWN.replace("exponent: 8}", "n: 6}"))
    with pytest.raises(nkcore.InputError, match=r"claims\.py, line 2: .*different scales"):
        read_study(tmp_path / "study.yaml")


def test_compare_has_p_values_for_many_conditions_and_across_studies(run_study):
    study = (
        "{replicates: 40, sweeps: {problem: {kind: nk, n: 12, k: 9}, method: {kind: hybrid, schedule: %s}}}"
    )
    folders = run_study(study % ["1:1", "1:2", "0:2"]), run_study(study % "0:2")
    runs = [nkcore.simulate(n=12, k=9, schedule=one, replicates=40) for one in ("1:1", "1:2", "0:2")]
    with nkcore.Results(folders[0]) as here, nkcore.Results(folders[1]) as there:
        many, alone = (
            here.compare([1, 2], {"schedule": "0:2"}, "innate_final"),
            here.compare(1, 3, "innate_final"),
        )
        assert here.compare([1, 2], 1, "innate_final", second_study=there) == many
        assert here.compare(3, 3).p_value == 1
    plain = stats.ttest_rel(runs[0].runs["innate_final"], runs[2].runs["innate_final"]).pvalue
    assert plain < alone.p_value < 0.001  # our intervals are never shorter than Student's
    assert many[0].p_value == pytest.approx(2 * alone.p_value, rel=0.02) and many[0].low < alone.low
    simulated = nkcore.compare(runs[:2], runs[2], "innate_final")
    assert [(*one, one.p_value) for one in simulated] == [pytest.approx((*one, one.p_value)) for one in many]
