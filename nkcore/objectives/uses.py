"""The record of the files that a journal's evaluations were seen to use, besides those that name it."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from nkcore.digests import digest, file_digest
from nkcore.errors import InputError
from nkcore.files import write_text
from nkcore.objectives.editions import Editions

ABSENT = "absent"  # in place of the digest of a file that is not there
_EDITION = "edition "  # marks the digest of a file that the objective rewrites


def content_digest(path: Path) -> str | None:
    """Of a file, or of the names in a folder."""
    if path.is_dir():
        return digest(sorted(name for name in os.listdir(path) if name[0] != "." and name != "__pycache__"))
    return file_digest(path) if path.is_file() else None


def is_as_used(path: Path, used: str, results: Path) -> bool:
    """Whether an entry of `uses` still holds. `results` is the folder of all studies' results."""
    if used.startswith(_EDITION):
        return Editions(results).of(path) == used.removeprefix(_EDITION)
    return (content_digest(path) or ABSENT) == used


class Uses:
    """Kept in the file `path`, relative to `folder`, the study file's, so that both can move."""

    def __init__(
        self, path: Path, folder: Path, results: Path, is_output: Callable[[Path, Path], bool]
    ) -> None:
        self.path, self.folder, self.editions = path, folder.resolve(), Editions(results)
        self.digests: dict[Path, str] = {}
        self.written: set[Path] = set()  # files and folders that count, but for what the objective writes
        self._saved: object = None
        if not path.exists():
            return
        try:
            self._saved = saved = json.loads(path.read_bytes())
            found = {self._find(name, saved["folder"]): one for name, one in saved["uses"].items()}
            self.written = {self._find(name, saved["folder"]) for name in saved["written"]}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"{path}: is damaged. Delete it if the objective's files have not changed since its journal "
                "was written, and otherwise run with --afresh"
            ) from None
        self.digests = {file: one for file, one in found.items() if not is_output(file, self.folder)}

    def unchanged(self) -> bool:
        return all(is_as_used(file, one, self.editions.results) for file, one in self.digests.items())

    def add_written(self, path: Path) -> None:
        """From now on a file counts by its edition, and a folder not at all."""
        self.written.add(path)
        before = self.digests.pop(path, None)
        if path.is_file():
            self.digests[path] = _EDITION + self.editions.add(path, before or file_digest(path))

    def rewritten(self) -> list[str]:
        return [name for name, one in self.relative().items() if one.startswith(_EDITION)]

    def relative(self) -> dict[str, str]:
        return {os.path.relpath(file, self.folder): one for file, one in self.digests.items()}

    def save(self) -> None:
        written = sorted(os.path.relpath(file, self.folder) for file in self.written)
        record = {"folder": str(self.folder), "uses": self.relative(), "written": written}
        if record != self._saved:
            write_text(self.path, json.dumps(record, indent=1))
            self._saved = record

    def _find(self, name: str, old_folder: str) -> Path:
        """A file outside the study's folder may have stayed behind when that moved."""
        here, behind = (Path(os.path.normpath(Path(base, name))) for base in (self.folder, old_folder))
        return behind if name.startswith(os.pardir + os.sep) and not here.exists() else here
