"""The command line. Each command imports what it needs, so that --help is quick."""

import argparse
import itertools
import os
import sys
from pathlib import Path

import nkcore
from nkcore.errors import InputError
from nkcore.launch.address_space import spare_address_space


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="nkcore", description="Study how learning and evolution interact.")
    parser.add_argument("--version", action="version", version=f"nkcore {nkcore.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    init = commands.add_parser("init", help="write a commented starter study into this folder")
    init.add_argument(
        "file", nargs="?", default="study.yaml", type=Path, help="its name or folder (study.yaml)"
    )
    init.add_argument("--from", dest="source", metavar="NAME", help="copy this bundled study instead")
    init.add_argument("--profile", choices=("slurm", "generic"), help="write this cluster profile instead")

    run = commands.add_parser("run", help="run studies, and write ./results/<study>/")
    run.add_argument(
        "studies", nargs="*", metavar="STUDY", help="a study file or a bundled study's name (study.yaml)"
    )
    run.add_argument(
        "--afresh", action="store_true", help="set the journals aside, and evaluate your objectives anew"
    )
    run.epilog = (
        "Flags after the studies go to Snakemake: -n for a dry run, --cores 4, --profile slurm, "
        "--config replicates=10."
    )

    commands.add_parser("studies", help="list the bundled studies")

    sql = commands.add_parser("sql", help="query a study's database")
    sql.add_argument("study", help="its name, its file or its results folder")
    sql.add_argument("query")
    sql.add_argument("--csv", action="store_true", help="print CSV, not a table")

    prune = commands.add_parser("prune", help="list stored results that no study uses")
    prune.add_argument("studies", nargs="*", metavar="STUDY", help="only these (all in ./results)")
    prune.add_argument("--yes", action="store_true", help="remove them")

    check = commands.add_parser("check", help="compare a reproduction with its authors' data")
    check.add_argument("study", metavar="STUDY", help="a study file or a bundled study's name")
    check.add_argument("folder", metavar="FOLDER", type=Path, help="the data: STUDY.csv, and any networks/")
    check.add_argument("--replicates", type=int, help="the runs of each condition (the study's)")
    check.add_argument("--as", dest="name", help="read NAME.csv and NAME_data.py (the study's name)")

    job = commands.add_parser("job", help="do one job of a workflow (its rules call this)")
    job.add_argument("receipt", type=Path)
    job.add_argument("--threads", type=int, default=1)
    return parser


def _init(options: argparse.Namespace) -> None:
    from nkcore.launch.starter import write_profile, write_starter

    if options.profile:
        write_profile(options.profile)
    else:
        write_starter(options.file, options.source)


def _run(options: argparse.Namespace) -> None:
    from nkcore.launch.run import run

    run(options.studies or ["study.yaml"], options.flags, options.afresh)


def _studies(_: argparse.Namespace) -> None:
    from nkcore.study.bundled import bundled_studies
    from nkcore.study.document import Document

    for name, path in bundled_studies().items():
        print(f"{name:24}{Document(path).value.get('title', '')}")


def _sql(options: argparse.Namespace) -> None:
    from nkcore.launch.query import print_query

    print_query(options.study, options.query, options.csv)


def _prune(options: argparse.Namespace) -> None:
    from nkcore.launch.prune import prune

    prune(options.studies, options.yes)


def _check(options: argparse.Namespace) -> None:
    from nkcore.checking.check import check
    from nkcore.study.bundled import find_study

    if not check(find_study(options.study), options.folder, options.replicates, options.name):
        sys.exit(1)


def _job(options: argparse.Namespace) -> None:
    from nkcore.launch.job import do_job

    do_job(options.receipt, options.threads)


def main() -> None:
    spare_address_space()
    words, flags = sys.argv[1:], []
    if words[:1] == ["run"] and not {"-h", "--help"} & set(words):
        afresh, words = "--afresh" in words, [word for word in words if word != "--afresh"]
        own = list(itertools.takewhile(lambda word: not word.startswith("-"), words))
        words, flags = own + ["--afresh"] * afresh, words[len(own) :]
    options = _parser().parse_args(words, argparse.Namespace(flags=flags))
    commands = {
        "init": _init,
        "run": _run,
        "studies": _studies,
        "sql": _sql,
        "prune": _prune,
        "check": _check,
        "job": _job,
    }
    try:
        commands[options.command](options)
        print(end="", flush=True)  # so that a closed pipe shows here
    except BrokenPipeError:
        if options.command == "job":  # where the pipe is not our output
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits
        sys.exit(141)
    except InputError as error:
        sys.exit(f"nkcore: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
