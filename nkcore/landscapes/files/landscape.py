"""The landscape of a table, whose genotypes may go by labels of mutations."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from nkcore.errors import InputError
from nkcore.landscapes.files.mutations import parse_label
from nkcore.landscapes.files.settings import FileSettings
from nkcore.landscapes.measured.landscape import MeasuredLandscape
from nkcore.landscapes.measured.measurements import Measurements, sort_keys


class MutationLandscape(MeasuredLandscape):
    """A table of mutations. Genotypes go by their labels in it, and can be given by their letters too."""

    def __init__(self, settings: Any, table: Measurements, wild_type: dict[str, str]) -> None:
        super().__init__(settings, table)
        self.wild_type = wild_type  # each site's position and letter

    @property
    def positions(self) -> list[str]:
        return list(self.wild_type)

    def texts(self, alleles: np.ndarray) -> np.ndarray:
        known, wanted = (sort_keys(np.ascontiguousarray(one, np.uint8)) for one in (self.alleles, alleles))
        rows = np.searchsorted(known, wanted).clip(max=len(known) - 1)
        labels = np.array([self.table.genotype(row).encode() for row in rows])
        measured = known[rows] == wanted
        return labels if measured.all() else np.where(measured, labels, super().texts(alleles))

    def _parse(self, genotype: str) -> list[int]:
        mutations = parse_label(genotype) if isinstance(genotype, str) else None
        if mutations is None:
            if isinstance(genotype, str) and re.search(r"\d", genotype):  # no allele is a digit
                raise InputError(f"{genotype!r:.80} is not a label such as {self.table.genotype(0)!r:.80}")
            return super()._parse(genotype)
        for position, old, _ in mutations:
            if (letter := self.wild_type.get(position, old)) != old:
                raise InputError(
                    f"{genotype!r:.80} has {old} at {position}, where the wild type has {letter}"
                )
        letters = self.wild_type | {position: new for position, old, new in mutations if new != old}
        if len(letters) > len(self.wild_type):  # no row changes that position
            return [-1] * len(self.wild_type)
        return super()._parse("".join(letters.values()))


def read(settings: FileSettings, folder: Path) -> MeasuredLandscape:
    table = settings.measurements(folder)
    settings = settings.with_columns(*table.columns)
    if table.wild_type:
        return MutationLandscape(settings, table, table.wild_type)
    return MeasuredLandscape(settings, table)
