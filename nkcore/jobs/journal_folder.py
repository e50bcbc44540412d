"""The folder of a study's journals. Beside each, a `.uses` file lists the files that its objective used."""

from collections.abc import Iterator
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from nkcore.jobs.folders import SIMULATE, Store

_ASIDE = "set-aside-"


class Journals:
    """`facts` gathers what a job's runs have to add to its receipt."""

    def __init__(self, store: Store) -> None:
        self.store, self.folder = store, store.results / "journals"
        self.facts: dict[str, Any] = {}

    @property
    def study_file(self) -> Path | None:
        latest = self.store.latest()
        return Path(latest.study_file) if latest else None

    def named(self, name: str) -> list[Path]:
        """The journals of one run, for each order of the variables and version of the code, longest first."""
        return sorted(self.folder.glob(f"{name}*.journal"), key=lambda path: (-path.stat().st_size, path))

    def unused_path(self, name: str) -> Path:
        paths = (self.folder / f"{name}{f'-{number}' * (number > 1)}.journal" for number in count(1))
        return next(path for path in paths if not path.exists())

    def of_other_studies(self, name: str) -> Iterator[tuple["Journals", Path]]:
        """Those of this name in the same results folder, unless the user has since asked for new ones."""
        if any(self.folder.glob(f"{_ASIDE}*")):
            return
        everywhere = self.store.results.parent.glob(f"[!.]*/journals/**/{name}*.journal")
        for path in sorted(everywhere, key=lambda path: (-path.stat().st_mtime_ns, path)):
            if path.parent.name != "journals":  # set aside, and so is any that is older
                return
            if path.parent != self.folder:
                yield Journals(Store(path.parents[1])), path

    def set_aside(self) -> Path | None:
        """Move the journals to a new subfolder, and reopen their jobs. Returns it, unless there were none."""
        files = [*self.folder.glob("*.journal"), *self.folder.glob("*.uses")]
        aside = self.folder / f"{_ASIDE}{datetime.now():%Y%m%d-%H%M%S-%f}"
        aside.mkdir(parents=True)  # even if it stays empty, as the sign to take no other study's journals
        for name in self.store.names(SIMULATE):
            if "uses" in (self.store.receipt(name) or ()):
                self.store.reopen(name)
        for file in files:
            file.rename(aside / file.name)
        return aside if files else None
