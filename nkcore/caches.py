"""Where nkcore keeps what is slow to make and can be made again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(*parts: str) -> Path | None:
    """A folder that can be written to, or None where there is none and the work must be repeated."""
    folder = Path(os.environ.get("NKCORE_CACHE_DIR") or user_cache_path("nkcore"), *parts).absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
