"""Compiling the parts of a kernel only as far as it takes to link them into it.

numba would optimise each part, with all the parts within it, and make machine code that nothing runs.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Unoptimised(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """numba would note the finished part's Python objects in its machine code. It has neither."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class LinkOnly(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Unoptimised(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
