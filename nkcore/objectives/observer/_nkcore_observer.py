"""Reports the files that a Python process reads and writes, and the folders that it lists.

It runs in the user's own Python, from 3.8 on, and so imports nothing of nkcore's. `objective_watch.py`
reads the reports from the file that NKCORE_TRACE names. Each is `r` or `w`, the time of change and the
path, and ends in a zero byte.
"""

from __future__ import annotations

import os
import sys

_TRACE = os.environ.get("NKCORE_TRACE", "")
_LIBRARY = os.path.dirname(os.__file__) + os.sep
_WRITING = os.O_WRONLY | os.O_RDWR
_FROM_SCRATCH = os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_CREAT
_LISTINGS = {"os.listdir", "os.scandir"}
_EVENTS = _LISTINGS | {"open", "os.rename", "os.remove", "import", "ctypes.dlopen", "cpython.run_file"}
_reported: set[tuple[bytes, str]] = set()


def _report(kind: bytes, name: str | bytes) -> None:
    path = os.path.abspath(os.fsdecode(name))
    folder, file = os.path.split(path)
    if os.path.basename(folder) == "__pycache__":  # read in place of the source
        if kind == b"w" or not file.endswith(".pyc"):
            return
        path = os.path.join(os.path.dirname(folder), file.partition(".")[0] + ".py")
    if (kind, path) in _reported or path == _TRACE or path.startswith(_LIBRARY) or "/site-packages/" in path:
        return
    changed = os.stat(path).st_mtime_ns if kind == b"r" else 0
    _reported.add((kind, path))
    trace = os.open(_TRACE, os.O_WRONLY | os.O_APPEND)  # each time, since a program may close what is open
    try:
        os.write(trace, b"%s %d %s\0" % (kind, changed, os.fsencode(path)))
    finally:
        os.close(trace)


def _hear(event: str, arguments: tuple) -> None:
    if event not in _EVENTS:
        return
    try:
        if event == "open":
            if arguments[2] & _WRITING:
                _report(b"w", arguments[0])
            if not arguments[2] & _FROM_SCRATCH and not os.path.isdir(arguments[0]):
                _report(b"r", arguments[0])
        elif event in _LISTINGS:
            if "importlib" not in sys._getframe(1).f_code.co_filename:
                _report(b"r", arguments[0] or ".")
        elif event == "os.rename":
            _report(b"w", arguments[1])
        elif event == "os.remove" and arguments[1] == -1:  # and not relative to an open folder
            _report(b"w", arguments[0])
        elif event == "import" and arguments[1]:  # a compiled extension
            _report(b"r", arguments[1])
        elif event in ("ctypes.dlopen", "cpython.run_file"):
            _report(b"r", arguments[0])
    except Exception:  # no such file, or a descriptor for a name; the program must never notice
        pass


if _TRACE:
    sys.addaudithook(_hear)
