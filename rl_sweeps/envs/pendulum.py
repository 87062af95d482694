"""Pendulum-v1: a rod on a pivot, to be swung up and held there."""

import math

from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import Doubles, Floats
from rl_sweeps.compiled.streams import Stream, uniform

MAX_TORQUE, MAX_SPEED = 2.0, 8.0
TIME_STEP = 0.05  # seconds
# The angular accelerations from gravity and from a unit of torque, for a rod of 1 kg and 1 m.
GRAVITY, MOTOR = 15.0, 3.0


class Pendulum(Part):
    variables: int = 2  # the angle from upright, and its speed

    def start(self, state: Doubles, stream: Stream) -> None:
        state[0] = math.pi * (2 * uniform(stream) - 1)
        state[1] = 2 * uniform(stream) - 1

    def move(self, state: Doubles, action: Floats) -> tuple[float, bool]:
        torque, tilt = MAX_TORQUE * action[0], (state[0] + math.pi) % math.tau - math.pi
        cost = tilt**2 + 0.1 * state[1] ** 2 + 0.001 * torque**2
        speed = state[1] + (GRAVITY * math.sin(state[0]) + MOTOR * torque) * TIME_STEP
        state[1] = min(max(speed, -MAX_SPEED), MAX_SPEED)
        state[0] += state[1] * TIME_STEP
        return -cost, False

    def sense(self, state: Doubles, observation: Floats) -> None:
        observation[0], observation[1] = math.cos(state[0]), math.sin(state[0])
        observation[2] = state[1]
