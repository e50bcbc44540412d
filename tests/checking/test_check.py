import math

import numpy as np
import pytest

import nkcore
from nkcore.checking.agreement import Limits, z_scores
from nkcore.checking.check import check
from nkcore.checking.first_condition import FirstCondition
from nkcore.checking.ours import Ours
from nkcore.checking.published import Published
from nkcore.cli import main
from tests.reference.hybrid import simulate
from tests.reference.worlds import NKWorld

pytestmark = pytest.mark.slow

STUDY = """
replicates: 300
sweeps:
- problem: {kind: nk, n: 8, k: [1, 2]}
  method: {kind: hybrid, schedule: 2:4, population_size: 10}
"""
RUNS = 200


@pytest.fixture(scope="module")
def plain_table():
    """From the plain model, on values of K and a schedule that the study does not have."""
    lines = ["k,schedule,step,mean,mean_se,diversity,diversity_se"]
    for k, schedule in ((0, "2:4"), (5, "2:4"), (5, "0:12")):
        rng = np.random.default_rng(k)
        traces = simulate(NKWorld(RUNS, rng, 8, k), rng, schedule=schedule, population_size=10)
        for step in (1, 3, 7, 12):
            both = (traces[name][:, step - 1] for name in ("mean", "diversity"))
            cells = (f"{one.mean():.5f},{one.std(ddof=1) / RUNS**0.5:.5f}" for one in both)
            lines.append(f"{k},{schedule},{step},{','.join(cells)}")
    return "\n".join(lines)


@pytest.fixture
def checked(tmp_path):
    def run(table, study=STUDY, script=None, **options):
        (tmp_path / "own.yaml").write_text(study)
        (tmp_path / "own.csv").write_text(table)
        if script:
            (tmp_path / "own_data.py").write_text(script)
        return check(tmp_path / "own.yaml", tmp_path, **options)

    return run


def test_a_faithful_model_agrees_and_another_does_not(checked, plain_table, capsys):
    assert checked(plain_table)
    assert "k=5 schedule=0:12" in capsys.readouterr().out
    assert not checked(plain_table, STUDY.replace("size: 10", "size: 10, mutation_rate: 2/n"))
    assert "diversity is over its limit in RMS z" in capsys.readouterr().out


def test_a_spreadsheet_s_table_gives_the_same_report(checked, plain_table, capsys):
    checked(plain_table)
    clean = capsys.readouterr().out
    checked("Table 2\n\n" + plain_table.upper().replace(",", ";").replace(".", ",") + "\n;;;;;;\n")
    assert capsys.readouterr().out == clean


def test_the_command_s_status(checked, plain_table, tmp_path, monkeypatch):
    assert not checked(plain_table, script="LIMITS = {'largest_difference': {'mean': 1e-4}}")
    monkeypatch.setattr("sys.argv", ["nkcore", "check", str(tmp_path / "own.yaml"), str(tmp_path)])
    with pytest.raises(SystemExit, match=r"^1$"):
        main()
    (tmp_path / "own_data.py").unlink()
    main()


@pytest.mark.parametrize(
    "view, columns",
    [
        ("generations", "generation, mean, innate, innate_best"),
        ("curves", "step, best"),
        ("summary", "peak_best, best_adult, found_optimum"),
    ],
)
def test_results_are_those_of_the_views(checked, run_study, view, columns):
    study = STUDY.replace("2:4", "[2:4, 0:3, 5:0]").replace("300", "5")
    with nkcore.Results(run_study(study)) as results:
        rows = results.sql(f"SELECT k, schedule, {columns} FROM {view}").fetchall()
    table = "\n".join([f"k, schedule, {columns}", *(",".join(map(str, row)) for row in rows)])
    assert checked(table, study, "LIMITS = {'largest_difference': 1e-9}")


def test_step_0_is_the_start(checked):
    assert checked("step,diversity\n0,0\n", STUDY.replace("size: 10", "size: 10, start: 00110011"))
    assert not checked("step,diversity\n0,0\n")


def test_settings_that_only_the_study_s_values_need_are_left_out(tmp_path):
    social = "size: 10, imitation: best, network: small_world, rewiring: 0.3, contacts: 6, sample: 3"
    (tmp_path / "s.yaml").write_text(STUDY.replace("size: 10", social))
    first = FirstCondition(tmp_path / "s.yaml")
    for given, expected in (
        ({}, (1, "small_world", 0.3, 6, 3)),
        ({"network": "ring", "k": 7}, (7, "ring", None, 6, 3)),
        ({"imitation": "none"}, (1, None, None, None, None)),
    ):
        row = first.given(given, False).row
        assert tuple(row[key] for key in ("k", "network", "rewiring", "contacts", "sample")) == expected


