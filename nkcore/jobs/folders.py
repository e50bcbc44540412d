"""Jobs on disk. Each has a folder named by a digest of all that decides what it writes:

    results/<study>/store/<rule>/<digest>/job.json     what to do
    results/<study>/store/<rule>/<digest>/done.json    written last: what was made, with sizes and checksums
    results/<study>/store/<rule>/<digest>/error.txt    in its place, the message that the job ended with

A job counts as finished only while everything that `done.json` lists is there and whole.
"""

import platform
import resource
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import nkcore
from nkcore.digests import PACKAGE
from nkcore.errors import InputError
from nkcore.files import write_text
from nkcore.jobs.builds import DATABASE_FILE
from nkcore.jobs.owner import Owner
from nkcore.objectives.uses import is_as_used
from nkcore.records import FORMAT, checksum, read_record, write_record

RESULTS = Path("results")
ORDER, RECEIPT, REPORT = "job.json", "done.json", "report.html"
BANK, SIMULATE, DATABASE, FIGURES = RULES = ("bank", "simulate", "database", "figures")
_MISTAKE = "error.txt"
_LIBRARIES = ("snakemake", "numpy", "numba", "duckdb", "sqlalchemy", "pyarrow", "altair")
_RUN_AGAIN = "Run the same command again to make it anew"
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Piece(NamedTuple):
    """The results of one bank or computation over a range of replicates."""

    key: str
    start: int
    stop: int
    job: str  # as `Job.name`
    number: int  # within the job


@dataclass
class Job:
    name: str  # <rule>/<digest>
    work: dict[str, Any]  # what the rule needs to know
    needs: list[str] = field(default_factory=list)  # names of other jobs
    label: str = ""
    seconds: float = 0  # of CPU time, estimated
    minutes: int = 1  # this and the next two are what it asks of a scheduler
    megabytes: int = 1
    threads: int = 1
    origin: dict[str, str] = field(default_factory=dict)  # of the run that ordered it

    @property
    def rule(self) -> str:
        return self.name.partition("/")[0]

    @property
    def runs_users_code(self) -> bool:
        """In its own process, as parts do. Objectives run in others."""
        return any(digests for task in self.work.get("tasks", ()) for digests in task["code"])


class Latest(NamedTuple):
    """What the last run to start was asked for."""

    study_file: str
    database: str  # as `Job.name`
    report: str
    owner: Owner
    inputs: dict[str, str]  # digests, by path from the study file's folder

    def agrees_with(self, other: "Latest | None") -> bool:
        """Whether they differ at most in where the whole folder is."""

        def lasting(one: Latest) -> Latest:
            return one._replace(study_file="", owner=one.owner._replace(absolute=""))

        return other is not None and lasting(self) == lasting(other)


