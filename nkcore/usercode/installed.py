"""Tells Python's own files and installed libraries from a user's code."""

import os

from nkcore.digests import PACKAGE

_ROOTS = (os.path.dirname(os.__file__) + os.sep, f"{PACKAGE}{os.sep}", "<frozen ")
_FOLDERS = ("/site-packages/", "/dist-packages/", ".egg-info/", ".dist-info/")


def is_library(path: str) -> bool:
    return path.startswith(_ROOTS) or any(folder in path for folder in _FOLDERS)
