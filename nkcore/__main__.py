"""Runs as `python -m nkcore`, and as `python path/to/nkcore`, which is how jobs start."""

import sys
from pathlib import Path

if not __package__:
    sys.path[0] = str(Path(__file__).parent.parent)

from nkcore.cli import main

main()
