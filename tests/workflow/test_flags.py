"""Snakemake's flags and the end of a run. tests/faults/test_flags.py gives them to the real workflow."""

from types import SimpleNamespace

import pytest

from nkcore.errors import InputError
from nkcore.jobs.folders import RULES
from nkcore.launch.ending import ending
from nkcore.launch.flags import check_flags, repeated_rules
from nkcore.records import read_record, write_record


@pytest.mark.parametrize(
    "word", ["--touch", "--delete-all-output", "--delete-all", "--lu", "--archive=a.tar"]
)
def test_flags_that_would_mislead_are_refused(word):
    with pytest.raises(InputError):
        check_flags(["--cores", "1", word])
    check_flags(["--list", "--delete-temp-output", "--summary", "--nolock", "--", "all"])


@pytest.mark.parametrize(
    ("given", "rules"),
    [
        ({}, ()),
        ({"forceall": True}, RULES),
        ({"forcerun": ["simulate"]}, ["simulate"]),
        ({"forcerun": ["study"]}, ["database", "figures"]),
        ({"forceall": True, "until": ["bank"]}, ["bank"]),
        ({"forceall": True, "omit_from": ["database"]}, ["bank", "simulate"]),
    ],
)
def test_only_forced_rules_that_will_run_are_repeated(given, rules):
    unset = {"forceall": False, "forcetargets": False, "forcerun": [], "until": [], "omit_from": []}
    assert repeated_rules(SimpleNamespace(**unset | given)) == set(rules)


def test_a_run_ends_with_each_notice_once_and_only_a_present_report(folder):
    plan = folder.compute(draw=True)
    assert list(ending(plan)) == [f"Report: {folder.results / 'report.html'}"]

    def note(name, notices):
        receipt = folder.store.folder(name) / "done.json"
        write_record(receipt, read_record(receipt) | {"notices": notices})

    for name in plan.database.needs:
        note(name, ["3 evaluations failed."])
    note(plan.report.name, ["No PNG."])
    assert list(ending(folder.order()))[:-1] == ["study: No PNG.", "study: 3 evaluations failed."]

    note(plan.database.needs[0], [f"{count} failed." for count in range(30)])
    lines = list(ending(folder.edit(title="Anew").order()))
    assert len(lines) == 11 and lines[-1].startswith("study: and 21 more")
