"""Vector arithmetic in a fixed order, so that no result depends on the optimiser's choices."""

from typing import Any

import llvmlite.binding
import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic


def _cpu_features() -> str:
    features = numba.config.CPU_FEATURES
    return llvmlite.binding.get_host_cpu_features().flatten() if features is None else features


_FEATURES = _cpu_features()
IS_ARM = "+neon" in _FEATURES  # a vector there is two of its 32 registers of four lanes
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES or IS_ARM else 4
VECTOR = ir.VectorType(ir.FloatType(), LANES)


def aligned_zeros(size: int) -> np.ndarray:
    """A float32 vector that starts on a cache line."""
    spare = np.zeros(size + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size]


def data_of(context: Any, builder: Any, signature: Any, args: Any, index: int) -> Any:
    """In an intrinsic, the address of an array argument's first element."""
    return context.make_array(signature.args[index])(context, builder, args[index]).data


def emit_broadcast(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, LANES)(ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def emit_multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    name = f"llvm.fmuladd.v{LANES}f32" if a.type == VECTOR else "llvm.fmuladd.f32"
    signature = ir.FunctionType(a.type, [a.type] * 3)
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [a, b, c])


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c in float32, in one instruction where the processor has it."""
    signature = types.float32(types.float32, types.float32, types.float32)
    return signature, lambda _, builder, __, args: emit_multiply_add(builder, *args)


def emit_sum(builder: Any, vector: Any) -> Any:
    half = LANES // 2
    while half:
        upper = [(lane + half) % LANES for lane in range(LANES)]
        order = ir.VectorType(cgutils.int32_t, LANES)(upper)
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, order))
        half //= 2
    return builder.extract_element(vector, cgutils.int32_t(0))


def _new_dots(rows: int) -> Any:
    """The products of b[:size] with `rows` rows of `a`, from `start` on, as a tuple.

    The rows are `size` long, which is a multiple of LANES.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b = (data_of(context, builder, signature, args, i) for i in (0, 2))
        start, size = args[1], args[3]
        places = [builder.add(start, builder.mul(size, size.type(row))) for row in range(rows)]
        starts = [b, *(builder.gep(a, [place]) for place in places)]
        starts = [builder.bitcast(each, VECTOR.as_pointer()) for each in starts]
        totals = [cgutils.alloca_once_value(builder, VECTOR(None)) for _ in range(rows)]
        with cgutils.for_range(builder, builder.udiv(size, size.type(LANES))) as loop:
            y, *xs = (builder.load(builder.gep(each, [loop.index]), align=4) for each in starts)
            for x, total in zip(xs, totals, strict=True):
                builder.store(emit_multiply_add(builder, x, y, builder.load(total)), total)
        sums = [emit_sum(builder, builder.load(total)) for total in totals]
        return context.make_tuple(builder, signature.return_type, sums)

    @intrinsic
    def dots(_: Any, a: Any, start: Any, b: Any, size: Any) -> Any:
        return types.UniTuple(types.float32, rows)(a, types.intp, b, types.intp), generate

    return dots


one_dot, four_dots = _new_dots(1), _new_dots(4)
