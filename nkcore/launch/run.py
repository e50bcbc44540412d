"""`nkcore run`: the same workflow as in the checkout, in any folder."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from nkcore.errors import InputError
from nkcore.launch.locations import PROFILES, STUDIES_VARIABLE
from nkcore.launch.threads import use_one_thread
from nkcore.study.bundled import ROOT, find_study


def _profile(name: str) -> str:
    """The user's copy comes before ours. Any other name is Snakemake's to find."""
    places = (Path(name), PROFILES / name, ROOT / PROFILES / name)
    return next((str(place) for place in places if (place / "config.yaml").is_file()), name)


def _checked(flags: Sequence[str]) -> Iterator[str]:
    for before, word in pairwise(["", *flags]):
        if before == "--profile":
            yield _profile(word)
        elif word.startswith("--profile="):
            yield from ("--profile", _profile(word.partition("=")[2]))
        elif word.endswith((".yaml", ".yml")) and "=" not in word and "file" not in before:
            # Snakemake would take it for a target that is already made.
            raise InputError(f"{word}: name studies before any flag, as in nkcore run study.yaml -n")
        elif word.startswith("--replicates"):
            raise InputError(f"{word}: write this as --config replicates=10")
        else:
            yield word


def snakemake_command(flags: Sequence[str]) -> list[str]:
    flags = list(_checked(flags))
    # Of a repeated flag the last counts, so the user's override these.
    ours = ["--snakefile", str(ROOT / "Snakefile"), "--workflow-profile", str(ROOT / PROFILES / "default")]
    chosen = any(flag.startswith(("--profile", "--jobs", "-j")) for flag in flags)
    cores = [] if chosen or "SNAKEMAKE_PROFILE" in os.environ else ["--cores", "all"]
    # -P: a user's random.py in this folder is not to stand in for Python's.
    return [sys.executable, "-P", "-m", "snakemake", *ours, *cores, *flags]


def run(studies: Sequence[str], flags: Sequence[str], afresh: bool = False) -> NoReturn:
    """Become Snakemake, so that its signals and exit status are this command's."""
    command, paths = snakemake_command(flags), [find_study(study) for study in studies]
    if afresh:
        from nkcore.launch.afresh import start_afresh  # slow to import

        start_afresh(paths, flags)
    os.environ[STUDIES_VARIABLE] = json.dumps([str(path) for path in paths])
    use_one_thread()  # so that planning times users' parts as jobs will run them
    os.execv(command[0], command)
