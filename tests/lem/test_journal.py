import json

import pytest

from nkcore import InputError, Nominal, Real, maximize, minimize
from nkcore.journal.file import DivergenceWarning

pytestmark = pytest.mark.filterwarnings("ignore::nkcore.FailureWarning")
SPACE = {"x": Real(-2, 3), "s": Nominal(["a", (1, 2), len, object()])}


class Counted:
    calls = 0

    def __call__(self, design):
        self.calls += 1
        return design["x"] ** 2 + 1 / (design["s"] != "a")


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "new folder" / "run.journal"


def run(journal, budget=50, space=SPACE, optimize=minimize, **options):
    objective = Counted()
    result = optimize(objective, space, budget=budget, journal=journal, **{"method": "duolem", **options})
    return result, objective.calls


@pytest.mark.parametrize("method", ["duolem", "lem"])
def test_a_journal_replays_and_a_larger_budget_continues_it(journal, method):
    whole, _ = run(None, 130, method=method)
    for budget, new in ((50, 50), (50, 0), (20, 0), (130, 80)):
        result, calls = run(journal, budget, method=method)
        assert (calls, result.designs) == (new, whole.designs[:budget])
    assert (result.failures, result.value, str(result.rules)) == (
        whole.failures,
        whole.value,
        str(whole.rules),
    )


def test_a_journal_cut_at_any_byte_resumes(journal, monkeypatch):
    monkeypatch.setattr("nkcore.journal.file._NOTABLE_SECONDS", 600)  # so that the bytes repeat
    monkeypatch.setattr("nkcore.journal.file.Journal.record_state", lambda *_: None)  # the count of calls
    run(journal, 3)
    whole = journal.read_bytes()
    for size in {*range(0, len(whole), 13), whole.index(b"\n"), len(whole) - 1}:
        journal.write_bytes(whole[:size])
        entries_left = max(0, whole[: size + 1].count(b"\n") - 1)
        assert run(journal, 3)[1] == 3 - entries_left
        assert journal.read_bytes() == whole


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seed": 1}, "another seed: 0 there, 1 here"),
        ({"space": {**SPACE, "x": Real(-2, 4)}}, "another space"),
        ({"space": {"x": SPACE["x"]}}, "another space"),
        ({"method": "ga"}, "another method"),
        ({"population_size": 10}, "another setting"),
        ({"min_batch": 8}, "another setting"),
        ({"optimize": maximize}, "another goal"),
        ({"starts": [{"x": 0, "s": "a"}]}, "another start"),
    ],
)
def test_another_runs_journal_is_refused_and_left_untouched(journal, change, cause):
    run(journal)
    before = journal.read_bytes() + b'{"evaluation": 5'
    journal.write_bytes(before)
    with pytest.raises(InputError, match=cause):
        run(journal, **change)
    assert journal.read_bytes() == before


def test_other_files_and_damaged_journals_are_refused_and_left_untouched(journal):
    run(journal)
    lines = journal.read_text().splitlines(keepends=True)
    for text, cause in (
        ("my notes", "not a journal"),
        ("".join([*lines[:4], "{oops\n", *lines[5:]]), "line 5"),
    ):
        journal.write_text(text)
        with pytest.raises(InputError, match=cause):
            run(journal)
        assert journal.read_text() == text
    journal.write_text("".join(lines[:4] + lines[5:]))
    assert run(journal)[1] == 1


def test_a_journal_in_use_is_refused(journal):
    def second_run(design):
        with pytest.raises(InputError, match="in use"):
            run(journal)
        return 0

    assert minimize(second_run, SPACE, budget=1, method="duolem", journal=journal).value == 0


def test_when_replay_diverges_every_recorded_value_stays_with_its_design(journal, monkeypatch):
    first, _ = run(journal, 100)
    monkeypatch.setattr(
        "nkcore.lem.paper.instantiate", lambda h, t, count, rng: h[0].space.sample(rng, count)
    )
    with pytest.warns(DivergenceWarning, match="from evaluation 31"):
        later, calls = run(journal, 150)
    assert (calls, later.designs[:100]) == (50, first.designs)
    assert all(
        later.values[i] == Counted()(d) for i, d in enumerate(later.designs) if i not in later.failures
    )


def test_a_mended_objective_gets_another_try(journal):
    with pytest.raises(InputError, match="KeyError"):
        minimize(lambda d: d["typo"], SPACE, budget=50, method="duolem", journal=journal)
    assert [run(journal)[1], run(journal)[1]] == [50, 0]


@pytest.mark.filterwarnings("ignore::nkcore.journal.file.DivergenceWarning")
@pytest.mark.parametrize(("timeout", "repeated"), [(30, 0), (60.12354, 0), (61, 1), (None, 1)])
def test_a_time_out_stands_only_under_a_limit_that_is_no_higher(journal, tmp_path, timeout, repeated):
    def objective(design):
        with (tmp_path / "calls").open("a") as calls:
            calls.write("x")
        return design["x"] ** 2

    def resume(**options):
        return minimize(objective, {"x": SPACE["x"]}, budget=70, method="ga", journal=journal, **options)

    first, lines = resume(), journal.read_text().splitlines(keepends=True)
    slow = int(first.values[:30].argmin())
    ending = {"failed": "timeout", "message": "timed out after 60.1235 s"}
    lines[slow + 1] = json.dumps({"evaluation": slow + 1, **ending, "design": first.designs[slow]}) + "\n"
    journal.write_text("".join(lines))
    for _ in range(2):
        result = resume(timeout=timeout)
        assert (result.designs, list(result.failures)) == (first.designs, [] if repeated else [slow])
        assert len((tmp_path / "calls").read_text()) == 70 + repeated
