"""Checksums, and JSON files that carry their own."""

import json
import zlib
from pathlib import Path
from typing import Any

from nkcore.errors import InputError
from nkcore.files import write_text

FORMAT = 3  # of job folders and databases
_WITHOUT_CHECKSUMS = (1, 2)
_CHUNK = 1 << 20


def checksum(path: Path) -> int:
    """CRC-32, which finds any flipped bit and is quicker than a disk."""
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            value = zlib.crc32(chunk, value)
    return value


def write_record(path: Path, values: dict[str, Any]) -> None:
    values = {"format": FORMAT} | values
    write_text(path, json.dumps(values | {"checksum": _checksum_of(values)}))


def read_record(path: Path) -> dict[str, Any] | None:
    """The values with their `format`, or None if the file is missing or damaged."""
    try:
        values = json.loads(path.read_text("utf-8"))
    except (OSError, ValueError):
        return None
    if not isinstance(values, dict):
        return None
    stated = values.pop("checksum", None)
    written_in = values.setdefault("format", _WITHOUT_CHECKSUMS[-1])
    if stated is None and written_in in _WITHOUT_CHECKSUMS:
        return values
    if isinstance(written_in, int) and written_in > FORMAT:
        is_flipped = (written_in ^ FORMAT).bit_count() == 1
        if not (is_flipped and stated == _checksum_of(values | {"format": FORMAT})):
            raise InputError(f"{path}: has format {written_in}, from a later nkcore; upgrade to use it")
    return values if stated == _checksum_of(values) else None


def _checksum_of(values: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(values).encode())
