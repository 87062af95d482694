"""The race as an agent meets it: one step is one decision, held for several frames."""

import math
import weakref
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium.envs.box2d.car_racing import FPS

from rl_sweeps.envs.carracing.cameras import STOCK_SIZE, FastCamera, StockCamera
from rl_sweeps.envs.carracing.physics import FastRace, Race

FRAME_LIMIT = 1000
SMALLEST_SIZE = 8
# The wheels turn no farther than 0.4, and a brake of 0.9 locks them.
PEDAL_BOUNDS = np.array([[-0.4, -0.8], [0.4, 1]], np.float32)


class PixelCarRacing(gymnasium.Env[np.ndarray, np.ndarray]):
    """CarRacing-v3 with its true rewards, seen as a stack of grey frames, oldest first.

    Args:
        renderer: `fast` draws the frames directly. `stock` runs Gymnasium's own car and drawing.
        size: The side of a frame, in pixels.
        repeat: The number of frames for which an action is held.
        stack: `held` shows those frames. A number shows the last frame of that many decisions.
        pedal: An action is the steering, then one number that is gas above 0 and brake below.
        patience: For training: terminate after this many decisions in a row with no new tile.
        grass_penalty: For training: the cost of each wheel that ends a decision on the grass.
        off_road_penalty: For training: a further cost when all four do, and tiles get missed.
            The two are summed in `info["penalty"]`, and never taken from the reward.
        truncate_laps: For training: a finished lap truncates. The finish cannot be seen coming,
            so as a terminal state it is only noise in the values.
        render_mode: `rgb_array` makes `render` return Gymnasium's video frame.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": FPS}

    def __init__(
        self,
        renderer: Literal["fast", "stock"] = "fast",
        size: int = 66,
        repeat: int = 4,
        stack: Literal["held"] | int = "held",
        pedal: bool = False,
        patience: int | None = None,
        grass_penalty: float = 0.0,
        off_road_penalty: float = 0.0,
        truncate_laps: bool = False,
        render_mode: str | None = None,
    ) -> None:
        _require(renderer in ("fast", "stock"), "renderer", renderer, "'fast' or 'stock'")
        sizes = f"an integer from {SMALLEST_SIZE} to {STOCK_SIZE}"
        _require(_is_count(size) and SMALLEST_SIZE <= size <= STOCK_SIZE, "size", size, sizes)
        _require(_is_count(repeat), "repeat", repeat, "a positive integer")
        _require(
            stack == "held" or _is_count(stack), "stack", stack, "'held' or a positive integer"
        )
        _require(
            patience is None or _is_count(patience),
            "patience",
            patience,
            "None or a positive integer",
        )
        _require(
            render_mode in (None, "rgb_array"), "render_mode", render_mode, "None or 'rgb_array'"
        )
        _require(_is_cost(grass_penalty), "grass_penalty", grass_penalty, "zero or more")
        _require(_is_cost(off_road_penalty), "off_road_penalty", off_road_penalty, "zero or more")
        _require(isinstance(pedal, bool), "pedal", pedal, "true or false")
        _require(isinstance(truncate_laps, bool), "truncate_laps", truncate_laps, "true or false")

        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": FPS / repeat}
        # Only Gymnasium's own car leaves the skid marks that its video shows.
        self.race = FastRace() if renderer == "fast" and render_mode is None else Race()
        weakref.finalize(self, self.race.clear)
        self._camera = (FastCamera if renderer == "fast" else StockCamera)(self.race, size)
        self._repeat = repeat
        self._shows_held_frames = stack == "held"
        self._patience = patience
        self._grass_penalty, self._off_road_penalty = grass_penalty, off_road_penalty
        self._truncate_laps = truncate_laps
        self._frames_played = self._idle_decisions = 0

        planes = repeat if stack == "held" else stack
        self._stack = np.zeros((planes, size, size), np.uint8)
        self.observation_space = gymnasium.spaces.Box(0, 255, self._stack.shape, np.uint8)
        self._has_pedal = pedal
        self.action_space = gymnasium.spaces.Box(*PEDAL_BOUNDS) if pedal else self.race.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.race.start(self.np_random)
        self._frames_played = self._idle_decisions = 0
        self._camera.load_track()
        self._camera.shoot(self._stack[0])
        self._stack[1:] = self._stack[0]
        return self._stack.copy(), {}

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        race, stack = self.race, self._stack
        steer, *pedals = np.asarray(action, dtype=np.float64).tolist()
        gas, brake = (max(pedals[0], 0.0), max(-pedals[0], 0.0)) if self._has_pedal else pedals
        tiles_before = race.tile_visited_count
        total = 0.0
        for held in range(self._repeat):
            reward, terminated = race.advance(steer, gas, brake)
            total += reward
            self._frames_played += 1
            truncated = self._frames_played >= FRAME_LIMIT
            if self._shows_held_frames:
                self._camera.shoot(stack[held])
            if terminated or truncated:
                break

        if self._shows_held_frames:
            stack[held + 1 :] = stack[held]  # an ending leaves its last frame on show
        else:
            stack[:-1] = stack[1:]
            self._camera.shoot(stack[-1])

        found_a_tile = race.tile_visited_count > tiles_before
        self._idle_decisions = 0 if found_a_tile else self._idle_decisions + 1
        terminated = terminated or self._idle_decisions == self._patience
        if self._truncate_laps and race.lap_finished:
            terminated, truncated = False, True
        info = {"lap_finished": race.lap_finished, "penalty": self._penalty()}
        return stack.copy(), total, terminated, truncated, info

    def _penalty(self) -> float:
        on_grass = [not wheel.tiles for wheel in self.race.car.wheels]
        return float(self._grass_penalty * sum(on_grass) + self._off_road_penalty * all(on_grass))

    def render(self) -> Any:
        return self.race.picture(self.render_mode) if self.render_mode else None

    def close(self) -> None:
        self.race.clear()


def _is_count(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool) and bool(value > 0)


def _is_cost(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < math.inf


def _require(holds: bool, name: str, value: object, expected: str) -> None:
    if not holds:
        raise ValueError(f"CarRacing's {name} must be {expected}, not {value!r}")
