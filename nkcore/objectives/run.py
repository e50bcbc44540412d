"""Runs the objective that a study file names: a function in a Python file, or an external command."""

import json
import os
import subprocess
import sys
import tempfile
import types
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from nkcore.errors import InputError
from nkcore.evaluation.call import MAX_MESSAGE, Infeasible, Objective, describe_error
from nkcore.lem.outcome import Evaluation, Failure, Outcome
from nkcore.lem.result import Result
from nkcore.lem.settings import OptimizerSettings
from nkcore.objectives.settings import PythonSettings
from nkcore.objectives.watch import Watch
from nkcore.optimize.minimize import optimize
from nkcore.settings import unknown
from nkcore.workers.pool import blame_exit

_LONGEST_LINE = 1_000_000  # bytes, which hold some 40,000 constraints


def optimize_objective(
    watch: Watch,
    settings: OptimizerSettings,
    seed: int,
    journal: Path,
    progress: bool | None = None,
) -> Result:
    """One run. The objective runs in worker processes, in the study file's folder."""
    problem, folder = watch.problem, watch.folder
    objective: Any = (
        _FunctionInFile(folder / problem.path, problem.function, folder)
        if isinstance(problem, PythonSettings)
        else Command(problem.words, folder)
    )
    space = problem.build_space()
    return optimize(
        objective,
        space,
        settings,
        problem,
        seed,
        journal=journal,
        starts=problem.starts,
        progress=progress,
        guard=watch,
    )


@dataclass(frozen=True)
class _FunctionInFile:
    """Unpickles as the function itself, so a worker loads the file once, before any evaluation is timed."""

    path: Path
    name: str
    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self.path, self.name, self.folder)


def _load(path: Path, name: str, folder: Path) -> Objective:
    os.chdir(folder)
    sys.path.insert(0, str(path.parent))
    sys.argv[:] = [str(path)]
    sys.dont_write_bytecode = True  # cached bytecode can miss an edit made within the same second
    module = types.ModuleType("_nkcore_objective" if path.stem in sys.modules else path.stem)
    module.__file__, sys.modules[module.__name__] = str(path), module
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path}: {describe_error(error, __file__)}") from None
    if not callable(getattr(module, name, None)):
        functions = [key for key, value in vars(module).items() if isinstance(value, types.FunctionType)]
        raise InputError(f"{path}: {unknown(f'function {name!r}', name, functions)}")
    return getattr(module, name)


@dataclass(frozen=True)
class Command:
    """An objective that runs a program, with the design as JSON on its standard input.

    The last line that it prints is the value, an `Evaluation` as JSON, or the word `infeasible`.
    """

    words: list[str]
    folder: Path = Path()

    def __call__(self, design: dict[str, Any]) -> Outcome:
        # Files, not pipes: a simulator may print gigabytes, or leave a child that holds a pipe open.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            line = json.dumps(design).encode() + b"\n"
            status = subprocess.run(
                self.words, input=line, stdout=output, stderr=errors, cwd=self.folder
            ).returncode
            printed, complaint = _tail(output, _LONGEST_LINE), _tail(errors, MAX_MESSAGE)
        if status:
            said = complaint or printed[-MAX_MESSAGE:]
            return Failure("error", f"{self.words[0]} {blame_exit(status)}\n{said}".strip())
        last = printed.splitlines()[-1].strip() if printed else ""
        if last.lower() == "infeasible":
            raise Infeasible
        try:
            return _parsed(last)
        except (ValueError, TypeError):
            wanted = '{"value": ..., "constraints": [...]}' if "{" in last or "}" in last else "a number"
            cause = (
                f"printed {last!r:.200} as its last line, which is not {wanted}"
                if last
                else "printed nothing"
            )
            return Failure("invalid", f"{self.words[0]} {cause}\n{complaint}".strip())


def _parsed(line: str) -> Outcome:
    return Evaluation(**json.loads(line)) if line.startswith("{") else float(line)


def _tail(file: IO[bytes], size: int) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - size))
    return file.read().decode(errors="replace").strip()