class Store:
    """The job folders of one study."""

    def __init__(self, results: Path) -> None:
        self.results = results  # the study's own folder

    def folder(self, name: str) -> Path:
        return self.results / "store" / name

    def names(self, rule: str) -> list[str]:
        return sorted(f"{rule}/{path.name}" for path in self.folder(rule).glob("*") if path.is_dir())

    def remember(self, latest: Latest) -> None:
        write_record(self.folder("latest.json"), latest._asdict())

    def latest(self) -> Latest | None:
        values = read_record(self.folder("latest.json")) or {}
        if values.pop("format", None) == FORMAT:
            values["owner"] = Owner(*values["owner"])
            return Latest(**values)
        if values.keys() == {"study_file", "database", "report"}:  # formats 1 and 2
            return Latest(
                **values, owner=Owner.from_path(Path(values["study_file"]), self.results), inputs={}
            )
        return None

    def other_owner(self, study_file: Path) -> str | None:
        """The study file that these results belong to, if it is not this one."""
        latest = self.latest()
        if latest is None or latest.owner.is_file(study_file, self.results):
            return None
        return latest.owner.shown(self.results)

    def hand_over(self, study_file: Path) -> None:
        """Before another study file takes the folder, note its jobs, so that none is pruned."""
        latest = self.latest()
        if latest and self.other_owner(study_file):
            jobs = [*self.names(BANK), *self.names(SIMULATE)]
            write_record(self.folder("replaced.json"), {"studies": [*self.replaced(), (latest.owner, jobs)]})

    def replaced(self) -> list[tuple[Owner, list[str]]]:
        record = read_record(self.folder("replaced.json")) or {}
        return [(Owner(*owner), jobs) for owner, jobs in record.get("studies", [])]

    def order(self, job: Job) -> None:
        write_record(self.folder(job.name) / ORDER, vars(job) | {"origin": origin()})
        (self.folder(job.name) / _MISTAKE).unlink(missing_ok=True)

    def note_mistake(self, name: str, message: str) -> None:
        with suppress(OSError):  # the message may be that the disk is full, or the folder gone
            (self.folder(name) / _MISTAKE).write_text(message, "utf-8", "backslashreplace")

    def mistake(self, name: str) -> str | None:
        """Why a job has failed since it was ordered, unless a further attempt has finished it."""
        with suppress(OSError):
            message = (self.folder(name) / _MISTAKE).read_text("utf-8", "replace")
            return None if self.receipt(name) else message
        return None

    def job(self, name: str) -> Job:
        values = read_record(self.folder(name) / ORDER)
        if values is None:
            raise InputError(f"{self.folder(name) / ORDER}: is missing or damaged. {_RUN_AGAIN}")
        del values["format"]
        return Job(**values)

    def finish(self, name: str, files: list[Path], facts: dict[str, Any]) -> None:
        paths = {str(path.relative_to(self.results)): path for path in (*files, self.folder(name) / ORDER)}
        contents = {
            "files": {key: path.stat().st_size for key, path in paths.items()},
            "checksums": {key: checksum(path) for key, path in paths.items()},
        }
        made = {
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "cpu_seconds": time.process_time(),
            "peak_megabytes": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_UNIT / 1e6),
        }
        write_record(self.folder(name) / RECEIPT, contents | made | self.job(name).origin | facts)

    def receipt(self, name: str) -> dict[str, Any] | None:
        """The contents of `done.json`, or None unless the job is finished. This reads no other file."""
        receipt = read_record(self.folder(name) / RECEIPT)
        if receipt is None or receipt["format"] != FORMAT:
            return None
        return receipt if all(self._is_whole(path, size) for path, size in receipt["files"].items()) else None

    def require(self, name: str) -> dict[str, Any]:
        """The receipt of a job whose files are about to be read, which are checked first."""
        receipt = self.receipt(name)
        if receipt is None or not all(self.is_intact(receipt, path) for path in receipt["files"]):
            raise InputError(f"{self.folder(name)}: is incomplete or damaged. {_RUN_AGAIN}")
        return receipt

    def is_intact(self, receipt: dict[str, Any], path: str) -> bool:
        try:
            return checksum(self.results / path) == receipt["checksums"][path]
        except OSError:
            return False

    def retire(self, rule: str, but: str = "") -> None:
        """Mark jobs as unfinished, before the one file that they all write is replaced."""
        for name in set(self.names(rule)) - {but}:
            self.reopen(name)

    def reopen(self, name: str) -> None:
        (self.folder(name) / RECEIPT).unlink(missing_ok=True)

    def keep_only_figures(self, names: list[str]) -> None:
        """Remove the other files that we drew, which would show stale numbers. Users' files stay."""
        record = self.folder("figure-files.txt")
        drawn = record.read_text("utf-8", "replace").splitlines() if record.exists() else []
        for file in self.results.glob("figures/*"):
            if file.name in drawn and file.name not in names:
                file.unlink()
        write_text(record, "\n".join(names))

    def _is_whole(self, path: str, size: int) -> bool:
        try:
            found = (self.results / path).stat().st_size
        except OSError:
            return False
        return found == size or path == DATABASE_FILE  # to which users may add

    def pieces(self, rule: str, folder: Path) -> list[Piece]:
        """All that finished jobs of this rule hold, unless a file that one was seen to use has changed.

        `folder` is the study file's, to which the paths in a receipt's `uses` are relative.
        """
        holds = cache(lambda path, used: is_as_used(folder / path, used, self.results.parent))
        receipts = ((name, self.receipt(name)) for name in self.names(rule))
        return [
            Piece(key, start, stop, name, at)
            for name, receipt in receipts
            if receipt and all(holds(path, used) for path, used in receipt.get("uses", {}).items())
            for at, (key, start, stop) in enumerate(receipt["pieces"])
        ]


@cache
def origin() -> dict[str, str]:
    """Which nkcore and which libraries these are. A run asks once, so that its jobs need no git."""
    from importlib.metadata import version  # slow to import

    commit = "not a checkout"
    if (PACKAGE.parent / ".git").exists():
        command = ["git", "-C", str(PACKAGE), "describe", "--always", "--dirty", "--abbrev=12"]
        try:
            commit = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
        except (OSError, subprocess.CalledProcessError):
            commit = "unknown"
    own = {"nkcore": nkcore.__version__, "commit": commit, "python": platform.python_version()}
    return own | {name: version(name) for name in _LIBRARIES}
