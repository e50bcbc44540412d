"""What a job learns about users' parts while they run: which are slow, and which files they read."""

import os
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nkcore.caches import cache_folder
from nkcore.digests import file_digest
from nkcore.errors import InputError, SlowPartWarning
from nkcore.parts.binding import TOLD
from nkcore.usercode.reads import files_read


@contextmanager
def observing(folder: Path, facts: dict[str, Any]) -> Iterator[None]:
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
    # Python files count by what the parts reach in them, and so do not count whole.
    for file in (one for one in read if one.suffix != ".py" and not (cache and one.is_relative_to(cache))):
        if began < file.stat().st_mtime_ns <= time.time_ns():
            raise InputError(f"{file}: changed while a part was reading it. Run the same command again")
        facts.setdefault("uses", {})[os.path.relpath(file, folder)] = file_digest(file)
