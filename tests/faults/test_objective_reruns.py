"""Studies of objectives that are run several times: which evaluations are paid for again."""

import pytest

from nkcore import InputError
from tests.workflow.folder import Folder
from tests.workflow.objectives import (
    PANEL,
    best,
    calls,
    documented,
    journals,
    notices,
    shell,
    small,
    start_afresh_in,
    with_scripts,
)


@pytest.fixture
def own(tmp_path):
    return with_scripts(tmp_path)


@pytest.mark.parametrize("kind", ["python", "command"])
def test_edits_rerun_and_budgets_continue(tmp_path, kind):
    folder = documented(tmp_path, kind)
    folder.compute()
    first, kept = best(folder), journals(folder)
    assert len(calls(folder)) == 12 and len(kept) == 1

    folder.script.write_text(PANEL.replace("OFFSET", "100"))
    folder.compute()
    assert len(calls(folder)) == 24 and best(folder) > 100
    assert kept.items() < journals(folder).items()

    folder = documented(tmp_path, kind, budget=20)
    folder.compute()
    assert len(calls(folder)) == 24 + 8
    assert best(folder) <= first and folder.sql("SELECT evaluations FROM runs") == [(20,)]

    (tmp_path / "loads.csv").write_text("2")
    assert folder.plan().runs_left == 1


def test_each_order_of_a_space_has_its_own_result_and_journal(own):
    own.edit(sweeps=small(names="ba")).compute()
    first = best(own)
    own.edit(sweeps=small(names="ab")).compute()
    assert best(own) != first and len(journals(own)) == 2
    own.edit(sweeps=small(names="ab", budget=6) + small(names="ba", budget=6)).compute()
    assert len(calls(own)) == 12 and len(journals(own)) == 2


def test_an_edit_to_a_script_that_the_command_calls_gives_new_numbers_and_undoing_it_the_old(own):
    for value, paid in ((5, 8), (7, 16), (5, 16)):
        shell(own, f"echo {value}").compute()
        assert (best(own), len(calls(own))) == (value, paid)
        assert not own.plan().runs_left


# Its fourth call stands for the user, who edits the simulator while it runs.
EDITS = """
if [ $(wc -l < calls.txt) = 4 ]; then echo 'echo -999' | dd of=model.sh 2>/dev/null; fi
sh model.sh
"""


@pytest.mark.parametrize("ending", ["", "echo 'echo 5' | dd of=model.sh 2>/dev/null"], ids=["kept", "undone"])
def test_an_edit_during_a_run_stops_it_and_leaves_no_value(own, ending):
    (own.path / "model.sh").write_text("echo 5\n")
    shell(own, EDITS + ending.replace("echo", "[ $(wc -l < calls.txt) != 4 ] || echo", 1))
    with pytest.raises(InputError, match=r"model\.sh: changed after"):
        own.compute()
    assert len(calls(own)) == 4 and "-999" not in "".join(journals(own).values())
    (own.path / "model.sh").write_text("echo 5\n")
    own.compute()
    assert (best(own), len(calls(own))) == (5, 9)


def test_an_outage_stops_a_study_and_the_next_run_tries_again(own):
    down = (
        '[ -e down ] && [ $(wc -l < calls.txt) -gt 10 ] && echo "licence server down" >&2 && exit 1\necho 1'
    )
    (own.path / "down").touch()
    with pytest.raises(InputError, match="licence server down"):
        shell(own, down, budget=60).compute()
    assert len(calls(own)) == 10 + 30 + 1
    (own.path / "down").unlink()
    own.compute()
    assert own.sql("SELECT failures FROM runs") == [(0,)] and len(calls(own)) == 41 + 50


def test_a_renamed_study_keeps_its_evaluations_until_the_user_asks_for_new_ones(own):
    shell(own, "echo 5").compute()
    own.file.unlink()
    renamed = Folder(own.path, "renamed", **own.study)
    renamed.compute()
    assert len(calls(own)) == 8 and str(own.results) in notices(renamed)
    start_afresh_in(renamed)
    again = Folder(own.path, "again", **own.study)
    again.compute()
    assert len(calls(own)) == 16
    renamed.compute()
    assert len(calls(own)) == 24
