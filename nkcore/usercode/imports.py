"""Finds, without running a script, what it defines and which modules beside it it imports."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path


def module_files(root: Path, name: str) -> list[Path]:
    """The files under `root` that run when the module with this dotted name is imported."""
    parts = [part for part in name.split(".") if part]
    stems = [root.joinpath(*parts[: depth + 1]) for depth in range(len(parts))]
    candidates = [
        file for stem in stems for file in (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))
    ]
    return [file for file in candidates if os.path.isfile(file)]


def is_python(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix == ".py" or re.match(rb"#!.*python", file.readline(256)) is not None


def local_imports(script: Path, root: Path) -> list[Path]:
    """The files under `root` or the script's folder that it imports, directly or through one another."""
    found, waiting = {script}, [script]
    while waiting:
        importer = waiting.pop()
        new = {file for base in {root, script.parent} for file in imported(importer, base)} - found
        found |= new
        waiting += new
    return sorted(found - {script})


def syntax_nodes(file: Path) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError):  # running it will say so, or it is meant for another Python
        return []


def defined_names(script: Path) -> list[str] | None:
    """Every name that the script binds, or None where only running it can tell."""
    nodes = syntax_nodes(script)
    names = [node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names += [node.asname or node.name for node in nodes if isinstance(node, ast.alias)]
    names += [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return list(dict.fromkeys(names)) if names and "*" not in names else None


def imported(file: Path, root: Path) -> Iterator[Path]:
    """The files that it imports directly, if `root` is on Python's path."""
    for node in syntax_nodes(file):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from module_files(root, alias.name)
        elif isinstance(node, ast.ImportFrom):
            base = file.parent if node.level else root
            for _ in range(node.level - 1):
                base = base.parent
            for alias in node.names:
                yield from module_files(base, f"{node.module or ''}.{alias.name}")
