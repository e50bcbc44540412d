"""Which of the user's files this process reads while it runs the user's code."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from nkcore.usercode.installed import is_library

_SYSTEM = ("/proc/", "/sys/", "/dev/")
_EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}
_listeners: list[set[str]] = []


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if not _listeners or event not in _EVENTS or isinstance(arguments[0], int):
        return
    if event != "open" and "importlib" in sys._getframe(1).f_code.co_filename:  # it looks for a module
        return
    written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    for opened in _listeners:
        opened.add(("w" if written else "r") + os.path.abspath(os.fsdecode(arguments[0] or ".")))


@cache
def _listen() -> None:
    sys.addaudithook(_hear)  # for good: Python has no way to remove one


@contextmanager
def files_read() -> Iterator[set[Path]]:
    """Files and listed folders, filled in at the end. One that was also written is a log or a cache."""
    _listen()
    opened, read = set[str](), set[Path]()
    _listeners.append(opened)
    try:
        yield read
    finally:
        _listeners.pop()
    names = (entry[1:] for entry in opened if entry[0] == "r" and f"w{entry[1:]}" not in opened)
    own = (name for name in names if not is_library(f"{name}/") and not name.startswith(_SYSTEM))
    read.update(Path(name) for name in own if os.path.exists(name) and "__pycache__" not in name)
