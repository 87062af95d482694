"""Random streams (SplitMix64), whose state is an array and so is cheap to pass and to save."""

import math
from enum import IntEnum
from typing import Annotated

import numpy as np

from rl_sweeps.compiled.fields import Array, DoubleRows
from rl_sweeps.compiled.kernels import kernel

Stream = Annotated[np.ndarray, Array(np.uint64, 1)]


class Use(IntEnum):
    """Each use of randomness has its own stream, so that changing one leaves the others alone."""

    WEIGHTS = 0
    ENVIRONMENT = 1
    EXPLORATION = 2
    SAMPLING = 3
    FINAL_EVALUATION = 4
    PERIODIC_EVALUATION = 5
    LARGE_BATCH = 6
    RULE = 7
    POLICY = 8


def derive_seed(seed: int, use: Use) -> int:
    """A 62-bit seed, which leaves room to count episodes up from it."""
    state = np.random.SeedSequence(seed, spawn_key=[use]).generate_state(1, np.uint64)
    return int(state[0]) >> 2


def new_stream(seed: int) -> Stream:
    return np.array([seed], np.uint64)


@kernel(forceinline=True)
def uniform(stream: Stream) -> float:
    """The stream's next number in [0, 1)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return np.int64(bits >> np.uint64(11)) * 2.0**-53  # type: ignore[return-value]


@kernel(forceinline=True)
def below(stream: Stream, limit: int) -> int:
    """The stream's next whole number in [0, limit)."""
    return int(uniform(stream) * limit)


@kernel
def fill_normal(stream: Stream, rows: DoubleRows) -> None:
    """With standard normal numbers, two at a time, by Marsaglia's polar method."""
    spare, has_spare = 0.0, False
    for row in range(len(rows)):
        for i in range(rows.shape[1]):
            if has_spare:
                rows[row, i] = spare
            else:
                x = y = square = 0.0
                while not 0 < square < 1:
                    x, y = 2 * uniform(stream) - 1, 2 * uniform(stream) - 1
                    square = x * x + y * y
                scale = math.sqrt(-2 * math.log(square) / square)
                rows[row, i], spare = x * scale, y * scale
            has_spare = not has_spare
