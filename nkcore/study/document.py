"""A YAML file as plain values, with the line of each for messages."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.tokens import ScalarToken

from nkcore.errors import InputError
from nkcore.settings import SettingError, normal

MAX_BYTES = 256 * 1024
MAX_VALUES = 200_000  # with aliases expanded
MAX_DEPTH = 20

Place = tuple[str | int, ...]


def _with_plain_spaces(data: bytes) -> str:
    """Text pasted from a page has no-break spaces, which YAML takes for letters. Within a value they stay."""
    text = data.decode(json.detect_encoding(data))  # YAML has the same rule for UTF-8 and UTF-16
    spaced = re.sub("[\u00a0\u2000-\u200a\u202f\u3000]", " ", text)
    if spaced == text:
        return text
    characters = list(spaced)
    for token in YAML(typ="safe", pure=True).scan(spaced):
        if isinstance(token, ScalarToken) and token.start_mark.line == token.end_mark.line:
            span = slice(token.start_mark.index, token.end_mark.index)
            characters[span] = text[span]
    return "".join(characters)


class Document:
    def __init__(self, path: Path) -> None:
        self.path, self._lines, self._values = path, dict[Place, int](), 0
        try:
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path}: is larger than the limit for a study file, {MAX_BYTES // 1024} KB")
            # YAML 1.2: version 1.1 would read the schedule 4:20 as 260.
            yaml = YAML(typ="safe", pure=True)
            yaml.max_depth = MAX_DEPTH
            root = yaml.compose(_with_plain_spaces(path.read_bytes()))
            if root is not None:
                self._index(root, ())
            self.value = root and yaml.constructor.construct_document(root)
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}") from None
        except (YAMLError, ValueError, TypeError, RecursionError) as error:
            raise error if isinstance(error, InputError) else self._unreadable(error) from None

    def _unreadable(self, error: Any) -> InputError:
        if not getattr(error, "problem_mark", None):
            return InputError(f"{self.path}: is not YAML in UTF-8: {str(error).splitlines()[0]}")
        mark, problem = error.problem_mark, str(error.problem).strip()
        hint = " Indent with spaces, not tabs." if "\\t" in problem else ""
        if "mapping values" in problem or "cannot start any token" in problem:
            hint = hint or " Put text with a colon or a leading symbol in quotes, and check the indentation."
        began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        return InputError(f"{self.path}, line {mark.line + 1}: is not valid YAML: {problem}{began}.{hint}")

    def _refuse(self, node: Node, cause: str) -> InputError:
        return InputError(f"{self.path}, line {node.start_mark.line + 1}: {cause}")

    def _index(self, node: Node, place: Place) -> None:
        self._lines.setdefault(place, node.start_mark.line + 1)
        self._values += 1
        if self._values > MAX_VALUES or len(place) > MAX_DEPTH:
            raise self._refuse(
                node, f"aliases expand past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels"
            )
        if "start" in place and str(node.tag).endswith(":int"):
            node.tag = "tag:yaml.org,2002:str"  # a genotype such as 0110 keeps its zeros
        if isinstance(node, SequenceNode):
            for position, item in enumerate(node.value):
                self._index(item, (*place, position))
        elif isinstance(node, MappingNode):
            self._index_mapping(node, place)

    def _index_mapping(self, node: MappingNode, place: Place) -> None:
        seen: dict[str, int] = {}
        for key, value in node.value:
            self._index(key, (*place, ""))
            name = str(key.value) if "space" in place or "starts" in place else normal(key.value)
            if name in seen:
                raise self._refuse(
                    key,
                    f"{name}: is repeated; it was set on line {seen[name]}. Give a list for several values",
                )
            if node.flow_style and value.value == "" and not value.style:
                advice = "Put a space after a colon, a list in [ ], and text that has a comma in quotes"
                raise self._refuse(key, f"{key.value!r:.60} has no value. {advice}")
            seen[name] = self._lines[(*place, name)] = key.start_mark.line + 1
            self._index(value, (*place, name))

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Name the file, the line and the key in any `SettingError` about the mapping at this place."""
        try:
            yield
        except SettingError as error:
            known = full = (*place, error.key)
            while known and known not in self._lines:
                known = known[:-1]
            keys = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in full).lstrip(".")
            raise InputError(
                f"{self.path}, line {self._lines.get(known, 1)}: {keys}: {error.cause}"
            ) from None
