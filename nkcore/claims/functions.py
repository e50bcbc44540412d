"""The functions that a study's claims and figures name: finding and calling them, and what they read."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from nkcore.digests import digest, file_digest
from nkcore.errors import InputError
from nkcore.objectives.uses import ABSENT, content_digest
from nkcore.parts.scripts import Scripts, beside, described, place, place_of
from nkcore.settings import SettingError, unknown
from nkcore.usercode.imports import defined_names, local_imports
from nkcore.usercode.reads import files_read

_NAMED = re.compile(r"(.+\.py) *: *(\w+)", re.IGNORECASE)


class Named(NamedTuple):
    """A function, as a job's order has it."""

    file: str  # from the study file's folder
    name: str
    is_bundled: bool  # or from that of the bundled studies, where `analysis` brought it
    digest: str  # of its file, and of those that it imports


class Mistake(InputError):
    """In a user's function. The message has the file and the line."""


class Functions:
    def __init__(self, folder: Path, bundled: Path) -> None:
        self._scripts = {False: Scripts(folder), True: Scripts(bundled)}
        self._read: set[Path] = set()
        self._known: dict[Path, tuple[list[str] | None, str]] = {}  # each script's names, and its digest

    def named(self, key: str, value: Any, is_bundled: bool = False) -> Named:
        """This runs the file only to list its functions, if it lacks that one."""
        if not (found := _NAMED.fullmatch(str(value).strip())):
            raise SettingError(key, f"must name a function as file.py:name, with no space; got {value!r:.80}")
        folder = self._scripts[is_bundled].folder
        if not (script := folder / found[1]).is_file():
            raise SettingError(key, f"there is no file {script}")
        if script not in self._known:
            files = (script, *local_imports(script, folder))
            self._known[script] = defined_names(script), digest([file_digest(file) for file in files])
        names, code = self._known[script]
        if names and found[2] not in names:
            self._load(Named(found[1], found[2], is_bundled, ""), key)
        return Named(found[1], found[2], is_bundled, code)

    def _load(self, named: Named, key: str = "function") -> Callable[..., Any]:
        scripts = self._scripts[named.is_bundled]
        module, files = scripts.load(scripts.folder / named.file)
        if not named.is_bundled:
            self._read |= {scripts.folder / named.file, *files}
        if not callable(function := vars(module).get(named.name)):
            own = (name for name, one in vars(module).items() if isinstance(one, FunctionType))
            names = [name for name in own if vars(module)[name].__module__ == module.__name__]
            raise SettingError(key, f"{named.file}: {unknown(f'function {named.name!r}', named.name, names)}")
        return function

    def check(self, named: Named, key: str) -> None:
        self._load(named, key)

    @contextmanager
    def calling(self, named: Named) -> Iterator[Callable[..., Any]]:
        """The function, in its folder. An error meanwhile becomes the cause of a `Mistake`."""
        function, folder = self._load(named), self._scripts[named.is_bundled].folder
        try:
            with beside(folder, [folder / named.file]), files_read() as read:
                yield function
        except (Exception, SystemExit) as error:
            line = getattr(getattr(function, "__code__", None), "co_firstlineno", 1)
            cause = str(error) if isinstance(error, InputError) else described(error)
            where = place_of(error) or place(str(folder / named.file), line)
            raise Mistake(f"{where}: {named.name}: {cause}") from error
        if not named.is_bundled:
            self._read |= read

    def digests(self) -> dict[str, str]:
        """Of the user's files that the calls so far were seen to read, by path from the study's folder."""
        folder = self._scripts[False].folder
        return {os.path.relpath(file, folder): content_digest(file) or ABSENT for file in sorted(self._read)}
