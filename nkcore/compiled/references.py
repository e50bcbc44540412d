"""A named tuple by reference. Passed by value, every field of every array in it is an argument of its
own, and a kernel of many small parts takes far longer to compile."""

import hashlib
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, models, register_model

from nkcore.compiled.lane_type import Code, define


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target, self.instance_class = target, target.instance_class
        super().__init__(f"Reference({target})")

    @property
    def mangling_args(self) -> Any:
        return self.instance_class.__name__, [hashlib.sha256(self.name.encode()).hexdigest()[:8]]

    def field(self, name: str) -> Any:
        """Its type; a named tuple within is a reference too."""
        kind: Any = self.target[self.target.fields.index(name)]
        holds_arrays = hasattr(kind, "instance_class") and any(
            isinstance(one, types.Array) for one in kind.types
        )
        return Reference(kind) if holds_arrays else kind


@register_model(Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:  # type: ignore[override]
        return reference.field(name) if name in reference.target.fields else None


@lower_getattr_generic(Reference)
def _get(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    place = cgutils.gep_inbounds(builder, address, 0, reference.target.fields.index(name))
    return place if isinstance(reference.field(name), Reference) else builder.load(place)


def _refer(code: Code) -> Any:
    return cgutils.alloca_once_value(code.builder, code.values[0])


# It lasts until the calling kernel returns, or comes to this call again. Only lean kernels may use it.
by_reference = define(Reference, _refer)
