"""A PyTorch module as a network that compiled code calls."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import torch

from rl_sweeps.config.schema import Config
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.networks.inputs import centre_and_gain, scale_planes
from rl_sweeps.networks.network import LEARNING, TARGET, Head, Network
from rl_sweeps.networks.pytorch.modules import build_module, uses_gpu
from rl_sweeps.networks.pytorch.optimiser import TorchOptimiser


class TorchNetwork(Network):
    def __init__(self, config: Config, spaces: Spaces, head: Head, seed: int) -> None:
        torch.set_num_threads(config.threads)
        torch.set_flush_denormal(True)
        torch.manual_seed(seed)
        # By default, a GPU's convolutions differ from run to run, and keep only three digits.
        torch.backends.cudnn.deterministic, torch.backends.cudnn.allow_tf32 = True, False
        self.gpu = uses_gpu(config)
        self.device = torch.device("cuda" if self.gpu else "cpu")
        self.spaces, self.dtype = spaces, spaces.rows(0).dtype
        self.scaling = centre_and_gain(config.network, spaces)
        self.centre, self.gain = torch.from_numpy(self.scaling).to(self.device)
        # A CPU's convolutions are faster with channels last, but a user's `view` may not allow it.
        self.channels_last = bool(config.network.convs and not (config.network.module or self.gpu))
        layout = torch.channels_last if self.channels_last else torch.contiguous_format

        self.online = build_module(config.network, spaces.shape, head)
        self.online.to(self.device, memory_format=layout).eval()  # type: ignore[call-overload]
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        self.has_modes = bool(config.network.module)  # for dropout and the like
        self.parameters = list(self.online.parameters())
        self.target_parameters = list(self.target.parameters())
        self.optimiser = TorchOptimiser(self.parameters, config.learner)

    @property
    def processor(self) -> str:
        return torch.cuda.get_device_name(self.device) if self.gpu else "the CPU"

    def _scaled(self, rows: torch.Tensor) -> torch.Tensor:
        return ((rows - self.centre) * self.gain).view(-1, *self.spaces.shape)

    def _inputs(self, rows: np.ndarray) -> torch.Tensor:
        if not self.channels_last:
            return self._scaled(torch.from_numpy(rows).to(self.device))
        shape, (centre, gain) = (len(rows), *self.spaces.shape), self.scaling
        inputs = torch.empty(shape, memory_format=torch.channels_last)
        pixels = inputs.permute(0, 2, 3, 1).flatten(1, 2).numpy()
        scale_planes(rows.reshape(*shape[:2], -1), centre[0], gain[0], pixels)
        return inputs

    def _tensor(self, slopes: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(slopes.astype(np.float32)).to(self.device)

    @torch.no_grad()
    def _values(self, module: torch.nn.Module, rows: np.ndarray) -> np.ndarray:
        return module(self._inputs(rows)).numpy(force=True)

    def _learning_values(self, rows: np.ndarray) -> np.ndarray:
        if self.has_modes:
            self.online.train()
        self.learning_outputs = self.online(self._inputs(rows))
        if self.has_modes:
            self.online.eval()
        return self.learning_outputs.numpy(force=True)

    def forward(self, role: int, inputs: np.ndarray, outputs: np.ndarray) -> None:
        rows = inputs.view(self.dtype)
        if role == LEARNING:
            self.learning_rows = rows
            outputs[: len(rows)] = self._learning_values(rows)
        else:
            outputs[: len(rows)] = self._values(
                self.target if role == TARGET else self.online, rows
            )

    def _propagate(self, outputs: torch.Tensor, slopes: torch.Tensor) -> None:
        with torch.autograd.set_multithreading_enabled(False):  # a GPU would get its own thread
            outputs.backward(slopes)

    def backward(self, slopes: np.ndarray) -> None:
        self._propagate(self.learning_outputs, self._tensor(slopes))

    def _input_gradient(self, rows: torch.Tensor, slopes: torch.Tensor) -> torch.Tensor:
        """Repeats the pass, so that those which never need this do not pay for it."""
        rows = rows.detach().requires_grad_()
        with torch.autograd.set_multithreading_enabled(False):
            return torch.autograd.grad(self.online(self._scaled(rows)), rows, slopes)[0]

    def _on_last_rows(self, function: Callable[..., Any], slopes: np.ndarray) -> Any:
        return function(self._tensor(self.learning_rows), self._tensor(slopes))

    def backward_to_inputs(self, slopes: np.ndarray, input_slopes: np.ndarray) -> None:
        found = self._on_last_rows(self._input_gradient, slopes)
        input_slopes[:] = found.numpy(force=True)[:, -input_slopes.shape[1] :]

    def descend(self, lr: float) -> None:
        self.optimiser.step(lr)

    @torch.no_grad()
    def blend_target(self, tau: float) -> None:
        # One launch on a GPU.
        torch._foreach_lerp_(tuple(self.target_parameters), tuple(self.parameters), tau)
        for target_buffer, buffer in zip(self.target.buffers(), self.online.buffers(), strict=True):
            target_buffer.copy_(buffer)

    def _state(self) -> dict[str, torch.Tensor]:
        """Live views of all that training changes."""
        tensors: dict[str, torch.Tensor] = {}
        for side, module in (("online", self.online), ("target", self.target)):
            tensors |= {f"{side}:{name}": value for name, value in module.state_dict().items()}
        for index, state in enumerate(self.optimiser.state):
            tensors |= {f"optimiser:{index}:{place}": value for place, value in enumerate(state)}
        return tensors

    def snapshot(self) -> dict[str, Any]:
        tensors = self._state() | {"random": torch.get_rng_state()}
        if self.gpu:
            tensors["gpu_random"] = torch.cuda.get_rng_state()
        return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        torch.set_rng_state(torch.from_numpy(saved["random"]))
        if self.gpu and "gpu_random" in saved:
            torch.cuda.set_rng_state(torch.from_numpy(saved["gpu_random"]))
        for name, tensor in self._state().items():
            tensor.copy_(torch.from_numpy(saved[name]))
