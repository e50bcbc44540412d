"""Digests of values, files and source code. They name results, caches and random streams."""

import hashlib
import json
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


def digest(*values: object) -> str:
    """Sixteen hex digits that depend on nothing but the JSON form of the values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def source_digest(*parts: str) -> str:
    """A digest of these files, folders and patterns of the package."""
    paths = [
        path for part in parts for path in (sorted(PACKAGE.glob(part)) if "*" in part else [PACKAGE / part])
    ]
    files = [
        file
        for path in paths
        for file in (sorted([*path.rglob("*.py"), *path.rglob("*.jinja")]) if path.is_dir() else [path])
    ]
    return digest([file_digest(file) for file in files])
