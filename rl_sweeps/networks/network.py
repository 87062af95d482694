"""What an agent asks of a network."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from rl_sweeps.compiled.fields import ByteRows, DoubleRows

# Which weights a pass uses. LEARNING is the online ones, in a pass that `backward` will follow.
ONLINE, TARGET, LEARNING = range(3)


class Head(NamedTuple):
    """The outputs are `atoms` numbers for the first action, then for the second, and so on."""

    actions: int
    atoms: int = 1

    @property
    def width(self) -> int:
        return self.actions * self.atoms


class Network(Protocol):
    """A function with online weights, their optimiser, and a target copy of them."""

    def forward(self, role: int, inputs: ByteRows, outputs: DoubleRows) -> None:
        """Write a row of outputs for each observation."""

    def backward(self, slopes: DoubleRows) -> None:
        """Add the last LEARNING pass's gradient, given ∂loss/∂outputs."""

    def backward_to_inputs(self, slopes: DoubleRows, input_slopes: DoubleRows) -> None:
        """Write ∂loss/∂inputs instead, for as many of the last inputs as there are columns."""

    def descend(self, lr: float) -> None:
        """Take one step along the gradient, and clear it."""

    def blend_target(self, tau: float) -> None:
        """Move the target's weights that share of the way to the online ones."""


class BuiltNetwork(NamedTuple):
    network: Network
    weights: dict[str, Any]  # live arrays or tensors, by their PyTorch names
    pass_rows: int  # the most that a LEARNING pass takes
    engine: str  # where it computes, in words


def copy_weights(live: dict[str, Any]) -> dict[str, np.ndarray]:
    """In PyTorch's shapes. A live array may split its inputs into channels and positions."""
    copies = {}
    for name, w in live.items():
        if not isinstance(w, np.ndarray):
            w = w.numpy(force=True)
        elif w.ndim == 3:
            w = w.reshape(len(w), -1)
        copies[name] = np.array(w, order="C")
    return copies


def load_weights(live: dict[str, Any], copies: dict[str, np.ndarray]) -> None:
    for name, w in live.items():
        values = copies[name]
        w[...] = values.reshape(w.shape) if isinstance(w, np.ndarray) else w.new_tensor(values)
