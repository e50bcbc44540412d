"""Moving more than one set of lanes at a time, where a loop's own cost would rival its work."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from nkcore.compiled.jit import inline
from nkcore.compiled.lane_type import Code, define
from nkcore.compiled.lanes import Four, load, store


@inline
def load_four(array: np.ndarray, first: int) -> Four:
    return load(array, first), load(array, first + 8), load(array, first + 16), load(array, first + 24)


@inline
def store_four(array: np.ndarray, first: int, four: Four) -> None:
    store(array, first, four[0])
    store(array, first + 8, four[1])
    store(array, first + 16, four[2])
    store(array, first + 24, four[3])


def _copy_rows(code: Code) -> Any:
    builder, array = (
        code.builder,
        code.context.make_array(code.kinds[0])(code.context, code.builder, code.values[0]),
    )
    row, start = builder.extract_value(array.strides, 0), builder.bitcast(array.data, cgutils.voidptr_t)
    source, target = (builder.gep(start, [builder.mul(row, at)]) for at in code.values[1:3])
    cgutils.raw_memcpy(builder, target, source, code.values[3], row)
    return code.context.get_dummy_value()


# copy_rows(array, source, target, count), along the first axis. The two stretches must not overlap.
copy_rows = define(lambda *_: types.none, _copy_rows)
