"""Gymnasium's race, one frame at a time and with no drawing unless it is asked for."""

from math import sqrt
from typing import Any

import Box2D
import numpy as np
from gymnasium.envs.box2d import car_dynamics
from gymnasium.envs.box2d.car_racing import FPS, PLAYFIELD, CarRacing

FRAME_SECONDS = 1.0 / FPS
SOLVER_ITERATIONS = 180, 60  # for velocities, for positions
FRAME_COST = 0.1
OFF_FIELD_REWARD = -100.0

ROAD_GRIP = car_dynamics.FRICTION_LIMIT
GRASS_GRIP = ROAD_GRIP * 0.6
TYRE_STIFFNESS = 205000 * car_dynamics.SIZE * car_dynamics.SIZE
WHEEL_INERTIA = car_dynamics.WHEEL_MOMENT_OF_INERTIA
ENGINE_WORK = FRAME_SECONDS * car_dynamics.ENGINE_POWER
WHEEL_RADIUS = car_dynamics.WHEEL_R * car_dynamics.SIZE
THROTTLE_RAMP = 0.1
LOCKING_BRAKE = 0.9
BRAKE_STRENGTH = 15
STEERING_GAIN = 50.0
STEERING_SPEED = 3.0


class Race(CarRacing):
    """Gymnasium's tracks, car and rewards, all unmodified."""

    car: Any
    road: Any

    def start(self, random: np.random.Generator) -> None:
        """Lay out a new track."""
        self.clear()
        # A used world orders its contacts by its history, and that could change an episode.
        self.world = Box2D.b2World((0, 0))
        self.np_random = random
        self.reset()

    def clear(self) -> None:
        """Free the bodies, which refer to themselves where Python's collector cannot see."""
        self._destroy()
        self.car = None

    def advance(self, steer: float, gas: float, brake: float) -> tuple[float, bool]:
        """Play one frame. Return its reward, and whether it ended the race."""
        _, reward, ended, _, _ = self.step(np.array([steer, gas, brake]))
        return float(reward), ended

    def picture(self, mode: str) -> np.ndarray:
        """Gymnasium's own drawing: its observation (`state_pixels`) or video (`rgb_array`)."""
        return super()._render(mode)

    def _render(self, mode: str) -> None:
        """Gymnasium calls this on every frame, seen or not."""

    @property
    def lap_finished(self) -> bool:
        return self.new_lap or self.tile_visited_count == len(self.track)


class FastRace(Race):
    """The same race to the last bit, in plain floats and without skid marks."""

    def advance(self, steer: float, gas: float, brake: float) -> tuple[float, bool]:
        front_left, front_right, *rear = self.car.wheels
        _drive(front_left, -steer, brake)
        _drive(front_right, -steer, brake)
        gas = min(max(gas, 0.0), 1.0)
        for wheel in rear:
            wheel.gas += min(gas - wheel.gas, THROTTLE_RAMP)
            _drive(wheel, 0.0, brake)
        self.world.Step(FRAME_SECONDS, *SOLVER_ITERATIONS)
        self.t += FRAME_SECONDS

        self.reward -= FRAME_COST
        reward, self.prev_reward = self.reward - self.prev_reward, self.reward
        position = self.car.hull.position
        if abs(position.x) > PLAYFIELD or abs(position.y) > PLAYFIELD:
            return OFF_FIELD_REWARD, True
        return reward, self.lap_finished


def _drive(wheel: Any, heading: float, brake: float) -> None:
    """Turn, spin and push one wheel. Reordering any arithmetic here changes the rounding."""
    joint = wheel.joint
    turn = STEERING_GAIN * (heading - joint.angle)
    if abs(turn) > STEERING_SPEED:
        turn = STEERING_SPEED if turn > 0 else -STEERING_SPEED
    joint.motorSpeed = turn

    spin = wheel.omega
    spin += ENGINE_WORK * wheel.gas / WHEEL_INERTIA / (abs(spin) + 5.0)
    if brake > 0:
        slowing = BRAKE_STRENGTH * brake
        if brake >= LOCKING_BRAKE or slowing > abs(spin):
            spin = 0.0
        else:
            spin -= slowing if spin > 0 else -slowing
    wheel.phase += spin * FRAME_SECONDS

    axle, velocity = wheel.GetWorldVector((1, 0)), wheel.linearVelocity
    cos, sin, east, north = axle.x, axle.y, velocity.x, velocity.y
    along = (spin * WHEEL_RADIUS - (cos * north - sin * east)) * TYRE_STIFFNESS
    across = -(cos * east + sin * north) * TYRE_STIFFNESS
    demand = sqrt(along * along + across * across)
    grip = ROAD_GRIP if wheel.tiles else GRASS_GRIP
    if demand > grip:
        along, across = along / demand * grip, across / demand * grip

    wheel.omega = spin - FRAME_SECONDS * along * WHEEL_RADIUS / WHEEL_INERTIA
    wheel.ApplyForceToCenter((across * cos - along * sin, across * sin + along * cos), True)
