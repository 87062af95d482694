"""Prioritised replay by the priorities' ranks."""

from rl_sweeps.errors import UserError
from rl_sweeps.replay.priorities import Tree
from rl_sweeps.replay.samplers import proportional
lazy from rl_sweeps.replay.rank_tree import new_rank_tree

MOST_SLOTS = 500_000_000  # so that a place in the ranking fits 32 bits


class Recipe(proportional.Recipe):
    def check(self) -> None:
        if self.config.buffer.capacity > MOST_SLOTS:
            raise UserError(f"With ranks, buffer.capacity may be at most {MOST_SLOTS:,}.")

    def used_keys(self) -> set[str]:
        return super().used_keys() | {"buffer.alpha"}

    def memory(self) -> int:
        return 112 * self.config.buffer.capacity

    def new_tree(self) -> Tree:
        buffer = self.config.buffer
        return new_rank_tree(buffer.capacity, buffer.alpha)
