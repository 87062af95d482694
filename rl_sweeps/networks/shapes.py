"""The sizes of the convolutions that a config describes."""

import math
from typing import NamedTuple

from rl_sweeps.errors import UserError
from rl_sweeps.networks.settings import NetworkConfig

MAX_PARAMETERS = 10**9


class ConvShape(NamedTuple):
    inputs: tuple[int, ...]  # (planes, height, width)
    channels: int
    kernel: int
    stride: int
    padding: int

    @property
    def padded(self) -> tuple[int, ...]:
        """The input's height and width, with the padding."""
        return tuple(side + 2 * self.padding for side in self.inputs[1:])

    @property
    def outputs(self) -> tuple[int, ...]:
        return self.channels, *((side - self.kernel) // self.stride + 1 for side in self.padded)

    @property
    def positions(self) -> int:
        return math.prod(self.outputs[1:])

    @property
    def weights(self) -> int:
        return self.channels * self.inputs[0] * self.kernel**2


def conv_shapes(network: NetworkConfig, shape: tuple[int, ...]) -> list[ConvShape]:
    if network.convs and len(shape) != 3:
        raise UserError(
            "network.convs needs observations that are images: a Box of two or more axes, "
            "with the dtype uint8 or bool."
        )
    convs = []
    for layer, sizes in enumerate(network.convs, 1):
        conv = ConvShape(shape, *sizes)
        if min(conv.outputs) < 1:
            raise UserError(
                f"network.convs: in layer {layer}, a kernel of {conv.kernel} does not fit an "
                f"input of {shape[1]}×{shape[2]}."
            )
        convs.append(conv)
        shape = conv.outputs
    return convs
