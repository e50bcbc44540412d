"""The study-file forms of a user's own objective: a Python function, or an external command."""

import math
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from nkcore.errors import InputError
from nkcore.evaluation.settings import EvaluationSettings
from nkcore.kind import ProblemSettings, Shape
from nkcore.lem.space import Integer, Nominal, Real, Space, Variable
from nkcore.settings import SettingError, unknown
from nkcore.usercode.imports import defined_names, is_python, local_imports, module_files

UNKNOWN_SECONDS = 1.0  # a guess at one evaluation
_FORMS = "{real: [low, high]}, {integer: [low, high]} or {nominal: [a, b, c]}"
_QUOTED = re.compile(r'''\\.|'[^']*'|"(\\.|[^"\\])*"''', re.DOTALL)
_SCRIPTS = {".py", ".sh", ".r", ".jl", ".m", ".js", ".pl", ".rb"}


def _variable(form: Any) -> Variable:
    match form:
        case {"real": [low, high], **scale} if "integer" not in scale:
            return Real(low, high, **_checked_scale(scale))
        case {"integer": [low, high], **scale}:
            return Integer(low, high, **_checked_scale(scale))
        case {"nominal": [*values]} if len(form) == 1:
            for value in values:
                if not isinstance(value, str | int | float | None):
                    raise InputError(f"a nominal value must be text or a number; put {value} in quotes")
            return Nominal(values)
    raise InputError(f"must be {_FORMS}; got {form!r:.80}")


def _checked_scale(scale: dict[Any, Any]) -> dict[str, Any]:
    for key in scale.keys() - {"log", "step"}:
        raise InputError(f"must be {_FORMS}. A range may have log or step, and not {key!r:.80}")
    return scale


