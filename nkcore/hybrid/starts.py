"""The genotypes that a user chooses for the first population."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nkcore.kind import Shape
from nkcore.landscapes.settings import separator_of
from nkcore.settings import SettingError


def start_texts(value: Any) -> list[str]:
    """From text or rows of allele numbers, one or many. A row's alleles come out apart, with spaces."""
    entries = value.tolist() if isinstance(value, np.ndarray) else value
    entries = entries if isinstance(entries, list | tuple) else [entries]
    rows = [row if isinstance(row, list | tuple | np.ndarray) else [row] for row in entries]
    if not rows or not all(isinstance(cell, str | int | np.integer) for row in rows for cell in row):
        raise ValueError(f"must be a genotype such as 0110, or a list of them; got {value!r:.80}")
    return [
        " ".join(str(cell if isinstance(cell, str) else int(cell)).strip() for cell in row) for row in rows
    ]


def checked_starts(
    starts: Sequence[str], alphabet: Sequence[str] | None, n: int, size: int
) -> str | list[str]:
    """As the landscape spells them. Without an `alphabet`, only the landscape can tell what is right."""
    texts = list(starts)
    if alphabet is not None:
        if len(texts) == n and set(texts) <= set(alphabet):  # one genotype, as a list of its alleles
            texts = [" ".join(texts)]
        texts = [_spelt(text, alphabet, n) for text in texts]
    if len(texts) > size:
        raise SettingError("start", f"has {len(texts):,} genotypes, and population_size is {size:,}")
    return texts if len(texts) > 1 else texts[0]


def check_room(start: object, alphabet: Sequence[str] | None, shape: Shape, size: int) -> None:
    """For a first population of distinct genotypes."""
    if start:
        raise SettingError("distinct_start", "is for a random first population, and start chooses one")
    variants = len(alphabet) ** shape.n if alphabet else shape.variants
    if size > variants:
        raise SettingError(
            "distinct_start", f"needs {size:,} different genotypes, and this landscape has {variants:,}"
        )


def _spelt(text: str, alphabet: Sequence[str], n: int) -> str:
    separator = separator_of(alphabet)
    alleles = text.split() if separator else list(text.replace(" ", ""))
    if len(alleles) != n or not set(alleles) <= set(alphabet):
        wanted = f"{n} alleles from {alphabet[0]} to {alphabet[-1]}" + ", with spaces between" * bool(
            separator
        )
        raise SettingError("start", f"a genotype here is {wanted}; got {text!r:.80}")
    return separator.join(alleles)
