"""The recipes under "Extending" in docs/architecture.md, applied to a copy of the package and run."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.workflow.folder import Folder

ROOT = Path(__file__).parents[2]
MOTIF = {"kind": "motif", "motif": "GATC"}
# No site of the start matches, so steepest steps gain 4, 3, 2 and 1.
# Runs of two lifetimes share their first events, which they must not do across values of the setting.
LEARNERS = {
    "kind": "hybrid",
    "schedule": ["3:0", "5:0"],
    "min_gain": [0, 3],
    "population_size": 10,
    "start": "CCCA",
}
OPTIMISERS = {"kind": ["ga", "lem"], "budget": [60, 600]}
BOXES = {
    "name": "boxes",
    "kind": "boxes",
    "x": "budget",
    "colour": "method",
    "where": {"problem": "partition"},
}


def patched(text, hunk):
    """A hunk has no line numbers: its old lines must occur once."""
    lines = hunk.splitlines(keepends=True)
    old, new = ("\n" + "".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
    assert text.count(old) == 1, f"the recipe expects these lines once:{old}"
    return text.replace(old, new)


def apply_recipes(checkout):
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    section = page.split("\n## Extending\n")[1].split("\n## ")[0]
    for language, heading, body in re.findall(r"(?ms)^```(\w*)\n(.*?)\n(.*?)^```", section):
        file = checkout / heading.split()[1]
        assert (language, file.exists()) in (("py", False), ("diff", True)), heading
        if language == "py":
            file.write_text(body, "utf-8")
        else:
            for hunk in body.split("@@\n")[1:]:
                file.write_text(patched(file.read_text("utf-8"), hunk), "utf-8")


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A study that uses every recipe, after its run."""
    checkout = tmp_path_factory.mktemp("checkout")
    for name in ("nkcore", "config", "workflow"):
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "Snakefile", checkout)
    apply_recipes(checkout)
    sweeps = [
        {"problem": MOTIF, "method": [LEARNERS, {"kind": "ga", "budget": 2000}]},
        {"problem": {"kind": "partition", "n": 20}, "method": OPTIMISERS},
    ]
    folder = Folder(tmp_path_factory.mktemp("study"), sweeps=sweeps, figures=[BOXES])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(checkout))
        patch.setenv("NKCORE_CACHE_DIR", str(checkout / "cache"))  # nothing else can use these kernels
        folder.call(sys.executable, "-m", "nkcore", "run", folder.file.name, "--cores", "1")
    return folder


def test_the_setting_is_a_column_and_stops_small_steps(extended):
    curves = extended.sql(
        "SELECT min_gain, list(mean ORDER BY step) FROM curves WHERE schedule = '5:0' GROUP BY 1 ORDER BY 1"
    )
    assert curves == [(0, [4, 7, 9, 10, 10]), (3, [4, 7, 7, 7, 7])]


def test_a_steepest_learner_examines_all_twelve_moves_of_the_landscape(extended):
    counts = "SELECT DISTINCT n, moves, genes_examined, evaluations FROM summary WHERE schedule = '5:0'"
    assert extended.sql(counts) == [(4, 12, 12, 10 + 5 * 10 * 12)]


def test_an_optimiser_finds_the_optimum_of_the_landscape(extended):
    found = extended.sql(
        "SELECT DISTINCT best_solution, best_ever, found_optimum FROM runs "
        "WHERE problem = 'motif' AND method = 'ga'"
    )
    assert found == [("GATC", 10, 1)]


@pytest.mark.parametrize("method", OPTIMISERS["kind"])
def test_the_problem_is_minimised(extended, method):
    (early,), (late,) = extended.sql(
        f"SELECT best_ever FROM summary WHERE problem = 'partition' AND method = '{method}' ORDER BY budget"
    )
    assert 0 < late < early


def test_the_chart_shows_each_interval(extended):
    figures = extended.results / "figures"
    spec = json.loads((figures / "boxes.vl.json").read_text("utf-8"))
    intervals = extended.sql(
        "SELECT best_ever_low, best_ever_high FROM summary WHERE problem = 'partition' ORDER BY condition"
    )
    drawn = [(point["low"], point["high"]) for point in spec["datasets"]["points"]]
    assert drawn == [pytest.approx(interval) for interval in intervals]
    image = (figures / "boxes.svg").read_text("utf-8")
    assert "Boxes: 95% intervals" in image
    assert [image.count(f'aria-roledescription="{mark}"') for mark in ("bar", "tick")] == [4, 4]
