"""Compiled control tasks: any physics, in several lanes, under a time limit."""

from typing import Protocol

import numpy as np

from rl_sweeps.compiled import Part, floats
from rl_sweeps.compiled.fields import DoubleRows, Doubles, Floats, Ints, Unsaved
from rl_sweeps.compiled.streams import Stream, new_stream
from rl_sweeps.envs.acrobot import Acrobot
from rl_sweeps.envs.cartpole import CartPole
from rl_sweeps.envs.lanes import Env, Lanes, new_lanes
from rl_sweeps.envs.mountain_car import MountainCar
from rl_sweeps.envs.pendulum import Pendulum
from rl_sweeps.envs.spaces import Spaces


class Physics(Protocol):
    variables: int  # in a state

    def start(self, state: Doubles, stream: Stream) -> None:
        """Draw an episode's first state."""

    def move(self, state: Doubles, action: Floats) -> tuple[float, bool]:
        """Advance the state. Returns the reward, and whether the episode has terminated."""

    def sense(self, state: Doubles, observation: Floats) -> None:
        """Write what the agent sees."""


PHYSICS: dict[str, Physics] = {
    "CartPole-v1": CartPole(),
    "Acrobot-v1": Acrobot(),
    "MountainCar-v0": MountainCar(),
    "MountainCarContinuous-v0": MountainCar(continuous=True),
    "Pendulum-v1": Pendulum(),
}


class ControlEnv(Part, Env):
    physics: Physics
    lanes: Lanes
    states: DoubleRows
    lengths: Ints  # of the open episodes
    stream: Unsaved[Stream]
    time_limit: int

    def reset(self, lane: int, seed: int) -> None:
        self.stream[0] = seed
        self.lengths[lane] = 0
        self.physics.start(self.states[lane], self.stream)
        self.physics.sense(self.states[lane], floats(self.lanes.observations)[lane])

    def step(self, lane: int) -> tuple[float, bool, bool]:
        state, lanes = self.states[lane], self.lanes
        reward, terminated = self.physics.move(state, lanes.actions[lane])
        self.physics.sense(state, floats(lanes.observations)[lane])
        self.lengths[lane] += 1
        lanes.rewards[lane] = reward
        return reward, terminated, self.lengths[lane] >= self.time_limit


def control_env(env_id: str, spaces: Spaces, lanes: int) -> ControlEnv:
    physics = PHYSICS[env_id]
    return ControlEnv(
        physics=physics,
        lanes=new_lanes(spaces, lanes),
        states=np.zeros((lanes, physics.variables)),
        lengths=np.zeros(lanes, np.int64),
        stream=new_stream(0),
        time_limit=spaces.time_limit,
    )
