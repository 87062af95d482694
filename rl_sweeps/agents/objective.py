"""What DQN asks of an objective: a target to move towards, and a loss on the distance from it."""

from typing import NamedTuple, Protocol

import numpy as np

from rl_sweeps.agents.params import ParamsRecipe
from rl_sweeps.compiled import Part, optional
from rl_sweeps.compiled.fields import DoubleRows, Ints
from rl_sweeps.networks.network import Head
from rl_sweeps.replay.batch import Batch
from rl_sweeps.training.clock import Clock

MOST_ATOMS = 1000


class Estimates(Part):
    """A row for each transition of the batch. Rows of outputs are laid out as `Head` says."""

    next_outputs: DoubleRows  # the target network's, at the next observation
    next_actions: Ints  # the best legal ones there, by the online network in double DQN
    targets: DoubleRows  # by atom
    slopes: DoubleRows  # ∂loss/∂outputs
    # These have rows only if the objective needs them.
    target_outputs: DoubleRows  # the target network's, at the first observation
    online_outputs: DoubleRows  # the online network's there
    next_online_outputs: DoubleRows


class Target(Protocol):
    def fill(self, batch: Batch, estimates: Estimates) -> None:
        """Write the estimates' targets."""


class Loss(Protocol):
    def measure(
        self, batch: Batch, estimates: Estimates, outputs: DoubleRows, first: int, end: int
    ) -> None:
        """For these rows, write the batch's Q-values, errors and losses, and the slopes.

        The slopes are those of the batch's weighted mean loss, and start as zeros.
        """

    @optional
    def to_q(self, outputs: DoubleRows, q: DoubleRows) -> None:
        """The Q-value of each action. With one atom the two are the same array already."""
        return


class Objective(NamedTuple):
    target: Target
    loss: Loss


class ObjectiveRecipe(ParamsRecipe):
    @property
    def owner(self) -> str:
        return f"learner.objective={self.config.learner.objective}"

    @property
    def head(self) -> Head:
        return Head(self.spaces.actions)

    def needs(self) -> set[str]:
        """Which of the estimates' optional outputs it reads."""
        return set()

    def slope_limit(self) -> float:
        """The size of error past which the loss gets no steeper."""
        return np.inf

    def used_keys(self) -> set[str]:
        return {"learner.params"}

    def build(self, clock: Clock, compiled: bool) -> Objective:
        raise NotImplementedError


class DistributionRecipe(ObjectiveRecipe):
    """For an objective that learns each action's distribution of returns, as several atoms."""

    @property
    def head(self) -> Head:
        return Head(self.spaces.actions, int((self.defaults | self.config.learner.params)["atoms"]))

    def check(self) -> None:
        super().check()
        atoms = self.config.learner.params["atoms"]
        holds = atoms.is_integer() and 2 <= atoms <= MOST_ATOMS
        self.require("atoms", holds, f"a whole number from 2 to {MOST_ATOMS:,}")

    def used_keys(self) -> set[str]:
        return super().used_keys() | {"learner.double"}


def new_estimates(head: Head, rows: int, needs: set[str]) -> Estimates:
    optional_names = ("target_outputs", "online_outputs", "next_online_outputs")
    return Estimates(
        next_outputs=np.zeros((rows, head.width)),
        next_actions=np.zeros(rows, np.int64),
        targets=np.zeros((rows, head.atoms)),
        slopes=np.zeros((rows, head.width)),
        **{name: np.zeros((rows if name in needs else 0, head.width)) for name in optional_names},
    )
