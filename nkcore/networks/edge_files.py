"""Read a user's table of edges. docs/networks.md describes the format."""

import re
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nkcore.digests import file_digest
from nkcore.errors import InputError
from nkcore.landscapes.files.cells import Column, check_limit, quoted
from nkcore.landscapes.files.formats import read_columns
from nkcore.landscapes.files.names import ROW_NAMES, plain
from nkcore.networks.contacts import Contacts
from nkcore.networks.families import MAX_EDGES, Degrees
from nkcore.settings import SettingError

_HEADERS = (("learner", "contact"), ("source", "target"), ("from", "to"))
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]{1,3})?")


class Edges(NamedTuple):
    names: list[str]  # of the nodes, in the order of the population
    contacts: Contacts
    degrees: Degrees


def read_edges(path: Path, both_ways: bool) -> Edges:
    try:
        return _read(path, file_digest(path), both_ways)
    except OSError as error:
        raise SettingError("network", f"cannot read {path}: {error.strerror}") from None
    except InputError as error:  # whose examples are of landscapes
        cause = (
            str(error).replace("genotype,fitness", "learner,contact").replace("each genotype", "each edge")
        )
        raise SettingError("network", f"{path}: {cause}") from None


@lru_cache(maxsize=32)
def _read(path: Path, _digest: str, both_ways: bool) -> Edges:
    first, second = _ends(path)
    check_limit(len(first.lines) * (1 + both_ways), MAX_EDGES, "edges" + " both ways" * both_ways, "the file")
    names, nodes = _numbered(pa.chunked_array([*first.cells.chunks, *second.cells.chunks]))
    if {first.name, second.name} & set(names):
        raise InputError(
            f"the header, {quoted(first.name)} and {quoted(second.name)}, names a node. If it is an edge, "
            "put the line 'learner,contact' above it."
        )
    learners, targets = (nodes, np.roll(nodes, len(nodes) // 2)) if both_ways else np.split(nodes, 2)
    # Most often, such a file lists each edge once and means it to run both ways.
    second.refuse(
        ~np.isin(nodes[len(nodes) // 2 :], learners),
        "has a node that looks at nobody",
        "If the edges run both ways, set both_ways: true. If it should learn alone, add an edge from it to "
        "itself.",
    )
    contacts = Contacts.from_edges(len(names), learners, targets)
    counts = np.diff(contacts.starts)
    who = (f"node {quoted(names[node])} of {path} has" for node in (counts.argmin(), counts.argmax()))
    return Edges(names, contacts, Degrees(int(counts.min()), int(counts.max()), *who))


def _ends(path: Path) -> tuple[Column, Column]:
    """The first two columns after any of row names, without empty rows."""
    table, _ = read_columns(path, [name for header in _HEADERS for name in header])
    named = [column for column in table if not re.fullmatch(ROW_NAMES, plain(column.name))]
    if len(named) < 2:
        raise InputError("it needs two named columns, such as 'learner,contact'.")
    names = [plain(column.name) for column in named]
    for header in _HEADERS:
        if set(header) <= set(names) and tuple(names[:2]) != header:
            raise InputError(
                f"the first column looks at the second, but they are {quoted(named[0].name)} and "
                f"{quoted(named[1].name)}. Put {header[0]} and {header[1]} first, or rename them."
            )
    rows = ~np.all([column.matches("") for column in table], axis=0)
    if not rows.any():
        raise InputError("it has no edges.")
    first, second = (column.only(rows) for column in named[:2])
    for column in (first, second):
        column.refuse(column.matches(""), "is blank", "An edge needs a node at each end.")
        column.refuse(column.matches(".*\ufffd.*"), "is not UTF-8", 'Save the file as "CSV UTF-8".')
    return first, second


def _numbered(cells: pa.ChunkedArray) -> tuple[list[str], np.ndarray]:
    """The nodes' names in order, and each cell's node. If all are numbers, 7 and 7.0 are one node."""
    texts = pc.unique(cells)
    spellings = texts.to_pylist()
    values = list(map(Decimal, spellings)) if all(map(_NUMBER.fullmatch, spellings)) else spellings
    names = dict(sorted(zip(values, spellings, strict=True)))
    nodes = {value: node for node, value in enumerate(names)}
    return list(names.values()), np.array([nodes[one] for one in values])[
        pc.index_in(cells, texts).to_numpy()
    ]
