"""A matrix product of which only some entries are wanted, as ReLU passes back only some slopes."""

from typing import Any

import numpy as np
from numba.core import types
from numba.extending import intrinsic

from rl_sweeps.compiled.kernels import kernel
from rl_sweeps.compiled.simd import IS_ARM, LANES, VECTOR, data_of, emit_multiply_add, emit_sum
from rl_sweeps.compiled.sparse import MASK_BITS, nonzero_bits
from rl_sweeps.compiled.tiles import each_bit


def _new_dots(vectors: int) -> Any:
    """For each bit k of a mask, add to out[k] the product of `a` with row k of `b`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        a, b, out = (data_of(context, builder, signature, args, i) for i in range(3))
        stride, mask = args[3:]

        def load(row: Any) -> list[Any]:
            first = builder.bitcast(row, VECTOR.as_pointer())
            addresses = [builder.gep(first, [mask.type(v)]) for v in range(vectors)]
            return [builder.load(address, align=4) for address in addresses]

        held = load(a)
        with each_bit(builder, mask) as loop:
            pairs = list(
                zip(held, load(builder.gep(b, [builder.mul(loop.index, stride)])), strict=True)
            )
            sums = [builder.fmul(*pair) for pair in pairs[:2]]
            for i, pair in enumerate(pairs[2:]):
                sums[i % 2] = emit_multiply_add(builder, *pair, sums[i % 2])
            total, place = emit_sum(builder, builder.fadd(*sums)), builder.gep(out, [loop.index])
            builder.store(builder.fadd(builder.load(place), total), place)

    @intrinsic
    def dots(_: Any, a: Any, b: Any, out: Any, stride: Any, mask: Any) -> Any:
        return types.void(a, b, out, types.intp, types.intp), generate

    return dots


LONGEST = 8 if IS_ARM else 16  # the vectors that are held at a time
_longest, _eight_vectors, _two_vectors = map(_new_dots, (LONGEST, 8, 2))


@kernel
def sampled_product(
    a: np.ndarray,
    b: np.ndarray,
    out: np.ndarray,
    wanted: np.ndarray,
    strides: tuple[int, int, int],
    shape: tuple[int, int, int],
) -> None:
    """out = a @ b.T, but 0 where `wanted` is. If that is empty, every entry is wanted.

    The shape is (height, width, depth), and the last two are multiples of PANEL. The strides are
    between the rows of `a`, of `b`, and of both `out` and `wanted`.
    """
    (a_row, stride, out_row), (height, width, depth) = strides, shape
    out[: height * out_row].fill(0)
    for first in range(0, width, MASK_BITS):
        done = 0
        while done < depth:
            remaining = (depth - done) // LANES
            vectors = LONGEST if remaining >= LONGEST else 8 if remaining >= 8 else 2
            right = b[first * stride + done :]
            for row in range(height):
                place, mask = row * out_row + first, 0
                for k in range(0, min(MASK_BITS, width - first), LANES):
                    bits = nonzero_bits(wanted, place + k) if len(wanted) else (1 << LANES) - 1
                    mask |= bits << k
                left, sums = a[row * a_row + done :], out[place:]
                if vectors == LONGEST:
                    _longest(left, right, sums, stride, mask)
                elif vectors == 8:
                    _eight_vectors(left, right, sums, stride, mask)
                else:
                    _two_vectors(left, right, sums, stride, mask)
            done += vectors * LANES
