import itertools

import pytest

from nkcore.conditions.columns import StudyColumns
from nkcore.conditions.selecting import distinguishing
from nkcore.figures.labels import labels_in_order
from nkcore.layout.default_figures import default_figures
from nkcore.layout.figure_plans import FigureSettings, plan_figure
from nkcore.settings import OwnColumn, SettingError


def grid(**axes):
    fixed = {"problem": "nk", "method": "hybrid", "n": 15, "moves": 15, "goal": "maximize"}
    fixed |= {} if "method" in axes else {"schedule": "4:20"}
    return [fixed | dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


ROWS = grid(k=[2, 6, 14], schedule=["0:100", "4:20"], genes_examined=[1, 15])


def plan(rows=ROWS, **settings):
    return plan_figure(FigureSettings.parse(settings), rows)


def test_settings_that_follow_from_others_are_not_counted():
    rows = [row | {"mutation_rate": 1 / row["n"]} for row in grid(n=[9, 20], k=[1, 2])]
    assert distinguishing(rows) == ["n", "k"]


def test_nothing_that_varies_is_averaged_away():
    figure = plan(x="k").settings
    assert (figure["colour"], figure["panels"]) == (["schedule"], ["genes_examined"])


def test_where_takes_the_words_of_the_study_file():
    assert plan(where={"genes_examined": "steepest", "K": [2, 14], "schedule": "4:20"}).positions == [3, 11]


def test_all_is_a_sample_in_where_and_in_labels():
    rows = [*grid(network=["ring"], sample=[3, None]), *grid(network=[None], sample=[None])]
    assert plan(rows, where={"sample": "all"}).positions == [1]
    assert labels_in_order(rows, ["sample"]) == ["none", "3", "all"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"y": ["best_ever", "mean_final"], "colour": "k"}, "Put these settings in panels"),
        ({"y": ["best_ever", "mean_finl"]}, "Did you mean mean_final"),
        ({"kind": "heatmap", "y": ["k", "schedule"]}, "y: of a heat map is one column"),
        ({"labels": {"Rough": {"k": 15}}}, "no condition left has k = 15"),
        ({"x": "k", "labels": {"Rough": {"k": 14}}}, "'Rough' must pick out one line"),
        ({"colour": ["k", "schedule"], "labels": {"Rough": {"k": 14}}}, "by k, schedule"),
        (
            {"colour": "k", "x": "schedule", "labels": {"Rough": {"k": 14}, "Also": {"k": 14}}},
            "'Also' names the same as 'Rough'",
        ),
    ],
)
def test_mistakes_in_several_columns_and_in_labels_are_refused(settings, message):
    with pytest.raises(SettingError, match=message):
        plan(**settings)


def test_versus_pairs_each_condition_with_its_like():
    paired = plan(x="k", versus={"schedule": "0:100"})
    assert [ROWS[at] | {"schedule": "0:100"} for at in paired.positions] == [
        ROWS[at] for at in paired.baselines
    ]
    assert len(paired.positions) == 6


def test_an_unclear_baseline_is_refused():
    rows = [
        *grid(schedule=["0:100"], population_size=[10, 20]),
        *grid(schedule=["4:20"], population_size=[50]),
    ]
    with pytest.raises(SettingError, match="also give population_size"):
        plan(rows, versus={"schedule": "0:100"})


def test_default_figures_of_a_large_grid_stay_legible():
    rows = grid(
        k=range(15),
        schedule=["0:100", "4:20"],
        genes_examined=range(1, 16),
        population_size=[10, 20, 50],
        budget=range(100, 105),
    )
    for figure in default_figures(rows):
        assert (
            1
            <= len({tuple(rows[at][key] for key in figure.settings["panels"]) for at in figure.positions})
            <= 12
        )


MIXED = [*grid(k=[2, 6, 14]), *grid(k=[6], method=["ga"]), *grid(problem=["sphere"], method=["lem"])]


