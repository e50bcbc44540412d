"""Finds, without running them, the scripts, modules and programs that an objective's scripts call.

A word of a script counts if it names a file of code, from the working folder, from the script's own, or
from a folder that an earlier word names. That covers `cd`, `PYTHONPATH` and `sys.path` in one rule.
"""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from nkcore.usercode.imports import imported, is_python, module_files, syntax_nodes
from nkcore.usercode.installed import is_library

_CODE = {".py", ".sh", ".bash", ".r", ".jl", ".m", ".js", ".pl", ".rb", ".lua", ".awk", ".tcl", ".mk", ".jar"}
_CODE |= {".c", ".cc", ".cpp", ".h", ".hpp", ".f", ".f90", ".go", ".rs", ".java", ".so", ".dylib"}
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_SYSTEM = {
    "usr",
    "bin",
    "sbin",
    "lib",
    "lib64",
    "etc",
    "opt",
    "nix",
    "proc",
    "sys",
    "dev",
    "System",
    "Library",
}
_LONGEST_SCRIPT = 1_000_000  # bytes
# The names by which Python code runs files. Without one, its strings are taken for mere text.
_RUNNING = {"subprocess", "system", "popen", "runpy", "exec", "importlib", "ctypes", "__import__"}
_WORD = re.compile(r"[\w./+@-]+")
_QUOTED = re.compile(r"""["']([^"'\n]+)["']""")
_COMMENT = re.compile(r"(?m)(^|\s)#.*")
_OUTPUT = re.compile(r"""(?:>|\s-o\s|\btee(?:\s+-a)?\s)\s*["']?([^\s"';|&)]+)""")
_MAKE_TARGET = re.compile(r"(?m)^([\w./-]+):")
_FILE_COMMAND = re.compile(r"\b(?:cp|mv|ln|rsync|rm|touch|sed\s+-i\S*)[ \t]+([^\s;|&][^\n;|&]*)")


def is_code(file: Path) -> bool:
    if file.suffix.lower() in _CODE or file.name == "Makefile":
        return True
    with file.open("rb") as opened:
        return opened.read(4).startswith(_PROGRAM_STARTS)


def is_users(path: Path, folder: Path) -> bool:
    """Whether it is neither the system's, nor in an environment, nor hidden, as caches and keys are."""
    own_parts = [part for part in Path(os.path.relpath(path, folder)).parts if part != ".."]
    if is_library(str(path)) or any(part.startswith(".") for part in own_parts):
        return False
    if len(path.parts) < 2 or (path.parts[1] in _SYSTEM and path.parts[:3] != folder.parts[:3]):
        return False
    apart = (parent for parent in path.parents if not folder.is_relative_to(parent))
    return not any(os.path.exists(one / sign) for one in apart for sign in ("pyvenv.cfg", "conda-meta"))


