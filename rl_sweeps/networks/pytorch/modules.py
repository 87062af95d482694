"""The PyTorch networks that a config describes."""

import math

import torch
from torch import nn

from rl_sweeps.config.schema import Config
from rl_sweeps.config.user_code import find_class
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.errors import UserError, one_line
from rl_sweeps.networks.network import Head
from rl_sweeps.networks.pytorch.toom_conv import ToomConv2d, saves_work
from rl_sweeps.networks.settings import NetworkConfig
from rl_sweeps.networks.shapes import MAX_PARAMETERS, conv_shapes


class Dueling(nn.Module):
    """Turns advantages, followed by the state's value, into Q-values, atom by atom."""

    def __init__(self, atoms: int) -> None:
        super().__init__()
        self.atoms = atoms

    def forward(self, outputs: torch.Tensor) -> torch.Tensor:
        by_action = outputs.view(len(outputs), -1, self.atoms)
        advantages, value = by_action[:, :-1], by_action[:, -1:]
        return (advantages + (value - advantages.mean(dim=1, keepdim=True))).flatten(1)


def build_module(network: NetworkConfig, shape: tuple[int, ...], head: Head) -> nn.Module:
    """Takes float32 observations and gives the head's outputs."""
    if network.module:
        return find_class(network.module, nn.Module)(shape, head.width, **network.kwargs)

    def activation() -> nn.Module:
        return nn.ReLU(inplace=True) if network.activation == "relu" else nn.Tanh()

    layers: list[nn.Module] = []
    for conv in conv_shapes(network, shape):
        kind = ToomConv2d if saves_work(*conv) else nn.Conv2d
        sizes = conv.channels, conv.kernel, conv.stride, conv.padding
        layers += [kind(shape[0], *sizes), activation()]
        shape = conv.outputs
    if len(shape) > 1:
        layers.append(nn.Flatten())
    inputs = math.prod(shape)
    for width in network.hidden:
        layers += [nn.Linear(inputs, width), activation()]
        inputs = width
    if network.dueling:
        return nn.Sequential(
            *layers, nn.Linear(inputs, head.width + head.atoms), Dueling(head.atoms)
        )
    return nn.Sequential(*layers, nn.Linear(inputs, head.width))


def uses_gpu(config: Config) -> bool:
    return config.device != "cpu" and torch.cuda.is_available()


def gpu_sizes(config: Config) -> list[int]:
    """The bytes of each visible GPU, if it would use one."""
    count = torch.cuda.device_count() if uses_gpu(config) else 0
    return [torch.cuda.get_device_properties(index).total_memory for index in range(count)]


def check_module(config: Config, spaces: Spaces, head: Head) -> None:
    if config.device == "cuda" and not uses_gpu(config):
        raise UserError("device=cuda needs a GPU that PyTorch can use, and there is none here.")
    try:
        # Our own layers need only shapes, which the meta device gives without memory.
        with torch.random.fork_rng([]), torch.device("cpu" if config.network.module else "meta"):
            network = build_module(config.network, spaces.shape, head)
            if config.network.module:
                shape = tuple(network(torch.zeros(2, *spaces.shape)).shape)
                if shape != (2, head.width):
                    raise ValueError(
                        f"it gives {shape} for 2 observations and {head.width} outputs"
                    )
    except UserError:
        raise
    except Exception as error:  # the user's own code may raise anything
        raise UserError(f"network.module={config.network.module}: {one_line(error)}") from error
    if sum(p.numel() for p in network.parameters()) > MAX_PARAMETERS:
        raise UserError(f"A network may have at most {MAX_PARAMETERS:,} parameters.")