def test_networks_are_found_in_the_data_s_folder(checked, tmp_path):
    (tmp_path / "networks").mkdir()
    (tmp_path / "networks/pair.csv").write_text("learner,contact\n1,2\n2,1\n")
    with pytest.raises(nkcore.InputError, match=r"own.csv, line 3: .*networks/pair.csv has 2 nodes"):
        checked("network,imitation,mean_final\nring,best,1\npair,best,1\n")


@pytest.mark.parametrize(
    "table, script, message",
    [
        ("k,step,maen\n1,1,0.5\n", None, "line 2: maen: unknown .* Did you mean mean"),
        ("k,mean\n1,0.5\n", None, "mean: needs a step or a generation"),
        ("k,step,mean\n1,1,0.5\n1,13,0.5\n", None, "line 3: step: 13 is outside the runs"),
        ("k,step,mean\n9,1,0.5\n", None, "line 2: k: "),
        ("k,step,mean\n1,1.5,0.5\n", None, "step: must be a whole number"),
        ("k,step,mean\n1,1,50%\n", None, "mean: must be a plain number; got '50%'"),
        ("k,step,mean,best_se\n1,1,0.5,0.1\n", None, "best_se: has no value of best"),
        ("k,step,mean,Mean\n1,1,0.5,0.1\n", None, "two columns are named"),
        ("k,step\n1,1\n", None, "has no results"),
        ("path,mean_final\nx,1\n", None, "path: is no setting of the problem or the method"),
        (
            "k,mean_final\n1,1\n",
            "def translate(row):\n    return row['x']",
            "own_data.py, line 2: .*KeyError",
        ),
        ("k,mean_final\n1,1\n", "def translate(row): pass", "a row must be a dict"),
        ("k,mean_final\n1,1\n", "LIMITS = {'rms': 1}", "LIMITS: rms: unknown key"),
        ("k,mean_final\n1,1\n", "LIMITS = {'rms_z': {'mean': 1}}", "mean is an unknown result"),
    ],
)
def test_mistakes(checked, table, script, message):
    with pytest.raises(nkcore.InputError, match=message):
        checked(table, script=script)


def scores(*rows):
    """Each row has their value, error and runs, then our runs' values."""
    theirs = [Published("", "", {}, None, "", *row[:3]) for row in rows]
    ours = [Ours(np.mean(runs), np.var(runs) * len(runs), len(runs)) for *_, runs in rows]
    return z_scores(theirs, ours, 100)[0]


def test_a_z_score_is_the_two_sample_t_statistic():
    from scipy.stats import sem, ttest_ind

    theirs, ours = np.random.default_rng(0).normal(size=30), np.random.default_rng(1).normal(1, 2, 80)
    [score] = scores((theirs.mean(), sem(theirs), 30, ours))
    assert score == pytest.approx(ttest_ind(ours, theirs).statistic)


def test_values_with_no_error():
    missed, same, rounded, wrong = scores(
        (0.0, 0.0, math.nan, [1.0] * 100 + [0.0] * 9900),  # 100 runs miss this one time in three
        (1.0, 0.0, math.nan, [1.0] * 50),
        (0.333, 0.0, math.nan, [1 / 3] * 50),
        (0.5, 0.0, math.nan, [0.51] * 50),
    )
    assert missed == pytest.approx(1, abs=0.05) and np.isnan([same, rounded]).all() and wrong > 5


def test_the_limit_on_the_rms_is_as_documented():
    limits = [Limits.parse({}).of("mean", conditions).rms_z for conditions in (1, 10, 11)]
    assert limits[0] == pytest.approx(2.58, abs=0.005) and limits[1] > limits[2] == 1.5


def test_a_row_can_name_another_kind_of_method(checked):
    best = (
        nkcore.simulate(method="ga", n=8, k=1, budget=90, population_size=10, replicates=3)
        .runs["best_ever"]
        .mean()
    )
    table = f"method,budget,best_ever\nga,90.0,{best}\n"
    assert checked(table, script="LIMITS = {'largest_difference': 1e-9}", replicates=3)
