"""Chooses between a compiled network and a PyTorch one."""

import math
from importlib.util import find_spec
from itertools import pairwise

from rl_sweeps.config.schema import Config
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.errors import UserError, require
from rl_sweeps.networks.network import BuiltNetwork, Head
from rl_sweeps.networks.shapes import MAX_PARAMETERS, ConvShape, conv_shapes
from rl_sweeps.recipe import BaseRecipe, keys_of
lazy from rl_sweeps.networks.compiled_network import new_compiled_network
lazy from rl_sweeps.networks.pytorch.graphed import new_torch_network
lazy from rl_sweeps.networks.pytorch.modules import check_module

TORCH_BYTES = 400 * 10**6  # its libraries
# Multiplications for one image, in convolutions. Past this, PyTorch is faster. Below it, even a GPU
# gains little.
MOST_COMPILED_WORK = 10**7


class NetworkRecipe(BaseRecipe):
    def __init__(self, config: Config, spaces: Spaces, head: Head) -> None:
        super().__init__(config, spaces)
        self.head = head

    @property
    def in_torch(self) -> bool:
        return self.config.learner.backend == "torch"

    def check(self) -> None:
        self._check_scaling()
        learner, reason = self.config.learner, self._reason_for_torch()
        if learner.backend == "compiled" and reason:
            raise UserError(f"{reason} needs PyTorch, so learner.backend cannot be compiled.")
        is_ours = not self.config.network.module
        if is_ours and self.spaces.pixels and self._parameters() > MAX_PARAMETERS:
            raise UserError(f"A network may have at most {MAX_PARAMETERS:,} parameters.")
        if learner.backend == "auto":
            learner.backend = "torch" if reason or self._torch_is_faster() else "compiled"
        if self.in_torch:
            require("torch", "torch", reason or "learner.backend=torch")
            check_module(self.config, self.spaces, self.head)

    def _check_scaling(self) -> None:
        spaces = self.spaces
        for key in ("input_centre", "input_scale"):
            values = getattr(self.config.network, key)
            if isinstance(values, list) and (spaces.pixels or len(values) != spaces.features):
                each = "" if spaces.pixels else f", or one for each of the {spaces.features} inputs"
                raise UserError(f"network.{key} must be one number{each}.")

    def _reason_for_torch(self) -> str | None:
        reasons = {
            "network.module": self.config.network.module,
            "device=cuda": self.config.device == "cuda",
        }
        return next((name for name, applies in reasons.items() if applies), None)

    def _torch_is_faster(self) -> bool:
        """Never for a boolean grid with one convolution, as PyTorch cannot skip its empty cells."""
        if not self.spaces.pixels or not find_spec("torch"):
            return False
        if self.spaces.boolean and len(self.config.network.convs) <= 1:
            return False
        return self._conv_work() > MOST_COMPILED_WORK

    def used_keys(self) -> set[str]:
        used = keys_of("network", "input_centre input_scale module kwargs")
        used |= keys_of("learner", "backend optimizer optimizer_eps max_grad_norm")
        if not self.config.network.module:
            used |= keys_of("network", "hidden activation dueling convs")
        return used | {"threads"} if self.in_torch else used

    def memory(self) -> int:
        activations = sum(c.channels * c.positions + math.prod(c.inputs) for c in self._convs())
        return 32 * self._parameters() + 512 * activations + (TORCH_BYTES if self.in_torch else 0)

    def seconds(self) -> float:
        update = self.config.buffer.draws * (self._parameters() + self._conv_work()) * 1e-10
        if self.in_torch:
            update = max(update, 0.03 if self.spaces.pixels else 0.001)
        schedule = self.config.schedule
        steps = schedule.likely_steps(self.spaces.time_limit)
        return update * steps * schedule.updates / schedule.update_every

    def _convs(self) -> list[ConvShape]:
        network = self.config.network
        return [] if network.module else conv_shapes(network, self.spaces.shape)

    def _conv_work(self) -> int:
        return sum(conv.weights * conv.positions for conv in self._convs())

    def _parameters(self) -> int:
        """Without the biases."""
        convs = self._convs()
        features = math.prod(convs[-1].outputs if convs else self.spaces.shape)
        sizes = features, *self.config.network.hidden, self.head.width
        return sum(conv.weights for conv in convs) + sum(a * b for a, b in pairwise(sizes))

    def build(self, seed: int) -> BuiltNetwork:
        if self.in_torch:
            return new_torch_network(self.config, self.spaces, self.head, seed)
        return new_compiled_network(self.config, self.spaces, self.head, seed)
