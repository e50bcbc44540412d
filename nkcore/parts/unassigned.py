"""A compiler pass that makes reading an unassigned variable an error, as in Python. numba would read 0."""

from typing import Any

from numba.core import ir
from numba.core.analysis import compute_use_defs
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import IRProcessing

from nkcore.compiled.jit import inline


@inline
def _require(is_assigned: bool) -> None:
    if not is_assigned:
        raise UnboundLocalError


def _mark(block: Any, name: str, is_assigned: bool, at: Any) -> Any:
    return ir.Assign(ir.Const(is_assigned, at), block.scope.get_or_define(f"{name}_is_assigned_", at), at)


def _check(block: Any, name: str, at: Any) -> list[Any]:
    function, result = block.scope.make_temp(at), block.scope.make_temp(at)
    call = ir.Expr.call(function, [block.scope.get_or_define(f"{name}_is_assigned_", at)], (), at)
    return [ir.Assign(ir.Global("_require", _require, at), function, at), ir.Assign(call, result, at)]


def _maybe_unassigned(blocks: dict[int, Any]) -> set[str]:
    """The variables that some path from the start reads before it assigns them."""
    uses, definitions = compute_use_defs(blocks)
    live, size = {label: set(uses[label]) for label in blocks}, -1
    while size != (size := sum(map(len, live.values()))):
        for label, block in blocks.items():
            for successor in block.terminator.get_targets():
                live[label] |= live[successor] - definitions[label]
    return {name for name in live[min(blocks)] if name.isidentifier()}


@register_pass(mutates_CFG=False, analysis_only=False)
class _CheckAssignment(FunctionPass):
    _name = "nkcore_check_assignment"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        first, unsure = blocks[min(blocks)], _maybe_unassigned(blocks)
        for block in blocks.values() if unsure else ():
            body = [_mark(block, name, False, block.loc) for name in sorted(unsure) if block is first]
            for statement in block.body:
                target = statement.target.name if isinstance(statement, ir.Assign) else None
                read = [variable.name for variable in statement.list_vars()]
                if target:
                    read.remove(target)
                body += [
                    line
                    for name in sorted(unsure.intersection(read))
                    for line in _check(block, name, statement.loc)
                ]
                body += [
                    statement,
                    *[_mark(block, target, True, statement.loc) for _ in unsure & {target} if target],
                ]
            block.body = body
        state.func_ir._definitions = build_definitions(blocks)
        return bool(unsure)


class CheckingAssignment(Compiler):
    def define_pipelines(self) -> Any:
        [pipeline] = super().define_pipelines()
        pipeline.add_pass_after(_CheckAssignment, IRProcessing)
        pipeline.finalize()
        return [pipeline]
