"""What an actor-critic asks of its policy, which turns the actor's outputs into actions.

Each number of an action is from −1 to 1, and the environment stretches it to its own bounds. Each
array has a row for each transition or lane. `noise` is standard normal.
"""

from typing import Protocol

from rl_sweeps.compiled import optional
from rl_sweeps.compiled.fields import DoubleRows, Doubles
from rl_sweeps.compiled.parts import in_python


class Policy(Protocol):
    def act(self, outputs: DoubleRows, noise: DoubleRows, actions: DoubleRows) -> None:
        """In the environment. With zero noise, this is the action for evaluation."""

    def look_ahead(self, outputs: DoubleRows, actions: DoubleRows, bonuses: Doubles) -> None:
        """The next actions for the critics' targets, and what is added to their values."""

    def propose(self, outputs: DoubleRows, actions: DoubleRows) -> None:
        """The actions whose values the actor is to raise."""

    def propagate(self, action_slopes: DoubleRows, share: float, slopes: DoubleRows) -> None:
        """Write ∂loss/∂outputs for the last proposal, given ∂loss/∂actions and a row's weight."""

    @optional
    def descend(self, lr: float) -> None:
        """Take a step with any parameters of its own."""
        return

    @in_python
    def series(self) -> dict[str, float]:
        """Its own numbers for the history."""
        return {}
