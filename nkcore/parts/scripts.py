"""Running a user's Python file to get at its functions, and leaving no trace in this process."""

import linecache
import sys
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from nkcore.errors import InputError
from nkcore.usercode.imports import local_imports
from nkcore.usercode.installed import is_library
from nkcore.usercode.reads import files_read

_CYTHON = (".pyx", ".pxd", ".pxi")  # libraries' frames, whose paths do not say so


def described(error: BaseException) -> str:
    """An exception as Python's last line has it."""
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    return "".join(traceback.format_exception_only(error)).strip()


def place(file: str, line: int | None) -> str:
    """A line of a user's code, for a message."""
    path = Path(file)
    return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}, line {line}"


def place_of(error: BaseException) -> str | None:
    """The last line of the user's own that an exception came through."""
    if isinstance(error, SyntaxError) and error.filename:
        return place(error.filename, error.lineno)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_library(frame.filename)]
    frames = [frame for frame in frames if not frame.filename.endswith(_CYTHON)]
    return place(frames[-1].filename, frames[-1].lineno) if frames else None


def _local_modules(folders: list[Path]) -> list[str]:
    roots = tuple(f"{folder}/" for folder in folders)
    files = {name: vars(module).get("__file__") for name, module in list(sys.modules.items()) if module}
    own = {name: file for name, file in files.items() if isinstance(file, str) and name != "__main__"}
    return [name for name, file in own.items() if file.startswith(roots) and not is_library(file)]


@contextmanager
def beside(folder: Path, scripts: list[Path], first: bool = False) -> Iterator[None]:
    """Work in a study's folder, with the modules there and beside its scripts importable afresh.

    They come `first` only while a script loads, so that none can shadow what a library imports later.
    """
    homes = list(dict.fromkeys([*(script.parent for script in scripts), folder]))
    imported = {str(file) for script in scripts for file in local_imports(script, folder)}
    loaded = _local_modules(homes)
    aside = {name: sys.modules.pop(name) for name in loaded if sys.modules[name].__file__ in imported}
    path, bytecode = sys.path, sys.dont_write_bytecode
    sys.path = [*map(str, homes), *path] if first else [*path, *map(str, homes)]
    sys.dont_write_bytecode = True  # which would hide an edit of the same length in the same second
    try:
        with chdir(folder):
            yield
    finally:
        for name in set(_local_modules(homes)) - set(loaded):
            del sys.modules[name]
        sys.modules.update(aside)
        sys.path, sys.dont_write_bytecode = path, bytecode


class Scripts:
    """The Python files of one study. Each is run once, from the study's folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.load = cache(self._load)
        self.found: dict[tuple[str, str], Any] = {}  # parts, as they were before any ran

    def _load(self, script: Path) -> tuple[ModuleType, list[Path]]:
        """The module, and the files that it is made of."""
        module = ModuleType(script.stem)
        module.__file__ = str(script)
        linecache.checkcache()
        try:
            with beside(self.folder, [script], first=True), files_read() as read:
                sys.modules.setdefault(script.stem, module)  # where a dataclass looks itself up
                exec(compile(script.read_bytes(), str(script), "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise InputError(f"{place_of(error) or script}: cannot be imported: {described(error)}") from None
        return module, sorted({*filter(Path.is_file, read), *local_imports(script, self.folder)})
