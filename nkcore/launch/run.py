"""`nkcore run`: the same workflow as in the checkout, in any folder."""

import json
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from nkcore.launch.locations import ROOT, STUDIES_VARIABLE, find_study


def run(studies: Sequence[str], flags: Sequence[str]) -> NoReturn:
    """Become Snakemake, so that its signals and exit status are this command's."""
    os.environ[STUDIES_VARIABLE] = json.dumps([str(find_study(study)) for study in studies])
    flags = list(flags)
    for at, flag in enumerate(flags[:-1]):
        if (
            flag == "--profile"
            and not os.path.exists(flags[at + 1])
            and (ROOT / "profiles" / flags[at + 1]).is_dir()
        ):
            flags[at + 1] = str(ROOT / "profiles" / flags[at + 1])
    # Of a repeated flag the last counts, so the user's override these.
    ours = ["--snakefile", str(ROOT / "Snakefile"), "--workflow-profile", str(ROOT / "profiles" / "default")]
    cores = (
        [] if any(flag.startswith(("--profile", "--jobs", "-j")) for flag in flags) else ["--cores", "all"]
    )
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *ours, *cores, *flags])