class ObjectiveSettings(EvaluationSettings, ProblemSettings):
    """What both forms share."""

    is_costly = True
    raw_range = (-math.inf, math.inf)
    # A function of (subject, method, seed, journals) that makes a run. By name, as planning needs none.
    searcher: ClassVar[str] = "nkcore.running.journals:run_from_journal"
    source = ("evaluation", "journal", "objectives", "optimize", "running/journals.py", "workers")
    whole_lists = ("starts", "inputs", "outputs", "command")

    kind: str = Field(description="The kind of problem.")
    space: dict[str, Any] = Field(
        description=f"The variables by name, each {_FORMS}. A range may add `log: true` or a `step`."
    )
    starts: list[dict[str, Any]] = Field([], description="Designs to evaluate first.")
    inputs: list[str] = Field(
        [], description="Other files or folders, an edit to which must rerun the problem."
    )
    outputs: list[str] = Field(
        [], description="Files or folders that the objective writes, and that would be taken for its inputs."
    )

    @field_validator("inputs", "outputs", mode="before")
    @classmethod
    def _one_path(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _starts_fit(self) -> Self:
        self.build_space().encode_all("starts", self.starts)
        return self

    @property
    def n(self) -> int:
        return len(self.space)

    @classmethod
    def is_one_value(cls, key: str, value: list[Any]) -> bool:
        return key in cls.whole_lists

    def evaluation_seconds(self, shape: Shape) -> float:
        return UNKNOWN_SECONDS

    def build_space(self) -> Space:
        if not self.space:
            raise SettingError("space", "is empty; name at least one variable, as in rate: {real: [0, 1]}")
        variables = {}
        for name, form in self.space.items():
            try:
                variables[name] = _variable(form)
            except InputError as error:
                raise SettingError("space", f"{name}: {error}") from None
        try:
            return Space(variables)
        except InputError as error:
            raise SettingError("space", str(error).removeprefix("space: ")) from None

    def files(self, folder: Path) -> list[Path]:
        """The files that the problem names, and their imports. `folder` is the study file's.

        They name its journals, so this list must stay as it is. A `Watch` finds the other files that count.
        """
        named = self._programs(folder)
        imported = [file for path in named if is_python(path) for file in local_imports(path, named[path])]
        inputs = [file for name in self.inputs for file in _input_files(folder / name)]
        files = dict.fromkeys([*named, *imported, *inputs])
        return [file for file in files if not self.is_output(file, folder)]

    def is_output(self, file: Path, folder: Path) -> bool:
        return any(file.resolve().is_relative_to((folder / name).resolve()) for name in self.outputs)

    def _programs(self, folder: Path) -> dict[Path, Path]:
        """The files that the problem names, each with the folder in which Python would seek its imports."""
        raise NotImplementedError


def _input_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [_existing("inputs", path)]
    return sorted(file for file in _below(path, []) if file.is_file() and "__pycache__" not in file.parts)


def _below(folder: Path, route: list[Path]) -> Iterator[Path]:
    """Follows links, except those back to a folder that holds the route so far."""
    real = folder.resolve()
    if not any(passed.is_relative_to(real) for passed in route):
        for entry in folder.glob("*"):
            yield from _below(entry, [*route, real]) if entry.is_dir() else [entry]


def _existing(key: str, path: Path) -> Path:
    if not os.path.isfile(path):
        raise SettingError(key, f"there is no file {path}")
    return path


class PythonSettings(ObjectiveSettings):
    """A function in a Python file, which takes a design as a dict and returns a number."""

    kind: Literal["python"] = Field("python", description="The kind of problem.")
    path: str = Field(min_length=1, description="The Python file, relative to the study file.")
    function: str = Field("objective", min_length=1, description="The name of the function in that file.")

    def _programs(self, folder: Path) -> dict[Path, Path]:
        path = _existing("path", folder / self.path)
        names = defined_names(path)
        if names is not None and self.function not in names:
            raise SettingError(
                "function", f"{path}: {unknown(f'function {self.function!r}', self.function, names)}"
            )
        return {path: path.parent}


class CommandSettings(ObjectiveSettings):
    """A program that reads a design as JSON on its standard input, and prints a number."""

    kind: Literal["command"] = Field("command", description="The kind of problem.")
    command: str = Field(
        description="The program and its arguments, run in the study file's folder with no shell."
    )

    @field_validator("command", mode="before")
    @classmethod
    def _one_line(cls, value: Any) -> Any:
        """Both forms become one line, quoted so that it splits into the same words again."""
        if isinstance(value, str):
            value, unquoted = shlex.split(value), _QUOTED.sub(" ", value)
            if operator := re.search("[|&;<>]+", unquoted):
                raise ValueError(
                    f"runs with no shell, so {operator[0]} has no effect; put it in a script, "
                    "or in quotes if it is part of an argument"
                )
        if not isinstance(value, list | tuple) or not all(
            isinstance(word, str | int | float) for word in value
        ):
            raise ValueError(f"must be a line of text or a list of words; got {value!r:.80}")
        words = [str(word).lower() if isinstance(word, bool) else str(word) for word in value]
        if not words or not words[0]:
            raise ValueError("names no program")
        return shlex.join(words)

    @property
    def words(self) -> list[str]:
        return shlex.split(self.command)

    def _programs(self, folder: Path) -> dict[Path, Path]:
        program, *arguments = self.words
        files = {}
        if os.sep in program:
            path = _existing("command", folder / program)
            files[path] = path.parent
            if not os.access(path, os.X_OK):
                raise SettingError("command", f"{program} is not executable; run chmod +x on it")
        elif shutil.which(program) is None:
            raise SettingError(
                "command", f"there is no program {program} on the PATH; for a file, write ./{program}"
            )
        first = next((word for word in arguments if not word.startswith("-")), None)
        for before, word in zip(self.words, arguments, strict=False):
            path = folder / (word.partition("=")[2] if word.startswith("-") else word)
            is_script = word == first and before not in ("-c", "-m") and path.suffix.lower() in _SCRIPTS
            if is_script or os.path.isfile(path):
                files[_existing("command", path)] = path.parent
            elif before == "-m":
                files |= dict.fromkeys(module_files(folder, f"{word}.__main__"), folder)
        return files
