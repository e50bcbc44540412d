"""One real run, on two cores and in several jobs, with the worst names that a user might choose."""

import shutil

from tests.workflow.folder import Folder

AWKWARD = """a b'c"d{e}é[1]*$HOME;%s"""
TITLE = "<script>alert('{x}')</script> é"
FIGURE = {"name": "main", "kind": "profile", "x": "k", "colour": "schedule"}


def run_in(path):
    folder = Folder(path / AWKWARD, AWKWARD, title=TITLE, figures=[FIGURE])
    (folder.path / "random.py").write_text("raise SystemExit('not the standard module')")
    folder.output = folder.run("--cores", "2", "--config", "job_seconds=0.0005")
    return folder


def moved(folder, path):
    """That folder after a move, and so without its .snakemake."""
    shutil.copytree(folder.path / "results", path / "results", symlinks=True)
    return Folder(path, AWKWARD, **folder.study)