class Scripts:
    """`used` and `written` grow with each script that is read."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.used: dict[Path, None] = {}
        self.written: set[Path] = set()
        listed = [folder / entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
        self._roots = dict.fromkeys(self._existing(listed, folders=True))  # where Python may seek modules

    def read_command(self, words: list[str]) -> None:
        self._follow(self._called_by_text(" ".join(words), self.folder))

    def read(self, files: Iterable[Path]) -> None:
        self._follow(list(files))

    def _follow(self, waiting: list[Path]) -> None:
        while waiting:
            file, roots = waiting.pop(), len(self._roots)
            if file in self.used:
                continue
            self.used[file] = None
            if file.stat().st_size > _LONGEST_SCRIPT:
                continue
            if is_python(file):
                waiting += self._called_by_python(file)
            elif b"\0" not in (content := file.read_bytes()):
                waiting += self._called_by_text(_COMMENT.sub("", os.fsdecode(content)), file.parent)
            if len(self._roots) > roots:  # the path is shared, so earlier modules may import from there
                waiting += [
                    one for known in self.used if known.suffix == ".py" for one in self._imports(known)
                ]

    def _imports(self, file: Path) -> list[Path]:
        roots = dict.fromkeys([file.parent, *self._roots])
        return self._existing(module for root in roots for module in imported(file, root))

    def _called_by_python(self, file: Path) -> list[Path]:
        nodes = syntax_nodes(file)
        idle = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}  # docstrings
        constants = [node for node in nodes if isinstance(node, ast.Constant) and id(node) not in idle]
        constants.sort(key=lambda node: (node.lineno, node.col_offset))
        strings = [node.value for node in constants if isinstance(node.value, str)]
        names = [name for node in nodes for name in _names(node)]
        # Path(__file__).parent is the script's folder, and each further step leads up from there.
        steps_up = names.count("parent") + names.count("dirname") + names.count("pardir")
        starts = list(file.parents)[: 3 if "parents" in names else max(1, min(steps_up, 3))]
        if {"sys", "path"} <= set(names) or "addsitedir" in names:
            self._roots |= dict.fromkeys(self._folders(strings, starts))
        called = []
        if _RUNNING & set(names):
            called = self._called([*strings, *_WORD.findall(" ".join(strings))], starts)
            for word in (word for node in nodes for word in _written_by_python(node)):
                self.written.update(_places(word, [self.folder, *starts]))
            modules = [text for text in strings if re.fullmatch(r"[\w.]+", text)] * ("import_module" in names)
            roots = [file.parent, *self._roots]
            called += self._existing(
                one for name in modules for root in roots for one in module_files(root, name)
            )
        return called + self._imports(file)

    def _called_by_text(self, text: str, home: Path) -> list[Path]:
        words = [*_WORD.findall(text), *_QUOTED.findall(text)]
        folders = self._folders(words, [home])
        if "PYTHONPATH" in words:
            self._roots |= dict.fromkeys(folders)
        self.written.update(self._written_by_text(text, home, folders))
        sourced = re.findall(r"""(?m)(?:^|\s)(?:source|\.)\s+["']?([^\s"';]+)""", text)
        called = self._existing(place for word in sourced for place in _places(word, folders))
        for module in re.findall(r"-m\s+([\w.]+)", text):
            for root in folders:
                if files := self._existing(module_files(root, f"{module}.__main__")):
                    self._roots[root] = None
                    called += files
        return called + self._called(words + ["Makefile"] * ("make" in words), [home])

    def _written_by_text(self, text: str, home: Path, folders: list[Path]) -> Iterator[Path]:
        for word in _OUTPUT.findall(text) + _MAKE_TARGET.findall(text):
            yield from _places(word, folders)
        for arguments in _FILE_COMMAND.findall(text):
            *sources, last = (word.strip("\"'") for word in arguments.split())
            originals = {place for word in sources for place in _places(word, [self.folder, home])}
            for target in set(_places(last, folders)) - originals:
                yield target
                for file in target.glob("*") if os.path.isdir(target) else ():
                    if file not in originals and any(fnmatch(file.name, Path(word).name) for word in sources):
                        yield file

    def _called(self, words: list[str], starts: list[Path]) -> list[Path]:
        folders = self._folders(words, starts)
        files = self._existing(place for word in dict.fromkeys(words) for place in _places(word, folders))
        return list(filter(is_code, files))

    def _folders(self, words: list[str], starts: list[Path]) -> list[Path]:
        folders = dict.fromkeys([self.folder, *starts])
        for word in dict.fromkeys(words):
            folders |= dict.fromkeys(self._existing(_places(word, list(folders)), folders=True))
        return list(folders)

    def _existing(self, paths: Iterable[Path], folders: bool = False) -> list[Path]:
        exists = os.path.isdir if folders else os.path.isfile
        found = dict.fromkeys(normal(path) for path in paths if exists(path) and os.access(path, os.R_OK))
        return [path for path in found if is_users(path, self.folder)]


def normal(path: Path) -> Path:
    """With no `..` or linked folder in it. A linked file stays, as the link may be pointed elsewhere."""
    return path.resolve() if os.path.isdir(path) else path.parent.resolve() / path.name


def _places(word: str, folders: Iterable[Path]) -> Iterator[Path]:
    """What a word may name. One that starts with a slash may be the end of a path, as in `$HERE/sim.py`."""
    word = re.sub(r"^.*\$\{?\w+\}?", "", word)
    if word.strip("/") and "\0" not in word:
        yield from (Path(os.path.normpath(folder / word.lstrip("/"))) for folder in folders)
        yield from [Path(word)] * word.startswith("/")


def _written_by_python(node: ast.AST) -> list[str]:
    match node:
        case (
            ast.Call(func=ast.Name(id="open"), args=[target, ast.Constant(value="w" | "wb" | "a"), *_])
            | ast.Call(func=ast.Attribute(value=target, attr="write_text" | "write_bytes"))
        ):
            return [str(part.value) for part in ast.walk(target) if isinstance(part, ast.Constant)]
    return []


def _names(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.alias(name=name):
            return name.split(".")
        case ast.ImportFrom(module=str(name)):
            return name.split(".")
    return []
