"""Where a run looks for profiles, and for the studies that it was given."""

from pathlib import Path

PROFILES = Path("profiles")
STUDIES_VARIABLE = "NKCORE_STUDIES"  # a JSON list, which carries any path to the Snakefile unharmed