@pytest.mark.parametrize(
    ("where", "cause"), [({}, "hybrid with k = 2"), ({"method": "lem"}, "lem with problem = sphere")]
)
def test_a_baseline_on_another_problem_is_refused(where, cause):
    with pytest.raises(SettingError, match=f"no condition on the same problem as {cause}"):
        plan(MIXED, where=where, versus={"method": "ga"})


def test_problems_are_compared_where_versus_names_their_difference():
    assert plan(MIXED, where={"k": 6}, versus={"method": "ga"})[2:] == ([1], [3])
    assert plan(MIXED, where={"problem": "nk"}, versus={"method": "ga", "K": 6})[2:] == ([0, 1, 2], [3] * 3)
    assert plan([*grid(n=[9], moves=[9]), *grid()], versus={"n": 9})[2:] == ([1], [0])
    changing = [*grid(), *grid(change_every=[5], change_amount=[0.5, 1.0])]
    assert plan(changing, versus={"change_every": None})[2:] == ([1, 2], [0, 0])


def test_a_changing_world_is_shown_by_its_average_over_time():
    rows = grid(change_every=[None, 20], schedule=["0:100", "4:20"])
    assert default_figures(rows)[1].settings["y"] == ["average_best"]
    assert plan(rows, versus={"change_every": 20}).settings["y"] == ["average_best"]


SCALES = [*grid(k=[2, 6], normalise=[True], exponent=[8]), *grid(k=[14], normalise=[False], exponent=[1])]


def test_each_scale_has_its_own_panel():
    assert plan(SCALES, x="k").settings["panels"] == ["normalise"]
    assert plan(SCALES, kind="curve").settings["panels"] == ["normalise"]
    assert plan(SCALES, x="k", y="found_optimum").settings["panels"] == []


def test_versus_subtracts_no_other_scale():
    rows = grid(exponent=[1, 8])
    with pytest.raises(SettingError, match="versus: best_adult is on different scales"):
        plan(rows, versus={"exponent": 1})
    assert plan(rows, y="found_optimum", versus={"exponent": 1}).baselines == [0]


def test_where_reads_a_rate_as_the_setting_does():
    rows = grid(mutation_rate=[0.001, 0.5 / 15])
    assert [plan(rows, where={"mutation_rate": rate}).positions for rate in ("1e-3", " .5 / N")] == [[0], [1]]
    for rate in ("20/n", "often"):
        with pytest.raises(SettingError, match="no condition left"):
            plan(rows, where={"mutation_rate": rate})


@pytest.mark.parametrize(("problem", "log_y"), [("sphere", True), ("python", False), ("command", False)])
def test_only_built_in_errors_get_a_log_axis(problem, log_y):
    [curves] = default_figures(grid(problem=[problem], method=["ga"], goal=["minimize"], moves=[None]))
    assert curves.settings["log_y"] == log_y


def test_two_fitness_functions_are_two_scales():
    rows = grid(problem=["custom"], fitness=["m.py:trap", "m.py:road"], schedule=["0:9", "4:2"])
    assert plan(rows, x="schedule").settings["panels"] == ["fitness"]
    assert plan(rows, x="schedule", colour="fitness").settings["panels"] == []
    with pytest.raises(SettingError, match="different scales"):
        plan(rows, versus={"fitness": "m.py:trap"})


def test_a_rules_own_settings_go_with_its_name():
    rows = [*grid(learning=["climb"], genes_examined=[15]), *grid(learning=["m.py:jump"], distance=[1, 3])]
    columns = StudyColumns({"distance": OwnColumn("method", "")})
    figure = plan_figure(FigureSettings.parse({"kind": "curve"}), rows, columns).settings
    assert (figure["colour"], figure["panels"]) == (["learning", "distance"], [])


@pytest.mark.parametrize(("schedule", "drawn"), [("4:20", True), ("0:100", False), ("100:0", False)])
def test_a_sawtooth_is_also_drawn_by_generation(schedule, drawn):
    assert ("generations" in [figure.name for figure in default_figures(grid(schedule=[schedule]))]) == drawn
