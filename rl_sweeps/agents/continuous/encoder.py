"""From observations to the features that the actor and the critics see."""

from typing import Protocol

from rl_sweeps.compiled import Part, floats, optional
from rl_sweeps.compiled.fields import ByteRows, DoubleRows, Unsaved
from rl_sweeps.networks.activations import activate
from rl_sweeps.networks.network import Network


class Encoder(Protocol):
    def encode(self, role: int, observations: ByteRows, features: ByteRows) -> None:
        """Write a row of float32 features for each observation."""

    @optional
    def backward(self, features: ByteRows, first: DoubleRows, second: DoubleRows) -> None:
        """Add the last LEARNING pass's gradient, given each critic's slopes at its inputs."""
        return

    @optional
    def descend(self, lr: float) -> None:
        return

    @optional
    def blend_target(self, tau: float) -> None:
        return


class Unchanged(Part, Encoder):
    """A vector is its own features."""

    size: int

    def encode(self, role: int, observations: ByteRows, features: ByteRows) -> None:
        for i in range(self.size):  # outermost, as there tend to be few
            for row in range(len(observations)):
                floats(features)[row, i] = floats(observations)[row, i]


class Learnt(Part, Encoder):
    """A network, then tanh. Only the critics train it, as in Yarats et al.'s DrQ-v2."""

    network: Network
    outputs: Unsaved[DoubleRows]
    slopes: Unsaved[DoubleRows]

    def encode(self, role: int, observations: ByteRows, features: ByteRows) -> None:
        self.network.forward(role, observations, self.outputs)
        for row in range(len(observations)):
            values = floats(features)[row]
            for i in range(len(values)):
                values[i] = self.outputs[row, i]
            activate(values, relu=False)

    def backward(self, features: ByteRows, first: DoubleRows, second: DoubleRows) -> None:
        values, slopes = floats(features), self.slopes[: len(features)]
        for row in range(len(slopes)):
            for i in range(slopes.shape[1]):
                slopes[row, i] = (first[row, i] + second[row, i]) * (1 - values[row, i] ** 2)
        self.network.backward(slopes)

    def descend(self, lr: float) -> None:
        self.network.descend(lr)

    def blend_target(self, tau: float) -> None:
        self.network.blend_target(tau)
