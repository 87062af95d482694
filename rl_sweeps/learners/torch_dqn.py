"""DQN in PyTorch, for convolutions, users' own networks and GPUs."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from rl_sweeps.config.schema import Config
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.learners.inputs import centre_and_gain, scale_planes
from rl_sweeps.learners.target_cache import new_target_cache
from rl_sweeps.learners.td import td_loss, to_reducible_loss
from rl_sweeps.learners.torch_networks import build_network, uses_gpu
from rl_sweeps.learners.torch_optimiser import TorchOptimiser
from rl_sweeps.replay.batch import Batch


class TorchDqn:
    def __init__(self, config: Config, spaces: Spaces, seed: int) -> None:
        torch.set_num_threads(config.threads)
        torch.set_flush_denormal(True)
        torch.manual_seed(seed)
        # By default, a GPU's convolutions differ from run to run, and keep only three digits.
        torch.backends.cudnn.deterministic, torch.backends.cudnn.allow_tf32 = True, False
        self.gpu = uses_gpu(config)
        self.device = torch.device("cuda" if self.gpu else "cpu")
        self.spaces, self.config = spaces, config.learner
        self.reducible = config.buffer.signal == "reducible_loss"
        self.scaling = centre_and_gain(config.network, spaces)
        self.centre, self.gain = torch.from_numpy(self.scaling).to(self.device)
        # A CPU's convolutions are faster with channels last, but a user's `view` may not allow it.
        self.channels_last = bool(config.network.convs and not (config.network.module or self.gpu))
        layout = torch.channels_last if self.channels_last else torch.contiguous_format

        self.online = build_network(config.network, spaces.shape, spaces.actions)
        self.online.to(self.device, memory_format=layout).eval()  # type: ignore[call-overload]
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        self.modal = [self.online] * bool(config.network.module)  # may have dropout and the like
        self.parameters = list(self.online.parameters())
        self.optimiser = TorchOptimiser(self.parameters, self.config)
        self.cache = new_target_cache(config, spaces, config.buffer.draws, spaces.actions)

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

    @torch.no_grad()
    def _values(self, network: torch.nn.Module, rows: np.ndarray) -> np.ndarray:
        return network(self._inputs(rows)).numpy(force=True)

    def act(self, observations: np.ndarray, actions: np.ndarray) -> None:
        actions[:] = self._values(self.online, observations).argmax(axis=1)

    def _td(self, batch: Batch, q_tm1: np.ndarray) -> tuple[tuple[float, float], np.ndarray]:
        """Write the signals. Returns the loss and the mean Q, and ∂loss/∂q_tm1."""
        q_t_value = q_t_selector = np.empty_like(q_tm1)
        if misses := self.cache.list_misses(batch, 0, len(q_tm1)):
            q_t_value[:misses] = self._values(self.target, self.cache.missed_s_t[:misses])
        self.cache.merge(batch, 0, misses, q_t_value)
        if self.config.double:
            q_t_selector = self._values(self.online, batch.s_t)
        dq, huber = np.empty_like(q_tm1), self.config.loss == "huber"
        result = td_loss(batch, 0, q_tm1, q_t_value, q_t_selector, huber, dq)
        if self.reducible:
            to_reducible_loss(batch, 0, q_tm1, self._values(self.target, batch.s_tm1), huber)
        return result, dq

    def measure(self, batch: Batch, backward: bool) -> tuple[float, float]:
        if not backward:
            return self._td(batch, self._values(self.online, batch.s_tm1))[0]
        for module in self.modal:
            module.train()
        q_tm1 = self.online(self._inputs(batch.s_tm1))
        for module in self.modal:
            module.eval()
        result, dq = self._td(batch, q_tm1.numpy(force=True))
        self._propagate(q_tm1, torch.from_numpy(dq).to(self.device))
        return result

    def _propagate(self, q_tm1: torch.Tensor, dq: torch.Tensor) -> None:
        with torch.autograd.set_multithreading_enabled(False):  # a GPU would get its own thread
            q_tm1.backward(dq)

    def descend(self, batch: Batch, lr: float) -> None:
        self.optimiser.step(float(lr))

    @torch.no_grad()
    def blend_target(self, tau: float) -> None:
        self.cache.expire()
        for target, online in zip(self.target.parameters(), self.parameters, strict=True):
            target.lerp_(online, tau)
        for target_buffer, buffer in zip(self.target.buffers(), self.online.buffers(), strict=True):
            target_buffer.copy_(buffer)

    def _state(self) -> dict[str, torch.Tensor]:
        """Live views of all that training changes."""
        tensors: dict[str, torch.Tensor] = {}
        for side, network in (("online", self.online), ("target", self.target)):
            tensors |= {f"{side}:{name}": value for name, value in network.state_dict().items()}
        for index, state in enumerate(self.optimiser.state):
            tensors |= {f"optimiser:{index}:{place}": value for place, value in enumerate(state)}
        for name in ("values", "stamps", "epoch"):
            tensors[f"cache:{name}"] = torch.from_numpy(getattr(self.cache, name))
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
