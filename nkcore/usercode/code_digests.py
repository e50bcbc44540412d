"""Digests of a function's own code, which comments, layout and its place in the file do not affect."""

import ast
import dis
import linecache
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any

from nkcore.digests import digest

_WITHOUT_EFFECT = {"annotation", "returns", "ctx", "kind", "type_comment", "type_ignores"}


def code_digests(code: CodeType) -> dict[str, str]:
    """By form, the best first. Source outlasts an upgrade of Python, but a prompt or `exec` keeps none."""
    compiled = _bytecode_digest(code)
    source = _source_digest(code, compiled)
    return ({"source": source} if source else {}) | {str(sys.implementation.cache_tag): compiled}


def module_digest(file: str) -> str:
    source = Path(file).read_bytes()
    try:
        return digest(_plain(ast.parse(source)))
    except (SyntaxError, ValueError):  # importing it will say so
        return ""


def nested(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of all functions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _bytecode_digest(code: CodeType) -> str:
    def argument(step: dis.Instruction) -> str:
        if isinstance(step.argval, CodeType):
            return _bytecode_digest(step.argval)
        return repr(sorted(map(repr, step.argval)) if isinstance(step.argval, frozenset) else step.argval)

    return digest([(step.opname, argument(step)) for step in dis.get_instructions(code)])


def _source_digest(code: CodeType, compiled: str) -> str | None:
    """None unless the source is still that of the running code: a file may be edited after its import."""
    linecache.checkcache(code.co_filename)
    definitions, codes = _parsed("".join(linecache.getlines(code.co_filename)))
    line = code.co_firstlineno
    twins = [one for one in codes if (one.co_firstlineno, one.co_name) == (line, code.co_name)]
    found = definitions.get((line, code.co_name), [])
    if len(found) != 1 or compiled not in map(_bytecode_digest, twins):
        return None
    return digest(_plain(found[0].args), _plain(found[0].body))


@lru_cache(maxsize=32)
def _parsed(text: str) -> tuple[dict[tuple[int, str], list[Any]], list[CodeType]]:
    """A file's definitions of functions, by first line and name, and what it compiles to."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            module = compile(tree, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return {}, []
    definitions: dict[tuple[int, str], list[Any]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            definitions.setdefault((line, getattr(node, "name", "<lambda>")), []).append(node)
    return definitions, list(nested(module))


def _plain(node: Any) -> Any:
    """A syntax tree as JSON. `ast.dump` differs between versions of Python, which add empty fields."""
    if isinstance(node, list):
        return [_plain(item) for item in node if not _is_idle(item)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = {
        name: _plain(value)
        for name, value in ast.iter_fields(node)
        if name not in _WITHOUT_EFFECT and value is not None and value != []
    }
    return [type(node).__name__, fields]


def _is_idle(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)  # as a docstring is
