"""What a job learns about users' parts while they run: which are slow, and which files they depend on."""

import os
import re
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

from nkcore.caches import cache_folder
from nkcore.errors import InputError, SlowPartWarning
from nkcore.objectives.uses import ABSENT, content_digest
from nkcore.parts.binding import TOLD
from nkcore.parts.part import Part
from nkcore.parts.reach import texts_in
from nkcore.usercode.reads import files_read

_FILE_NAME = re.compile(r"[\w ./-]{0,200}\w\.[A-Za-z]\w{0,9}")


def _named_files(parts: Sequence[Part], folder: Path) -> set[Path]:
    """Those that the code names. Python hears of none that a library opens in C, or that is not there yet."""
    texts = {text for part in parts for text in texts_in(part.function)}
    texts |= {value for part in parts for value in part.values.values() if isinstance(value, str)}
    endings = [text for text in texts if _FILE_NAME.fullmatch(f"x{text}")]
    joined = (f"{start}{between}{end}" for start, between, end in product(texts, ("", "/"), endings))
    whole = {folder / text for text in texts if _FILE_NAME.fullmatch(text)}
    return whole | {folder / text for text in joined if os.path.isfile(folder / text)}


@contextmanager
def observing(parts: Sequence[Part], folder: Path, facts: dict[str, Any]) -> Iterator[None]:
    """Add `notices` and `uses` to the facts of a receipt. `folder` is the study file's."""
    began, cache, show = time.time_ns(), cache_folder(), warnings.showwarning
    TOLD.clear()  # each job's receipt has its own notices

    def keep(message: Any, category: Any, *place: Any) -> None:
        if category is SlowPartWarning:
            facts.setdefault("notices", []).append(f"{message}.")
        else:
            show(message, category, *place)

    with files_read() as read, warnings.catch_warnings(action="default", category=SlowPartWarning):
        warnings.showwarning = keep  # type: ignore[assignment]
        yield
    for path in read | _named_files(parts, folder):
        # Python files count by what the parts reach in them, and not whole.
        if path.suffix == ".py" or (cache and path.is_relative_to(cache)):
            continue
        if not (os.path.isfile(path) and began < path.stat().st_mtime_ns <= time.time_ns()):
            facts.setdefault("uses", {})[os.path.relpath(path, folder)] = content_digest(path) or ABSENT
        elif path in read:  # and otherwise the part wrote it
            raise InputError(f"{path}: changed while a part was reading it. Run the same command again")
