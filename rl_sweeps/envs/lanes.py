"""What the loop asks of an environment, which runs several episodes side by side, in lanes."""

from typing import Any, Protocol

import numpy as np

from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import ByteRows, Doubles, FlagRows, FloatRows
from rl_sweeps.envs.spaces import Spaces


class Lanes(Part):
    """What an agent and an environment hand each other, with a row for each lane."""

    observations: ByteRows  # the bytes of `Spaces.rows`
    legal: FlagRows  # the actions allowed there, at least one. No columns without a mask
    actions: FloatRows  # the agent's choice: an index, or numbers from −1 to 1
    rewards: Doubles  # of the last step, to learn from


class Env(Protocol):
    lanes: Lanes

    def reset(self, lane: int, seed: int) -> None:
        """Start an episode, and write its first observation."""

    def step(self, lane: int) -> tuple[float, bool, bool]:
        """Take the lane's action. Returns the score, and whether that terminated or truncated."""


def new_lanes(spaces: Spaces, count: int) -> Lanes:
    return Lanes(
        observations=spaces.rows(count).view(np.uint8),
        legal=spaces.legal_rows(count),
        actions=spaces.action_rows(count),
        rewards=np.zeros(count),
    )


class HostedEnv:
    """A Python environment, whose own arrays become the lanes."""

    def __init__(self, env: Any) -> None:
        self.env = env
        self.lanes = Lanes(
            observations=env.observations.view(np.uint8),
            legal=env.legal,
            actions=env.spaces.action_rows(len(env.observations)),
            rewards=env.rewards,
        )
        self.reset, self.action_in = env.reset, self.lanes.actions.item
        self.continuous = env.spaces.continuous

    def step(self, lane: int) -> tuple[float, bool, bool]:
        if self.continuous:
            return self.env.step(lane, self.lanes.actions[lane].tolist())
        return self.env.step(lane, int(self.action_in(lane)))


def as_env(built: Any) -> Env:
    return built if isinstance(getattr(built, "lanes", None), Lanes) else HostedEnv(built)
