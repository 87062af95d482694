"""A network whose passes and optimiser are compiled."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import ByteRows, DoubleRows, Floats, Variable
from rl_sweeps.compiled.parts import in_python
from rl_sweeps.compiled.simd import aligned_zeros, multiply_add
from rl_sweeps.config.schema import Config
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.networks.inputs import centre_and_gain
from rl_sweeps.networks.mlp import ROWS, new_mlp
from rl_sweeps.networks.network import TARGET, BuiltNetwork, Head, Network
from rl_sweeps.networks.optimiser import Optimiser, new_optimiser
lazy from rl_sweeps.networks.images import building


class Layers(Protocol):
    """The passes of a network, over one flat vector of parameters."""

    def forward(self, parameters: Floats, inputs: ByteRows, outputs: DoubleRows) -> None:
        """Takes at most one pass's rows, and keeps their activations."""

    def prepare_backward(self, parameters: Floats) -> None:
        """Call after the parameters change."""

    def propagate(self, parameters: Floats, slopes: DoubleRows) -> None:
        """Find every layer's deltas for the last forward pass, given ∂loss/∂outputs."""

    def add_gradient(self, parameters: Floats, rows: int, gradient: Floats) -> None:
        """Call after `propagate`."""

    def write_input_slopes(self, parameters: Floats, input_slopes: DoubleRows) -> None:
        """Call after `propagate`."""

    @in_python
    def named_views(self, flat: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        """Unpadded views of a flat vector, named and shaped as in a `torch.nn.Sequential`."""


class CompiledNetwork(Part, Network):
    layers: Layers
    optimiser: Optimiser
    online: Floats
    target: Floats
    gradient: Floats
    pass_rows: int
    prepared: Variable[bool] = False  # for a backward pass with the present weights

    def forward(self, role: int, inputs: ByteRows, outputs: DoubleRows) -> None:
        weights = self.target if role == TARGET else self.online
        for first in range(0, len(inputs), self.pass_rows):
            self.layers.forward(weights, inputs[first : first + self.pass_rows], outputs[first:])

    def backward(self, slopes: DoubleRows) -> None:
        self.propagate(slopes)
        self.layers.add_gradient(self.online, len(slopes), self.gradient)

    def backward_to_inputs(self, slopes: DoubleRows, input_slopes: DoubleRows) -> None:
        self.propagate(slopes)
        self.layers.write_input_slopes(self.online, input_slopes)

    def propagate(self, slopes: DoubleRows) -> None:
        if not self.prepared:
            self.layers.prepare_backward(self.online)
            self.prepared = True
        self.layers.propagate(self.online, slopes)

    def descend(self, lr: float) -> None:
        self.optimiser.step_along(self.online, self.gradient, lr)
        self.prepared = False

    def blend_target(self, tau: float) -> None:
        """Eq. 4 of Menezes et al. With τ = 1 it is an exact copy."""
        gain, keep = np.float32(tau), np.float32(1 - tau)
        for i in range(len(self.target)):
            self.target[i] = multiply_add(gain, self.online[i], keep * self.target[i])

    @in_python
    def saved_state(self) -> Iterator[tuple[str, Any]]:
        """Without the padding, which depends on the processor."""
        yield "powers", self.optimiser.powers
        moments = {"mean": self.optimiser.mean, "mean_square": self.optimiser.mean_square}
        for kind, flat in ({"online": self.online, "target": self.target} | moments).items():
            for name, values in self.layers.named_views(flat):
                yield f"{kind}.{name}", values


def new_compiled_network(config: Config, spaces: Spaces, head: Head, seed: int) -> BuiltNetwork:
    layers: Layers
    if spaces.pixels:
        images = building.new_image_layers(config.network, spaces, head)
        layers, size, rows = images, images.start + len(images.mlp.transposed), images.pass_rows
    else:
        scaling = centre_and_gain(config.network, spaces)
        mlp = new_mlp(config.network, spaces.features, head, scaling)
        layers, size, rows = mlp, len(mlp.transposed), ROWS
    network = CompiledNetwork(
        layers=layers,
        optimiser=new_optimiser(config.learner, size),
        online=aligned_zeros(size),
        target=aligned_zeros(size),
        gradient=aligned_zeros(size),
        pass_rows=rows,
    )
    weights, random = dict(layers.named_views(network.online)), np.random.default_rng(seed)
    for name, values in weights.items():
        bound = weights[name.replace("bias", "weight")][0].size ** -0.5  # as PyTorch
        values[:] = random.uniform(-bound, bound, values.shape)
    network.target[:] = network.online
    return BuiltNetwork(network, weights, rows, "compiled")
