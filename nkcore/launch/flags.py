"""Snakemake's flags that act on outputs. It sees only each job's receipt, so nkcore has to help or refuse."""

from collections.abc import Sequence
from typing import Any

from nkcore.errors import InputError
from nkcore.jobs.folders import DATABASE, FIGURES, RULES

_TO_DELETE = (
    "To free what no study uses, run nkcore prune. To free it all, delete results/<study>/store, which keeps "
    "the database, the report and the journals. To compute again, give --forceall"
)
_NO_CHANGES = "would miss most changes, which nkcore finds by digests. To see what is left to do, give -n"
_REFUSED = {
    "--touch": "cannot make results count as present, as they go by contents and not by dates. "
    "To see what is left to do, give -n",
    "--delete-all-output": f"would delete only the jobs' receipts, and free nothing. {_TO_DELETE}",
    "--all-temp": f"would delete only the jobs' receipts, and free nothing. {_TO_DELETE}",
    "--list-untracked": "would list your results and journals. For what no study uses, run nkcore prune",
    "--archive": "would leave out your study and its results. Copy the study file's folder, with results/",
    "--no-hooks": "would keep nkcore from writing down its jobs. Leave it out",
    "--list-changes": _NO_CHANGES,
    "--list-input-changes": _NO_CHANGES,
    "--list-params-changes": _NO_CHANGES,
}
_SHORT = {
    "--lu": "--list-untracked",
    "--lc": "--list-changes",
    "--li": "--list-input-changes",
    "--lp": "--list-params-changes",
}
_ALSO_FLAGS = ("--list",)  # and so no abbreviations


def is_given(flag: str, words: Sequence[str]) -> bool:
    """Snakemake takes any beginning of a flag that fits no other."""
    names = (word.partition("=")[0] for word in words if word.startswith("--"))
    return any(flag.startswith(_SHORT.get(name, name)) for name in names if name not in ("--", *_ALSO_FLAGS))


def check_flags(words: Sequence[str]) -> None:
    for flag, cause in _REFUSED.items():
        if is_given(flag, words):
            raise InputError(f"{flag} {cause}")


def repeated_rules(settings: Any) -> set[str]:
    """The rules whose work is forced, from Snakemake's `DAGSettings`."""
    forced = set(RULES) if settings.forceall else set(map(str, settings.forcerun))
    for target in forced:
        if "/store/" in target:
            raise InputError(
                f"--forcerun {target}: give one of {', '.join(RULES)}. To repeat one job, delete its folder"
            )
    if settings.forcetargets or forced - set(RULES):  # a study stands for its database and report
        forced |= {DATABASE, FIGURES}
    # What will not run must keep its results.
    last = max((RULES.index(rule) for rule in settings.until if rule in RULES), default=len(RULES))
    omitted = min((RULES.index(rule) for rule in settings.omit_from if rule in RULES), default=len(RULES))
    return forced & set(RULES[: min(last + 1, omitted)])
