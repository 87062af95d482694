"""What the loop asks of an agent."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from rl_sweeps.compiled import optional
from rl_sweeps.compiled.streams import Stream
from rl_sweeps.envs.lanes import Lanes
from rl_sweeps.networks.network import copy_weights, load_weights
from rl_sweeps.recipe import BaseRecipe
from rl_sweeps.replay.batch import Batch
from rl_sweeps.training.clock import Clock


class Agent(Protocol):
    """It owns its exploration, its networks and their targets."""

    def explore(self, lanes: Lanes) -> None:
        """Choose each lane's action, in training."""

    def perform(self, lanes: Lanes, stream: Stream) -> None:
        """Choose them in evaluation. Its own stream keeps that from disturbing training."""

    @optional
    def score(self, batch: Batch) -> None:
        """Fill in the batch's Q-values, errors and losses."""
        return

    @optional
    def update(self, batch: Batch) -> tuple[float, float]:
        """Score the batch and learn from it. Returns its weighted mean loss, and its mean Q."""
        return 0.0, 0.0

    @optional
    def begin_episode(self, lane: int) -> None:
        return

    @optional
    def end_episode(self) -> None:
        return

    @optional
    def end_step(self) -> None:
        return


class Model(NamedTuple):
    agent: Any  # an `Agent`, whose `series()` also gives its own numbers for the history
    weights: dict[str, Any]  # live arrays or tensors, by their PyTorch names
    engine: str  # where it computes, in words

    def copy_weights(self) -> dict[str, np.ndarray]:
        return copy_weights(self.weights)

    def load_weights(self, weights: dict[str, np.ndarray]) -> None:
        load_weights(self.weights, weights)


class AgentRecipe(BaseRecipe):
    learns = True  # if not, the settings of replay and of updates are unused
    continuous: bool | None = False  # whether its actions are; None if it takes either kind
    numbers_states = False  # it takes an observation as its state's number

    def slope_limit(self) -> float:
        """The size of error past which its loss gets no steeper."""
        return np.inf

    def build(self, clock: Clock, seed: int, compiled: bool = True) -> Model:
        """Unless `compiled`, the user's own functions run as plain Python."""
        raise NotImplementedError
