"""The innermost loop of a matrix product, as vector instructions."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic

from rl_sweeps.compiled.simd import VECTOR, data_of, emit_broadcast, emit_multiply_add


def new_tile(rows: int, vectors: int, sparse: bool = False, gathered: bool = False) -> Any:
    """A step that keeps `rows` × `vectors` sums in registers, and adds their terms in order.

    Its `depth` is the number of terms or, if it is `sparse`, a mask of the terms to add. If it
    is `gathered`, `a` is three arrays: numbers, and the places in them of its rows and its terms.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        b, base, out = (data_of(context, builder, signature, args, i) for i in (1, 2, 3))
        a_row, a_column, b_row, base_row, out_row = cgutils.unpack_tuple(builder, args[4])
        depth, top, left = args[5:]

        def row_of(matrix: Any, row: Any, step: Any) -> Any:
            return builder.gep(matrix, [builder.mul(row, step)])

        def vectors_of(row: Any) -> list[Any]:
            first = builder.bitcast(builder.gep(row, [left]), VECTOR.as_pointer())
            return [builder.gep(first, [top.type(v)]) for v in range(vectors)]

        def load_vector(address: Any) -> Any:
            return builder.load(address, align=4)

        def load(row: Any) -> list[Any]:
            return [load_vector(address) for address in vectors_of(row)]

        tile_rows = [builder.add(top, top.type(r)) for r in range(rows)]
        if gathered:
            arrays = zip(signature.args[0], cgutils.unpack_tuple(builder, args[0]), strict=True)
            a, row_places, term_places = (
                context.make_array(kind)(context, builder, array).data for kind, array in arrays
            )
            places = [builder.load(builder.gep(row_places, [row])) for row in tile_rows]
        else:
            a = data_of(context, builder, signature, args, 0)
            places = [builder.mul(row, a_row) for row in tile_rows]
        sums = [
            [cgutils.alloca_once_value(builder, v) for v in load(row_of(base, row, base_row))]
            for row in tile_rows
        ]
        with (each_bit if sparse else cgutils.for_range)(builder, depth) as loop:
            # Each is loaded at its first use, or a long row would not fit ARM's registers.
            right, loaded = vectors_of(row_of(b, loop.index, b_row)), cache(load_vector)
            if gathered:
                term = builder.load(builder.gep(term_places, [loop.index]))
            else:
                term = builder.mul(loop.index, a_column)
            for place, totals in zip(places, sums, strict=True):
                number = builder.gep(builder.gep(a, [place]), [term])
                factor = emit_broadcast(builder, builder.load(number))
                for total, address in zip(totals, right, strict=True):
                    values = loaded(address)
                    updated = emit_multiply_add(builder, factor, values, builder.load(total))
                    builder.store(updated, total)
        for row, totals in zip(tile_rows, sums, strict=True):
            for total, address in zip(totals, vectors_of(row_of(out, row, out_row)), strict=True):
                builder.store(builder.load(total), address, align=4)

    @intrinsic
    def tile(  # type: ignore[no-untyped-def]
        _, a, b, base, out, strides, depth, top, left
    ):
        sizes = strides, types.intp, types.intp, types.intp
        return types.void(a, b, base, out, *sizes), generate

    return tile


@contextmanager
def each_bit(builder: Any, mask: Any) -> Iterator[Any]:
    """Like `cgutils.for_range`, over the positions of the bits that are set."""
    remaining = cgutils.alloca_once_value(builder, mask)
    test, body, end = (builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    bits = builder.load(remaining)
    builder.cbranch(cgutils.is_not_null(builder, bits), body, end)
    builder.position_at_end(body)
    builder.store(builder.and_(bits, builder.sub(bits, bits.type(1))), remaining)
    yield cgutils.Loop(builder.cttz(bits, cgutils.true_bit), do_break=None)
    builder.branch(test)
    builder.position_at_end(end)
