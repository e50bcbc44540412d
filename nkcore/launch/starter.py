"""`nkcore init`: a study file to start from."""

import re
import shlex
import shutil
from pathlib import Path

from nkcore.errors import InputError
from nkcore.launch.locations import PROFILES
from nkcore.study.bundled import ROOT, find_study


def write_starter(target: Path, bundled: str | None) -> None:
    source = find_study(bundled) if bundled else ROOT / "config" / "starter.yaml"
    text = source.read_text("utf-8")
    try:
        target = target / "study.yaml" if target.is_dir() else target.with_suffix(target.suffix or ".yaml")
        with target.open("x", encoding="utf-8") as file:
            file.write(text)
        for data in re.findall(r"path: (data/[\w.-]+)", text):
            if not (target.parent / data).exists():
                (target.parent / data).parent.mkdir(exist_ok=True)
                shutil.copyfile(source.parent / data, target.parent / data)
    except FileExistsError:
        raise InputError(
            f"{target} exists already, and is left as it is. Give another name: nkcore init other.yaml"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
    print(f"Wrote {target}. Edit it, then: nkcore run {shlex.quote(str(target))}")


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
