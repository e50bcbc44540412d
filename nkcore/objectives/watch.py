"""Follows the files that an objective uses while it runs, and ends the run if one is edited.

There are three sources: the files that the problem names, those that its scripts mention, and those
that its Python processes report through `observer/`. They also report the folders that they list.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Set
from pathlib import Path

from nkcore.digests import file_digest
from nkcore.errors import InputError
from nkcore.objectives.scripts import Scripts, is_code, is_users, normal
from nkcore.objectives.settings import CommandSettings, PythonSettings
from nkcore.objectives.uses import Uses, content_digest

_OBSERVER = Path(__file__).with_name("observer")
# Every plan reads the data files again, so more than this is left to `inputs`.
_MOST_FILES = 1000
_LARGEST_DATA = 100_000_000  # bytes

Stamp = tuple[int, int, int] | None  # unlike a digest, it also shows an edit that has been undone


def _stamp(file: Path) -> Stamp:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Watch:
    """The `Guard` of a study's journal. It adds to `uses`. `planned` is a file's time, in nanoseconds."""

    def __init__(
        self, problem: PythonSettings | CommandSettings, uses: Uses, planned: int | None = None
    ) -> None:
        self.problem, self.folder, self._uses = problem, uses.folder, uses
        self.evaluations = 0
        with tempfile.TemporaryFile(dir=uses.path.parent) as file:  # a file server has a clock of its own
            self._began = os.fstat(file.fileno()).st_mtime_ns
        self._planned = planned or self._began
        self._named = {normal(file): file_digest(file) for file in problem.files(self.folder)}
        inputs = [path for path in uses.digests if path not in uses.written]
        self._listed = {path for path in inputs if path.is_dir()}
        self._stamps = {file: _stamp(file) for file in [*self._named, *inputs] if file not in self._listed}
        self._written: set[Path] = set()  # seen or said to be; a change to one of these is no edit
        self._read: set[Path] = set()  # by the first evaluation
        self._settled: set[Path] = set()  # code that an evaluation has left as it was
        self._scripts = Scripts(self.folder)
        if isinstance(problem, CommandSettings):
            self._scripts.read_command(problem.words)
        else:
            self._scripts.read([normal(self.folder / problem.path)])
        self._follow_scripts([*self._named, *uses.digests])
        self._record(self._stamps.keys() - self._written)  # the rest wait for an evaluation to show
        self._trace = tempfile.NamedTemporaryFile(prefix=".nkcore-")  # noqa: SIM115
        self._unread = b""

    @property
    def environment(self) -> dict[str, str]:
        path = os.pathsep.join(filter(None, [str(_OBSERVER), os.environ.get("PYTHONPATH")]))
        return {"PYTHONPATH": path, "NKCORE_TRACE": self._trace.name}

    def close(self) -> None:
        self._trace.close()

    def while_waiting(self) -> None:
        """Until an evaluation has ended, it is not known which files the objective writes."""
        self._refuse(filter(self._is_edited, self._settled))

    def before_recording(self) -> None:
        reads: dict[Path, int] = {}
        for path, changed in self._reads():
            reads.setdefault(path, changed)  # a later worker may have read what an earlier one wrote
        self._follow_listings(filter(os.path.isdir, reads))
        for file, changed in reads.items():
            # A file that was younger than the run when it was read is some program's output.
            if changed <= self._began and file not in self._stamps and self._counts(file):
                stamp = _stamp(file)
                self._stamps[file] = stamp and (changed, *stamp[1:])
        self._follow_scripts([file for file in reads if file in self._stamps])
        for file in (self._written & self._stamps.keys()) - self._settled - self._named.keys():
            if self._is_edited(file):
                del self._stamps[file]
                self._uses.add_written(file)
        self._read = self._read if self.evaluations else set(reads)
        for file in (self._read & self._written) - self._stamps.keys():
            if self._may_count(file) and self._uses.editions.of(file):  # another run got to it first
                self._uses.add_written(file)
        self._refuse(filter(self._is_edited, self._stamps))
        self._record(self._stamps.keys())
        self._uses.save()
        if not self.evaluations:
            self._settled = self._named.keys() | (self._stamps.keys() & self._scripts.used)
        self.evaluations += 1

    def _reads(self) -> Iterator[tuple[Path, int]]:
        """The files read since the last call, each with its time of change. Takes note of those written."""
        *reports, self._unread = (self._unread + self._trace.read()).split(b"\0")
        for report in reports:
            kind, changed, name = report.split(b" ", 2)
            file = normal(Path(os.fsdecode(name)))
            if kind == b"w":
                self._written.add(file)
            else:
                yield file, int(changed)

    def _may_count(self, file: Path) -> bool:
        return file not in self._uses.written and not self.problem.is_output(file, self.folder)

    def _counts(self, file: Path) -> bool:
        if not (file.is_file() and is_users(file, self.folder) and self._may_count(file)):
            return False
        is_near = file.is_relative_to(self.folder.parent) and file.stat().st_size <= _LARGEST_DATA
        return is_code(file) or (is_near and len(self._stamps) < len(self._named) + _MOST_FILES)

    def _follow_listings(self, folders: Iterable[Path]) -> None:
        """The names in a folder count, unless the objective or nkcore writes there."""
        results, digests = self._uses.editions.results, self._uses.digests
        for folder in folders:
            is_apart = not (self.folder.is_relative_to(folder) or folder == results.parent)
            is_near = folder.is_relative_to(self.folder.parent) and not folder.is_relative_to(results)
            is_old = (stamp := _stamp(folder)) and stamp[0] <= self._began
            if is_apart and is_near and is_old and is_users(folder, self.folder) and self._may_count(folder):
                self._listed.add(folder)
                digests.setdefault(folder, content_digest(folder) or "")
        changed = {folder for folder in self._listed if content_digest(folder) != digests[folder]}
        for folder in changed and changed & {file.parent for file in self._written}:
            self._listed.remove(folder)
            self._uses.add_written(folder)
        self._refuse(changed & self._listed)

    def _follow_scripts(self, files: Iterable[Path]) -> None:
        new = [file for file in files if file not in self._scripts.used and file.is_file() and is_code(file)]
        self._scripts.read(new)
        self._written |= self._scripts.written
        for file in filter(self._may_count, self._scripts.used.keys() - self._stamps.keys()):
            self._stamps[file] = _stamp(file)

    def _record(self, files: Set[Path]) -> None:
        for file in sorted(files - self._named.keys() - self._uses.digests.keys()):
            self._uses.digests[file] = file_digest(file)

    def _is_edited(self, file: Path) -> bool:
        stamp = _stamp(file)
        if stamp and file in self._named and file in self._written:  # rewritten as it was, perhaps
            return file_digest(file) != self._named[file]
        # An edit between two jobs would put two versions of the code into one study.
        is_known = file in self._named or file in self._scripts.used
        is_late = stamp is not None and self._planned < stamp[0] <= self._began
        return stamp != self._stamps[file] or (is_known and is_late)

    def _refuse(self, edited: Iterable[Path]) -> None:
        if file := next(iter(edited), None):
            raise InputError(
                f"{file}: changed after this run was planned, so the run has stopped, and no value from the "
                "changed file was kept. Run the same command again. If the objective writes it, or it "
                "has no bearing on the values, as a control file has none, list it in `outputs` to exempt it"
            )
