"""The settings of a landscape that is read from a table."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator

from nkcore.kind import Shape
from nkcore.landscapes.scaling import check_sign
from nkcore.landscapes.settings import COMMON_SOURCE, EXPONENT, NORMALISE, LandscapeSettings, NormaliseBy
from nkcore.records import read_record, write_record
from nkcore.settings import SettingError, automatic

if TYPE_CHECKING:
    from nkcore.landscapes.measured.measurements import Measurements


class FileSettings(LandscapeSettings):
    """A measured landscape, the same for every replicate."""

    maker = "nkcore.landscapes.files.landscape:read"
    source = (*COMMON_SOURCE, "landscapes/measured", "landscapes/files")
    # The columns follow the file, so a figure may compare files whose columns differ.
    acts_with: ClassVar = LandscapeSettings.acts_with | {
        "genotype_column": ("path", None),
        "fitness_column": ("path", None),
    }

    kind: Literal["file"] = Field("file", description="The problem.")
    path: str = Field(min_length=1, description="The file, relative to the study file.")
    genotype_column: str | None = automatic(
        None,
        "from the header",
        description="The column of genotypes or mutations, or site columns separated by commas.",
    )
    fitness_column: str | None = automatic(
        None, "from the header", description="The column of fitness. Columns go by name, or position from 1."
    )
    average_repeats: bool = Field(
        False, description="Whether a genotype with several rows has their mean, or is refused."
    )
    normalise: bool = Field(False, description=NORMALISE)
    normalise_by: NormaliseBy = "range"
    exponent: float = Field(1.0, gt=0, le=1000, description=EXPONENT)

    @field_validator("path", "genotype_column", "fitness_column", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, Path) or type(value) is int else value

    def measurements(self, folder: Path) -> "Measurements":
        from nkcore.landscapes.files.reader import read_measurements  # slow to import

        path = folder / self.path
        table = read_measurements(path, self.genotype_column, self.fitness_column, self.average_repeats)
        lowest = int(table.fitness.argmin())
        check_sign(self, table.fitness[lowest], f"{table.genotype(lowest):.80} in {path}")
        return table

    def with_columns(self, genotype_column: str, fitness_column: str) -> Self:
        """A copy that records the columns that were read."""
        return self.model_copy(update={"genotype_column": genotype_column, "fitness_column": fitness_column})

    @property
    def reading(self) -> str:
        """What is read, in words, once the columns are recorded."""
        columns = f"genotypes from {self.genotype_column!r}, fitness from {self.fitness_column!r}"
        return f"{self.path}: {columns}" + ", repeats averaged" * self.average_repeats

    def files(self, folder: Path) -> list[Path]:
        if not (folder / self.path).is_file():
            raise SettingError("path", f"there is no file {folder / self.path}")
        return [folder / self.path]

    def resolved(self, folder: Path) -> Self:
        self.check_scaling()
        return self

    def shaped(self, folder: Path, note: Path | None) -> tuple[Self, Shape]:
        if note and (saved := read_record(note)):
            return self.with_columns(*saved["columns"]), Shape(*saved["shape"])
        table = self.measurements(folder)
        changes = [len(alphabet) - 1 for alphabet in table.alphabets]
        shape = Shape(len(changes), sum(changes), sum(map(bool, changes)), len(table.fitness))
        if note:
            write_record(note, {"shape": shape, "columns": table.columns})
        return self.with_columns(*table.columns), shape

    def evaluation_seconds(self, shape: Shape) -> float:
        """A proposal that is unmeasured is repaired, which may compare it with every row."""
        sites = shape.variable_sites
        measured = math.exp(math.log(shape.variants) - sites * math.log(1 + shape.moves / sites))
        unmeasured = 1 - min(1, measured)
        searches = unmeasured ** (1 + shape.moves)  # that neither it nor a neighbour is measured
        return unmeasured * (1e-4 + 2e-9 * shape.moves * sites) + searches * 3e-10 * shape.variants * sites

    def working_bytes(self, shape: Shape) -> float:
        return 2e8 + shape.variants * (300 + 8 * shape.n)
