"""How numbers and missing values are spelt in a table."""

import re

NUMBER = r"[-+−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+−]?[0-9]+)?"
UNMEASURED = ("", "na", "nan", "n/a", "#n/a", "<na>", "null")

_NUMBER = re.compile(NUMBER)


def is_number(cell: str) -> bool:
    return len(cell) < 400 and _NUMBER.fullmatch(cell) is not None
