"""Make the landscape that settings describe."""

from pathlib import Path

from nkcore.landscapes.landscape import Landscape
from nkcore.landscapes.nk.landscape import TabulatedNK, WideNK
from nkcore.landscapes.settings import FileSettings, NKSettings


def build_landscape(settings: NKSettings | FileSettings, folder: Path) -> Landscape:
    """A landscape for resolved settings. Call its `draw` before anything else."""
    if isinstance(settings, NKSettings):
        return TabulatedNK(settings) if settings.tabulated else WideNK(settings)
    # The table reader is slow to import, and most jobs do without it.
    from nkcore.landscapes.files.reader import read_measurements
    from nkcore.landscapes.measured import MeasuredLandscape

    path = folder / settings.path
    return MeasuredLandscape(
        settings, read_measurements(path, settings.genotype_column, settings.fitness_column)
    )
