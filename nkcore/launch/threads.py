"""Keeping numerical libraries to one thread, as the other cores belong to other jobs."""

import os


def use_one_thread() -> None:
    """Call it before they are imported. It holds for the processes that this one starts, too."""
    for library in ("OMP", "OPENBLAS", "MKL", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
