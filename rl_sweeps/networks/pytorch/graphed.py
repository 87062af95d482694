"""A PyTorch network with its passes recorded as CUDA graphs, each of which is one launch.

A graph cannot follow Python's branches, so this is for our own networks only.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch

from rl_sweeps.config.schema import Config
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.networks.network import BuiltNetwork, Head
from rl_sweeps.networks.pytorch.modules import uses_gpu
from rl_sweeps.networks.pytorch.network import TorchNetwork


@cache
def _recording_stream() -> torch.cuda.Stream:
    """One for all, since cuBLAS keeps a workspace for every stream that it has seen."""
    return torch.cuda.Stream()


class Recording:
    """A function of tensors, to be replayed on arrays of up to `rows` rows."""

    def __init__(self, function: Callable[..., Any], rows: int, *examples: np.ndarray) -> None:
        blanks = (np.zeros((rows, *array.shape[1:]), array.dtype) for array in examples)
        self.inputs = [torch.from_numpy(blank).cuda() for blank in blanks]
        torch.cuda.synchronize()
        with torch.cuda.stream(_recording_stream()):
            function(*self.inputs)  # the libraries set themselves up, which cannot be recorded
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph, stream=_recording_stream()):
            self.output = function(*self.inputs)

    def __call__(self, *arrays: np.ndarray) -> Any:
        for tensor, array in zip(self.inputs, arrays, strict=True):
            tensor[: len(array)].copy_(torch.from_numpy(array))
        self.graph.replay()
        return self.output


class GraphedNetwork(TorchNetwork):
    def __init__(self, config: Config, spaces: Spaces, head: Head, seed: int) -> None:
        super().__init__(config, spaces, head, seed)
        self.forward_graphs: dict[tuple[torch.nn.Module, int], Recording] = {}
        self.backward_graphs: dict[tuple[Callable[..., Any], int], Recording] = {}

    @torch.no_grad()
    def _values(self, module: torch.nn.Module, rows: np.ndarray) -> np.ndarray:
        size = 1 << (len(rows) - 1).bit_length()  # so that a few graphs serve every count
        graphs = self.forward_graphs
        if (module, size) not in graphs:
            graphs[module, size] = Recording(lambda x: module(self._scaled(x)), size, rows)
        return graphs[module, size](rows).numpy(force=True)[: len(rows)]

    def _learning_values(self, rows: np.ndarray) -> np.ndarray:
        """The backward graph repeats this pass, as the loss is computed outside it."""
        return self._values(self.online, rows)

    def _gradients(self, rows: torch.Tensor, slopes: torch.Tensor) -> list[torch.Tensor | None]:
        self.online.zero_grad()
        self._propagate(self.online(self._scaled(rows)), slopes)
        return [parameter.grad for parameter in self.parameters]

    def _on_last_rows(self, function: Callable[..., Any], slopes: np.ndarray) -> Any:
        arrays, size = (self.learning_rows, slopes.astype(np.float32)), len(slopes)
        graphs = self.backward_graphs
        if (function, size) not in graphs:
            graphs[function, size] = Recording(function, size, *arrays)
        return graphs[function, size](*arrays)

    def backward(self, slopes: np.ndarray) -> None:
        gradients = self._on_last_rows(self._gradients, slopes)
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            parameter.grad = gradient


def new_torch_network(config: Config, spaces: Spaces, head: Head, seed: int) -> BuiltNetwork:
    graphed = uses_gpu(config) and not config.network.module
    network = (GraphedNetwork if graphed else TorchNetwork)(config, spaces, head, seed)
    weights, engine = network.online.state_dict(), f"PyTorch on {network.processor}"
    return BuiltNetwork(network, weights, config.buffer.draws, engine)
