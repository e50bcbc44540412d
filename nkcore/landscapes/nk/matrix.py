"""Reading the matrix that says which loci depend on which."""

import re
from pathlib import Path

from nkcore.landscapes.settings import MAX_N
from nkcore.settings import SettingError


def _is_title(line: str) -> bool:
    """Whether a line stands above a matrix, unlike a first row that has a name or a spoilt cell."""
    words = re.findall(r"""[^\s,;|"']+""", line)
    return not re.match(r"[-\d]", words[0]) and 2 * sum(word in ("0", "1") for word in words) <= len(words)


def read_matrix(source: str, folder: Path) -> list[str]:
    inline = re.fullmatch(r"[-\d.]+(/[-\d.]*)*", source)
    name = "the matrix, row" if inline else f"{folder / source}, line"
    try:
        lines = source.split("/") if inline else (folder / source).read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise SettingError("interactions", f"cannot read {folder / source}: {error}") from None
    cells = (re.sub(r"""(?i)[\s,;|"']|(?<=\d)(\.0+)?(e\+0+)?""", "", line) for line in lines)
    numbered = [(number, row) for number, row in enumerate(cells, 1) if row]
    while numbered and not inline and _is_title(lines[numbered[0][0] - 1]):
        del numbered[0]
    if inline and "/" not in source and source != "1":
        raise SettingError("interactions", "must have all its rows in one value, such as 110/011/101")
    if not 1 <= len(numbered) <= MAX_N:
        raise SettingError(
            "interactions", f"must have from 1 to {MAX_N} rows of 0 and 1; {source!r:.80} has {len(numbered)}"
        )
    for number, row in sorted(numbered, key=lambda one: not one[1].strip("01")):  # text upsets the count
        if len(row) != len(numbered) or row.strip("01"):
            wanted = f"{len(numbered)} cells, each 0 or 1, as the matrix has {len(numbered)} rows"
            raise SettingError(
                "interactions", f"{name} {number} must have {wanted}; got {lines[number - 1]!r:.80}"
            )
    return [row for _, row in numbered]
