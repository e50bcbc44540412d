"""Which study file a results folder belongs to. Files of one name, in different places, want the same."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nkcore.digests import file_digest
from nkcore.study.bundled import STUDIES, bundled_studies


def _real(path: Path) -> Path:
    """A study file may be a link, but its inputs are sought beside the link."""
    return path.parent.resolve() / path.name


class Owner(NamedTuple):
    """A study file, known well enough to be found after a move, a copy or a new installation."""

    absolute: str
    relative: str | None  # to the results folder
    bundled: bool
    digest: str | None = None

    @classmethod
    def of(cls, file: Path, results: Path) -> "Owner":
        real, bundled = _real(file), bundled_studies().get(file.stem)
        is_bundled = bundled is not None and _real(bundled) == real
        return cls(str(real), os.path.relpath(real, results.resolve()), is_bundled, file_digest(file))

    @classmethod
    def from_path(cls, recorded: Path, results: Path) -> "Owner":
        """Formats 1 and 2 recorded only the absolute path."""
        if recorded.stem in bundled_studies() and recorded.parent.parts[-2:] == STUDIES.parts:
            return cls(str(recorded), None, True)
        for former in reversed(recorded.parents):  # the folder in which it may have been run
            relative = Path("..", "..", recorded.relative_to(former))
            original = former / results.parent.name / results.name
            moved_or_copied = not os.path.exists(recorded) or os.path.isdir(original)
            if moved_or_copied and os.path.isfile(results / relative):
                return cls(str(recorded), str(relative), False)
        return cls(str(recorded), None, False)

    def _places(self, results: Path) -> Iterator[Path]:
        if self.bundled and (bundled := bundled_studies().get(Path(self.absolute).stem)):
            yield _real(bundled)
        if self.relative:
            yield _real(results / self.relative)
        yield _real(Path(self.absolute))

    def find(self, results: Path) -> Path | None:
        """Where the file is now, unless it has gone."""
        return next(filter(os.path.isfile, self._places(results)), None)

    def is_file(self, file: Path, results: Path) -> bool:
        if _real(file) in self._places(results):
            return True
        # The same text is not enough while the first file is there: the data beside them may differ.
        return self.find(results) is None and file.is_file() and file_digest(file) == self.digest

    def shown(self, results: Path) -> str:
        return str(self.find(results) or f"{self.absolute} (which has gone)")
