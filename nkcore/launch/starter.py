"""`nkcore init`: a study file to start from."""

import filecmp
import re
import shlex
import shutil
from pathlib import Path

from nkcore.errors import InputError
from nkcore.launch.locations import PROFILES
from nkcore.study.bundled import ROOT, find_study
from nkcore.usercode.imports import local_imports


def _companions(source: Path, text: str, folder: Path) -> list[str]:
    """The tables, networks and scripts that a study names or imports, and that the folder lacks."""
    words = re.findall(r"(?<![\w./-])(?:[\w-]+/)*[\w-]+(?:\.\w+)+", text)
    named = {word for word in words if not word.endswith(".yaml") and (source.parent / word).is_file()}
    scripts = [source.parent / name for name in named if name.endswith(".py")]
    named |= {
        str(file.relative_to(source.parent)) for one in scripts for file in local_imports(one, source.parent)
    }
    for name in sorted(named):
        if (folder / name).exists() and not filecmp.cmp(folder / name, source.parent / name, shallow=False):
            raise InputError(f"{folder / name} exists already, and is not the example's. Give another folder")
    return sorted(name for name in named if not (folder / name).exists())


def write_starter(target: Path, bundled: str | None) -> None:
    source = find_study(bundled) if bundled else ROOT / "config" / "starter.yaml"
    text = source.read_text("utf-8")
    try:
        target = target / "study.yaml" if target.is_dir() else target.with_suffix(target.suffix or ".yaml")
        companions = _companions(source, text, target.parent)
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
        for name in companions:
            (target.parent / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.parent / name, target.parent / name)
    except FileExistsError:
        raise InputError(
            f"{target} exists already, and is left as it is. Give another name: nkcore init other.yaml"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
    print(f"Wrote {', '.join([str(target), *companions])}. Edit, then: nkcore run {shlex.quote(str(target))}")


def write_profile(name: str) -> None:
    """Copy a cluster profile to where `nkcore run --profile NAME` looks first."""
    target = PROFILES / name / "config.yaml"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write((ROOT / target).read_bytes())
    except FileExistsError:
        raise InputError(f"{target} exists already, and is left as it is") from None
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
    print(f"Wrote {target}. Edit its first lines, then: nkcore run STUDY --profile {name}")
