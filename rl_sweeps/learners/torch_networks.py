"""The PyTorch networks that a config describes."""

import math

import torch
from torch import nn

from rl_sweeps.config.schema import Config, NetworkConfig
from rl_sweeps.config.user_code import find_class
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.errors import UserError, one_line
from rl_sweeps.learners.toom_conv import ToomConv2d, saves_work

MAX_PARAMETERS = 10**9


class Dueling(nn.Module):
    """Turns advantages, followed by the state's value, into Q-values."""

    def forward(self, outputs: torch.Tensor) -> torch.Tensor:
        advantages, value = outputs[:, :-1], outputs[:, -1:]
        return advantages + (value - advantages.mean(dim=1, keepdim=True))


def build_network(network: NetworkConfig, shape: tuple[int, ...], actions: int) -> nn.Module:
    """Takes float32 observations and gives a Q-value per action."""
    if network.module:
        return find_class(network.module, nn.Module)(shape, actions, **network.kwargs)

    def activation() -> nn.Module:
        return nn.ReLU(inplace=True) if network.activation == "relu" else nn.Tanh()

    layers: list[nn.Module] = []
    if network.convs and len(shape) != 3:
        raise UserError("network.convs needs observations that are images of bytes.")
    for channels, kernel, stride, padding in network.convs:
        sides = [(side + 2 * padding - kernel) // stride + 1 for side in shape[1:]]
        if min(sides) < 1:
            raise UserError(
                f"network.convs: a kernel of {kernel} does not fit an input of {shape}."
            )
        conv = ToomConv2d if saves_work(shape, channels, kernel, stride, padding) else nn.Conv2d
        layers += [conv(shape[0], channels, kernel, stride, padding), activation()]
        shape = (channels, *sides)
    if len(shape) > 1:
        layers.append(nn.Flatten())
    inputs = math.prod(shape)
    for width in network.hidden:
        layers += [nn.Linear(inputs, width), activation()]
        inputs = width
    layers.append(nn.Linear(inputs, actions + network.dueling))
    return nn.Sequential(*layers, *[Dueling()] * network.dueling)


def uses_gpu(config: Config) -> bool:
    return config.device != "cpu" and torch.cuda.is_available()


def gpu_bytes(config: Config) -> int:
    return torch.cuda.get_device_properties(0).total_memory if uses_gpu(config) else 0


def check_network(config: Config, spaces: Spaces) -> None:
    if config.device == "cuda" and not uses_gpu(config):
        raise UserError("device=cuda needs a GPU that PyTorch can use, and there is none here.")
    try:
        # Our own layers need only shapes, which the meta device gives without memory.
        with torch.random.fork_rng([]), torch.device("cpu" if config.network.module else "meta"):
            network = build_network(config.network, spaces.shape, spaces.actions)
            if config.network.module:
                shape = tuple(network(torch.zeros(2, *spaces.shape)).shape)
                if shape != (2, spaces.actions):
                    raise ValueError(
                        f"it gives {shape} for 2 observations and {spaces.actions} actions"
                    )
    except UserError:
        raise
    except Exception as error:  # the user's own code may raise anything
        raise UserError(f"network.module={config.network.module}: {one_line(error)}") from error
    if sum(p.numel() for p in network.parameters()) > MAX_PARAMETERS:
        raise UserError(f"A network may have at most {MAX_PARAMETERS:,} parameters.")
