"""Float32 numbers in registers as values, for loops that the compiler would not widen itself.

A *strip* is eight registers: enough independent sums to keep the processor's multipliers busy.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

from rl_sweeps.compiled.simd import LANES, VECTOR, data_of, emit_broadcast, emit_multiply_add

STRIP = 8 * LANES


class Registers(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"Registers({count})")


@register_model(Registers)
class _RegistersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.ArrayType(VECTOR, kind.count))


def _addresses(context: Any, builder: Any, signature: Any, args: Any, count: int) -> list[Any]:
    """Of `count` registers' numbers, given an array and a place in it as the first arguments."""
    first = builder.gep(data_of(context, builder, signature, args, 0), [args[1]])
    first = builder.bitcast(first, VECTOR.as_pointer())
    return [builder.gep(first, [cgutils.intp_t(i)]) for i in range(count)]


def _new_load(count: int) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, signature, args, count)
        return cgutils.pack_array(builder, [builder.load(each, align=4) for each in addresses])

    @intrinsic
    def load(_: Any, values: Any, start: Any) -> Any:
        return Registers(count)(values, types.intp), generate

    return load


load, load_panel, load_strip = _new_load(1), _new_load(2), _new_load(8)


@intrinsic
def store(_: Any, values: Any, start: Any, numbers: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        addresses = _addresses(context, builder, signature, args, numbers.count)
        for each, address in zip(cgutils.unpack_tuple(builder, args[2]), addresses, strict=True):
            builder.store(each, address, align=4)

    return types.void(values, types.intp, numbers), generate


@intrinsic
def repeated(_: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.pack_array(builder, [emit_broadcast(builder, args[0])])

    return Registers(1)(types.float32), generate


@intrinsic
def zero_strip(_: Any) -> Any:
    return Registers(8)(), lambda *_: ir.ArrayType(VECTOR, 8)(None)


@intrinsic
def add_scaled(_: Any, sums: Any, factor: Any, numbers: Any) -> Any:
    """sums + factor × numbers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        scale = emit_broadcast(builder, args[1])
        pairs = zip(*(cgutils.unpack_tuple(builder, args[i]) for i in (2, 0)), strict=True)
        updated = [emit_multiply_add(builder, scale, number, total) for number, total in pairs]
        return cgutils.pack_array(builder, updated)

    return sums(sums, types.float32, sums), generate


@intrinsic
def folded_product(_: Any, a: Any, b: Any) -> Any:
    """One register whose lanes add up to the dot product of two strips."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = list(zip(*(cgutils.unpack_tuple(builder, each) for each in args), strict=True))
        sums = [builder.fmul(*pair) for pair in pairs[:2]]  # one chain would wait on itself
        for i, (x, y) in enumerate(pairs[2:]):
            sums[i % 2] = emit_multiply_add(builder, x, y, sums[i % 2])
        return cgutils.pack_array(builder, [builder.fadd(*sums)])

    return Registers(1)(a, a), generate


@intrinsic
def lane_sums(_: Any, values: Any, start: Any) -> Any:
    """One register with the sums of the next LANES runs of LANES numbers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        addresses = _addresses(context, builder, signature, args, LANES)
        rows, bit = [builder.load(each, align=4) for each in addresses], 1
        while len(rows) > 1:  # each round halves the lanes that a sum is spread over
            own = [lane + LANES * bool(lane & bit) for lane in range(LANES)]
            other = [lane ^ bit for lane in own]
            orders = [ir.VectorType(cgutils.int32_t, LANES)(each) for each in (own, other)]
            rows = [
                builder.fadd(*(builder.shuffle_vector(a, b, order) for order in orders))
                for a, b in zip(rows[::2], rows[1::2], strict=True)
            ]
            bit *= 2
        return cgutils.pack_array(builder, rows)

    return Registers(1)(values, types.intp), generate


@intrinsic
def _add(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(*(cgutils.unpack_tuple(builder, each) for each in args), strict=True)
        return cgutils.pack_array(builder, [builder.fadd(*pair) for pair in pairs])

    return a(a, a), generate


@overload(operator.add)
def _plus(a, b):  # type: ignore[no-untyped-def]
    return (lambda a, b: _add(a, b)) if isinstance(a, Registers) and a == b else None
