"""What is particular to one paper's data: the optional file `<study>_data.py`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from nkcore.checking.table import MAX_ROWS, PlacedRow, read_rows
from nkcore.errors import InputError
from nkcore.parts.scripts import Scripts, beside, described, place_of
from nkcore.settings import normal
from nkcore.study.bundled import ROOT, STUDIES


class Paper:
    """The file may define `read(folder)`, `translate(row)` and `LIMITS`. docs/checking.md describes them."""

    def __init__(self, name: str, study_folder: Path) -> None:
        scripts = (folder / f"{name}_data.py" for folder in (study_folder, ROOT / STUDIES))
        self.name, self.script = name, next(filter(Path.is_file, scripts), None)
        self._defined = vars(Scripts(self.script.parent).load(self.script)[0]) if self.script else {}
        self.limits = self._defined.get("LIMITS", {})

    def rows(self, folder: Path, expected: Iterable[str]) -> list[PlacedRow]:
        if not folder.is_dir():
            raise InputError(f"{folder}: there is no such folder. Give the one that holds the authors' data")
        if "read" not in self._defined:
            if not (table := folder / f"{self.name}.csv").is_file():
                raise InputError(
                    f"{table}: there is no such file. For a table of another name, use --as NAME"
                )
            return read_rows(table, expected)
        whole = folder.absolute()
        with self._calling("read", str(folder)):
            rows = list(map(_plain, islice(self._defined["read"](whole), MAX_ROWS + 1)))
        if len(rows) > MAX_ROWS:
            raise InputError(f"{self.script}: read gives more than the limit of {MAX_ROWS:,} rows")
        return [(f"{self.script}, row {number} from read", row) for number, row in enumerate(rows, 1)]

    def translated(self, rows: list[PlacedRow]) -> list[dict[str, Any]]:
        if "translate" not in self._defined:
            return [row for _, row in rows]
        done: list[dict[str, Any]] = []
        with self._calling("translate", "a row"):
            done += (_plain(self._defined["translate"](dict(row))) for _, row in rows)
        return done

    @contextmanager
    def _calling(self, function: str, subject: str) -> Iterator[None]:
        assert self.script
        try:
            with beside(self.script.parent, [self.script]):
                yield
        except Exception as error:
            raise InputError(
                f"{place_of(error) or self.script}: {function} failed on {subject}: {described(error)}"
            ) from None


def _plain(row: Any) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise TypeError(f"a row must be a dict of columns and values; got {row!r:.60}")
    return {normal(key): value.item() if hasattr(value, "item") else value for key, value in row.items()}
