"""Tabular Q-learning, Q(s, a) += α·δ, which is DQN with a table for its network."""

from rl_sweeps.agents.agent import Model
from rl_sweeps.agents.dqn import QLearningRecipe
from rl_sweeps.errors import UserError
from rl_sweeps.networks.table import new_table
from rl_sweeps.training.clock import Clock


class Recipe(QLearningRecipe):
    numbers_states = True

    def check(self) -> None:
        learner = self.config.learner
        learner.backend, learner.double = "compiled", False  # the table is its own target
        if self.config.buffer.signal == "reducible_loss":
            raise UserError("A reducible loss needs a target network, which learner=table lacks.")
        if self.objective.head.atoms > 1:
            raise UserError(f"learner.objective={learner.objective} needs a network, not a table.")

    def versions(self) -> dict[str, int]:
        return {"learner": 1}

    def memory(self) -> int:
        return super().memory() + 32 * (self.spaces.states or 0) * self.spaces.actions

    def build(self, clock: Clock, seed: int, compiled: bool = True) -> Model:
        gain = 0.5 if self.config.learner.loss == "squared" else 1.0  # the slope of δ² is 2δ
        rows = self.config.buffer.draws
        table = new_table(self.spaces.states or 0, self.spaces.actions, rows, gain)
        return self.assemble(table, clock, seed, compiled)
