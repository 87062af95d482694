"""MountainCar-v0, from the equations in Sutton and Barto's book, and its continuous sibling."""

import math

from rl_sweeps.compiled import Part, kernel
from rl_sweeps.compiled.fields import Doubles, Floats
from rl_sweeps.compiled.streams import Stream, uniform

WALL, GOAL, END = -1.2, 0.5, 0.6
MAX_SPEED = 0.07  # per step
ENGINE, GRAVITY = 0.001, 0.0025
CONTINUOUS_GOAL, CONTINUOUS_ENGINE = 0.45, 0.0015


@kernel(forceinline=True)
def _drive(state: Doubles, push: float, goal: float) -> bool:
    """True if that reaches the goal."""
    speed = state[1] + (push - GRAVITY * math.cos(3 * state[0]))
    speed = min(max(speed, -MAX_SPEED), MAX_SPEED)
    state[0] = min(max(state[0] + speed, WALL), END)
    state[1] = max(speed, 0.0) if state[0] == WALL else speed
    return state[0] >= goal and speed >= 0


class MountainCar(Part):
    variables: int = 2
    continuous: bool = False

    def start(self, state: Doubles, stream: Stream) -> None:
        state[0], state[1] = 0.2 * uniform(stream) - 0.6, 0.0

    def move(self, state: Doubles, action: Floats) -> tuple[float, bool]:
        if not self.continuous:
            return -1.0, _drive(state, (action[0] - 1.0) * ENGINE, GOAL)
        arrived = _drive(state, action[0] * CONTINUOUS_ENGINE, CONTINUOUS_GOAL)
        return (100.0 if arrived else 0.0) - 0.1 * action[0] * action[0], arrived

    def sense(self, state: Doubles, observation: Floats) -> None:
        observation[0], observation[1] = state[0], state[1]
