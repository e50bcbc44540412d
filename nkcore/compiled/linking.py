"""Compiling no more than a kernel of many small parts needs.

numba would optimise each part twice, with all the parts within it, and make machine code that nothing
runs. Here parts are only linked, and the whole is optimised once.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


def pipeline(library: type[JITCodeLibrary], noalias: bool = False) -> type[Compiler]:
    """numba's usual compiler, but for what is done with the code in the end."""

    class Pipeline(Compiler):
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            self.state.flags.noalias = noalias
            return super().compile_extra(function)

    return Pipeline


class Unoptimised(JITCodeLibrary):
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


class AsWritten(JITCodeLibrary):
    """For code that uses lanes itself, whose short loops gain only bulk from being unrolled."""

    def _optimize_final_module(self) -> None:
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = options.slp_vectorization = options.loop_interleaving = False
        options.loop_unrolling = False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)
