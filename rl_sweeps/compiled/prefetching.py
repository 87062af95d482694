"""A hint that lets many cache misses overlap."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from rl_sweeps.compiled.simd import data_of

READ, KEEP_IN_EVERY_CACHE, DATA = (cgutils.int32_t(flag) for flag in (0, 3, 1))


@intrinsic
def prefetch(_: Any, values: Any, index: Any) -> Any:
    """Start to load the cache line that holds values[index]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        element = builder.gep(data_of(context, builder, signature, args, 0), [args[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(element, cgutils.voidptr_t)
        builder.call(hint, [address, READ, KEEP_IN_EVERY_CACHE, DATA])

    return types.void(values, types.intp), generate
