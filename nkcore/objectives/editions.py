"""Tells a user's edits to a file from those of an objective that rewrites it, as with `sed -i`.

An edition is what the user last made of such a file. It lasts while the file is as the last run left it.
Any run may rewrite the file, so all studies with one results folder share the record.
"""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from nkcore.digests import file_digest
from nkcore.files import write_text


class Editions:
    """For each file, the record has its `edition` and its digest as `left`, which is None during runs."""

    def __init__(self, results: Path) -> None:
        self.results = results.resolve()
        self._path = self.results / ".rewritten.json"

    def of(self, file: Path) -> str | None:
        entry = self._read().get(self._name(file))
        return self._edition(file, entry) if entry else None

    def add(self, file: Path, edition: str) -> str:
        """The file's edition, which is this one if it had none."""
        with self._changing() as record:
            return record.setdefault(self._name(file), {"edition": edition, "left": None})["edition"] or ""

    @contextmanager
    def running(self) -> Iterator[None]:
        """Changes within this are the objective's. The last of several runs to end notes what they left."""
        with (self.results / ".rewritten.running").open("a+") as runs:
            with self._changing() as record:
                fcntl.flock(runs, fcntl.LOCK_SH)
                for name, entry in record.items():
                    entry.update(edition=self._edition(self.results / name, entry), left=None)
            try:
                yield
            finally:
                with self._changing() as record:
                    with suppress(BlockingIOError):
                        fcntl.flock(runs, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        for name, entry in record.items():
                            entry["left"] = _digest(self.results / name)
                    fcntl.flock(runs, fcntl.LOCK_UN)

    def _name(self, file: Path) -> str:
        return os.path.relpath(file.parent.resolve() / file.name, self.results)

    def _edition(self, file: Path, entry: dict[str, str | None]) -> str | None:
        """Deleting such a file, as one does a counter or a build, is no edit."""
        now = _digest(file)
        return now if now and entry["left"] not in (None, now) else entry["edition"]

    def _read(self) -> dict[str, dict[str, str | None]]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):  # every such file then counts as edited
            return {}

    @contextmanager
    def _changing(self) -> Iterator[dict[str, dict[str, str | None]]]:
        with FileLock(self.results / ".rewritten.lock"):
            record = self._read()
            yield record
            if record:
                write_text(self._path, json.dumps(record, indent=1))


def _digest(file: Path) -> str:
    return file_digest(file) if file.is_file() else ""
