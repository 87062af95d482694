"""The PyTorch learner with its passes recorded as CUDA graphs, each of which is one launch.

A graph cannot follow Python's branches, so this is for our own networks only.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch

from rl_sweeps.config.schema import Config
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.learners.torch_dqn import TorchDqn
from rl_sweeps.learners.torch_networks import uses_gpu
from rl_sweeps.replay.batch import Batch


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


class GraphedDqn(TorchDqn):
    def __init__(self, config: Config, spaces: Spaces, seed: int) -> None:
        super().__init__(config, spaces, seed)
        self.forward: dict[tuple[torch.nn.Module, int], Recording] = {}
        self.backward: Recording | None = None

    @torch.no_grad()
    def _values(self, network: torch.nn.Module, rows: np.ndarray) -> np.ndarray:
        size = 1 << (len(rows) - 1).bit_length()  # so that a few graphs serve every count
        if (network, size) not in self.forward:
            self.forward[network, size] = Recording(lambda x: network(self._scaled(x)), size, rows)
        return self.forward[network, size](rows).numpy(force=True)[: len(rows)]

    def _gradients(self, rows: torch.Tensor, dq: torch.Tensor) -> list[torch.Tensor | None]:
        self.online.zero_grad()
        self._propagate(self.online(self._scaled(rows)), dq)
        return [parameter.grad for parameter in self.parameters]

    def measure(self, batch: Batch, backward: bool) -> tuple[float, float]:
        result, dq = self._td(batch, self._values(self.online, batch.s_tm1))
        if backward:
            self.backward = self.backward or Recording(self._gradients, len(dq), batch.s_tm1, dq)
            gradients = self.backward(batch.s_tm1, dq)
            for parameter, gradient in zip(self.parameters, gradients, strict=True):
                parameter.grad = gradient
        return result


def new_torch_dqn(config: Config, spaces: Spaces, seed: int) -> TorchDqn:
    graphed = uses_gpu(config) and not config.network.module
    return (GraphedDqn if graphed else TorchDqn)(config, spaces, seed)
