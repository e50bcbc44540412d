"""Where the workflow and its studies are: in a checkout beside the package, and in a wheel inside it."""

from pathlib import Path

from nkcore.digests import PACKAGE
from nkcore.errors import InputError

ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
STUDIES = Path("config", "studies")


def bundled_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((ROOT / STUDIES).rglob("*.y*ml"))}


def find_study(name: str) -> Path:
    """A study file from its path, or from its name if it is in this folder or comes with nkcore."""
    bundled = bundled_studies()
    for path in (Path(name), Path(f"{name}.yaml"), bundled.get(name)):
        if path and path.is_file():
            if path.stem.startswith("."):
                raise InputError(f"{path}: a study's name must not start with a dot")
            return path.absolute()
    raise InputError(f"{name}: there is no such study file. These come with nkcore: {', '.join(bundled)}")
