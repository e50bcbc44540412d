"""What the Snakefile's rules declare about a job: its files, its label and what it asks of a scheduler."""

import re
import sys
from collections.abc import Callable
from typing import Any

from nkcore.digests import PACKAGE, digest
from nkcore.jobs.folders import RECEIPT, RESULTS, Job

# Running the package's folder, not `-m nkcore`, makes jobs use the very source that was digested.
COMMAND = (sys.executable, str(PACKAGE), "job")
_LINK = ".link-"


def handle_of(study: str) -> str:
    """Snakemake would read braces in a name as wildcards, so an unusual name goes by a link."""
    return study if re.fullmatch(r"[\w.-]+", study, re.ASCII) else f"{_LINK}{digest(study)}"


def receipt_path(study: str, job: str) -> str:
    return f"{RESULTS}/{study}/store/{job}/{RECEIPT}"


class JobRule:
    """The input and resource functions of one rule. Each retry asks for twice as much."""

    def __init__(self, name: str, find: Callable[[str, str], Job]) -> None:
        self._job = lambda wildcards: find(wildcards.study, f"{name}/{wildcards.job}")
        self.receipt = receipt_path("{study}", f"{name}/{{job}}")
        self.folder = self.receipt.rpartition("/")[0]

    def needs(self, wildcards: Any) -> list[str]:
        return [receipt_path(wildcards.study, name) for name in self._job(wildcards).needs]

    def label(self, wildcards: Any) -> str:
        study = wildcards.study
        name = (RESULTS / study).readlink() if study.startswith(_LINK) else study
        return f"{name}: {self._job(wildcards).label}"

    def threads(self, wildcards: Any) -> int:
        return self._job(wildcards).threads

    def megabytes(self, wildcards: Any, attempt: int) -> int:
        return self._job(wildcards).megabytes * 2 ** (attempt - 1)

    def minutes(self, wildcards: Any, attempt: int) -> int:
        return self._job(wildcards).minutes * 2 ** (attempt - 1)
